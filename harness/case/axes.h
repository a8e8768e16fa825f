/* The table of axes. Options, help, record fields, labels, repeat commands, resume keys, filters
 * and the product of a sweep are all loops over it.
 *
 * A case has two forms. An sb_case is what runs. An sb_axes is a case and its sort as text, which
 * is all that a record can promise: a file may hold names that this build does not know. To add an
 * axis, give it a member in each, and a row in axes.c. */
#ifndef SB_HARNESS_CASE_AXES_H
#define SB_HARNESS_CASE_AXES_H

#include "base/names.h"
#include "harness/case/case.h"
#include "harness/catalog/catalog.h"

#include <string.h>

/* In the order of a record's fields, so a new axis goes last. */
typedef enum sb_axis {
    SB_AXIS_ALGO,
    SB_AXIS_BACKEND,
    SB_AXIS_KEY,
    SB_AXIS_VALUE,
    SB_AXIS_DIST,
    SB_AXIS_ORDER,
    SB_AXIS_N,
    SB_AXIS_SEGMENTS,
    SB_AXIS_TIMING,
    SB_AXIS_BITS,
    SB_AXIS_FLOAT_ORDER,
    SB_AXIS_WARP_SIZE,
    SB_AXIS_OP,
    SB_AXIS_BUFFERS,
    SB_AXIS_ANY_NAN,
    SB_AXIS_COUNT,
} sb_axis;

/* Spelled as on the command line, with plain integers. It owns nothing. */
typedef struct sb_axes {
    const char *algo;
    const char *backend; /* cuda, hip, emu or cpu */
    const char *key;
    const char *value;
    const char *dist;
    const char *order;
    uint64_t n;
    const char *segments;
    const char *timing;
    /* The rest are null or 0 at their default. */
    const char *bits;
    const char *float_order; /* the one that the user named */
    uint64_t warp_size;      /* on emu */
    const char *op;
    const char *buffers;
    bool any_nan;
} sb_axes;

typedef enum sb_field_type { SB_FIELD_TEXT, SB_FIELD_COUNT, SB_FIELD_FLAG } sb_field_type;

/* A member of a struct that is a field of a record. */
typedef struct sb_field {
    const char *name;
    size_t offset;
    sb_field_type type; /* const char *, uint64_t or bool */
    bool required;      /* an optional field is left out when null, 0 or false */
} sb_field;

#define SB_FIELD(record, member, type, required)                                                   \
    { #member, offsetof(record, member), SB_FIELD_##type, required }

static inline const char *sb_field_text(const sb_field *field, const void *record) {
    return *(const char *const *)((const char *)record + field->offset);
}

static inline uint64_t sb_field_number(const sb_field *field, const void *record) {
    const void *place = (const char *)record + field->offset;
    return field->type == SB_FIELD_FLAG ? *(const bool *)place : *(const uint64_t *)place;
}

/* Cases are compared by axes of the first rank, then of the second, and so on. The ranks before the
 * size make up a case's workload. */
typedef enum sb_axis_rank {
    SB_BY_JOB,
    SB_BY_SHAPE,
    SB_BY_KEYS,
    SB_BY_SIZE,
    SB_BY_SORT,
} sb_axis_rank;

typedef struct sb_axis_row {
    sb_field field; /* of an sb_axes */
    sb_axis_rank rank;
    const char *option;
    const char *argument; /* null for a flag */
    const char *help;
    const char *sweep; /* what `run` takes without the option, if not the default */

    /* The rest is for the axes of a workload. */
    const char *defaults[SB_OP_COUNT]; /* an operation with none has that of SB_OP_SORT */
    const char *label;                 /* what precedes the value in a label, if not a space */
    bool floats_only;                  /* it means nothing to integer keys */
    bool ranged;                       /* NAME:A..B stands for NAME:A, and so on to NAME:B */
    size_t begin, end;                 /* the bytes of an sb_case that it sets */
    bool (*parse)(const char *text, sb_case *axes, sb_error *error); /* it may keep `text` */
    const char *(*print)(const sb_case *axes); /* null for an axis that is unset */
    const char *(*member)(size_t index);       /* of `all`, then null; optional */
} sb_axis_row;

extern const sb_axis_row sb_axis_table[SB_AXIS_COUNT];

static inline bool sb_is_workload_axis(sb_axis axis) {
    return sb_axis_table[axis].rank < SB_BY_SIZE;
}

/* Null if the axis has none. */
const char *sb_axis_default(sb_axis axis, sb_op op);

/* Equal texts give the same copy, which lasts until the process ends, so that cases and records own
 * no strings. For one thread. Without memory it ends the process with SB_EXIT_MACHINE. */
__attribute__((returns_nonnull)) const char *sb_intern(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) const char *
sb_intern_format(const char *format, ...);

/* For a text that is written piece by piece, and then interned. */
typedef struct sb_builder {
    FILE *stream;
    char *text;
    size_t length;
} sb_builder;

__attribute__((returns_nonnull)) FILE *sb_begin_text(sb_builder *builder);
__attribute__((returns_nonnull)) const char *sb_end_text(sb_builder *builder);

sb_axes sb_case_axes(const sb_case *axes, const sb_algo *algo);

/* The way back, for the workload and the size. It fails on a name that this build does not know,
 * and on keys that were not generated. */
bool sb_parse_axes(const sb_axes *spelled, uint64_t seed, sb_case *axes, sb_error *error);

/* An axis as text, with the default filled in; null if it has no value. A flag is "true". */
const char *sb_axis_value(const sb_axes *axes, sb_axis axis);

/* Makes null the optional axes that have their default, as the other functions here expect. */
void sb_drop_defaults(sb_axes *axes);

static inline bool sb_ran_on_host(const sb_axes *axes) {
    return strcmp(axes->backend, "cpu") == 0;
}

/* Numbers within names compare by value, so that rows:8 precedes rows:128. Null is empty. */
int sb_compare_names(const char *a, const char *b);

/* Cases that tie belong in one plot. */
int sb_compare_workloads(const sb_axes *a, const sb_axes *b);

/* Orders by workload, then n, then sort; 0 only for the same case. */
int sb_compare_axes(const sb_axes *a, const sb_axes *b);

typedef struct sb_label {
    char text[512];
} sb_label;

/* Appends what fits. Control characters become ?, so that a label is always one plain line. */
__attribute__((format(printf, 2, 3))) void sb_extend_label(sb_label *label, const char *format,
                                                           ...);

/* "f32/u32 specials desc rows:32 warm", leaving out the axes that have their default. */
sb_label sb_workload_label(const sb_axes *axes);

/* "radix f32/u32 specials n=33", and the backend unless it is cuda or cpu. */
sb_label sb_case_label(const sb_axes *axes);

/* The options that choose a sort, and those that choose where it runs, each after a space. */
void sb_print_sort(FILE *stream, const sb_entry *sort);
void sb_print_backend(FILE *stream, const sb_entry *sort, const sb_device_info *device);

/* Writes "PROGRAM --algo ..." with no newline. `program` is "sortbench" or "sortbench check". */
void sb_print_repeat(FILE *stream, const char *program, const sb_entry *sort, const sb_case *axes,
                     const sb_device_info *device);

#endif
