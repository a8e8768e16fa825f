/* One block sorts a range that is already in order on a prefix of its keys.
 *
 * It counts the keys into as many bins as there are keys (run_bins.cuh). If the bits below the
 * prefix are evenly spread, that leaves every key a few places from home, and small networks finish
 * the job: one step in place of a pass for each digit. The order in which atomics land makes no
 * difference, as the networks compare whole items. If a bin is crowded, the block sorts digit by
 * digit instead, so no input is quadratic. */
#ifndef SB_ALGOS_RADIX_RUN_SORT_CUH
#define SB_ALGOS_RADIX_RUN_SORT_CUH

#include "algos/primitives/thread_sort.cuh"
#include "algos/radix/run_bins.cuh"

namespace sb::SB_TARGET {

/* Ranges that follow crowded ones are likely to be crowded too, so a block tries bins ever more
 * rarely while they keep failing. */
struct Backoff {
    int failures = 0, skips = 0;

    SB_DEVICE bool try_now() { return skips-- == 0; }

    SB_DEVICE bool record(bool success) {
        constexpr int most_doublings = 4;
        skips = success ? 0 : (1 << failures) - 1;
        failures = success ? 0 : lesser(failures + 1, most_doublings);
        return success;
    }
};

/* Lives in shared memory. */
template <class Key, class Tag>
class RunSort {
public:
    /* Keys of one run differ only in their lowest `rest_bits`. */
    SB_DEVICE void sort(const Job<Key> &job, Range range, int rest_bits, Backoff &backoff) {
        const Seat seat(range);
        const KeyChunk<Key> own = window.load(job, seat);
        if (thread_index() == 0)
            spreads = 0;
        if (!backoff.try_now() || !backoff.record(sort_by_bins(own, seat, rest_bits)))
            sort_by_digits(own, seat, job.codec);
        window.store(job, seat);
    }

private:
    using T = Item<Key, Tag>;
    static constexpr int threads = Window<Key, Tag>::threads;
    static constexpr int half = chunk_items / 2;
    using Half = Array<T, half>;

    /* A bin's spread is how many half chunks it may touch, and costs as many rounds. Beyond the
     * widest, digits cost less; that comes soonest with few digits and wide items. */
    static constexpr int least_spread = 2;
    static constexpr int widest_spread = sizeof(Key) == 4 && is_value<Tag> ? 10 : 26;

    Window<Key, Tag> window;
    RunBins<threads> run_bins;
    DigitRanker<threads> ranker;
    BlockScan<uint32_t, threads> scan;
    uint32_t spreads; /* a set */

    /* What each warp finds in its keys: the set of passes in which they vary, and this. */
    static constexpr uint32_t unsorted = 1U << sizeof(Key);
    uint32_t findings[size_t{threads / min_warp_size}];

    SB_DEVICE static T item(const KeyChunk<Key> &own, int i, const Seat &seat) {
        if constexpr (is_value<Tag>)
            return {own.keys[i], Tag(seat.first + i)};
        else
            return own.keys[i];
    }

    SB_DEVICE bool sort_by_bins(const KeyChunk<Key> &own, const Seat &seat, int rest_bits) {
        if (seat.active)
            window.write(seat.first, Chunk<uint32_t>{});
        const Chunk<uint32_t> bins = run_bins.choose(own, seat, rest_bits);
        const int spread = count_bins(bins, seat);
        if (spread > widest_spread)
            return false;
        fill_bins(own, bins, seat);
        settle(spread, seat);
        return true;
    }

    /* Leaves each bin's first slot in the window, and returns the greatest spread. */
    SB_DEVICE int count_bins(const Chunk<uint32_t> &bins, const Seat &seat) {
        if (seat.active)
            repeat<chunk_items>(
                [&](int i) { atomic_add(&window.template at<uint32_t>(bins[i]), 1); });
        sync_block();
        uint32_t total = 0, fullest = 0;
        if (seat.active) {
            const auto counts = window.template read<uint32_t>(seat.first);
            repeat<chunk_items>([&](int i) {
                total += counts[i];
                fullest = greater(fullest, counts[i]);
            });
        }
        const uint32_t spread = (fullest + 2 * half - 2) / half;
        if (spread > least_spread)
            atomic_or(&spreads, 1U << lesser(spread, widest_spread + 1));
        uint32_t next = scan.exclusive_sum(total);
        if (seat.active) { /* reading the counts again spares their registers */
            const auto counts = window.template read<uint32_t>(seat.first);
            window.write(seat.first, generate<chunk_items>(
                                         [&](int i) { return (next += counts[i]) - counts[i]; }));
        }
        sync_block();
        return highest_member(spreads | 1U << least_spread);
    }

