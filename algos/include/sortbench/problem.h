/* One sorting problem: what to sort, in which order, and where the result goes. */
#ifndef SORTBENCH_PROBLEM_H
#define SORTBENCH_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sb_status {
    SB_OK,
    SB_INVALID,       /* the problem contradicts itself: a null or overlapping buffer, say */
    SB_UNSUPPORTED,   /* a sound problem that this sort does not take */
    SB_SHORT_SCRATCH, /* less scratch than the sort asked for */
    SB_DEVICE_ERROR,  /* the runtime refused a launch or a call */
} sb_status;

typedef enum sb_key {
    SB_U8,
    SB_I8,
    SB_U16,
    SB_I16,
    SB_U32,
    SB_I32,
    SB_U64,
    SB_I64,
    SB_F16,
    SB_BF16,
    SB_F32,
    SB_F64,
} sb_key;

/* Values are opaque: a sort moves each with its key and never looks inside. */
typedef enum sb_value { SB_VALUE_NONE, SB_VALUE_U32, SB_VALUE_U64 } sb_value;

/* A stable descending sort keeps ties in input order; it is not an ascending one reversed. */
typedef enum sb_order { SB_ASCENDING, SB_DESCENDING } sb_order;

/* Every order returns the input's bits untouched. Integer keys ignore the choice. */
typedef enum sb_float_order {
    SB_TOTAL,       /* IEEE 754: -NaN < -inf < -0 < +0 < +inf < +NaN, NaNs by their bits */
    SB_ZEROS_EQUAL, /* the same, but -0 and +0 tie */
    SB_NAN_LARGEST, /* the zeros tie, and all NaNs tie above +inf */
    SB_LESS,        /* operator<: input with a NaN is outside the contract */
} sb_float_order;

typedef enum sb_layout {
    SB_ARRAY,    /* one array of `count` keys */
    SB_ROWS,     /* independent rows of `row_length` keys; the last may be short */
    SB_SEGMENTS, /* independent ranges [begin_offsets[i], end_offsets[i]) */
} sb_layout;

/* What is made of each array, row or segment. All but the first read no values: they write to
 * `values_out` the index of each key within its own row, as wide as `value` says. */
typedef enum sb_op {
    SB_OP_SORT,
    SB_OP_ARGSORT,
    /* The first `k` keys and indices of the stable sort, so SB_DESCENDING gives the largest. The
     * output is dense, `k` to a row. Past the end of a shorter row the indices are -1 and the keys
     * mean nothing. */
    SB_OP_TOPK,
    SB_OP_TOPK_UNORDERED, /* the same, in any order; the -1s still come last */
} sb_op;

/* Which buffers a sort or an argsort may write. A top-k always keeps its input. */
typedef enum sb_buffers {
    SB_BUFFERS_KEEP, /* the input is not written */
    /* Both may be overwritten, and `*result_in_input` says which holds the result. An argsort then
     * needs `values_in` as its second buffer of indices. */
    SB_BUFFERS_DOUBLE,
    SB_BUFFERS_IN_PLACE, /* keys_out is keys_in, and for a sort values_out is values_in */
} sb_buffers;

enum { SB_SCRATCH_ALIGNMENT = 256 };

/* Zero is the default of every field but `size`. All pointers address the memory that the sort
 * works in, unless they say otherwise. Key and value buffers need only the alignment of one
 * element, and must not overlap unless `buffers` says so. */
typedef struct sb_problem {
    size_t size; /* sizeof(sb_problem), so that later versions can add fields at the end */

    uint64_t count; /* keys in each buffer, gaps included */
    sb_key key;
    sb_value value;
    const void *keys_in;
    void *keys_out;
    const void *values_in;
    void *values_out;

    sb_order order;
    sb_float_order float_order;

    /* Compare integer keys on bits [begin_bit, end_bit) only, a signed key's top bit flipped. */
    bool use_bits;
    uint32_t begin_bit;
    uint32_t end_bit;

    /* Segments may be empty and in any order, but not overlap. Keys that no segment covers are
     * neither read nor written. */
    sb_layout layout;
    uint64_t row_length;
    uint64_t segment_count;
    const int64_t *begin_offsets;
    const int64_t *end_offsets;

    void *scratch; /* aligned to SB_SCRATCH_ALIGNMENT; its contents do not matter */
    size_t scratch_bytes;
    void *stream; /* a cudaStream_t or hipStream_t; host sorts ignore it */

    /* Version 0.1.0 ended here. */
    sb_op op;
    sb_buffers buffers;
    uint64_t k;            /* of a top-k; at least 1 */
    bool indices_only;     /* an argsort or top-k ignores keys_out; needs SB_BUFFERS_KEEP */
    bool *result_in_input; /* on the host; set by the time that the call returns */

    /* For SB_ROWS: row r begins at key r * row_pitch, and the keys between rows are neither read
     * nor written. At least row_length, or 0 for the same. */
    uint64_t row_pitch;

    /* For SB_ARRAY: if `use_device_count`, the array is the first `*device_count` of the `count`
     * keys. It is read when the sort runs, so a graph follows its changes. */
    bool use_device_count;
    const int64_t *device_count;

    void *context; /* what a plug-in's set_up() made; the library ignores it */
} sb_problem;

/* What `size` was in version 0.1.0. */
#define SB_FIRST_PROBLEM_SIZE offsetof(sb_problem, op)

static inline bool sb_key_is_float(sb_key key) {
    return key >= SB_F16;
}

static inline bool sb_key_is_signed_integer(sb_key key) {
    return key == SB_I8 || key == SB_I16 || key == SB_I32 || key == SB_I64;
}

static inline unsigned sb_key_bytes(sb_key key) {
    static const unsigned char bytes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
    return bytes[key];
}

static inline unsigned sb_value_bytes(sb_value value) {
    return 4 * (unsigned)value;
}

static inline bool sb_op_is_topk(sb_op op) {
    return op == SB_OP_TOPK || op == SB_OP_TOPK_UNORDERED;
}

/* How many arrays, rows or segments the problem has. */
static inline uint64_t sb_row_count(const sb_problem *problem) {
    if (problem->layout != SB_ROWS)
        return problem->layout == SB_ARRAY ? 1 : problem->segment_count;
    const uint64_t pitch = problem->row_pitch ? problem->row_pitch : problem->row_length;
    return problem->count ? (problem->count - 1) / pitch + 1 : 0;
}

/* The elements in each output buffer. */
static inline uint64_t sb_output_count(const sb_problem *problem) {
    return sb_op_is_topk(problem->op) ? sb_row_count(problem) * problem->k : problem->count;
}

#ifdef __cplusplus
}
#endif

#endif
