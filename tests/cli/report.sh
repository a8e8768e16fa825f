#!/bin/bash
# report draws every kind of figure, from a copy of the program, and names stay text.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/made_up.sh
source "$root/tests/made_up.sh"

cp "$program" alone
model='t = algo == "copy" ? 3500 + n / 300 : algo == "tile" ? 4000 + 3 * n : 13000 + n / 30
       if (algo == "rash" && n == 64) status = "wrong"'
{
    made_up "$model" algos=tile,cub-radix,copy,rash dists=uniform,zipf
    made_up "$model" algos=tile,cub-radix form=rows
} >records
expect_exit 0 env LC_ALL=C ./alone report records --out deep/report
expect_equal "$(cat stderr)" ''
cd deep/report
for figure in {time,throughput,speed-up}-u32-{uniform,zipf} throughput-u32-uniform-rows-n-2-24 \
    winners-u32 correctness-by-{distribution,segment-form}; do
    xmllint --noout "$figure.svg"
    expect_equal "$(head -c 4 "$figure.png" | tail -c 3)" PNG
    expect_text index.html "src=\"$figure.svg\""
done
! grep -E 'https?:|<script' index.html || fail "the page reaches outside its folder"
expect_text index.html '<td>rash u32 zipf n=64</td><td>wrong</td>'
expect_text time-u32-uniform.svg 'copy (the floor)'
expect_text time-u32-uniform.svg 'rash (FAILED)'
expect_text time-u32-uniform.svg \
    ">$(sortbench crossover ../../records --format json 2>/dev/null | jq 'select(.dist == "uniform").n')<"
cd ../..

name=$'`touch ran`";system("touch ran");"@x{/:Bold y}_<i>&#x0;\\140 é\n../'
jq -c --arg name "$name" '(.device, .dist, .detail, .key | strings) |= $name + . |
    (.algo | select(. == "tile")) = $name' records >named
expect_exit 0 sortbench report named --out named.d
[[ -z $(find . -name ran) ]] || fail "gnuplot ran a name"
xmllint --noout named.d/*.svg
! grep -l '<i>' named.d/*.svg named.d/index.html || fail "a name became markup"
for figure in named.d/{time,winners,correctness-by-d}*.svg; do
    expect_text "$figure" '{/:Bold y}_&lt;i'
done

# Reports with little to draw: no times, one size, and a narrow range.
for edit in 'del(.median_ns, .samples_ns)' 'select(.n // 64 | . == 64)' \
    'if .n then .n = 1000 + (.n | log2) else . end'; do
    made_up "$model" algos=tile,cub-radix | jq -c "$edit" >little
    expect_exit 0 sortbench report little --out little.d
    expect_equal "$(cat stderr)" ''
done

expect_exit 0 sortbench report records --out few --workloads 1
expect_text few/index.html '1 more are left out'
expect_exit 5 env PATH=/nowhere ./alone report records --out none
expect_text stderr gnuplot-nox
[[ ! -e none/index.html ]] || fail "a page without figures was left behind"
expect_exit 2 sortbench report records
expect_exit 2 sortbench report records --out records

# Names that are a printf format or end a CDATA section; and an edge that is no limit.
made_up 't = algo == "plain" ? 9000 : 5000; if (algo != "plain" && n > 64) status = "absent"' \
    'algos=plain,top-1%s,a]]>b' 'dists=50%d' largest=256 >odd
expect_exit 0 sortbench report odd --out odd.d
xmllint --noout odd.d/*.svg
expect_text odd.d/correctness-by-distribution.svg '>top-1%s<'
expect_text odd.d/winners-u32.svg '>50%d<'
expect_text odd.d/time-u32-50-d.svg 'not measured across'
! grep -l limit odd.d/*.svg || fail "an unmeasured edge is called a limit"

# A figure that is cut short, whether gnuplot is stopped or only its writes fail.
# shellcheck disable=SC2064
report_small_files() { (trap "$1" XFSZ && ulimit -f 16 && sortbench report odd --out short.d); }
for action in - ''; do
    expect_exit 5 report_small_files "$action"
    [[ ! -e short.d/index.html ]] || fail "a page of broken figures was left behind"
done

jq -c 'if .n then .op = "topk:\(.n)" | .n = 4096 else . end' little >tops
expect_exit 0 sortbench report tops odd --out tops.d --exclude 'top-*'
expect_text tops.d/index.html '<h2 id="k">Speed by K</h2>'
xmllint --noout tops.d/time-*-topk-n-4096.svg
