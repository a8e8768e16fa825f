/* Which bucket a key belongs in, by splitters taken from a sorted sample.
 *
 * A key's bucket is the number of splitters below it. A table over the splitters' range gives the
 * first splitter of each of its cells, which for most inputs leaves one comparison; the fullest
 * cell sets the number, so the worst input costs an ordinary binary search. A key that is as
 * common as a bucket is long gets a bucket of its own, which needs no sorting however long it is.
 */
#ifndef SB_ALGOS_BUCKET_SPLITTERS_CUH
#define SB_ALGOS_BUCKET_SPLITTERS_CUH

#include "algos/bucket/scale.cuh"

namespace sb::SB_TARGET {

constexpr int bucket_bits = 10;
constexpr int bucket_slots = 1 << bucket_bits;
constexpr int most_buckets = bucket_slots - 1; /* the last is for missing keys */

/* One row's sample, as its keys compare. */
template <class Key>
struct SortedSample {
    const Key *words;
    int buckets, per_bucket;

    /* The last word of a bucket. A cut moves by up to half a bucket, to the end of a long run of
     * equal words or to just before one. */
    SB_DEVICE Key splitter(int bucket) const {
        if (bucket >= buckets - 1)
            return ~Key{0};
        const Key *at = words + (bucket + 1) * per_bucket - 1;
        const Key behind = at[-per_bucket / 2], word = *at, ahead = at[per_bucket / 2];
        const bool run_reaches_next_cut = bucket + 2 < buckets && ahead == at[per_bucket];
        const bool cuts_before = ahead == word ? run_reaches_next_cut || behind != word
                                               : run_reaches_next_cut && behind != word;
        return cuts_before && ahead > 0 ? ahead - 1 : word;
    }
};

/* Lives in shared memory. */
template <class Key, int Threads>
class Classifier {
    static constexpr int cells = 8192;

public:
    static constexpr int workspace_bytes = cells * sizeof(uint32_t);

    /* The whole block calls this, between barriers. */
    SB_DEVICE void build(const SortedSample<Key> &sample, const KeyCodec<Key> &codec,
                         BlockReducer &reducer, uint32_t *workspace) {
        auto &own_cells = reinterpret_cast<CellCounts *>(workspace)[thread_index()];
        own_cells = {};
        const int count = keep_distinct(sample, reducer);
        const Bounds<Key> range = {splitters[0], splitters[greater(count - 1, 0)]};
        const BitScale<Key> bits(range, cells);
        const ValueScale<Key> values(range, cells);
        const bool valued =
            values.may_suit(range, codec) && values.is_usable() &&
            shared_cells(values, count, reducer) < shared_cells(bits, count, reducer);
        for (int i = thread_index(); i < count; i += Threads)
            atomic_add(&workspace[valued ? values(splitters[i]) : bits(splitters[i])], 1);
        sync_block();

        const CellCounts counts = own_cells;
        uint32_t total = 0, fullest = 0;
        repeat<cells / Threads>([&](int i) {
            total += counts[i];
            fullest = greater(fullest, counts[i]);
        });
        uint32_t next = reducer.sums(total).before;
        repeat<cells / Threads>([&](int i) {
            first_of_cell[thread_index() * (cells / Threads) + i] = uint16_t(next);
            next += counts[i];
        });
        fullest = reducer.max_of_warps(warp_max(fullest));
        if (thread_index() == 0)
            lookup = {range, bits, values, valued, fullest ? 1 << highest_member(fullest) : 0};
    }

    SB_DEVICE Key splitter(int bucket) const { return splitters[bucket]; }

    struct Lookup {
        Bounds<Key> range;
        BitScale<Key> bits;
        ValueScale<Key> values;
        bool valued;
        int first_step;
    };

    Lookup lookup;

    template <int Count>
    SB_DEVICE Array<uint32_t, Count> buckets_of(const Array<Key, Count> &words,
                                                const Lookup &how) const {
        const auto look_up = [&](const auto &scale) {
            return generate<Count>([&](int i) {
                return uint32_t{
                    first_of_cell[scale(lesser(greater(words[i], how.range.low), how.range.high))]};
            });
        };
        auto buckets = how.valued ? look_up(how.values) : look_up(how.bits);
        SB_NO_UNROLL
        for (auto step = uint32_t(how.first_step); step > 1; step /= 2)
            repeat<Count>([&](int i) {
                buckets[i] += (splitters + (step - 1))[buckets[i]] < words[i] ? step : 0;
            });
        repeat<Count>([&](int i) { buckets[i] += splitters[buckets[i]] < words[i]; });
        return buckets;
    }

private:
    struct alignas(Vector) CellCounts : Array<uint32_t, cells / Threads> {};

    Key splitters[2 * bucket_slots]; /* a search may run past the last, into words of all ones */
    alignas(Vector) uint16_t first_of_cell[cells];

    /* Repeats would only bound empty buckets, and lengthen the search. */
    SB_DEVICE int keep_distinct(const SortedSample<Key> &sample, BlockReducer &reducer) {
        constexpr int own = divide_up(bucket_slots, Threads);
        const int first = thread_index() * own;
        const auto words = generate<own + 1>([&](int i) { return sample.splitter(first + i); });
        for (int i = thread_index(); i < 2 * bucket_slots; i += Threads)
            splitters[i] = ~Key{0};
        uint32_t kept = 0;
        repeat<own>([&](int i) { kept += words[i] != words[i + 1]; });
        Sums sums = reducer.sums(kept);
        repeat<own>([&](int i) {
            if (words[i] != words[i + 1])
                splitters[sums.before++] = words[i];
        });
        sync_block();
        return int(sums.total);
    }

    template <class Scale>
    SB_DEVICE uint32_t shared_cells(const Scale &scale, int count, BlockReducer &reducer) const {
        uint32_t pairs = 0;
        for (int i = thread_index(); i + 1 < count; i += Threads)
            pairs += scale(splitters[i]) == scale(splitters[i + 1]);
        return reducer.sums(pairs).total;
    }
};

} // namespace sb::SB_TARGET

#endif
