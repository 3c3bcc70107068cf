# Bandwidth against the size of an array.

set logscale x 2
set logscale y
set autoscale xfix
set format x "%.0b %BB"
set format y "%g"
set xtics 4
unset mxtics

plot for [i = 1:series] data index i using 1:2:3:4 with yerrorbars linestyle style(i) pointtype 0 notitle, \
     for [i = 1:series] data index i using 1:2 with linespoints linestyle style(i) title columnhead(1)