    SB_DEVICE void fill_bins(const KeyChunk<Key> &own, Chunk<uint32_t> bins, const Seat &seat) {
        Chunk<uint32_t> &slots = bins;
        if (seat.active)
            repeat<chunk_items>(
                [&](int i) { slots[i] = atomic_add(&window.template at<uint32_t>(bins[i]), 1); });
        sync_block();
        if (seat.active)
            repeat<chunk_items>(
                [&](int i) { window.template at<T>(slots[i]) = item(own, i, seat); });
        sync_block();
    }

    /* Odd-even transposition of half chunks. A thread keeps its lower half, and merges it in turn
     * with the upper halves before and after it. */
    SB_DEVICE void settle(int rounds, const Seat &seat) {
        Half kept = result_if(seat.active, [&] {
            Chunk<T> items = window.template read<T>(seat.first);
            sort_within<chunk_items>(items);
            window.write(seat.first + half, half_of(items, 1));
            return half_of(items, 0);
        });
        SB_NO_UNROLL
        for (int done = 2;; done += 2) {
            sync_block();
            if (seat.active && seat.first > 0)
                kept = merge_with(kept, seat.first - half, 1);
            if (done >= rounds)
                break;
            sync_block();
            if (seat.active)
                kept = merge_with(kept, seat.first + half, 0);
        }
        if (seat.active)
            window.write(seat.first, kept);
        sync_block();
    }

    SB_DEVICE static Half half_of(const Chunk<T> &items, int which) {
        return generate<half>([&](int i) { return items[which * half + i]; });
    }

    /* Returns one half of the result, and puts the other back. */
    SB_DEVICE Half merge_with(const Half &kept, int others_first, int which) {
        const Half others = window.template read<T, half>(others_first);
        auto both =
            generate<chunk_items>([&](int i) { return (i < half ? kept : others)[i % half]; });
        merge_within<chunk_items>(both);
        window.write(others_first, half_of(both, 1 - which));
        return half_of(both, which);
    }

    SB_DEVICE uint32_t passes_needed(const KeyChunk<Key> &own, const Seat &seat,
                                     const KeyCodec<Key> &codec) {
        Key differing = 0;
        bool descends = false;
        repeat<chunk_items>([&](int i) {
            if (i < seat.range.length - seat.first)
                differing |= own.keys[i] ^ own.before(i);
            descends |= own.keys[i] < own.before(i);
        });
        uint32_t passes = 0;
        SB_NO_UNROLL
        for (int pass = 0; pass < passes_for(codec); pass++)
            passes |= uint32_t{ballot(Digit(codec, pass).of(differing)) != 0} << pass;
        passes |= ballot(descends) ? unsorted : 0;
        if (lane_index() == 0)
            findings[warp_index()] = passes;
        sync_block();
        repeat<threads / warp_size>([&](int warp) { passes |= findings[warp]; });
        return passes & unsorted ? passes ^ unsorted : 0;
    }

    SB_DEVICE void sort_by_digits(const KeyChunk<Key> &own, const Seat &seat,
                                  const KeyCodec<Key> &codec) {
        if (seat.active)
            window.write(seat.first,
                         generate<chunk_items>([&](int i) { return item(own, i, seat); }));
        SB_NO_UNROLL
        for (uint32_t passes = passes_needed(own, seat, codec); passes; passes &= passes - 1) {
            const Digit digit(codec, lowest_member(passes));
            ranker.clear();
            const auto items = result_if(seat.active, [&] {
                const Chunk<T> held = window.read(seat.striped());
                ranker.count(
                    generate<chunk_items>([&](int i) { return digit.of(key_of(held[i])); }));
                return held;
            });
            ranker.scan(threads, [](uint32_t) {});
            if (seat.active)
                repeat<chunk_items>([&](int i) {
                    window.template at<T>(ranker.place(digit.of(key_of(items[i])))) = items[i];
                });
            sync_block();
        }
    }
};

} // namespace sb::SB_TARGET

#endif
