# Time, throughput or speed-up against size, under a strip that names the winner of each range.
height = larger(640, 150 + 19 * algos)
left = 96.; right = 290.; top = 90.; bottom = 62.
note = "Solid: sorts under test.  Dashed: references.  Bold: wins somewhere."
if (smallest == largest) { smallest = smallest / 2; largest = largest * 2 }
eval frame
eval size_axis
set xlabel along textcolor rgb ink
set grid xtics ytics linestyle 100

# The vertical axis is logarithmic, and each tick carries its unit.
thousands(y) = floor(log10(y) / 3 + 1e-9)
scaled(y, units) = sprintf("%g %s", y / 1e3**thousands(y), word(units, thousands(y) + 1))
if (quantity eq "time") {
    tick(y) = y >= 1e9 ? sprintf("%g s", y / 1e9) : scaled(y, "ns µs ms")
    set ylabel "median time"
}
if (quantity eq "throughput") {
    tick(y) = scaled(y, "'' k M G T P")
    set ylabel "keys a second"
}
if (quantity eq "speed-up") {
    tick(y) = sprintf("%g×", y)
    least = smaller(least, 1); most = larger(most, 1)
    set ylabel "times as fast as the best reference"
    set arrow from graph 0, first 1 to graph 1, first 1 nohead linewidth 1.5 linecolor rgb ink
}
decades = log10(most / least)
margin = 10**larger(0.06 * decades, 0.12)
set logscale y
set yrange [least / margin:most * margin]
set format y ""
set ytics ("" 1e-30)
steps = decades > 4 ? "1" : decades > 1.2 ? "1 2 5" : "1 1.5 2 3 4 5 7"
do for [power = (quantity eq "speed-up" ? -4 : 0):15] {
    do for [step in steps] { set ytics add (tick(step * 10.**power) step * 10.**power) }
}

# A crossover is a solid rule within its grey range of doubt; any other edge is a dotted rule.
strip = 1 + 22 / (height - top - bottom)
labelled = -1
label_y = quantity eq "time" ? 0.985 : 0.015
label_end = quantity eq "time" ? "right" : "left"
do for [i = 1:ranges] {
    from = larger(smallest, word(span[i], 1) + 0)
    to = smaller(largest, word(span[i], 2) + 0)
    set object rectangle from first from, graph 1 to first to, graph strip noclip \
        fillcolor rgb colour(tint[i]) fillstyle solid 0.4 noborder
    if (fits(winner[i], from, to)) {
        set label winner[i] at graph (across(from) + across(to)) / 2, graph (1 + strip) / 2 \
            center front font ",9" textcolor rgb ink noenhanced
    }
    if (i < ranges) {
        set arrow from first to, graph 0 to first to, graph strip nohead back \
            linecolor rgb faint dashtype 3 - 2 * crosses[i]
        if (crosses[i]) {
            set object rectangle from first low[i], graph 0 to first high[i], graph 1 behind \
                fillcolor rgb 0xececec fillstyle solid noborder
        }
        if (across(to) - labelled > 0.022) {
            labelled = across(to)
            set label "".edge[i] at first to, graph label_y \
                @label_end rotate by 90 offset -0.9, 0 front font ",9" textcolor rgb ink noenhanced
        }
    }
}

# Sorts under test have solid lines and filled marks; references, dashes and hollow marks.
do for [i = 1:algos] {
    mark = word("6 4 8 12 10 14", paint[i] % 6 + 1) + (role[i] eq "contender")
    set style line i linecolor rgb colour(paint[i]) linewidth (wins[i] ? 2.4 : 1.2) \
        pointtype mark pointsize 0.65 pointnumber 12
    if (role[i] eq "reference") { set style line i dashtype (7, 4) }
    if (role[i] eq "floor") {
        set style line i linecolor rgb 0x90707070 linewidth 4 pointtype -1
        algo[i] = algo[i]." (the floor)"
    }
}
plot for [i = 1:algos] sprintf("$curve%d", i) using 1:2 with linespoints linestyle i title algo[i]
