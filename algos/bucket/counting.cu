/* Sorts bare 8- and 16-bit keys without moving them: it counts each value, and then writes that
 * many copies of it. So it reads the keys once and writes them once, whatever they are.
 *
 * Counters live in shared memory. For 8-bit keys each lane has its own, so that no two meet in a
 * bank. Those of 16-bit keys do not fit, so a few blocks read the same keys, and each counts one
 * part of the values. */
#include "algos/primitives/block_reduce.cuh"
#include "algos/primitives/memory.cuh"
#include "algos/primitives/scratch.cuh"

namespace sb::SB_TARGET {
namespace {

constexpr uint64_t max_length = 4'000'000'000;
constexpr int count_threads = 1024;
constexpr int fill_threads = 256;
constexpr int group = fill_threads;  /* of values; one total for each makes a scan of two levels */
constexpr int vectors_a_thread = 4;  /* to count */
constexpr int searches_a_thread = 2; /* to fill; among sparse values each takes microseconds */

template <class Stored>
struct Tally {
    static constexpr uint32_t values = 1 << 8 * sizeof(Stored);
    static constexpr uint32_t groups = values / group;
    static constexpr int copies_log2 = groups == 1 ? 5 : 0;

    Rows rows;
    uint32_t *counts; /* of each encoded key; later, of it and those before it in its group */
    uint32_t *group_totals;

    Tally(const sb_problem &problem, Scratch &scratch)
        : rows(problem), counts(scratch.take<uint32_t>(values)),
          group_totals(scratch.take<uint32_t>(groups)) {}
};

/* A buffer's keys as a head, whole vectors and a tail. */
template <class Stored>
struct Vectors {
    static constexpr uint32_t keys = sizeof(Vector) / sizeof(Stored);

    uint32_t length, head, count;

    SB_DEVICE Vectors(const void *buffer, uint64_t all)
        : length(uint32_t(all)), head(lesser(uint32_t(-reinterpret_cast<uintptr_t>(buffer) %
                                                      sizeof(Vector) / sizeof(Stored)),
                                             length)),
          count((length - head) / keys) {}

    /* The position of the i-th key outside the vectors, if that is below `length`. */
    SB_DEVICE uint32_t loose(uint32_t i) const { return i < head ? i : i + count * keys; }
};

/* A block counts `span` values. It counts the keys as they are stored, and encodes the values. */
template <class Stored>
SB_KERNEL(count_threads, 1)
void count_keys(SortArgs<uint32_t> args, Tally<Stored> tally, uint32_t span) {
    constexpr int bits = 8 * sizeof(Stored), copies_log2 = Tally<Stored>::copies_log2;
    const uint32_t parts = tally.values / span, first = block_index() % parts * span;
    const uint32_t readers = block_count() / parts * count_threads;
    const auto thread = uint32_t(thread_index());
    const uint32_t reader = block_index() / parts * count_threads + thread;
    uint32_t *counters = shared_memory<uint32_t>();
    for (uint32_t i = thread; i <= (span << copies_log2) / 4; i += count_threads)
        shared_memory<Vector>()[i] = {};
    const auto count = [&](uint32_t key) {
        /* Another block's key goes to the counter after the last, which costs less than a branch.
         */
        const uint32_t value = copies_log2 ? key : lesser(key - first, span);
        atomic_add(&counters[value << copies_log2 | thread % (1 << copies_log2)], 1);
    };
    follow_previous_launch();
    const auto *keys = in_global_memory(static_cast<const Stored *>(args.in.keys));
    const Vectors<Stored> vectors(keys, tally.rows.end());
    const auto *whole = reinterpret_cast<const Vector *>(keys + vectors.head);
    sync_block();
    if (reader < 2 * vectors.keys && vectors.loose(reader) < vectors.length)
        count(keys[vectors.loose(reader)]);
    SB_NO_UNROLL
    for (uint32_t next = reader; next < vectors.count; next += vectors_a_thread * readers) {
        const auto has = [&](int i) { return next + unsigned(i) * readers < vectors.count; };
        const auto own = generate<vectors_a_thread>(
            [&](int i) { return has(i) ? whole[next + unsigned(i) * readers] : Vector{}; });
        repeat<vectors_a_thread>([&](int i) {
            if (has(i))
                repeat<Vectors<Stored>::keys>(
                    [&](int j) { count(Stored(own[i].words[j * bits / 32] >> j * bits % 32)); });
        });
    }
    sync_block();
    for (uint32_t i = thread; i < span; i += count_threads) {
        uint32_t total = 0;
        repeat<1 << copies_log2>([&](int copy) {
            total += counters[i << copies_log2 | (i + unsigned(copy)) % (1 << copies_log2)];
        });
        const uint32_t value =
            narrow<Stored>(args.codec.encode(widen<uint32_t>(Stored(first + i))));
        if (total)
            atomic_add(&tally.counts[value], total);
    }
}

/* A block for each group. */
template <class Stored>
SB_KERNEL(group, 1)
void scan_groups(Tally<Stored> tally) {
    BlockReducer reducer(*shared_memory<BlockReducer::Shared>());
    follow_previous_launch();
    uint32_t &own = tally.counts[block_index() * group + unsigned(thread_index())];
    const Sums sums = reducer.sums(own);
    own += sums.before;
    if (thread_index() == 0)
        tally.group_totals[block_index()] = sums.total;
}

struct FillShared {
    BlockReducer::Shared reducer;
    uint32_t group_begins[fill_threads];
};

/* Where the copies of each value end. */
struct Ends {
    const uint32_t *group_begins, *within_groups;

