/* The axes of one case, apart from its sort, and the command that repeats it. */
#ifndef SB_HARNESS_CASE_CASE_H
#define SB_HARNESS_CASE_CASE_H

#include "base/numbers.h"
#include "datasets/distributions.h"
#include "datasets/segments.h"
#include "harness/catalog/catalog.h"
#include "harness/device/device.h"
#include "harness/records/record.h"

typedef struct sb_case {
    sb_op op;
    uint64_t k; /* of a top-k */
    sb_buffers buffers;
    bool any_nan; /* the user allows it, whatever the sort declares */
    sb_key key;
    sb_value value;
    sb_order order;
    bool names_float_order; /* otherwise each sort is held to its own */
    sb_float_order float_order;
    sb_bits bits;
    sb_segment_spec segments;
    uint64_t n;
    uint64_t seed;
    sb_distribution distribution;
    const char *file_options; /* " --input F ...", quoted for a shell; null for generated keys */
} sb_case;

sb_float_order sb_held_float_order(const sb_case *axes, const sb_algo *algo);

/* The case's problem without buffers or a segment count: enough for sb_refusal(). */
sb_problem sb_case_shape(const sb_case *axes, const sb_algo *algo);

/* The axes that have fixed names. The caller adds `dist`, `segments`, `timing` and `bits`. */
sb_axes sb_case_axes(const sb_case *axes, const sb_algo *algo);

/* Writes "PROGRAM --algo ..." with no newline. `program` is "sortbench" or "sortbench check". */
void sb_print_repeat(FILE *stream, const char *program, const sb_entry *sort, const sb_case *axes,
                     const sb_device_info *device);

#endif
