#!/bin/bash
# A healthy sweep: its axes, its records, its summary, and what it skips.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

run() { expect_exit 0 sortbench --backend emu --out out.jsonl --force "$@"; }
cases() { jq -rs "[.[] | select(.type == \"case\")] | $1" out.jsonl; }
values_of() { cases "map(.$1 // \"-\") | unique | join(\" \")"; }

# Unset axes show the whole job, and the records go to a new file.
expect_exit 0 sortbench --backend emu --algo cpu-radix,qsort --n 1..8
cp results/*.jsonl out.jsonl
expect_equal "$(values_of key)/$(values_of value)" "f32 u32/none u32"
expect_equal "$(values_of dist)" "duplicates specials uniform"
expect_equal "$(values_of n)" "1 2 3 4 5 6 7 8"
expect_equal "$(head -n 1 out.jsonl | jq -c '[.type, .format, .seed]')" '["run",1,1]'
expect_equal "$(cases 'all(.status == "ok" and .backend == "cpu" and .timing == "cold")')" true
expect_equal "$(cases 'all(.median_ns >= (.samples_ns | min) and .median_ns <= (.samples_ns | max))')" true
expect_text stderr "seed 1"
expect_text stdout "192 cases: 192 ok"
expect_text stdout "fastest reference"
expect_text stdout "sortbench report results/"

# A sweep is the product of its axes, each value once and spelled plainly.
run --algo cpu-radix --key u16,i64,u16 --value u64 --dist low-bits:4,sorted --n 2^6,64 \
    --order asc,desc --bits 0:8,3:3 --segments none,rows:2^3,gaps:5 --timing none,wall --samples 4
expect_equal "$(cases length)" $((2 * 2 * 2 * 2 * 3 * 2))
expect_equal "$(values_of status)/$(values_of bits)" "ok/0:8 3:3"
expect_equal "$(values_of segments)" "gaps:5 none rows:8"
expect_equal "$(cases 'map([.timing, (.samples_ns | length)]) | unique | tojson')" '[["none",0],["wall",4]]'

# Float orders multiply float keys only, and bit ranges integer keys only.
run --algo cpu-radix --key u8,f16 --value none --dist nans --n 9 --float-order total,nan-largest
expect_equal "$(cases 'map(.key + ":" + .float_order) | join(" ")')" "u8: f16:total f16:nan-largest"
run --algo cpu-radix --key f16 --value none --dist uniform --n 9 --float-order all --order all
expect_equal "$(values_of order)/$(values_of float_order)" "asc desc/less nan-largest total zeros-equal"
run --algo cpu-radix --key all --value none --dist uniform --n 9 --bits 1:7
expect_equal "$(cases length)" 8

# The emulator counts and never times. A range stops where it is slow; a named size does not.
one=(--key u32 --value none --dist uniform)
run --algo copy "${one[@]}" --n 2^13..2^17:pow2,2^16 --warp-size 64
expect_equal "$(cases 'map(select(.status == "ok") | .n) | join(" ")')" "8192 65536"
expect_equal "$(cases 'map(select(.status == "skipped" and .detail) | .n) | join(" ")')" "16384 32768 131072"
expect_text stdout "Skipped means not run"
expect_equal "$(cases 'any(has("median_ns") or has("samples_ns"))')" false
expect_equal "$(cases '.[0] | [.backend, .warp_size, .launches] | tojson')" '["emu",64,1]'

# A case too large for memory is skipped with its needs.
run --algo cpu-radix "${one[@]}" --n 5,2^44
expect_equal "$(cases 'map(.status) | join(" ")')" "ok skipped"
expect_text stdout "TiB of host memory"

# Keys from a file: all of them, or the first n.
printf 'city,height\na,3.5\nb,-1\nc,nan\nd,2\n' >places.csv
run --algo cpu-radix --key f32 --input places.csv --column height
expect_equal "$(values_of dist)/$(values_of n)/$(values_of status)" "file:places.csv:height/4/ok"
run --algo cpu-radix --key f32,f64 --input places.csv --column height --n 2..100
expect_equal "$(values_of key)/$(values_of n)" "f32 f64/2 3 4"

# The rows of a 2-D file are its segments; a file of offsets sets the size.
npy() { printf '\x93NUMPY\x01\x00\x46\x00%-69s\n' "{'descr': '|u1', 'fortran_order': False, 'shape': $1}"; }
{ npy '(2, 3)' && printf 'fedcba'; } >rows.npy
run --algo cpu-radix --input rows.npy
expect_equal "$(values_of key)/$(values_of n)/$(values_of segments)/$(values_of status)" "u8/6/rows:3/ok"
expect_exit 2 sortbench --input rows.npy --segments fixed:2
{ npy '(3,)' && printf '\x00\x04\x09'; } >offsets.npy
run --algo cpu-radix --segments file:offsets.npy
expect_equal "$(values_of n)/$(values_of segments)/$(values_of status)" "9/file:offsets.npy/ok"
expect_exit 2 sortbench --segments file:offsets.npy --n 8,9

# Fewer than six samples give no 95% interval, and so no noise.
for samples in 5:false 6:true; do
    run --algo qsort "${one[@]}" --n 9 --samples "${samples%:*}"
    expect_equal "$(cases '.[0] | has("noise")')" "${samples#*:}"
done

# Records on standard output are alone there, and --quiet is silent.
expect_exit 0 sortbench run --backend emu --algo qsort "${one[@]}" --n 3 --out -
expect_equal "$(jq -r .type stdout | xargs)" "run case"
run --algo qsort --n 3 --quiet
expect_equal "$(cat stdout stderr)" ""

# Shards cover a sweep exactly once, keep an input's sorts together, and cost about the same.
sweep=(--algo "cpu-radix,copy" --key u32 --dist uniform --n 1..2^12 --timing none)
run "${sweep[@]}"
whole=$(cases 'map([.algo, .value, .n]) | sort | tojson')
for shard in 0 1 2; do
    run "${sweep[@]}" --shard $shard/3
    expect_equal "$(cases 'group_by([.value, .n]) | all(length == 2) and (length - 30 | fabs) < 3')" true
    cat out.jsonl >>parts.jsonl
done
mv parts.jsonl out.jsonl
expect_equal "$(cases 'map([.algo, .value, .n]) | sort | tojson')" "$whole"
run --algo qsort "${one[@]}" --n 1 --shard 1/2

expect_exit 0 sortbench --algo qsort --n 4 --out host-only.jsonl
expect_equal "$(head -c 10 stderr)" 'Host, seed'