    SB_DEVICE uint32_t operator[](uint32_t value) const {
        return group_begins[value / group] + within_groups[value];
    }

    SB_DEVICE uint32_t before(uint32_t value) const { return value ? (*this)[value - 1] : 0; }
};

/* The value that belongs at a position, which is known to lie from `low` to `high`. */
SB_DEVICE uint32_t value_at(const Ends &ends, uint32_t position, uint32_t low, uint32_t high) {
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (ends[middle] <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Writes the copies of a key from `begin` to `end`, but for those that fill a vector. */
template <class Stored>
SB_DEVICE void write_loose(Stored *keys, uint32_t head, uint32_t begin, uint32_t end, Stored key) {
    constexpr uint32_t per_vector = Vectors<Stored>::keys;
    SB_NO_UNROLL
    for (; begin < end && (begin - head) % per_vector != 0; begin++)
        keys[begin] = key;
    SB_NO_UNROLL
    for (begin = end - (end - begin) % per_vector; begin < end; begin++)
        keys[begin] = key;
}

/* Each block writes the vectors of one value in an equal stretch, however the counts fall. The
 * other keys are written by a thread for each value, which need not search for them. */
template <class Stored>
SB_KERNEL(fill_threads, 8)
void fill(SortArgs<uint32_t> args, Tally<Stored> tally, uint32_t vectors_a_block) {
    constexpr uint32_t per_vector = Vectors<Stored>::keys;
    FillShared &shared = *shared_memory<FillShared>();
    BlockReducer reducer(shared.reducer);
    const auto thread = uint32_t(thread_index());
    const auto key_of = [&](uint32_t value) {
        return narrow<Stored>(args.codec.decode(widen<uint32_t>(Stored(value))));
    };
    follow_previous_launch();
    const uint32_t group_total = thread < tally.groups ? tally.group_totals[thread] : 0;
    const uint32_t group_begin = reducer.sums(group_total).before;
    shared.group_begins[thread] = group_begin;
    sync_block();
    const Ends ends = {shared.group_begins, in_global_memory(tally.counts)};
    auto *keys = in_global_memory(static_cast<Stored *>(args.out.keys));
    const Vectors<Stored> vectors(keys, tally.rows.end());
    if (block_index() < tally.groups) {
        const uint32_t value = block_index() * group + thread;
        write_loose(keys, vectors.head, ends.before(value), ends[value], key_of(value));
    }
    const uint32_t first = block_index() * vectors_a_block;
    if (first >= vectors.count)
        return;
    const uint32_t last = lesser(first + vectors_a_block, vectors.count);

    /* The values at the stretch's ends: each thread compares one group, and then one value. */
    const uint32_t begin = vectors.head + first * per_vector,
                   end = vectors.head + last * per_vector;
    uint32_t low = 0, high = 0;
    const auto advance = [&](uint32_t step, uint32_t end_from_low, uint32_t end_from_high) {
        const uint32_t passed =
            reducer.sums(uint32_t{end_from_high < end} << 16 | (end_from_low <= begin)).total;
        low += (passed & UINT16_MAX) * step;
        high += (passed >> 16) * step;
    };
    advance(group, group_begin + group_total, group_begin + group_total);
    advance(1, ends[low + thread], ends[high + thread]);
    SB_NO_UNROLL
    for (uint32_t i = first + thread; i < last; i += fill_threads) {
        const uint32_t position = vectors.head + i * per_vector;
        low = value_at(ends, position, low, high);
        const uint32_t copies = key_of(low) * (~0U / (tally.values - 1));
        if (position + per_vector <= ends[low])
            *reinterpret_cast<Vector *>(keys + position) = {{copies, copies, copies, copies}};
    }
}

template <class Stored>
sb_status sort(const sb_problem &problem) {
    Scratch scratch(problem);
    const Tally<Stored> tally(problem, scratch);
    SB_TRY(scratch.check());
    const SortArgs<uint32_t> args(problem);
    const Gpu gpu = current_gpu();
    uint32_t span = tally.values;
    const auto counter_bytes = [&] {
        return (span << tally.copies_log2) * sizeof(uint32_t) + sizeof(Vector);
    };
    while (tally.groups > 1 && counter_bytes() > size_t(gpu.shared_bytes))
        span /= 2;
    const uint64_t parts = tally.values / span, sms = uint64_t(gpu.sms);
    const uint64_t vectors = divide_up(problem.count, Vectors<Stored>::keys);
    const uint64_t readers = lesser(divide_up(vectors, count_threads), greater(sms / parts, 1));
    const uint64_t vectors_a_block =
        fill_threads * lesser(divide_up(vectors, 4 * sms * fill_threads), searches_a_thread);

    SB_TRY(clear_words(tally.counts, tally.group_totals, problem.stream));
    SB_TRY(launch<count_keys<Stored>>(
        {problem.stream, readers * parts, count_threads, counter_bytes(), chained}, args, tally,
        span));
    SB_TRY(launch<scan_groups<Stored>>(
        {problem.stream, tally.groups, group, sizeof(BlockReducer::Shared), chained}, tally));
    const uint64_t fillers = greater(divide_up(vectors, vectors_a_block), tally.groups);
    return launch<fill<Stored>>(
        {problem.stream, fillers, fill_threads, sizeof(FillShared), chained}, args, tally,
        uint32_t(vectors_a_block));
}

size_t scratch_bytes(const sb_problem *problem) {
    return sb_key_bytes(problem->key) == 1 ? Scratch::bytes_for<Tally<uint8_t>>(*problem)
                                           : Scratch::bytes_for<Tally<uint16_t>>(*problem);
}

sb_status run(const sb_problem *problem) {
    sb_report_result(problem, false);
    if (problem->count == 0)
        return SB_OK;
    return sb_key_bytes(problem->key) == 1 ? sort<uint8_t>(*problem) : sort<uint16_t>(*problem);
}

} // namespace

SB_SORT(counting) = {
    SB_SORT_HEADER,
    .name = "counting",
    .summary = "Counts each value of bare 8- or 16-bit keys, and writes that many copies",
    .keys = SB_NARROW_KEYS,
    .values = SB_BIT(SB_VALUE_NONE),
    .float_orders = SB_BIT(SB_TOTAL),
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = max_length,
    .stable = true,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_BIT(SB_OP_SORT)),
};

} // namespace sb::SB_TARGET
