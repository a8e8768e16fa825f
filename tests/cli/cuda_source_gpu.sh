#!/bin/bash
# The .cu files that the emulator is tested with mean the same to nvcc and a GPU.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

sortbench list algos --backend cuda &>/dev/null || skip "no CUDA GPU"
PATH=$PATH:/usr/local/cuda/bin command -v "${CUDACXX:-nvcc}" >/dev/null || skip "no nvcc"
export XDG_CACHE_HOME=$work/cache
fixtures=$root/tests/fixtures/cuda

expect_exit 0 sortbench check --backend cuda --quick --plugin "$root/examples/plugins/bitonic.cu"
expect_exit 1 sortbench check --backend cuda --quick --plugin "$fixtures/padded_bitonic.cu"
expect_text stdout "shrunk n=3:"
expect_exit 0 sortbench run --backend cuda --plugin "$fixtures/features.cu" --algo features \
    --key u32 --value none --dist uniform --n 1 --timing none --out -
expect_text stdout '"status":"ok"'
expect_exit 0 sortbench run --backend cuda --plugin "$fixtures/device_sorts.cu" \
    --algo '*_sorts,selections,example' --key u32 --value none --dist uniform --n 1 --timing none --out -
expect_equal "$(grep -c '"status":"ok"' stdout)" 5
