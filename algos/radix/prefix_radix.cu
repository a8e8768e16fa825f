/* A radix sort that stops at the most significant digits when those all but decide the order.
 *
 * Three random bytes leave 2^24 keys in runs of a few that share a prefix, however wide the keys
 * are. So the histograms pick the fewest top digits that promise short runs; onesweep sorts on
 * those; and one more pass puts each run in order by counting. Histograms cannot see digits that
 * depend on each other. If a long run turns out to be unsorted, a full onesweep starts afresh, so
 * the worst case costs both. Launches that are not needed return at once. */
#include "algos/radix/sweep.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr int most_prefix_digits = 5;
constexpr float longest_mean_run = 2;
constexpr int reach = 24; /* a run is short if each key has fewer companions than this */

/* Sets of passes; an empty one is not run. */
struct Choice {
    uint32_t prefix, full;
};

struct Layout {
    Choice *choice;
    Sweep sweep;

    Layout(const sb_problem &problem, Scratch &scratch)
        : choice(scratch.take<Choice>(1)), sweep(problem, scratch) {}
};

constexpr int choice_threads = 8 * min_warp_size; /* a group for each digit of the widest key */

SB_KERNEL(choice_threads, 1) void choose_prefix(Sweep sweep, int most_digits, Choice *choice) {
    uint32_t *commonest = shared_memory<uint32_t>();
    follow_previous_launch();
    const uint32_t needed = sweep.passes_needed(0);
    const int own_pass = thread_index() / min_warp_size;
    const uint32_t *histogram = sweep.summary(0) + lesser(own_pass, sweep.passes - 1) * radix;
    uint32_t most = 0;
    repeat<radix / min_warp_size>([&](int i) {
        most = greater(most, histogram[i * min_warp_size + thread_index() % min_warp_size]);
    });
    most = group_reduce<min_warp_size>(most, [](uint32_t a, uint32_t b) { return greater(a, b); });
    if (thread_index() % min_warp_size == 0)
        commonest[own_pass] = most;
    sync_block();
    if (thread_index() != 0)
        return;

    uint32_t prefix = 0;
    auto mean_run = float(sweep.keys);
    for (int pass = sweep.passes - 1; pass >= 0 && mean_run > longest_mean_run; pass--) {
        prefix |= needed & 1U << pass;
        mean_run *= float(commonest[pass]) / float(sweep.keys);
    }
    const int digits = count_ones(prefix);
    const bool pays = digits > 0 && digits <= most_digits && digits + 1 < count_ones(needed);
    *choice = pays ? Choice{prefix, 0} : Choice{0, needed};
}

constexpr int mend_threads = 256;
constexpr int mend_blocks_per_sm =
    16; /* enough to even out the end, few enough to dismiss quickly */
constexpr int mend_items = 8;
constexpr int mend_window = mend_threads * mend_items;
constexpr int mend_keys = mend_window - 2 * reach;

/* Keys [0, count) of a window of the array, which is sorted on their prefixes. */
template <class Key>
struct Runs {
    const Key *keys;
    int count;
    Key prefix_bits;

    SB_DEVICE bool same_run(int at, Key key) const {
        return unsigned(at) < unsigned(count) && ((keys[at] ^ key) & prefix_bits) == 0;
    }

    /* Moves `at` to its key's place in a short run. A long one must be in order already. */
    SB_DEVICE bool settle(int &at) const {
        const Key key = keys[at];
        int before = 0, after = 0, move = 0;
        const bool plainly_long = same_run(at - reach, key) || same_run(at + reach, key);
        if (!plainly_long) {
            for (; same_run(at - before - 1, key); before++)
                move -= keys[at - before - 1] > key;
            for (; same_run(at + after + 1, key); after++)
                move += keys[at + after + 1] < key;
        }
        if (plainly_long || before + after >= reach)
            return at + 1 == count || key <= keys[at + 1];
        at += move;
        return true;
    }
};

