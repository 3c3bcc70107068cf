# Many cards of one model, from the slowest to the fastest. The reference is their median.

set yrange [*:*]
set offsets graph 0.02, graph 0.02, graph 0.05, graph 0.05
set autoscale xfix

plot for [i = 1:series] data index i using 1:2 with points linestyle style(i) title columnhead(1), \
     reference with lines linestyle guide title "median"
