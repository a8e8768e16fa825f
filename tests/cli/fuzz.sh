#!/bin/bash
# The fuzz targets still build, and pass their corpus and a few seeded mutations of it.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

clang -fsanitize=fuzzer,address -xc - <<<'int LLVMFuzzerTestOneInput() { return 0; }' ||
    skip "no clang with libFuzzer"
expect_exit 0 "$root/tests/fuzz/run" . -runs=300 -seed=1
expect_equal "$(grep -c '^Done 300 runs' stderr)" 3
