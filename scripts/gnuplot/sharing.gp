# Total throughput against the jobs that share a device, for each sharing mode. The reference is the
# throughput of running them in turn.

stats data index 1:series using 1:2 nooutput
set logscale x 2
set xrange [0.93:STATS_max_x * 1.07]
set yrange [0:STATS_max_y * 1.12]
set y2range [0:STATS_max_y * 1.12 / reference]
set y2tics nomirror format "%gx"
set y2label "against running them in turn"
set border 11

plot for [i = 1:series] data index i using 1:(valid(3) ? $2 : NaN):3:4 with yerrorbars linestyle style(i) \
         pointtype 0 notitle, \
     for [i = 1:series] data index i using 1:2:xtic(5) with linespoints linestyle style(i) title columnhead(1), \
     reference with lines linestyle guide title "in turn"
