# A cell for each sort and kind of input, which shows the worst that happened there.
top = 70.; bottom = 118.; left = 210.
cell = smaller(84, larger(46, 660. / columns))
width = larger(width, left + cell * columns + 230)
right = width - left - cell * columns
height = top + bottom + larger(24 * rows, 84)
note = "Numbers count cases."
eval frame
unset border

set xrange [0.5:columns + 0.5]
set yrange [rows + 0.5:0.5]
set xtics ("" 0) scale 0 rotate by 40 right noenhanced
set ytics ("" 0) scale 0 noenhanced
do for [i = 1:columns] { set xtics add (column_name[i] i) }
do for [i = 1:rows] { set ytics add (row_name[i] i) }

array meaning[4] = ["✓  right", "?  outside its contract", "✗  failed", "–  all skipped"]
array shade[4] = [0xcdebd3, 0xfbe6a8, 0xf29b94, 0xececec]
state(dummy) = $5 > 0 ? 3 : $4 > 0 ? 2 : $3 > 0 ? 1 : $6 > 0 ? 4 : 0
caption(s) = s == 0 ? "" : s == 4 ? "–" : sprintf("%s %d", word(meaning[s], 1), int(column(s + 2)))

set style fill solid noborder
plot $cells using 1:2:(0.48):(0.45):(state(0) ? shade[state(0)] : 0xffffff) \
        with boxxyerror linecolor rgb variable notitle, \
    $cells using 1:2:(caption(state(0))) with labels font ",9" textcolor rgb ink noenhanced notitle, \
    for [s = 1:4] keyentry with boxes linecolor rgb shade[s] title meaning[s]
