#!/bin/bash
# The faults that need long or odd inputs, or several calls. Each is given only the part of the suite
# that must catch it, which tries the same cases alone as among the others.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

check() { sortbench check --backend emu --plugin "${program%/*}/libbroken.so" "$@"; }

# Without the bounds checks of AddressSanitizer these take seconds; with them, minutes.
ldd "$program" >libraries
! grep -q libasan libraries || skip "too slow under AddressSanitizer"

# expect_kind KIND ALGO PART OPTION...
expect_kind() {
    expect_exit 1 check --algo "$2" --part "${@:3}"
    expect_text stdout "  kind: $1 ("
    ! grep -q 'is intermittent' stdout || fail "its command did not fail: $(cat stdout)"
}

# These lose keys whatever the keys are, so they get those that take the least time.
cheap=(--dist all-equal --value none)
expect_kind "thresholds and index width" hole-in-table lengths "${cheap[@]}"
expect_kind "thresholds and index width" lone-key-lost tiles "${cheap[@]}"
expect_kind "thresholds and index width" long-tile-lost tiles "${cheap[@]}"
expect_kind "thresholds and index width" float-offsets large "${cheap[@]}"
expect_kind "thresholds and index width" few-rows large "${cheap[@]}"

expect_kind "crowded bucket" short-counters ties
expect_kind shortcut skips-inner-byte distributions
expect_kind shortcut looks-in-tiles shortcuts
expect_kind shortcut third-value shortcuts
expect_kind shortcut only-sentinels padding
expect_kind shortcut short-run-stack shortcuts
expect_kind "crowded bucket" overfull-in-batch many
expect_exit 1 check --algo pads-in-batch --part many --no-shrink
expect_text stdout "which is outside its segment"
expect_kind "segment shape" stale-counts segments
expect_exit 1 check --algo shared-counts --part streams --no-shrink
expect_exit 0 check --algo shared-counts --part repeats
expect_kind "padding meets data" pads-with-value padding
expect_kind "buffers and errors" reads-ahead buffers
expect_kind "buffers and errors" reads-behind buffers
for name in keeps-plan sorts-once; do
    expect_kind "depends on the previous call" "$name" sequences
    expect_exit 1 eval "$(sed -n 's/^  repeat: //p' stdout)"
done
expect_exit 0 check --algo host-control,topk-control --quick
expect_exit 0 check --algo topk-control --part segments,streams
