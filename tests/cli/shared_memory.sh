#!/bin/bash
# Each row of algos/tuning.h, on the sorts whose paths depend on shared memory.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# all_right CASES OPTIONS...: that many cases ran on the row, and each was right.
all_right() {
    local cases=$1
    shift
    expect_exit 0 sortbench --backend emu --shared-kib "$kib" --timing none --quiet --force \
        --out run.jsonl "$@"
    expect_equal "$(jq -s 'map(select(.status == "ok")) | length' run.jsonl)" "$cases"
}

rows=$(sed -nE 's/^    \{ *([0-9]+),.*/\1/p' "$root/algos/tuning.h" | xargs)
expect_equal "$rows" "64 99 163 227"
for kib in $rows; do
    lanes=$((kib == 64 ? 64 : 32)) # as on AMD

    # Full tiles, small and large, for each width of key and value.
    all_right 6 --algo onesweep,radix --n 24576 --key u8 --value none,u32,u64 --dist uniform
    all_right 6 --algo onesweep --n 20480,24576,32768 --key bf16 --value u32,u64 --dist normal
    all_right 12 --algo onesweep,radix --n 49152 --key u32,u64 --value none,u32,u64 --bits 3:12 \
        --dist uniform --warp-size $lanes

    # Two buckets that each fill a block: one for bins, and one so crowded that it goes by digits.
    for types in u32:none:5 i32:u64:6 i64:none:6 u64:u32:7; do
        IFS=: read -r key value column <<<"$types"
        keys=$(grep -E "^    \{ *$kib," "$root/algos/tuning.h" | grep -oE '[0-9]+' |
            sed -n "${column}p")
        seq $((keys - 8)) |
            awk '{ print $1 * 10368889 % 2^24; print 2^24 + $1 % 7 * 65793 }' >buckets.txt
        all_right 1 --algo prefix-radix --input buckets.txt --key "$key" --value "$value" \
            --warp-size $lanes
        expect_equal "$(jq -s 'map(.calls // empty) | length' run.jsonl)" 0
    done
    all_right 2 --algo prefix-radix --n 20011 --key u64 --value none,u32 --dist long-clusters \
        --buffers double

    all_right 8 --algo partition --n 40001 --key f32,u64 --value none,u32 --sms 2 \
        --dist normal,spikes
    all_right 4 --algo block-bins,segmented --n 30000 --key f32 --op argsort --dist normal \
        --segments rows:6000,rows:15000
    all_right 2 --algo counting --n 70001 --key u8,i16 --value none --dist uniform
    all_right 2 --algo auto --n 30000 --key f32 --value u32 --dist normal \
        --segments none,lognormal:3000
done

# Records of one size are not taken for those of another.
small=(--backend emu --algo onesweep --n 100 --key u32 --value none --dist uniform)
expect_exit 0 sortbench "${small[@]}" --shared-kib 64 --out small.jsonl
expect_exit 2 sortbench "${small[@]}" --shared-kib 163 --out small.jsonl --resume
expect_text stderr "--shared-kib 64"
expect_exit 0 sortbench check --backend emu --algo rank --quick --part lengths --shared-kib 64 \
    --out check.jsonl
expect_text check.jsonl '"device":"emulator --sms 1 --shared-kib 64"'

# Below the first row, a launch asks for more than there is.
expect_exit 1 sortbench "${small[@]}" --shared-kib 32 --out - --quiet
expect_text stdout "a block can have 32768"
