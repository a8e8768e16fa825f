set terminal pngcairo size 1.5 * width, 1.5 * height font 'DejaVu Sans,11' fontscale 1.24 \
    linewidth 1.5 pointscale 1.5 background '#ffffff'
set output stem.'.png'
replot
unset output
