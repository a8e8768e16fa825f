/* The top-k for any K: an argsort into the scratch, then one launch that fetches the first K keys
 * of each row. It costs a whole sort, which is the least there is once K nears a row's length. */
#include "algos/primitives/memory.cuh"
#include "algos/primitives/scratch.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(auto);

namespace {

constexpr int threads = 256;

/* The sorted indices of all keys. */
struct Order {
    const void *indices;
    int bytes;

    SB_DEVICE uint64_t operator[](uint64_t i) const {
        return bytes == sizeof(uint32_t) ? static_cast<const uint32_t *>(indices)[i]
                                         : static_cast<const uint64_t *>(indices)[i];
    }
};

/* A thread for each element of the output. */
template <class Key>
SB_KERNEL(threads, 1)
void take_first(SortArgs<Key> args, Segments segments, Order order, uint64_t k) {
    follow_previous_launch();
    const uint64_t own = uint64_t{block_index()} * threads + unsigned(thread_index());
    const uint64_t row = own / k, place = own % k;
    if (row >= segments.count)
        return;
    const Extent extent = segments[row];
    if (place >= extent.length)
        return store_pair(args, own, Key{0}, ~uint64_t{0});
    const uint64_t index = order[extent.begin + place];
    store_pair(args, own, args.out.keys ? load_key(args, extent.begin + index) : 0, index);
}

struct Layout {
    sb_problem argsort;

    Layout(const sb_problem &problem, Scratch &scratch) : argsort(problem) {
        argsort.op = SB_OP_ARGSORT;
        argsort.indices_only = true;
        argsort.value = Rows(problem).length > UINT32_MAX ? SB_VALUE_U64 : SB_VALUE_U32;
        argsort.values_out = scratch.take<char>(problem.count * sb_value_bytes(argsort.value));
        scratch.take_for(argsort, SB_SORT_SYMBOL(auto));
    }
};

size_t scratch_bytes(const sb_problem *problem) {
    return Scratch::bytes_for<Layout>(*problem);
}

sb_status run(const sb_problem *problem) {
    const uint64_t blocks = divide_up(sb_output_count(problem), threads);
    if (blocks == 0 || blocks > max_blocks)
        return blocks ? SB_UNSUPPORTED : SB_OK;
    Scratch scratch(*problem);
    const sb_problem argsort = Layout(*problem, scratch).argsort;
    SB_TRY(scratch.check());
    SB_TRY(SB_SORT_SYMBOL(auto).run(&argsort));
    const Order order = {argsort.values_out, int(sb_value_bytes(argsort.value))};
    return with_key_word(*problem, [&](auto key) {
        using Key = decltype(key);
        return launch<take_first<Key>>({problem->stream, blocks, threads, 0, chained},
                                       SortArgs<Key>(*problem), Segments(*problem), order,
                                       problem->k);
    });
}

} // namespace

SB_SORT(sort_topk) = {
    SB_SORT_HEADER,
    .name = "sort-topk",
    .summary = "A top-k for any K: a whole argsort, then the first K of each row",
    .keys = SB_ALL_KEYS,
    .values = SB_BIT(SB_VALUE_U32) | SB_BIT(SB_VALUE_U64),
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_ALL_LAYOUTS,
    .stable = true,
    .bit_ranges = true,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_TOPK_UP_TO(0),
};

} // namespace sb::SB_TARGET
