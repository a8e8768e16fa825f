/* Every operation in every form of buffers. One block takes each row into shared memory, and a key
 * goes after all that precede it. */
#ifndef SB_TESTS_BROKEN_SELECTION_CUH
#define SB_TESTS_BROKEN_SELECTION_CUH

#include "tests/broken/job.cuh"

namespace sb::SB_TARGET::broken::selection {

enum Fault {
    none,
    index_from_buffer,  /* an argsort counts from the start of the buffer, not of the row */
    index_half_written, /* an index of 8 bytes gets 4 */
    keys_not_wanted,    /* it writes keys when only the indices are asked for */
    short_row_unfilled, /* no -1s follow a row of fewer than K keys */
    k_up_to_32,
    last_tie_wins,    /* at the K-th place */
    kth_taken_twice,  /* an unordered top-k gives every key that ties there the same index */
    overfull_bin,     /* of the keys that share the K-th key's top byte, it looks at the first 48 */
    wrong_buffer,     /* from 65 keys, it names the double buffer that lacks the result */
    in_place_unsaved, /* it reads values from the buffer that it is overwriting */
    ignores_pitch,    /* between rows, it copies the input */
    ignores_count,    /* when that is 0 */
};

constexpr int threads = 64;
constexpr uint32_t most_keys = 128, bin_capacity = 48;

struct Row {
    uint64_t begin;
    uint32_t length;
};

SB_DEVICE Row row_of_block(const Job &job) {
    const sb_problem &p = job.problem;
    if (p.layout == SB_ARRAY) {
        const bool counted =
            p.use_device_count && !(job.fault == ignores_count && *p.device_count == 0);
        return {0, counted ? uint32_t(*p.device_count) : uint32_t(p.count)};
    }
    const uint64_t begin = block_index() * (p.row_pitch ? p.row_pitch : p.row_length);
    return {begin, uint32_t(p.count - begin < p.row_length ? p.count - begin : p.row_length)};
}

SB_DEVICE uint64_t compared_bits(const Job &job, const Item &item) {
    return ordered(job, item.key) ^ (is_descending(job) ? all_bits(job) : 0);
}

/* Among the items that are not `dropped`. */
SB_DEVICE uint32_t place_of(const Job &job, uint32_t length, uint32_t index, const bool *dropped) {
    const Item *items = shared_memory<Item>();
    const uint64_t mine = compared_bits(job, items[index]);
    uint32_t place = 0;
    for (uint32_t other = 0; other < length; other++) {
        const uint64_t bits = compared_bits(job, items[other]);
        place += (bits < mine || (bits == mine && other < index)) && !(dropped && dropped[other]);
    }
    return place;
}

SB_DEVICE void put_index(const Job &job, uint64_t at, uint64_t index) {
    void *indices = job.problem.values_out;
    if (job.problem.value == SB_VALUE_U32)
        static_cast<uint32_t *>(indices)[at] = uint32_t(index);
    else if (job.fault == index_half_written)
        static_cast<uint32_t *>(indices)[2 * at] = uint32_t(index);
    else
        static_cast<uint64_t *>(indices)[at] = index;
}

SB_DEVICE void put_key(const Job &job, uint64_t at, uint64_t key) {
    if (!job.problem.indices_only || job.fault == keys_not_wanted)
        static_cast<uint32_t *>(job.problem.keys_out)[at] = uint32_t(key);
}

/* Thread 0 decides, in the order of the row, which candidates find room. */
SB_DEVICE void drop_overflow(const Job &job, uint32_t length, bool *dropped) {
    const Item *items = shared_memory<Item>();
    uint64_t bin = 256;
    for (uint32_t i = 0; i < length; i++)
        if (place_of(job, length, i, nullptr) + 1 == job.problem.k)
            bin = items[i].key >> 24;
    for (uint32_t i = 0, candidates = 0; i < length; i++)
        dropped[i] = items[i].key >> 24 == bin && ++candidates > bin_capacity;
}

/* The first or the last item that ties with this one. */
SB_DEVICE uint32_t tie_of(uint32_t length, uint32_t index, bool last) {
    const Item *items = shared_memory<Item>();
    uint32_t tie = index;
    for (uint32_t other = 0; other < length; other++)
        if (items[other].key == items[index].key && (last ? other > tie : other < tie))
            tie = other;
    return tie;
}

SB_DEVICE void take_top(const Job &job, uint32_t length) {
    const Item *items = shared_memory<Item>();
    bool *dropped = job.fault == overfull_bin
                        ? reinterpret_cast<bool *>(shared_memory<Item>() + most_keys)
                        : nullptr;
    if (dropped && thread_index() == 0)
        drop_overflow(job, length, dropped);
    sync_block();
    const uint64_t k = job.problem.k, first = block_index() * k;
    for (uint32_t i = uint32_t(thread_index()); i < length; i += threads) {
        const uint32_t place = place_of(job, length, i, dropped);
        if (place >= k || (dropped && dropped[i]) || (job.fault == k_up_to_32 && place >= 32))
            continue;
        const bool swaps_tie =
            place + 1 == k && (job.fault == last_tie_wins || job.fault == kth_taken_twice);
        put_key(job, first + place, items[i].key);
        put_index(job, first + place,
                  swaps_tie ? tie_of(length, i, job.fault == last_tie_wins) : i);
    }
    if (job.fault != short_row_unfilled)
        for (uint64_t i = length + uint64_t(thread_index()); i < k; i += threads)
            put_index(job, first + i, UINT64_MAX);
}

SB_KERNEL(threads, 1) void take_rows(Job job) {
    const sb_problem &p = job.problem;
    const Row row = row_of_block(job);
    Item *items = shared_memory<Item>();
    const auto *keys = static_cast<const uint32_t *>(p.keys_in) + row.begin;
    for (uint32_t i = uint32_t(thread_index()); i < row.length; i += threads)
        items[i] = p.op == SB_OP_SORT ? load(job, row.begin + i) : Item{keys[i], 0};
    sync_block();
    if (p.op == SB_OP_TOPK || p.op == SB_OP_TOPK_UNORDERED) {
        take_top(job, row.length);
        return;
    }
    const bool alone = job.fault == in_place_unsaved; /* so that the fault is no race */
    for (uint32_t i = alone ? 0 : uint32_t(thread_index());
         i < row.length && !(alone && thread_index()); i += alone ? 1 : threads) {
        const uint64_t at = row.begin + place_of(job, row.length, i, nullptr);
        if (p.op == SB_OP_SORT) {
            store(job, at, {items[i].key, alone ? load(job, row.begin + i).value : items[i].value});
        } else {
            put_key(job, at, items[i].key);
            put_index(job, at, job.fault == index_from_buffer ? row.begin + i : i);
        }
    }
    const uint64_t gap = row.begin + row.length;
    if (job.fault == ignores_pitch && p.row_pitch && gap < p.count && thread_index() == 0)
        store(job, gap, load(job, gap));
}

template <Fault fault>
sb_status run(const sb_problem *problem) {
    if (problem->op == SB_OP_SORT && problem->value == SB_VALUE_U64)
        return SB_UNSUPPORTED;
    if (problem->buffers == SB_BUFFERS_DOUBLE)
        *problem->result_in_input = fault == wrong_buffer && problem->count > threads;
    const uint64_t rows = sb_row_count(problem);
    return rows
               ? launch(take_rows, {problem->stream, rows, threads, most_keys * (sizeof(Item) + 1)},
                        make_job(problem, fault))
               : SB_OK;
}

constexpr uint32_t ops_with(Fault fault) {
    if (fault == none)
        return SB_ALL_OPS;
    if (fault <= keys_not_wanted)
        return SB_BIT(SB_OP_ARGSORT);
    if (fault == kth_taken_twice)
        return SB_BIT(SB_OP_TOPK_UNORDERED);
    return fault <= overfull_bin ? SB_BIT(SB_OP_TOPK) : SB_BIT(SB_OP_SORT);
}

template <Fault fault>
constexpr sb_algo sort(const char *name) noexcept {
    sb_algo algo = describe(name, run<fault>);
    algo.values |= fault == none || fault == index_half_written ? SB_BIT(SB_VALUE_U64) : 0;
    algo.layouts |= SB_BIT(SB_ROWS);
    algo.max_length = most_keys;
    algo.stable = fault != kth_taken_twice;
    algo.ops = ops_with(fault);
    algo.buffers = SB_ALL_BUFFERS;
    algo.key_output = SB_KEYS_OPTIONAL;
    algo.row_pitches = algo.device_counts = true;
    return algo;
}

} // namespace sb::SB_TARGET::broken::selection

#endif
