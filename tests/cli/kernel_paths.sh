#!/bin/bash
# The paths of our sorts that need more keys than `check --quick` brings, and their scratch.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# all_right CASES OPTIONS...: that many cases ran on the emulator, and each was right.
all_right() {
    local cases=$1
    shift
    expect_exit 0 sortbench --backend emu --timing none --quiet --force --out run.jsonl "$@"
    expect_equal "$(jq -s 'map(select(.status == "ok")) | length' run.jsonl)" "$cases"
}

# field_by NAME FIELD: each case's two fields, as NAME=FIELD.
field_by() {
    jq -rs --arg name "$1" --arg field "$2" \
        'map(select(.type == "case") | "\(.[$name])=\(.[$field])") | join(" ")' run.jsonl
}

expect_launches() {
    jq -es --argjson least "$1" 'map(select(.type == "case")) | all(.launches >= $least)' \
        run.jsonl >/dev/null || fail "another path: $(field_by dist launches)"
}

for lanes in 32 64; do
    # Large radix tiles, with short runs and with runs that fill most of a tile.
    all_right 8 --warp-size $lanes --algo onesweep --n 20011 --key f32,u64 --value none,u64 \
        --dist specials,duplicates:2 --order desc
    all_right 1 --warp-size $lanes --algo radix --n 30011 --key i32 --value u32 --dist uniform
    # Narrow tiles likewise, and in segments that begin anywhere.
    all_right 8 --warp-size $lanes --algo onesweep,radix --n 20011 --key f16 --op argsort \
        --value u32,u64 --dist specials,duplicates:2 --float-order nan-largest --shared-kib 227
    all_right 4 --warp-size $lanes --algo segmented --n 70001 --key i8,i16 --value u32 --bits 1:7 \
        --op sort,argsort --dist uniform --segments fixed:30011 --order desc --shared-kib 227
    # Rows enough to take 32 keys a thread, in one warp and in several.
    all_right 2 --warp-size $lanes --algo block-bitonic --n 2^17 --key f32 --value none \
        --dist specials --segments rows:1000,rows:5000
done

# The largest tiles. Sorted ones are the input that fills buckets most unevenly.
all_right 1 --algo sample --n 2^17+1 --key u32 --value none --dist sorted

# prefix_work LEAST MOST OPTIONS...: prefix-radix takes between these shares of onesweep's work.
prefix_work() {
    all_right 2 --algo onesweep,prefix-radix --key u64 --value u32 --shared-kib 227 "${@:3}"
    jq -es --argjson least "$1" --argjson most "$2" '
        INDEX(.[] | select(.type == "case"); .algo)
        | .["prefix-radix"].warp_exchanges / .onesweep.warp_exchanges | . > $least and . < $most' \
        run.jsonl >/dev/null || fail "another path for ${*:3}: $(field_by algo warp_exchanges)"
}
prefix_work 0 0.25 --n 16001 --dist uniform # one digit, then bins
prefix_work 0.85 1 --n 16001 --dist repeats # crowded bins, so digits in a block
prefix_work 0.72 0.85 --n 16001 --dist long-clusters # runs too long for a block
prefix_work 0.6 0.7 --n 26999 --dist long-clusters # enough keys for a sample to foresee those
# With an odd number of digits left, the runs wait in the spare buffer rather than the output.
all_right 3 --algo prefix-radix --n 16001 --key i64 --value none --bits 0:56 --warp-size 64 \
    --dist uniform,long-clusters,duplicates:2
# Bins so full that they take many rounds to settle.
all_right 2 --algo prefix-radix --n 20011 --key f32 --value none,u64 --dist duplicates:400 \
    --order desc

# A digit that never varies costs no pass.
all_right 2 --algo onesweep --n 9001 --key u32 --value none --dist low-bits:8,uniform
jq -es 'map(select(.type == "case").warp_exchanges) | .[1] > 3 * .[0]' run.jsonl >/dev/null ||
    fail "no pass skipped: $(field_by dist warp_exchanges)"

# The networks need no scratch, and radix at most 1.25 times its input.
all_right 5 --algo 'warp-bitonic,block-bitonic,global-bitonic,odd-even*' --n 300 --key u32 \
    --value u32 --dist uniform
expect_equal "$(jq -s 'map(.scratch_bytes // 0) | add' run.jsonl)" 0
for bytes in 1 2 4 8; do
    all_right 2 --algo radix --n 8193,12289 --key u$((8 * bytes)) --value none --dist all-equal
    jq -es --argjson bytes $bytes \
        'map(select(.type == "case") | .scratch_bytes <= 1.25 * .n * $bytes) | all' run.jsonl \
        >/dev/null || fail "too much scratch for $bytes-byte keys: $(field_by n scratch_bytes)"
done

# With double buffers or in place, a skipped pass leaves the keys in the wrong buffer: a copy follows.
all_right 32 --algo onesweep --n 9001 --key u8,u32 --value u32 --op sort,argsort \
    --buffers double,in-place --dist all-equal,low-bits:8,low-bits:7,uniform
# The same for buckets and overfull buckets, after an odd and an even number of passes.
all_right 12 --algo prefix-radix --n 16001 --key u64 --value none --bits 0:56,0:64 \
    --buffers double --dist uniform,long-clusters,all-equal --segments none,counted:90