template <class Key>
SB_KERNEL(mend_threads, 4)
void mend_runs(Job<Key> job, Sweep sweep, Choice *choice) {
    Key *window = shared_memory<Key>();
    follow_previous_launch();
    const uint32_t prefix = choice->prefix;
    if (!prefix)
        return;
    for (uint32_t tile = block_index(); tile < sweep.most_tiles; tile += block_count())
        sweep.progress_of(0, tile)[thread_index()] = 0; /* for the full sort */

    const int prefix_shift = Digit(job.codec, lowest_member(prefix)).shift;
    const uint64_t step = uint64_t{block_count()} * mend_keys;
    for (uint64_t own = uint64_t{block_index()} * mend_keys; own < sweep.keys; own += step) {
        const uint64_t begin = own - lesser(own, reach);
        const Range range = {begin, int(lesser(sweep.keys - begin, mend_window))};
        const Share<mend_items, mend_threads> share = {range, thread_index()};
        const auto keys = share.load(job.in.keys, job.codec.bytes, Key{0});
        prefetch_range(job.in.values, job.value_bytes, range, thread_index(), mend_threads);
        sync_block();
        repeat<mend_items>([&](int i) {
            window[share.position(i)] = job.codec.compared(job.codec.encode(keys[i]));
        });
        sync_block();
        const Runs<Key> runs = {window, range.length, ~Key{0} << prefix_shift};
        repeat<mend_items>([&](int i) {
            int at = share.position(i);
            if (!share.has(i) || unsigned(at - int(own - begin)) >= mend_keys)
                return;
            const uint64_t value = load_value(job, begin + unsigned(at));
            if (!runs.settle(at))
                store_relaxed(&choice->full, sweep.passes_needed(0));
            store_pair(job, begin + unsigned(at), keys[i], value);
        });
    }
}
static_assert(mend_threads == radix);

/* The prefix is sorted into the spare, from which the mending writes the output. */
sb_status try_prefix(const sb_problem &problem, const Layout &layout, int most_digits) {
    Sweep sweep = layout.sweep;
    sb_problem to_spare = problem, from_spare = problem;
    from_spare.keys_in = to_spare.keys_out = sweep.spare.keys;
    from_spare.values_in = to_spare.values_out = sweep.spare.values;
    sweep.spare = {problem.keys_out, problem.values_out};
    sweep.tickets += sweep.passes;

    const uint64_t blocks = lesser(divide_up(problem.count, mend_keys),
                                   uint64_t(sweep.tiling.gpu.sms) * mend_blocks_per_sm);
    SB_TRY(launch(choose_prefix, {problem.stream, 1, choice_threads, 8 * sizeof(uint32_t), chained},
                  sweep, most_digits, layout.choice));
    SB_TRY(sweep_spans(to_spare, sweep, most_digits, &layout.choice->prefix));
    return with_key_word(problem, [&](auto key) {
        return launch(mend_runs<decltype(key)>,
                      {problem.stream, blocks, mend_threads, mend_window * sizeof key, chained},
                      Job<decltype(key)>(from_spare), sweep, layout.choice);
    });
}

size_t scratch_bytes(const sb_problem *problem) {
    return problem->count ? Scratch::bytes_for<Layout>(*problem) : 0;
}

sb_status run(const sb_problem *problem) {
    if (problem->count == 0)
        return SB_OK;
    Scratch scratch(*problem);
    const Layout layout(*problem, scratch);
    const Sweep &sweep = layout.sweep;
    SB_TRY(scratch.check());
    SB_TRY(clear_words(sweep.tickets, sweep.progress, problem->stream));
    SB_TRY(summarise_spans(*problem, sweep));
    const int most_digits = lesser(sweep.passes - 2, most_prefix_digits);
    if (most_digits * digit_bits + 1 < log2_up(problem->count) || most_digits < 1)
        return sweep_spans(*problem, sweep, sweep.passes); /* no prefix could be long enough */
    SB_TRY(try_prefix(*problem, layout, most_digits));
    return sweep_spans(*problem, sweep, sweep.passes, &layout.choice->full);
}

constexpr uint64_t path_limits[] = {mend_keys, 0};

} // namespace

SB_SORT(prefix_radix) = {
    SB_SORT_HEADER,
    .name = "prefix-radix",
    .summary = "A radix sort on the top digits only, then a mending of the short runs left",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = longest_span,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
};

} // namespace sb::SB_TARGET
