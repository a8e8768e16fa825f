#!/bin/bash
# Every built-in sort passes a sample of the suite, on the emulator with both sizes of warp.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# The sanitizers make it several times slower. With them it runs once, naming no size of warp, and
# the suite then tries a smaller sample at 64 lanes.
widths=(--warp-size={32,64})
[[ $(ldd "$program") != *libasan* ]] || widths=(--backend=emu)

for width in "${widths[@]}"; do
    expect_exit 0 sortbench check --quick "$width" --timeout 0
    expect_text stdout " passed, 0 failed"
done
