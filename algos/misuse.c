/* Finds the ways in which a caller's problem can contradict itself. */
#include "algos/misuse.h"

#include <stdarg.h>
#include <stdio.h>

/* Beyond any memory, and low enough that no size in bytes overflows. It catches a count of -1. */
#define MOST_ELEMENTS (UINT64_C(1) << 48)

typedef struct buffer {
    const char *name;
    const void *start;
    uint64_t bytes;
    unsigned alignment;
    bool written;
} buffer;

__attribute__((format(printf, 2, 3))) static const char *explain(sb_reason *reason,
                                                                 const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason->text, sizeof reason->text, format, arguments);
    va_end(arguments);
    return reason->text;
}

static const char *unknown_member(const sb_problem *problem, sb_reason *reason) {
    const struct {
        const char *name;
        unsigned value, last;
    } fields[] = {
        {"key", problem->key, SB_F64},
        {"value", problem->value, SB_VALUE_U64},
        {"order", problem->order, SB_DESCENDING},
        {"float_order", problem->float_order, SB_LESS},
        {"layout", problem->layout, SB_SEGMENTS},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (fields[i].value > fields[i].last)
            return explain(reason, "%s is %u, which is no sb_%s", fields[i].name, fields[i].value,
                           fields[i].name);
    }
    return NULL;
}

static const char *bad_bits(const sb_problem *problem, sb_reason *reason) {
    const unsigned width = 8 * sb_key_bytes(problem->key);
    if (sb_key_is_float(problem->key))
        return "a bit range needs integer keys";
    if (problem->begin_bit > problem->end_bit || problem->end_bit > width)
        return explain(reason, "bits %u:%u are no range within a key of %u bits",
                       problem->begin_bit, problem->end_bit, width);
    return NULL;
}

const char *sb_shape_misuse(const sb_problem *problem, sb_reason *reason) {
    if (unknown_member(problem, reason))
        return reason->text;
    if (problem->count > MOST_ELEMENTS)
        return "count is above 2^48";
    if (problem->layout == SB_SEGMENTS && problem->segment_count > MOST_ELEMENTS)
        return "segment_count is above 2^48";
    if (problem->layout == SB_ROWS && problem->row_length == 0 && problem->count > 0)
        return "row_length is 0";
    return problem->use_bits ? bad_bits(problem, reason) : NULL;
}

static bool clash(const buffer *a, const buffer *b) {
    const uintptr_t at_a = (uintptr_t)a->start, at_b = (uintptr_t)b->start;
    return (a->written || b->written) && a->bytes && b->bytes &&
           (at_a <= at_b ? at_b - at_a < a->bytes : at_a - at_b < b->bytes);
}

static const char *bad_address(const buffer *it, sb_reason *reason) {
    if (!it->start)
        return explain(reason, "%s is null", it->name);
    if ((uintptr_t)it->start % it->alignment)
        return explain(reason, "%s is not aligned to %u bytes", it->name, it->alignment);
    return NULL;
}

const char *sb_buffer_misuse(const sb_problem *p, size_t scratch_bytes, sb_reason *reason) {
    const unsigned key = sb_key_bytes(p->key), value = sb_value_bytes(p->value);
    const uint64_t offsets = p->layout == SB_SEGMENTS ? p->segment_count * sizeof(int64_t) : 0;
    const buffer buffers[] = {
        {"keys_in", p->keys_in, p->count * key, key, false},
        {"keys_out", p->keys_out, p->count * key, key, true},
        {"values_in", p->values_in, p->count * value, value, false},
        {"values_out", p->values_out, p->count * value, value, true},
        {"begin_offsets", p->begin_offsets, offsets, sizeof(int64_t), false},
        {"end_offsets", p->end_offsets, offsets, sizeof(int64_t), false},
        {"scratch", p->scratch, scratch_bytes, SB_SCRATCH_ALIGNMENT, true},
    };
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        if (buffers[i].bytes && bad_address(&buffers[i], reason))
            return reason->text;
        for (size_t j = 0; j < i; j++) {
            if (clash(&buffers[i], &buffers[j]))
                return explain(reason, "%s overlaps %s", buffers[i].name, buffers[j].name);
        }
    }
    return NULL;
}
