/* Which bucket a key belongs in, by splitters taken from a sorted sample.
 *
 * A key's bucket is the number of splitters below it. A table over the splitters' range gives the
 * first splitter of each of its cells, which for most inputs leaves one comparison; the fullest
 * cell sets the number, so the worst input costs an ordinary binary search. A common key
 * gets a bucket of its own, which needs no sorting however long it is. */
#ifndef SB_ALGOS_BUCKET_SPLITTERS_CUH
#define SB_ALGOS_BUCKET_SPLITTERS_CUH

#include "algos/bucket/scale.cuh"

namespace sb::SB_TARGET {

/* One row's sorted sample, as its keys compare. Cuts divide it into equal shares, and there are at
 * least as many buckets. Only the last word of each half share counts, and is called a mark. */
template <class Key>
struct SortedSample {
    const Key *words;
    uint32_t count; /* at least one for each mark, if there is more than one share */
    int shares, buckets;

    /* The whole block calls this, before a barrier. */
    SB_DEVICE void copy_marks(Key *marks) const {
        const auto halves = uint32_t(shares > 1 ? 2 * shares : 0);
        for (auto i = uint32_t(thread_index()) + 1; i <= halves; i += unsigned(block_size()))
            marks[i - 1] = words[count / halves * i + count % halves * i / halves - 1];
    }

    /* The word at the end of a share, the words half a share to either side, and at the next cut.
     */
    struct Cut {
        Key behind, word, ahead, next;
        bool has_next;

        SB_DEVICE bool is_common() const { return behind == word || ahead == word; }

        /* If it can have only one splitter, the cut moves to the end of a long run of equal words,
         * or to just before one. */
        SB_DEVICE Key lone_splitter() const {
            const bool run_reaches_next = has_next && ahead == next;
            const bool cuts_before = ahead == word ? run_reaches_next || behind != word
                                                   : run_reaches_next && behind != word;
            return cuts_before && ahead > 0 ? ahead - 1 : word;
        }
    };

    /* Past the last cut there are words of all ones, which bound no bucket. */
    SB_DEVICE Cut cut(const Key *marks, int share) const {
        if (share >= shares - 1)
            return {0, ~Key{0}, 0, 0, false};
        const Key *at = marks + 2 * share;
        return {at[0], at[1], at[2], at[3], share + 2 < shares};
    }
};

/* For fewer than Slots buckets. Lives in shared memory. */
template <class Key, int Threads, int Slots>
class Classifier {
    static constexpr int cells = 8 * Slots;

public:
    static constexpr int workspace_bytes = cells * sizeof(uint32_t);

    /* The whole block calls this, between barriers. */
    SB_DEVICE void build(const SortedSample<Key> &sample, const KeyCodec<Key> &codec,
                         BlockReducer &reducer, uint32_t *workspace) {
        auto &own_cells = reinterpret_cast<CellCounts *>(workspace)[thread_index()];
        own_cells = {};
        const int count = choose_splitters(sample, reducer);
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

    Key splitters[2 * Slots]; /* a search may run past the last, into words of all ones */
    alignas(Vector) uint16_t first_of_cell[cells];

    /* If there are buckets enough, a common word at a cut gets a splitter on either side. Repeats
     * are left out, since they would only bound empty buckets and lengthen the search. */
    SB_DEVICE int choose_splitters(const SortedSample<Key> &sample, BlockReducer &reducer) {
        constexpr int own = divide_up(Slots, Threads);
        const int first = thread_index() * own;
        auto *marks = reinterpret_cast<Key *>(first_of_cell); /* which is not yet in use */
        static_assert(sizeof first_of_cell >= sizeof splitters);
        sample.copy_marks(marks);
        sync_block();
        const auto cuts = generate<own + 1>([&](int i) { return sample.cut(marks, first + i); });
        for (int i = thread_index(); i < 2 * Slots; i += Threads)
            splitters[i] = ~Key{0};
        const auto for_each_of_both = [&](auto visit) {
            repeat<own>([&](int i) {
                const auto &cut = cuts[i];
                const bool is_last =
                    cut.word != cuts[i + 1].word || (cut.is_common() && !cut.has_next);
                if (is_last && cut.is_common() && cut.word > 0)
                    visit(cut.word - 1);
                if (is_last && cut.word != ~Key{0})
                    visit(cut.word);
            });
        };
        const auto for_each_lone = [&](auto visit) {
            repeat<own>([&](int i) {
                if (cuts[i].lone_splitter() != cuts[i + 1].lone_splitter())
                    visit(cuts[i].lone_splitter());
            });
        };
        uint32_t counts = 0; /* of either way, in the halves of a word */
        for_each_of_both([&](Key) { counts += 1; });
        for_each_lone([&](Key) { counts += 1 << 16; });
        const Sums sums = reducer.sums(counts);
        const int shift = int(sums.total & UINT16_MAX) < sample.buckets ? 0 : 16;
        Key *next = splitters + (sums.before >> shift & UINT16_MAX);
        const auto append = [&](Key splitter) { *next++ = splitter; };
        shift ? for_each_lone(append) : for_each_of_both(append);
        sync_block();
        return int(sums.total >> shift & UINT16_MAX);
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
