/* The bitonic network on one host thread, in place in the output.
 *
 * Each merge begins by comparing mirror images, so that all comparators point one way. A comparator
 * that reaches past the end then would never swap, and is left out: no padding is needed. The
 * network is walked depth first, to stay in cache, and each stage is a loop that vectorises. */
#include "algos/cpu/host_order.h"

enum { TILE = 2048 };

/* In each block of 2 * half keys, compares the upper half with the lower, or its mirror image. */
typedef void stage_function(host_span span, uint64_t length, uint64_t half, bool mirror);

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

typedef uint8_t __attribute__((may_alias)) bits8;
typedef uint16_t __attribute__((may_alias)) bits16;
typedef uint32_t __attribute__((may_alias)) bits32;
typedef uint64_t __attribute__((may_alias)) bits64;
typedef bits8 bits0; /* never accessed */

/* Typed, as the vectoriser needs. Short strides vectorise only across blocks, as constants. */
#define DEFINE_STAGE(K, V)                                                                         \
    SB_SPECIALISED void compare_##K##_##V(bits##K *restrict keys, bits##V *restrict values,        \
                                          uint64_t low, uint64_t high) {                           \
        const bits##K a = keys[low], b = keys[high];                                               \
        keys[low] = a < b ? a : b;                                                                 \
        keys[high] = a < b ? b : a;                                                                \
        if (V) {                                                                                   \
            const bits##V x = values[low], y = values[high];                                       \
            const bits##V change = (bits##V)((x ^ y) & (b < a ? ~(bits##V)0 : 0));                 \
            values[low] = x ^ change;                                                              \
            values[high] = y ^ change;                                                             \
        }                                                                                          \
    }                                                                                              \
    SB_SPECIALISED void blocks_##K##_##V(bits##K *restrict keys, bits##V *restrict values,         \
                                         uint64_t length, uint64_t half, bool mirror) {            \
        uint64_t middle = half;                                                                    \
        for (uint64_t blocks = length / (2 * half); blocks > 0; blocks--, middle += 2 * half)      \
            for (uint64_t i = 0; i < half; i++)                                                    \
                compare_##K##_##V(keys, values, mirror ? middle - 1 - i : middle - half + i,       \
                                  middle + i);                                                     \
        for (uint64_t i = 0; middle + i < length; i++)                                             \
            compare_##K##_##V(keys, values, mirror ? middle - 1 - i : middle - half + i,           \
                              middle + i);                                                         \
    }                                                                                              \
    WIDEST_VECTORS static void stage_##K##_##V(host_span span, uint64_t length, uint64_t half,     \
                                               bool mirror) {                                      \
        bits##K *keys = (bits##K *)span.keys;                                                      \
        bits##V *values = (bits##V *)span.values;                                                  \
        if (half == 1)                                                                             \
            blocks_##K##_##V(keys, values, length, 1, false);                                      \
        else if (mirror)                                                                           \
            blocks_##K##_##V(keys, values, length, half, true);                                    \
        else if (half == 2)                                                                        \
            blocks_##K##_##V(keys, values, length, 2, false);                                      \
        else if (half == 4)                                                                        \
            blocks_##K##_##V(keys, values, length, 4, false);                                      \
        else                                                                                       \
            blocks_##K##_##V(keys, values, length, half, false);                                   \
    }
#define LIST_STAGE(K, V) stage_##K##_##V,
SB_EACH_WIDTHS(DEFINE_STAGE)
static stage_function *const stages[] = {SB_EACH_WIDTHS(LIST_STAGE)};

typedef struct network {
    stage_function *stage;
    unsigned key_bytes;
    unsigned value_bytes;
} network;

/* The largest power of two below a length of 2 or more. */
static uint64_t lower_half(uint64_t length) {
    return UINT64_C(1) << (63 - __builtin_clzll(length - 1));
}

static void merge_tiles(const network *net, host_span span, uint64_t length, uint64_t half,
                        bool mirror) {
    for (; half > 0; half /= 2, mirror = false)
        net->stage(span, length, half, mirror);
}

static void merge(const network *net, host_span span, uint64_t length, bool mirror) {
    if (length < 2)
        return;
    const uint64_t half = lower_half(length);
    if (length <= TILE) {
        merge_tiles(net, span, length, half, mirror);
        return;
    }
    net->stage(span, length, half, mirror);
    merge(net, span, half, false);
    merge(net, span_from(span, half, net->key_bytes, net->value_bytes), length - half, false);
}

static void sort(const network *net, host_span span, uint64_t length) {
    if (length <= TILE) {
        for (uint64_t half = 1; half < length; half *= 2)
            merge_tiles(net, span, length, half, true);
        return;
    }
    const uint64_t half = lower_half(length);
    sort(net, span, half);
    sort(net, span_from(span, half, net->key_bytes, net->value_bytes), length - half);
    merge(net, span, length, true);
}

static void sort_one_range(const sb_problem *p, host_span in, host_span out, uint64_t length) {
    assume_all_buffers(p, in, out);
    const network net = {stages[widths_index(p)], sb_key_bytes(p->key), sb_value_bytes(p->value)};
    encode_keys(p, in.keys, out.keys, length);
    if (net.value_bytes)
        memcpy(out.values, in.values, length * net.value_bytes);
    sort(&net, out, length);
    decode_keys(p, out.keys, length);
}

static sb_status run(const sb_problem *problem) {
    return sort_each_range(problem, 0, sort_one_range);
}

SB_SORT(cpu_bitonic) = {
    SB_SORT_HEADER,
    .name = "cpu-bitonic",
    .summary = "bitonic network on one host thread",
    SB_TAKES_EVERY_PROBLEM,
    .slow_above = (1 << 17) + 1,
    .path_limits = (const uint64_t[]){TILE, 0},
    .run = run,
};
