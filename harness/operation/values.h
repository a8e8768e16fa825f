/* The value that travels with a key is its index, scrambled. Every value is then different, names
 * the key that it belongs to, and is nothing that a sort would invent, as it might 0, 1, 2, ... */
#ifndef SB_HARNESS_OPERATION_VALUES_H
#define SB_HARNESS_OPERATION_VALUES_H

#include <sortbench/problem.h>

#define SB_VALUE_OFFSET UINT64_C(0x2545f4914f6cdd1d)
#define SB_VALUE_FACTOR UINT64_C(0x9e3779b97f4a7c15)
#define SB_VALUE_FACTOR_INVERSE UINT64_C(0xf1de83e19937733d) /* modulo 2^64, and so 2^32 */

/* A u32 value keeps the low half. */
static inline uint64_t sb_value_of_index(uint64_t index) {
    return index * SB_VALUE_FACTOR + SB_VALUE_OFFSET;
}

static inline uint64_t sb_index_of_value(sb_value type, uint64_t value) {
    const uint64_t index = (value - SB_VALUE_OFFSET) * SB_VALUE_FACTOR_INVERSE;
    return type == SB_VALUE_U32 ? (uint32_t)index : index;
}

#endif
