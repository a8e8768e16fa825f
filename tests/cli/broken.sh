#!/bin/bash
# The proof that `sortbench check` works: it catches every broken sort, on the emulator.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/broken/expect.sh
source "$root/tests/broken/expect.sh"

# Under AddressSanitizer buffers have no guards, and it is the sanitizer that must see an overrun.
ldd "$program" >libraries
if grep -q libasan libraries; then
    expect_exit 1 sortbench check --backend emu --plugin "${program%/*}/libbroken.so" \
        --algo write-past-end,scratch-understated
    expect_text stdout "0 passed, 2 failed"
    expect_text stderr "heap-buffer-overflow"
    exit 0
fi

# With no size of warp named, the suite tries a sample at 64 lanes too.
expect_caught 'all|emu|wide' --backend emu
expect_caught 'all|emu|wide' --warp-size 64
