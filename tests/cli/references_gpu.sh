#!/bin/bash
# Our adapters call each reference rightly: full and short tiles, keys that tie with the pad, both
# directions, rows and segments. What the libraries themselves get wrong is for `check` to find.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

expect_exit 0 sortbench list devices
grep -qE '^(cuda|hip):' stdout || skip "no GPU"
expect_exit 0 sortbench list algos
references=$(awk '/^(cub|rocprim)-/ { print $1 }' stdout | LC_ALL=C sort | paste -sd ,)
[[ $references ]] || skip "built without references"

sweep() {
    expect_exit 0 sortbench --algo "$references" --key u32,f32 --value none,u32 --order asc,desc \
        --dist uniform,infinities --timing none --out out.jsonl --resume "$@"
}
sweep --n 0..5000,2^20+1
sweep --n 20011 --segments rows:3,rows:32,rows:100,rows:256,rows:1000,rows:4096,fixed:5,gaps:700

cases() { jq -rs "map(select(.type == \"case\" and .status != \"skipped\")) | $1" out.jsonl; }
expect_equal "$(cases 'map(.status) | unique | join(",")')" ok
expect_equal "$(cases 'map(.algo) | unique | join(",")')" "$references"
