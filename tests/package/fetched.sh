#!/usr/bin/env bash
# A project that takes the committed tree by FetchContent builds the library and nothing else.
# With nvcc, it also shows that the kernels build for the oldest GPU that we support.
set -- "$0" # no program is needed
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

CUDAARCHS=75 cmake -S "$root/examples/library" -B fetched -G Ninja \
    -DSORTBENCH_URL="file://$root" >/dev/null
cmake --build fetched --parallel "$(nproc)" >log || fail "$(cat log)"
expect_equal "$(fetched/sort_on_host)" '-inf -0 0 1 2.5 nan'
expect_equal "$(grep -cE 'harness|emulated|reference|tests' log)" 0
if command -v nvcc >/dev/null; then
    expect_text fetched/build.ninja sm_75
    expect_text log radix.cu.o
    [[ -x fetched/sort_on_gpu ]] || fail "the GPU client was not built"
fi
