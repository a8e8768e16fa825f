#!/bin/bash
# Every timing mode, on a real GPU.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

expect_exit 0 sortbench list devices
grep -qE '^(cuda|hip):' stdout || skip "no GPU"

expect_exit 0 sortbench --algo copy,radix,segmented --key u32 --dist uniform --n 0,1,2^20+1 \
    --segments none,fixed:100,gaps:50 --timing cold,warm,graph,wall --out out.jsonl
sound() { jq -rs "map(select(.status == \"ok\")) | $1" out.jsonl; }
expect_equal "$(sound 'map(.timing) | unique | join(" ")')" "cold graph wall warm"
expect_equal "$(sound 'group_by(.timing) | map(length) | unique | length')" 1
expect_equal "$(sound 'all(.backend != "emu" and .median_ns > 0 and (.samples_ns | length) >= 7)')" true
