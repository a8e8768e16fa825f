#!/bin/bash
# `--plugin FILE.cu` on the emulator: sound CUDA passes, and each fault is named with its lines.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

export XDG_CACHE_HOME="$work/a cache" CUDACXX=/nonexistent
fixtures=$root/tests/fixtures/cuda
check() { sortbench check --backend emu --quick --plugin "$@"; }
run_once() {
    sortbench run --backend emu --key u32 --value none --dist uniform --n 1 --timing none --out - \
        --plugin "$@"
}
line_of() { grep -nF -- "$2" "$1" | cut -d: -f1; }
libraries() { find "$XDG_CACHE_HOME" -name '*.so' -printf '%i %f\n' | sort; }

# The textbook sort passes. Without either barrier it fails, and the report names both lines.
cp "$root/examples/plugins/bitonic.cu" .
expect_exit 0 check bitonic.cu
expect_text stdout "1 passed, 0 failed"
sed '/the tile is loaded/d' bitonic.cu >racy.cu
expect_exit 1 check racy.cu
expect_text stdout "n=2: race on shared memory"
expect_text stdout "kind: races and hangs"
expect_text stdout "racy.cu:$(line_of racy.cu 'keys[i] = keys_in[i]'),"
expect_text stdout "racy.cu:$(line_of racy.cu 'keys[j] < keys[i]'),"
sed '/the step is done/d' bitonic.cu >racy.cu
expect_exit 1 check racy.cu
expect_text stdout "racy.cu:$(line_of racy.cu 'keys[j] = key'),"
expect_text stdout "racy.cu:$(line_of racy.cu 'keys_out[i] = keys[i]'),"

# Three keys are the fewest that need padding.
expect_exit 1 check "$fixtures/padded_bitonic.cu"
expect_text stdout "shrunk n=3:"
expect_text stdout "kind: padding meets data"

for seed in 1 2 3; do
    expect_exit 0 run_once "$fixtures/features.cu" --algo features --seed $seed
    expect_text stdout '"status":"ok"'
done

expect_exit 1 run_once "$fixtures/faults.cu" --algo '*_*,misaligned'
mv stdout faults.jsonl
while read -r name text; do
    jq -r --arg name "$name" 'select(.algo == $name and .status != "skipped").detail' faults.jsonl >detail
    expect_text detail "$text"
    for line in $(line_of "$fixtures/faults.cu" "// @$name"); do
        expect_text detail "faults.cu:$line"
    done
done <<'END'
shuffle_is_no_barrier with no __syncwarp or __syncthreads between
syncwarp_is_one_warp with no __syncthreads between
mask_too_narrow race on shared memory
overwritten_too_soon byte 80 of slots
two_values_written race on shared memory
counted_before_cleared atomically changed
copied_too_soon byte 32 of slots
struct_passed_too_soon race on shared memory
two_barriers different barriers
lanes_never_come deadlock
mask_without_self a mask that leaves it out
past_static thread 32 wrote 4 bytes at byte 128 of slots, which has 128
past_dynamic extern __shared__ memory, which has 32
misaligned misaligned address
no_blocks 0 x 1 x 1 blocks
not_opted_in needs cudaFuncAttributeMaxDynamicSharedMemorySize
too_much_shared 200000 bytes of shared memory, and a block can have 101376
too_much_in_all 60000 bytes of shared memory
out_of_bounds __launch_bounds__ allow 64
nested_launch no dynamic parallelism
opted_too_high more shared memory than a block can have
described_gpu SB_DEVICE_ERROR
END
expect_exit 0 run_once "$fixtures/faults.cu" --algo described_gpu --sms 7 --shared-kib 200
expect_exit 2 run_once "$fixtures/faults.cu" --sms 0
expect_exit 2 run_once "$fixtures/faults.cu" --sms 2 --backend cuda

# The cache follows headers and macros, and a repeat command carries them.
mkdir 'my #headers'
echo '#define COMPARE <' >'my #headers/order.h'
sed -e '1i #include <order.h>' -e 's/keys\[j\] < keys\[i\]/keys[j] COMPARE keys[i] + BIAS/' bitonic.cu >mine.cu
expect_exit 0 check mine.cu -I 'my #headers' -DBIAS=0 --n 9
before=$(libraries)
expect_exit 0 check mine.cu -I 'my #headers' -DBIAS=0 --n 9
expect_equal "$(libraries)" "$before"
expect_exit 1 check mine.cu -I 'my #headers' --define 'BIAS=(1 << 30)' --sms 2
expect_text stdout "--sms 2"
expect_exit 1 eval "$(sed -n 's/^  repeat: //p' stdout)"
echo '#define COMPARE >' >'my #headers/order.h'
expect_exit 1 check mine.cu -I 'my #headers' -DBIAS=0 --n 9

# What the emulator lacks is refused by name, in the compiler's own words.
cat >lacking.cu <<'END'
__global__ void kernel(int *p) {
#ifdef PTX
    if (p) asm volatile("bfe.u32 %0, %0, 1, 1;" : "+r"(*p));
#else
    *p = __dp4a(1, 2, 3);
    cudaGraphLaunch(0, 0);
#endif
}
END
expect_exit 2 check lacking.cu
expect_text stderr "lacking.cu:5:"
expect_text stderr "__dp4a"
expect_text stderr "cudaGraphLaunch"
expect_exit 2 check lacking.cu -DPTX
expect_text stderr "lacking.cu:3:"
expect_text stderr "cannot run inline PTX"
expect_exit 2 check absent.cu
expect_text stderr "absent.cu"
expect_exit 2 check bitonic.cu --warp-size 64
expect_text stderr "32-lane"
CXX=/nonexistent expect_exit 5 check bitonic.cu
expect_text stderr "no C++ compiler"
expect_equal "$(find "$XDG_CACHE_HOME" -name 'work-*')" ""
