#!/bin/bash
# Operations, forms of buffers and shapes as axes of a sweep, and as filters on its records.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

run() { expect_exit 0 sortbench --backend emu --dist uniform --out out.jsonl --force "$@"; }
cases() { jq -rs "[.[] | select(.type == \"case\")] | $1" out.jsonl; }
fields() { cases "map([$1] | map(. // \"-\" | tostring) | join(\"/\")) | sort | join(\" \")"; }

# Indices default to u32 and a top-k to the largest. A record leaves out the default operation.
run --algo cpu-radix --key u32 --n 9 --op sort,argsort,topk:2..8:pow2,topk-unordered:2^4
expect_equal "$(fields .op,.value,.order)" "-/none/asc -/u32/asc argsort/u32/asc \
topk-unordered:16/u32/desc topk:2/u32/desc topk:4/u32/desc topk:8/u32/desc"
expect_equal "$(cases 'all(.status == "ok" and .median_ns > 0)')" true
run --algo cpu-radix --key u32 --n 9 --op topk:3 --value all --order asc
expect_equal "$(fields .value,.order)" "u32/asc u64/asc"

# A top-k keeps its input, and what a sort does not take is skipped with the reason.
run --algo auto --key u32 --value u32 --n 9 --op sort,topk:3 --buffers all
expect_equal "$(fields .op,.buffers,.status)" "-/-/ok -/double/ok -/in-place/ok \
topk:3/-/ok topk:3/double/skipped topk:3/in-place/skipped"
expect_text stdout "keeps its input"
cc -shared -fPIC -I "$root/algos/include" "$root/tests/fixtures/unruly.c" -o unruly.so
for asked in "--op topk:3/top-k" "--buffers double/double buffers"; do
    read -ra words <<<"${asked%/*}"
    expect_exit 2 sortbench --plugin ./unruly.so --algo unruly --key f32 --n 9 "${words[@]}" --out -
    expect_text stderr "${asked#*/}"
done

# --any-nan is for floats alone, and a repeat command keeps it.
run --algo qsort --key u8,f32 --value none --n 9 --any-nan
expect_equal "$(fields .key,.any_nan)" "f32/true u8/-"
expect_exit 1 sortbench --plugin ./unruly.so --algo unruly --dist uniform --n 3 --any-nan --timing warm
expect_text stdout "--timing warm --any-nan"

# A sort that only hands a case on says to which.
run --algo auto,warp-bitonic --key u32 --value none --n 9
expect_equal "$(cases 'map(has("calls")) | tojson')" "[true,false]"

# --rows takes the place of --n, for generated keys and for a file's.
run --algo cpu-radix --key u32 --value none --segments rows:2..8:pow2,rows:3:5,fixed:7 --rows 1,10
expect_equal "$(fields .segments,.n)" "fixed:7/7 fixed:7/70 rows:2/2 rows:2/20 rows:3:5/5 \
rows:3:5/50 rows:4/4 rows:4/40 rows:8/8 rows:8/80"
expect_equal "$(cases 'all(.status == "ok")')" true
seq 10 >keys.txt
expect_exit 0 sortbench --algo cpu-radix --input keys.txt --value none --segments rows:3 --rows 1..9 \
    --out out.jsonl --force
expect_equal "$(fields .n)" "3 6 9"
expect_exit 2 sortbench --algo cpu-radix --input keys.txt --segments rows:3 --rows 4
expect_text stderr "the 10 keys"

run --algo 'c*,qsort' --exclude 'cub-*,copy,counting,*-bitonic' --key u32,f32 --value u32 \
    --op sort,topk:2,topk:5 --segments rows:8,rows:12 --rows 1,3 --samples 1
expect_equal "$(cases 'map(.algo) | unique | join(" ")')" "cpu-radix qsort"

# A filter keeps as many records as jq does.
# keeps CONDITION OPTION...
keeps() {
    expect_exit 0 sortbench export out.jsonl "${@:2}"
    expect_equal "$(($(wc -l <stdout) - 1))" "$(cases "map(select($1)) | length")"
}
keeps '.key == "f32" and .algo == "qsort"' --key f32 --exclude 'cpu-*'
keeps '.op == null' --op sort
keeps '.op != null' --op 'topk:*'
keeps '.op == "topk:5"' --op topk:3..100
keeps '.segments == "rows:8"' --segments rows:2^3
keeps '.n >= 10 and .n <= 30' --n 10..30
keeps '.n >= 24' --rows 3
keeps true --buffers keep --key all
expect_exit 2 sortbench export out.jsonl --key f64
expect_text stderr "f64"
expect_exit 2 sortbench export out.jsonl --n 8 --rows 3
expect_text stderr "all of the options"
