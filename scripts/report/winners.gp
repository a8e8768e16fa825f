# A row for each distribution, and in it a bar for each range of sizes that one sort wins.
top = 70.; bottom = 62.; left = 150.; right = 290.
height = top + bottom + larger(30 * rows, 19 * algos)
note = "Tall bars: sorts under test.  Thin bars: references."
stats $ranges using 3 nooutput; smallest = STATS_min
stats $ranges using 4 nooutput; largest = STATS_max
eval frame
eval size_axis
set xlabel "keys" textcolor rgb ink
set grid xtics linestyle 100

set yrange [rows + 0.5:0.5]
set ytics ("" 0) scale 0 noenhanced
do for [i = 1:rows] { set ytics add (row_name[i] i) }

half(i) = role[i] eq "reference" ? 0.22 : 0.44
set style fill solid 0.4 border
plot for [i = 1:algos] $ranges \
        using ($2 == i ? $3 : NaN):1:3:4:($1 - half(i)):($1 + half(i)) \
        with boxxyerror linecolor rgb colour(paint[i]) title algo[i], \
    $ranges using (sqrt($3 * $4)):1:(fits(algo[int($2)], $3, $4) ? algo[int($2)] : "") \
        with labels font ",9" textcolor rgb ink noenhanced notitle
