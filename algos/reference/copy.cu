/* The floor: one launch that reads and writes every key and value once, 16 bytes a thread. */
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

sb_status run(const sb_problem *problem) {
    if (problem->count == 0)
        return SB_OK;
    const Buffer keys = {static_cast<const char *>(problem->keys_in),
                         static_cast<char *>(problem->keys_out),
                         problem->count * sb_key_bytes(problem->key)};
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
};

} // namespace sb::SB_TARGET
