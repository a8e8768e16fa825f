/* A radix sort that moves the keys through global memory for their top digits only.
 *
 * Two random bytes leave 2^24 keys in buckets of 256 that share a prefix, however wide the keys
 * are. So the sort picks the fewest top digits that promise buckets which fit in a block; onesweep
 * sorts on those; and blocks sort the buckets in one more pass. If a bucket is too long after all,
 * onesweep sorts it on the other digits, and no pass was wasted. A launch with nothing to do
 * returns at once. */
#include "algos/bucket/bucket_sort.cuh"
#include "algos/bucket/prefix_buckets.cuh"
#include "algos/sorts.h"

#include <iterator>

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(onesweep);

namespace {

struct Plan {
    Onesweep whole, long_buckets;
    Cells cells;
    DigitSplit *split;

    Plan(const sb_problem &problem, Scratch &scratch)
        : Plan(problem, scratch, Cells(problem, current_gpu())) {}

    SB_DEVICE Source between(Destination out) const {
        return split->between(out, whole.buffers.spare);
    }

private:
    Plan(const sb_problem &problem, Scratch &scratch, const Cells &shape)
        : whole(problem, scratch),
          long_buckets(problem, scratch, problem.count / shape.capacity, shape.capacity),
          cells(shape), split(scratch.take<DigitSplit>(1)) {
        cells.last_buckets = scratch.take<LastBucket>(cells.count);
        whole.take_tables(scratch, Buffers(problem, scratch, whole.passes));
        long_buckets.look_back = whole.look_back;
        long_buckets.buffers = whole.buffers;
        long_buckets.split = whole.split = split;
    }
};

constexpr int search_threads = 256;
constexpr int searchers_per_sm = 8;

/* A warp for each cell. It lists the cell's last bucket if that is too long for a block. */
template <class Key>
SB_KERNEL(search_threads, searchers_per_sm)
void find_boundaries(SortArgs<Key> args, Plan plan) {
    follow_previous_launch();
    if (!plan.split->rest)
        return;
    const Cells &cells = plan.cells;
    const Prefixes<Key> prefixes = {static_cast<const Key *>(plan.between(args.out).keys),
                                    uint32_t(plan.whole.array.end()), args.codec,
                                    plan.split->rest_bits(args.codec)};
    constexpr uint32_t warps = search_threads / warp_size;
    for (uint32_t cell = block_index() * warps + unsigned(warp_index()); cell < cells.count;
         cell += block_count() * warps) {
        const LastBucket last = prefixes.last_bucket(cells, cell);
        if (lane_index() == 0)
            cells.last_buckets[cell] = last;
        const uint32_t length = last.end - last.begin;
        if (length > cells.capacity)
            plan.long_buckets.list(last.begin, length);
    }
}

/* Each block takes a stretch of cells. */
template <class Tag, class Key>
SB_KERNEL((SharedTile<Key, Tag>::threads), shared_tiles_per_sm)
void sort_buckets(SortArgs<Key> args, Plan plan) {
    follow_previous_launch();
    if (!plan.split->rest)
        return;
    args.in = plan.between(args.out);
    const int rest_bits = plan.split->rest_bits(args.codec);
    const uint32_t capacity = plan.cells.capacity;
    const uint32_t stretch = divide_up(plan.cells.count, block_count());
    uint32_t cell = lesser(block_index() * stretch, plan.cells.count);
    const uint32_t end_cell = lesser(cell + stretch, plan.cells.count);
    Backoff backoff;
    for (uint32_t begin = cell ? plan.cells.last_buckets[cell - 1].end : 0; cell < end_cell;) {
        /* The last bucket goes with the others if they fit together, and otherwise on its own. */
        const LastBucket last = plan.cells.last_buckets[cell];
        const uint32_t end =
            last.end - begin <= capacity || begin == last.begin ? last.end : last.begin;
        if (end > begin && end - begin <= capacity)
            shared_memory<BucketSort<Key, Tag>>()->sort(args, {begin, int(end - begin)}, rest_bits,
                                                        backoff);
        begin = end;
        cell += end == last.end;
    }
}

template <class Key, class Tag>
sb_status sort(const sb_problem &problem, const Plan &plan) {
    const auto args = plan.whole.buffers.args<Key>(problem);
    const Cells &cells = plan.cells;
    const Gpu &gpu = plan.whole.tiling.gpu;
    const auto sms = uint32_t(gpu.sms);
    const uint32_t searchers =
        lesser(divide_up(cells.count, search_threads / min_warp_size), searchers_per_sm * sms);
    const uint32_t sorters = lesser(cells.count, shared_tiles_per_sm * sms);

    SB_TRY(clear_words(plan.whole.counters, plan.long_buckets.histograms, problem.stream));
    SB_TRY(launch_histograms(problem, plan.whole));
    SB_TRY(launch<choose_prefix<Key>>(
        {problem.stream, 1, choice_threads, sizeof(ChoiceShared), chained}, args, plan.whole,
        float(cells.capacity), plan.split));
    SB_TRY(launch_passes(problem, plan.whole));
    SB_TRY(launch<find_boundaries<Key>>({problem.stream, searchers, search_threads, 0, chained},
                                        args, plan));
    SB_TRY(launch<sort_buckets<Tag, Key>>({problem.stream, sorters, SharedTile<Key, Tag>::threads,
                                           BucketSort<Key, Tag>::shared_bytes(gpu), chained},
                                          args, plan));
    return launch_onesweep(problem, plan.long_buckets);
}

/* With double buffers we promise to be no slower than a plain radix sort on any keys. Long arrays
 * of 32-bit keys with tags have little to save, and crowded buckets can cost all of that and more.
 */
bool may_lose(const sb_problem &problem) {
    constexpr uint64_t longest_with_a_margin = 1 << 23;
    return problem.buffers == SB_BUFFERS_DOUBLE && sb_key_bytes(problem.key) == 4 &&
           needs_tags(problem) && problem.count > longest_with_a_margin;
}

/* Whether there are digits to save, and shared memory to sort the buckets in. */
bool suits(const sb_problem &problem) {
    const Gpu gpu = current_gpu();
    const size_t shared = with_item_words(problem, [&](auto key, auto tag) {
        return BucketSort<decltype(key), decltype(tag)>::shared_bytes(gpu);
    });
    return problem.count > 0 && !may_lose(problem) && shared <= size_t(gpu.shared_bytes) &&
           passes_for(compared_bit_count(problem)) > fewest_digits_worth_saving;
}

const sb_algo *delegate(const sb_problem *problem) {
    return suits(*problem) ? nullptr : &SB_SORT_SYMBOL(onesweep);
}

size_t scratch_bytes(const sb_problem *problem) {
    return suits(*problem) ? Scratch::bytes_for<Plan>(*problem)
                           : SB_SORT_SYMBOL(onesweep).scratch_bytes(problem);
}

sb_status run(const sb_problem *problem) {
    if (!suits(*problem))
        return SB_SORT_SYMBOL(onesweep).run(problem);
    Scratch scratch(*problem);
    const Plan plan(*problem, scratch);
    SB_TRY(scratch.check());
    plan.whole.buffers.report_result(*problem);
    return with_item_words(*problem, [&](auto key, auto tag) {
        return sort<decltype(key), decltype(tag)>(*problem, plan);
    });
}

/* What a block holds, in any row of the tunings. */
struct PathLimits {
    uint64_t lengths[3 * std::size(tunings) + 1] = {};

    constexpr PathLimits() {
        for (const Tuning &row : tunings) {
            add(SharedTile<uint32_t, NoValue>::capacity(row));
            add(SharedTile<uint64_t, NoValue>::capacity(row));
            add(SharedTile<uint64_t, Position>::capacity(row));
        }
    }

    constexpr void add(uint64_t length) {
        uint64_t *place = lengths;
        while (*place && *place != length)
            place++;
        *place = length;
    }
};

constexpr PathLimits path_limits;

} // namespace

SB_SORT(prefix_radix) = {
    SB_SORT_HEADER,
    .name = "prefix-radix",
    .summary = "A radix sort on the top digits only, then one pass that sorts the buckets left",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = longest_segment,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits.lengths,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
    .delegate = delegate,
};

} // namespace sb::SB_TARGET
