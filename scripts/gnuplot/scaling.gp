# Speed-up against the number of devices, weak and strong.

stats data index 1:series using 1:2 nooutput
set xrange [0.8:STATS_max_x + 0.2]
set yrange [0:*]
set format y "%gx"

plot for [i = 1:series] data index i using 1:(valid(3) ? $2 : NaN):3:4 with yerrorbars linestyle style(i) \
         pointtype 0 notitle, \
     for [i = 1:series] data index i using 1:2:xtic(5) with linespoints linestyle style(i) title columnhead(1), \
     x with lines linestyle guide title "ideal, for equal devices"
