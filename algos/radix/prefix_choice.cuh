/* The kernel that picks the fewest top digits whose runs will fit in a block.
 *
 * If digits are independent, the commonest value of each makes the longest run, so the histograms
 * give its length. Where a wrong guess is dear, a random sample checks it. */
#ifndef SB_ALGOS_RADIX_PREFIX_CHOICE_CUH
#define SB_ALGOS_RADIX_PREFIX_CHOICE_CUH

#include "algos/radix/sweep.cuh"

namespace sb::SB_TARGET {

constexpr int choice_threads = 1024;
constexpr int fewest_digits_worth_saving = 2;
constexpr uint64_t unsampled_keys_per_sm = 16384;

/* Counts the pairs of sampled keys that share a prefix but differ, as those that collide in one
 * hash table less those that collide in another; chance collisions cancel. In shared memory. */
class RunSampler {
public:
    /* How many unlike keys share a key's run, on average. The whole block calls this. */
    template <class Key>
    SB_DEVICE float mean_run(const Job<Key> &job, uint64_t keys, int rest_bits) {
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
                job.codec.compared(job.codec.encode(load_key(job, hash(i) * keys >> 32)));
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
    RunSampler sampler;
    uint32_t commonest[sizeof(uint64_t)];

    /* A warp for each digit. */
    SB_DEVICE void find_commonest(const Sweep &sweep) {
        const uint32_t *histogram = sweep.summary(0) + warp_index() * radix + lane_index();
        if (warp_index() < sweep.passes) {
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
void choose_prefix(Job<Key> job, Sweep sweep, float capacity, Split *choice) {
    ChoiceShared &shared = *shared_memory<ChoiceShared>();
    follow_previous_launch();
    const uint32_t varying = sweep.varying(0);
    shared.find_commonest(sweep);

    Split split = {0, varying};
    auto longest_run = float(sweep.keys);
    const bool samples = sweep.keys > unsampled_keys_per_sm * unsigned(sweep.tiling.gpu.sms);
    const auto fits = [&] {
        return longest_run <= capacity &&
               (!samples || shared.sampler.mean_run(job, sweep.keys, split.rest_bits(job.codec)) <=
                                capacity * 0.9F);
    };
    do {
        if (count_ones(split.rest) <= fewest_digits_worth_saving) {
            split = {greater(varying, 1), 0};
            break;
        }
        const int pass = highest_member(split.rest);
        split = {split.prefix | 1U << pass, split.rest ^ 1U << pass};
        longest_run *= float(shared.commonest[pass]) / float(sweep.keys);
    } while (!fits());
    if (thread_index() == 0)
        *choice = split;
}

} // namespace sb::SB_TARGET

#endif
