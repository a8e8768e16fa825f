/* How `prefix-radix` gets its buckets: which prefix to partition on, and where buckets then end.
 *
 * It picks the fewest top digits whose buckets will fit in a block. If digits are independent, the
 * commonest value of each makes the longest bucket, so the histograms give its length. Where a
 * wrong guess is dear, a random sample checks it. After the partition, searches divide the array
 * into ranges of whole buckets, one for each block, and most of the keys are never read. */
#ifndef SB_ALGOS_BUCKET_PREFIX_BUCKETS_CUH
#define SB_ALGOS_BUCKET_PREFIX_BUCKETS_CUH

#include "algos/bucket/shared_tile.cuh"
#include "algos/radix/onesweep.cuh"

namespace sb::SB_TARGET {

constexpr int choice_threads = 1024;
constexpr int fewest_digits_worth_saving = 2;
constexpr uint64_t unsampled_keys_per_sm = 16384;

/* Counts the pairs of sampled keys that share a prefix but differ, as those that collide in one
 * hash table less those that collide in another; chance collisions cancel. In shared memory. */
class BucketSampler {
public:
    /* How many unlike keys share a key's bucket, on average. The whole block calls this. */
    template <class Key>
    SB_DEVICE float mean_bucket(const SortArgs<Key> &args, uint64_t keys, int rest_bits) {
        sync_block();
        for (int i = thread_index(); i < slots; i += choice_threads)
            by_prefix[i] = by_key[i] = 0;
        if (thread_index() == 0)
            total = 0;
        sync_block();
        const uint64_t samples = round_up(divide_up(keys, keys_a_sample), choice_threads);
        uint64_t pairs = 0;
        for (auto i = uint64_t(thread_index()); i < samples; i += choice_threads) {
            const Key key =
                args.codec.compared(args.codec.encode(load_key(args, hash(i) * keys >> 32)));
            pairs += atomic_add(&by_prefix[hash(key >> rest_bits) % slots], 1);
            pairs -= atomic_add(&by_key[hash(key) % slots], 1);
        }
        pairs = group_reduce<warp_size>(pairs, [](uint64_t a, uint64_t b) { return a + b; });
        if (lane_index() == 0)
            atomic_add(&total, pairs);
        sync_block();
        return 2 * float(int64_t(total)) * float(keys) / float(samples * samples);
    }

private:
    /* With these, chance makes an error of about 250 keys in the mean. */
    static constexpr uint64_t keys_a_sample = 8192;
    static constexpr int slots = 4096;

    uint32_t by_prefix[slots], by_key[slots];
    uint64_t total;

    SB_DEVICE static uint32_t hash(uint64_t word) {
        repeat<2>([&](int) { word = (word ^ word >> 32) * 0x9e3779b97f4a7c15 + 1; });
        return uint32_t(word >> 32);
    }
};

struct ChoiceShared {
    BucketSampler sampler;
    uint32_t commonest[sizeof(uint64_t)];

