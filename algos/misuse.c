/* Finds the ways in which a caller's problem can contradict itself. */
#include "algos/misuse.h"

#include "algos/sorts.h"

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
        {"op", problem->op, SB_OP_TOPK_UNORDERED},
        {"buffers", problem->buffers, SB_BUFFERS_IN_PLACE},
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

static const char *bad_layout(const sb_problem *problem) {
    if (problem->count > MOST_ELEMENTS)
        return "count is above 2^48";
    if (problem->layout == SB_SEGMENTS && problem->segment_count > MOST_ELEMENTS)
        return "segment_count is above 2^48";
    if (problem->use_device_count && problem->layout != SB_ARRAY)
        return "use_device_count needs SB_ARRAY; give ragged rows as segments";
    if (problem->layout != SB_ROWS)
        return NULL;
    if (problem->row_length == 0 && problem->count > 0)
        return "row_length is 0";
    if (problem->row_pitch && problem->row_pitch < problem->row_length)
        return "row_pitch is less than row_length";
    return NULL;
}

/* For an argsort or a top-k with a sound layout. */
static const char *bad_indices(const sb_problem *problem) {
    if (problem->value == SB_VALUE_NONE)
        return "an argsort or top-k needs value to give the width of its indices";
    if (problem->value == SB_VALUE_U32 && sb_longest_row(problem, 0) > UINT32_MAX)
        return "32-bit indices cannot number a row of 2^32 keys or more";
    if (problem->indices_only && problem->buffers != SB_BUFFERS_KEEP)
        return "indices_only needs SB_BUFFERS_KEEP";
    if (!sb_op_is_topk(problem->op))
        return NULL;
    if (problem->k == 0)
        return "k is 0, but a top-k takes at least one key";
    if (problem->buffers != SB_BUFFERS_KEEP)
        return "a top-k needs SB_BUFFERS_KEEP";
    if (sb_row_count(problem) > MOST_ELEMENTS / problem->k)
        return "k times the number of rows is above 2^48";
    return NULL;
}

const char *sb_shape_misuse(const sb_problem *problem, sb_reason *reason) {
    const char *fault = unknown_member(problem, reason);
    if (!fault)
        fault = bad_layout(problem);
    if (!fault && problem->op != SB_OP_SORT)
        fault = bad_indices(problem);
    if (!fault && problem->use_bits)
        fault = bad_bits(problem, reason);
    return fault;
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

static const char *bad_form(const sb_problem *p) {
    if (p->buffers == SB_BUFFERS_DOUBLE && !p->result_in_input)
        return "result_in_input is null, but double buffers need it";
    if (p->buffers != SB_BUFFERS_IN_PLACE || p->count == 0)
        return NULL;
    if (p->keys_out != p->keys_in)
        return "in place, keys_out must be keys_in";
    if (p->op == SB_OP_SORT && p->value != SB_VALUE_NONE && p->values_out != p->values_in)
        return "in place, values_out must be values_in";
    return NULL;
}

const char *sb_buffer_misuse(const sb_problem *p, size_t scratch_bytes, sb_reason *reason) {
    const char *fault = bad_form(p);
    if (fault)
        return fault;
    const unsigned key = sb_key_bytes(p->key), value = sb_value_bytes(p->value);
    const bool doubled = p->buffers == SB_BUFFERS_DOUBLE;
    /* In place, the outputs stand for the inputs. */
    const uint64_t inputs = p->buffers == SB_BUFFERS_IN_PLACE ? 0 : p->count;
    const uint64_t outputs = sb_output_count(p);
    const uint64_t word = p->count ? sizeof(int64_t) : 0;
    const uint64_t offsets = p->layout == SB_SEGMENTS ? p->segment_count * word : 0;
    const buffer buffers[] = {
        {"keys_in", p->keys_in, inputs * key, key, doubled},
        {"keys_out", p->keys_out, sb_wants_keys(p) ? outputs * key : 0, key, true},
        {"values_in", p->values_in, p->op == SB_OP_SORT || doubled ? inputs * value : 0, value,
         doubled},
        {"values_out", p->values_out, outputs * value, value, true},
        {"begin_offsets", p->begin_offsets, offsets, sizeof(int64_t), false},
        {"end_offsets", p->end_offsets, offsets, sizeof(int64_t), false},
        {"device_count", p->device_count, p->use_device_count ? word : 0, sizeof(int64_t), false},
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
