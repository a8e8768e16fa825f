#!/bin/bash
# Our adapters call each reference rightly: full and short tiles, keys that tie with the pad, both
# directions, rows and segments, and each operation and form of buffers. What the libraries
# themselves get wrong is for `check` to find.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

expect_exit 0 sortbench list devices
grep -qE '^(cuda|hip):' stdout || skip "no GPU"
expect_exit 0 sortbench list algos
references=$(awk '/^(cub|rocprim)-/ { print $1 }' stdout | LC_ALL=C sort | paste -sd ,)
[[ $references ]] || skip "built without references"

sweep() {
    expect_exit 0 sortbench --algo "$references" --timing none --out out.jsonl --resume "$@"
}
pairs=(--key 'u32,f32' --value 'none,u32' --order 'asc,desc' --dist 'uniform,infinities')
sweep "${pairs[@]}" --n 0..5000,2^20+1
sweep "${pairs[@]}" --n 20011 \
    --segments rows:3,rows:32,rows:100,rows:256,rows:1000,rows:4096,fixed:5,gaps:700

jobs=(--op 'sort,argsort,topk:5,topk-unordered:5' --buffers 'keep,double,in-place' --value u32
    --order 'asc,desc' --dist infinities)
sweep "${jobs[@]}" --key f32 --n 0,3,200,2^20+1
sweep "${jobs[@]}" --key f32 --n 20011 --segments rows:3,rows:100:103,rows:10002,gaps:700
if [[ $references == *cub-radix* ]]; then
    sweep --key f16,bf16,f64 --op sort,argsort --buffers keep,double --value u64 --order asc,desc \
        --dist infinities --n 200,50001
fi

cases() { jq -rs "map(select(.type == \"case\" and .status != \"skipped\")) | $1" out.jsonl; }
expect_equal "$(cases 'map(.status) | unique | join(",")')" ok
expect_equal "$(cases 'map(.algo) | unique | join(",")')" "$references"

# ran CONDITION: the sorts that have such a case.
ran() { cases "map(select($1) | .algo) | unique | join(\",\")"; }
sorts=${references/cub-topk,/}
expect_equal "$(ran '.op == "argsort"')" "$sorts"
expect_equal "$(ran '.buffers == "double"')" "$sorts"
if [[ $references == *cub-radix* ]]; then
    expect_equal "$(ran '.buffers == "in-place"')" \
        cub-block-merge,cub-block-radix,cub-merge,cub-warp-merge
    expect_text <(ran '.key == "bf16" and .value == "u64" and .order == "desc"') cub-radix
fi