all_right 2 --algo radix --n 9001 --key u8 --value u32 --buffers double,in-place --dist uniform

# So that the tables fit beside double buffers, passes go in portions and segments in rounds.
all_right 4 --algo auto --n 250007 --key u16 --value none --buffers keep,double --dist uniform \
    --segments fixed:129,gaps:20000
jq -es 'map(select(.type == "case")) | group_by(.segments)
        | all(INDEX(.buffers // "keep") | .double.scratch_bytes < 75000)' \
    run.jsonl >/dev/null || fail "large tables: $(field_by buffers scratch_bytes)"
all_right 2 --algo segmented --n 250007 --key u8 --value none --buffers double --dist uniform \
    --segments fixed:129,fixed:8193 --warp-size 64
jq -es 'map(select(.type == "case")) | all(.launches > 6)' run.jsonl >/dev/null ||
    fail "one round: $(field_by segments launches)"
all_right 2 --algo onesweep --n 150001 --key u16 --value none --buffers double \
    --dist uniform,low-bits:8
jq -es 'map(select(.type == "case")) | all(.scratch_bytes < .n / 4)' run.jsonl >/dev/null ||
    fail "one portion: $(field_by dist scratch_bytes)"

# Counting, with the values in one part and in four, and with long runs and short ones.
all_right 12 --algo counting --n 70001 --key i8,bf16 --value none --order desc \
    --dist random-bits,duplicates:3,normal --segments none,counted:70
all_right 1 --algo counting --n 70001 --key i16 --value none --dist uniform --sms 5 --shared-kib 227

# Bins by bits and by value, crowded bins, and buckets of one key that are too long for a block.
all_right 16 --algo partition --n 70001 --key f32,u64 --value none,u32 --sms 3 --shared-kib 227 \
    --dist normal,specials,mostly-equal,narrow-clusters
all_right 4 --algo partition --n 90001 --key f32 --op argsort --value u64 --shared-kib 163 \
    --segments rows:30000:30003 --float-order nan-largest --dist specials,spikes \
    --buffers keep,double --warp-size 64
expect_equal "$(jq -s 'map(.calls // empty) | length' run.jsonl)" 0
# Common keys with a spare bucket each, and too many of them for that.
all_right 3 --algo partition --n 50001 --key u32 --value u32 --sms 20 --shared-kib 227 \
    --dist extremes,spikes,duplicates:30
# So many buckets that a block has an SM to itself, and a wave prefetches for the next.
all_right 4 --algo partition --n 190001 --key f32,u64 --value none,u32 --dist normal --sms 2 \
    --shared-kib 227
# Two levels: with rows of equal keys, rows that lie in few tiles, and each form of buffers.
all_right 12 --algo partition --n 100003 --key f32,u64 --value none,u32 --shared-kib 227 \
    --dist normal,mostly-equal,sorted
expect_launches 8
all_right 12 --algo partition --n 100003 --key f32 --op argsort --value u64 --dist specials,spikes \
    --float-order nan-largest --buffers keep,double,in-place --segments none,counted:40 --warp-size 64
expect_launches 8
# Long segments are partitioned, unless they are too long for that too.
all_right 16 --algo segmented --n 100003 --key f32,u64 --value none,u32 --dist spikes --sms 2 \
    --segments fixed:30011,fixed:50000 --buffers keep,double --shared-kib 227
expect_launches 12
all_right 2 --algo segmented --n 100003 --key i32 --op argsort --value u64 --bits 2:24 \
    --dist uniform --segments fixed:70000 --buffers keep,double --shared-kib 227
expect_launches 12
all_right 2 --algo segmented --n 300007 --key u32 --value u32 --dist uniform --shared-kib 227 \
    --segments gaps:100000,lognormal:30000
# Segments on both sides of what one block's bins hold.
all_right 6 --algo segmented --n 60000 --key i32 --value u32 --dist uniform --shared-kib 227 \
    --segments fixed:4097,fixed:24576,fixed:24577 --buffers keep,double

# Tournaments of one level and of two, in two launches and in one.
hard=uniform,all-equal,crowded,masked,strided,sorted
all_right 12 --algo tournament-topk --n 150001 --key f32 --op topk:7,topk-unordered:600 --dist $hard
all_right 6 --algo fused-topk --n 80002 --segments rows:40001 --key bf16 --op topk:700 --dist $hard
all_right 2 --algo prune-topk --n 100003 --key u16 --op topk:2100 --dist uniform,all-equal
expect_equal "$(jq -s 'map(.calls // empty) | length' run.jsonl)" 0

# `auto` chooses a top-k by K, and by the length and number of the rows.
all_right 8 --algo auto --key f32 --dist normal --op topk:8,topk:50,topk:1100,topk:2100 --sms 4 \
    --segments rows:300,rows:120000 --rows 2
expect_equal "$(jq -rs 'map(select(.calls)) | sort_by(.n, (.op[5:] | tonumber))[].calls[:-5]' run.jsonl | xargs)" \
    "warp block sort sort tournament tournament fused prune"

# sb_load_kernels() knows only the kernels that are launched as launch<kernel>().
expect_exit 1 grep -rnE '\blaunch\(' "$root/algos" --include='*.cu*' --exclude=launch.cuh \
    --exclude-dir=simt --exclude-dir=reference
