#!/bin/bash
# `sortbench check` catches every broken sort on the GPU, and passes ours.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/broken/expect.sh
source "$root/tests/broken/expect.sh"

expect_exit 0 sortbench list devices
grep -qE '^(cuda|hip):' stdout || skip "no GPU"
expect_caught 'all|gpu'
expect_exit 0 sortbench check --algo "$(sortbench list algos | awk '$3 == "contender" {print $1}' | paste -sd,)"
