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

# A poisoned context and a hung kernel cost a case each. Sorts that defeat the hold are still timed.
if ! command -v nvcc >/dev/null || ! grep -qF '"backend":"cuda"' out.jsonl; then
    skip "the rest needs nvcc and an NVIDIA GPU"
fi
nvcc -shared -Xcompiler -fPIC -arch=native -I "$root/algos/include" \
    "$root/tests/fixtures/unruly_gpu.cu" -o unruly.so
expect_exit 1 sortbench --plugin ./unruly.so --algo copy,unruly --key u32 --value none \
    --dist uniform --n 2..7 --timeout 1 --out out.jsonl --force
expect_equal "$(jq -r 'select(.algo == "unruly") | .status' out.jsonl | xargs)" \
    "ok crashed timeout ok ok ok"
expect_equal "$(sound 'map(select(.algo == "copy")) | length')" 6
