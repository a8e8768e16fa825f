#!/bin/bash
# <sortbench/device.cuh> on the emulator: its sorts are right, and what cannot work says why.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

export XDG_CACHE_HOME=$work/cache
export CXXFLAGS="-Wall -Wextra -Wconversion -Wno-missing-field-initializers -Werror"
run_once() {
    sortbench run --backend emu --key u32 --value none --dist uniform --n 1 --timing none \
        --out results.jsonl --plugin "$@"
}

expect_exit 0 run_once "$root/tests/fixtures/cuda/device_sorts.cu" \
    --algo '*_sorts,selections,example'
expect_equal "$(grep -c '"status":"ok"' results.jsonl)" 5
cat stdout stderr >printed
expect_text printed "nearest to town 0: 1, 20, 21"
expect_text printed "nearest to town 134: 114, 133, 135"

cat >refused.cu <<'END'
#include <sortbench/device.cuh>
using namespace sortbench;
struct Counted {
    Counted() = default;
    Counted(const Counted &);
    bool operator<(const Counted &) const;
};
void refused(int (&three)[3], int *(&pointers)[2], Counted (&counted)[1],
             BlockStorage<int, 64, 4> &four, BlockStorage<int, 96, 3> &uneven,
             BlockStorage<int, 48, 3, RadixSort> &ragged, BlockStorage<int *, 64, 2, RadixSort> &radix) {
    warp_sort<24>(three);
    warp_sort<32, MergeSort>(three);
    warp_sort<32, OddEvenMerge>(three);
    warp_sort<32, OddEvenTransposition>(three);
    warp_sort(counted);
    warp_sort_pairs(reinterpret_cast<int(&)[1]>(three), counted);
    warp_topk<97>(three);
    block_sort<64>(three, four);
    block_topk<1, 96>(three, uneven);
    block_sort<48>(three, ragged);
    block_sort<64>(pointers, radix);
    global_sort(three, 3, Stable<>{});
    BlockStorage<int, 2048, 1> crowded;
    BlockStorage<int, 64, 0> empty;
    BlockStorage<int, 96, 1, Bitonic> network;
}
END
expect_exit 2 run_once refused.cu
while read -r sentence; do
    expect_text stderr "$sentence"
done <<'END'
A warp sort needs a power of two of lanes
A warp sort has no storage
Odd-even merge needs a power of two of items
Odd-even transposition needs one item a thread
The keys must be trivially copyable
The values must be trivially copyable
K must be at least 1
The storage must be declared for the same numbers
A top-k needs a power of two of threads
A radix sort needs a whole number of warps
A radix sort takes only integers and floats
A global sort has no scratch
A block sort needs 1 to 1,024 threads
A thread must have at least one item
A sorting network needs a power of two of threads
END
