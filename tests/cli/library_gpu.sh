#!/bin/bash
# Once its kernels are loaded, the library does not wait for the device.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

expect_exit 0 sortbench list devices
if ! grep -q '^cuda:' stdout || ! command -v nvcc >/dev/null; then
    skip "needs nvcc and an NVIDIA GPU"
fi
nvcc -arch=native -I "$root/algos/include" "$root/tests/fixtures/never_waits.cu" \
    "$(dirname "$program")/libsortbench.a" -o never_waits
expect_exit 0 env CUDA_MODULE_LOADING=LAZY ./never_waits
