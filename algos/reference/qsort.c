/* The C library's qsort, as a yardstick. It gets the cheapest comparison that there is, of unsigned
 * integers, and pairs as records of a key followed by its value. */
#include "algos/cpu/host_order.h"

#include <stdlib.h>

#define DEFINE_COMPARE(BYTES)                                                                      \
    static int compare_##BYTES(const void *left, const void *right) {                              \
        const uint64_t a = load(left, 0, BYTES), b = load(right, 0, BYTES);                        \
        return (a > b) - (a < b);                                                                  \
    }
DEFINE_COMPARE(1)
DEFINE_COMPARE(2)
DEFINE_COMPARE(4)
DEFINE_COMPARE(8)

static int (*const compare[])(const void *, const void *) = {
    [1] = compare_1, [2] = compare_2, [4] = compare_4, [8] = compare_8};

/* As large as a struct of the two would be. */
static size_t record_bytes(const sb_problem *p) {
    const size_t key_bytes = sb_key_bytes(p->key), value_bytes = sb_value_bytes(p->value);
    return 2 * (key_bytes > value_bytes ? key_bytes : value_bytes);
}

static size_t scratch_bytes(const sb_problem *p) {
    return p->value == SB_VALUE_NONE ? 0 : range_capacity(p) * record_bytes(p);
}

static void sort_pairs(const sb_problem *p, const unsigned char *values, host_span out,
                       uint64_t length) {
    const size_t key_bytes = sb_key_bytes(p->key), value_bytes = sb_value_bytes(p->value);
    const size_t size = record_bytes(p);
    unsigned char *records = p->scratch;
    for (uint64_t i = 0; i < length; i++) {
        memcpy(records + i * size, out.keys + i * key_bytes, key_bytes);
        memcpy(records + i * size + size / 2, values + i * value_bytes, value_bytes);
    }
    qsort(records, length, size, compare[key_bytes]);
    for (uint64_t i = 0; i < length; i++) {
        memcpy(out.keys + i * key_bytes, records + i * size, key_bytes);
        memcpy(out.values + i * value_bytes, records + i * size + size / 2, value_bytes);
    }
}

static void sort_one_range(const sb_problem *p, host_span in, host_span out, uint64_t length) {
    assume_all_buffers(p, in, out);
    encode_keys(p, in.keys, out.keys, length);
    if (!in.values)
        qsort(out.keys, length, sb_key_bytes(p->key), compare[sb_key_bytes(p->key)]);
    else
        sort_pairs(p, in.values, out, length);
    decode_keys(p, out.keys, length);
}

static sb_status run(const sb_problem *problem) {
    return sort_each_range(problem, scratch_bytes(problem), sort_one_range);
}

SB_SORT(qsort) = {
    SB_SORT_HEADER,
    .name = "qsort",
    .summary = "the C library's qsort",
    .role = SB_REFERENCE,
    .library = "libc",
    SB_TAKES_EVERY_PROBLEM,
    .slow_above = (1 << 16) + 1,
    .scratch_bytes = scratch_bytes,
    .run = run,
};