    /* A warp for each digit. */
    SB_DEVICE void find_commonest(const Onesweep &onesweep) {
        const uint32_t *histogram = onesweep.histograms_of(0) + warp_index() * radix + lane_index();
        if (warp_index() < onesweep.passes) {
            uint32_t most = 0;
            repeat<radix / warp_size>(
                [&](int i) { most = greater(most, histogram[i * warp_size]); });
            most =
                group_reduce<warp_size>(most, [](uint32_t a, uint32_t b) { return greater(a, b); });
            if (lane_index() == 0)
                commonest[warp_index()] = most;
        }
        sync_block();
    }
};

template <class Key>
SB_KERNEL(choice_threads, 1)
void choose_prefix(SortArgs<Key> args, Onesweep onesweep, float capacity, DigitSplit *choice) {
    ChoiceShared &shared = *shared_memory<ChoiceShared>();
    follow_previous_launch();
    const uint32_t varying = onesweep.varying(0);
    shared.find_commonest(onesweep);

    DigitSplit split = {0, varying};
    const uint64_t keys = onesweep.array.end();
    auto longest_bucket = float(keys);
    const bool samples = keys > unsampled_keys_per_sm * unsigned(onesweep.tiling.gpu.sms);
    const auto fits = [&] {
        return longest_bucket <= capacity &&
               (!samples || shared.sampler.mean_bucket(args, keys, split.rest_bits(args.codec)) <=
                                capacity * 0.9F);
    };
    do {
        if (count_ones(split.rest) <= fewest_digits_worth_saving) {
            split = {onesweep.buffers.passes_for(varying), 0};
            break;
        }
        const int pass = highest_member(split.rest);
        split = {split.prefix | 1U << pass, split.rest ^ 1U << pass};
        longest_bucket *= float(shared.commonest[pass]) / float(keys);
    } while (!fits());
    split.choose_pause(onesweep.buffers);
    if (thread_index() == 0)
        *choice = split;
}

/* The bucket that reaches the end of a cell. `begin` is sought only if the bucket begins in the
 * cell and may not fit in a block with the others that do. */
struct LastBucket {
    uint32_t begin, end;
};

/* The array is divided into equal cells, and a block sorts the buckets that begin in one. */
struct Cells {
    uint32_t capacity; /* of a block */
    uint32_t keys, count;
    LastBucket *last_buckets = nullptr;

    Cells(const sb_problem &problem, const Gpu &gpu)
        : capacity(with_item_words(problem, [&](auto key, auto tag) {
              using Tile = SharedTile<decltype(key), decltype(tag)>;
              return Tile::capacity(tuning_for(gpu.shared_bytes));
          })) {
        /* Room for the bucket that crosses the end, as two digits leave it; and even over the
         * waves. */
        const uint64_t room =
            lesser(greater(problem.count >> 2 * digit_bits, capacity / 16), capacity / 3);
        const auto wave = uint64_t(gpu.sms) * shared_tiles_per_sm;
        const uint64_t waves = divide_up(problem.count, wave * (capacity - room));
        keys = uint32_t(greater(divide_up(problem.count, waves * wave), capacity / 4));
        count = uint32_t(divide_up(problem.count, keys));
    }
};

/* The array's prefixes. A whole warp calls the searches. */
template <class Key>
struct Prefixes {
    const Key *keys;
    uint32_t count;
    const KeyCodec<Key> &codec;
    int rest_bits;

    SB_DEVICE Key operator[](int64_t i) const {
        return codec.compared(codec.encode(keys[i])) >> rest_bits;
    }

    /* The furthest key that shares the prefix of `origin`, in a direction of 1 or -1. The warp's
     * probes gallop until one misses, and then close in. */
    SB_DEVICE uint32_t end_of_bucket(int64_t origin, int direction) const {
        const Key own = (*this)[origin];
        for (int64_t stride = warp_size; stride > 0;) {
            const int64_t probe = origin + (lane_index() + 1) * direction * stride;
            const bool inside = probe >= 0 && probe < count;
            const int hits = count_ones(ballot(((*this)[inside ? probe : origin] == own) & inside));
            origin += hits * direction * stride;
            stride = hits == warp_size ? stride * warp_size : stride / warp_size;
        }
        return uint32_t(origin);
    }

    SB_DEVICE LastBucket last_bucket(const Cells &cells, uint32_t cell) const {
        const uint32_t first = cell * cells.keys;
        if (first >= count) /* which the host may not know */
            return {count, count};
        const uint32_t last = lesser(first + cells.keys, count) - 1;
        const bool inherited = cell > 0 && (*this)[first - 1] == (*this)[last];
        const uint32_t end = end_of_bucket(last, 1) + 1;
        const bool may_overfill = !inherited && end - first > cells.capacity;
        return {may_overfill ? end_of_bucket(last, -1) : end, end};
    }
};

} // namespace sb::SB_TARGET

#endif
