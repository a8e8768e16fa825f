# What every figure shares. The data above this line comes from the records.
width = 1100
ink = 0x222222
faint = 0x666666
log2(x) = log(x) / log(2)
larger(a, b) = a > b ? a : b
smaller(a, b) = a < b ? a : b

palette = "0x1f62d0 0xe8710a 0x188a3c 0xd0202a 0x8a3fc4 0x8c5a2b 0xe550b0 0x00a5b5 0x9aa000 " . \
          "0x14286e 0xd9a400 0x00594c 0x8a0f45 0x58a8f0 0xf27d72 0x5cc23a 0x4b1a7a 0x000000 " . \
          "0xa98ae8 0x556b1f 0xb03a00 0x2fcf9f 0x45657f 0xc400d6 0xc49a6c 0x5a5aff 0x7a6a00 " . \
          "0xff2d6f 0x006e9c 0x5c2e1a"
colour(n) = word(palette, n % words(palette) + 1) + 0

set style line 100 linecolor rgb 0xe4e4e4 linewidth 1
set border linecolor rgb faint
set tics nomirror out scale 0.6 textcolor rgb ink
set key reverse Left noenhanced samplen 3.5 spacing 1.15 font ",10"

# Margins are in pixels, so that the SVG and the PNG agree.
frame = "set lmargin at screen left / width; set rmargin at screen 1 - right / width; " . \
        "set tmargin at screen 1 - top / height; set bmargin at screen bottom / height; " . \
        "set key at screen 1 - (right - 14) / width, screen 1 - top / height left top; " . \
        "set label 9001 heading at screen 14. / width, screen 1 - 22. / height " . \
        "    font ',15' textcolor rgb ink noenhanced; " . \
        "set label 9002 device.(note eq '' ? '' : '.  '.note) " . \
        "    at screen 14. / width, screen 1 - 45. / height " . \
        "    font ',10' textcolor rgb faint noenhanced; " . \
        "set terminal svg size width, height font 'DejaVu Sans,11' fontscale 1.1 " . \
        "    background '#ffffff'; " . \
        "set output stem.'.svg'"

# Powers of two, unless the sizes span too little to show any.
size_axis = "octaves = log2(largest / smallest); set xrange [smallest:largest]; " . \
            "set logscale x 2; set format x '2^{%L}'; unset mxtics; " . \
            "set xtics 1, 2**(octaves > 16 ? 2 : 1); " . \
            "if (octaves < 2) { unset logscale x; set format x '%.0f'; set xtics autofreq }"
across(x) = octaves < 2 ? (x - smallest) / (largest - smallest) : log2(x / smallest) / octaves
fits(text, from, to) = (across(to) - across(from)) * (width - left - right) > 6.4 * strlen(text) + 6
