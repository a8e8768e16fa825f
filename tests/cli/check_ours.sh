#!/bin/bash
# Every built-in sort passes a sample of the suite, on the emulator with both sizes of warp.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

for lanes in 32 64; do
    expect_exit 0 sortbench check --quick --warp-size "$lanes" --timeout 0
    expect_text stdout " passed, 0 failed"
done
