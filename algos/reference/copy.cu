/* The floor: one launch that reads and writes, once, the bytes that an operation must, 16 a thread.
 * It takes no notice of layouts. For an argsort or top-k it reads every key, writes as many as the
 * output holds, and gives each element of the output its own position as its index. */
#include "algos/primitives/arithmetic.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr int threads = 256;
constexpr uint64_t block_bytes = threads * sizeof(Vector);

struct Buffer {
    const char *from;
    char *to;
    uint64_t bytes;
};

SB_KERNEL(threads, 1) void copy_bytes(Buffer keys, Buffer values, uint32_t key_blocks) {
    const bool on_keys = block_index() < key_blocks;
    const Buffer buffer = on_keys ? keys : values;
    const uint64_t first = (block_index() - (on_keys ? 0 : key_blocks)) * block_bytes +
                           uint64_t(thread_index()) * sizeof(Vector);
    if (first + sizeof(Vector) <= buffer.bytes && is_vector_aligned(buffer.from) &&
        is_vector_aligned(buffer.to)) {
        *reinterpret_cast<Vector *>(buffer.to + first) =
            *reinterpret_cast<const Vector *>(buffer.from + first);
        return;
    }
    /* All the loads come first, or each would wait for the store before it. */
    char bytes[sizeof(Vector)];
    SB_UNROLL
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = first + i < buffer.bytes ? buffer.from[first + i] : char{0};
    SB_UNROLL
    for (unsigned i = 0; i < sizeof bytes; i++) {
        if (first + i < buffer.bytes)
            buffer.to[first + i] = bytes[i];
    }
}

/* A thread's 16 bytes, of which those past `bytes` are zero. A top-k's reading is fastest if it
 * keeps out of L2, so the floor's must too. */
SB_DEVICE Vector load_part(const char *from, uint64_t first, uint64_t bytes, bool once) {
    if (first + sizeof(Vector) <= bytes && is_vector_aligned(from)) {
        const auto *whole = reinterpret_cast<const Vector *>(from + first);
        return once ? load_once(whole) : *whole;
    }
    return bit_cast<Vector>(generate<sizeof(Vector)>(
        [&](int i) { return first + unsigned(i) < bytes ? from[first + unsigned(i)] : char{0}; }));
}

SB_DEVICE void store_part(char *to, uint64_t first, uint64_t bytes, Vector part) {
    if (first + sizeof(Vector) <= bytes && is_vector_aligned(to)) {
        *reinterpret_cast<Vector *>(to + first) = part;
    } else if (first < bytes) {
        const auto each = bit_cast<Array<char, sizeof(Vector)>>(part);
        repeat<sizeof(Vector)>([&](int i) {
            if (first + unsigned(i) < bytes)
                to[first + unsigned(i)] = each[i];
        });
    }
}

struct Indices {
    char *to;
    uint64_t bytes;
    bool wide;
};

/* `zero` hides from the compiler that the keys which are not written need not be read. */
SB_KERNEL(threads, 1)
void copy_and_number(Buffer keys, uint64_t written_bytes, Indices indices, uint32_t key_blocks,
                     uint32_t zero) {
    const bool on_keys = block_index() < key_blocks;
    const uint64_t first = (block_index() - (on_keys ? 0 : key_blocks)) * block_bytes +
                           uint64_t(thread_index()) * sizeof(Vector);
    if (on_keys) {
        const Vector part = load_part(keys.from, first, keys.bytes, written_bytes < keys.bytes);
        store_part(keys.to, first, written_bytes, part);
        if ((part.words[0] | part.words[1] | part.words[2] | part.words[3]) & zero)
            abort_kernel();
        return;
    }
    const auto wide = generate<2>([&](int i) { return first / sizeof(uint64_t) + unsigned(i); });
    const auto narrow =
        generate<4>([&](int i) { return uint32_t(first / sizeof(uint32_t)) + unsigned(i); });
    store_part(indices.to, first, indices.bytes,
               indices.wide ? bit_cast<Vector>(wide) : bit_cast<Vector>(narrow));
}

sb_status run_with_indices(const sb_problem &problem, const Buffer &keys) {
    const uint64_t outputs = sb_output_count(&problem);
    const uint64_t written = sb_wants_keys(&problem) ? outputs * sb_key_bytes(problem.key) : 0;
    const Indices indices = {static_cast<char *>(problem.values_out),
                             outputs * sb_value_bytes(problem.value),
                             problem.value == SB_VALUE_U64};
    const uint64_t key_blocks = divide_up(greater(keys.bytes, written), block_bytes);
    const uint64_t blocks = key_blocks + divide_up(indices.bytes, block_bytes);
    return launch(copy_and_number, {problem.stream, blocks, threads}, keys, written, indices,
                  uint32_t(key_blocks), 0U);
}

sb_status run(const sb_problem *problem) {
    sb_report_result(problem, false);
    if (sb_output_count(problem) == 0)
        return SB_OK;
    const Buffer keys = {static_cast<const char *>(problem->keys_in),
                         static_cast<char *>(problem->keys_out),
                         problem->count * sb_key_bytes(problem->key)};
    if (problem->op != SB_OP_SORT)
        return run_with_indices(*problem, keys);
    const Buffer values = {static_cast<const char *>(problem->values_in),
                           static_cast<char *>(problem->values_out),
                           problem->count * sb_value_bytes(problem->value)};
    const uint64_t key_blocks = divide_up(keys.bytes, block_bytes);
    const uint64_t blocks = key_blocks + divide_up(values.bytes, block_bytes);
    return launch(copy_bytes, {problem->stream, blocks, threads}, keys, values,
                  uint32_t(key_blocks));
}

} // namespace

SB_SORT(copy) = {
    SB_SORT_HEADER,
    .name = "copy",
    .summary = "Reads and writes the same bytes once, sorting nothing",
    .role = SB_FLOOR,
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_ALL_LAYOUTS,
    .bit_ranges = true,
    .run = run,
    SB_TAKES_ANY(SB_ALL_OPS),
};

} // namespace sb::SB_TARGET
