/* The two kinds of record in format 1, and their JSON, which docs/records.md describes.
 * A record borrows its strings and samples. Optional strings are null when absent. */
#ifndef SB_HARNESS_RECORDS_RECORD_H
#define SB_HARNESS_RECORDS_RECORD_H

#include "algos/simt/emulator.h"
#include "harness/case/axes.h"
#include "harness/records/median.h"

#include <jansson.h>

enum { SB_RECORD_FORMAT = 1 };

/* Describes the cases that follow it. Only `device` is required. */
typedef struct sb_run_record {
    const char *device; /* the GPU's name; with no GPU, the processor's */
    const char *cpu;    /* the host's processor */
    const char *driver;
    const char *toolkit;
    const char *libraries; /* "CUB 3.0.1, rocPRIM 5.3.3" */
    const char *version;   /* of sortbench */
    const char *commit;
    const char *build; /* differs between any two programs that differ */
    const char *command;
    const char *date; /* ISO 8601, UTC */
    uint64_t seed;
} sb_run_record;

typedef enum sb_case_status {
    SB_CASE_OK,
    SB_CASE_WRONG,
    SB_CASE_CRASHED,
    SB_CASE_TIMEOUT,
    SB_CASE_SKIPPED,
    SB_CASE_UNDEFINED,
    SB_CASE_STATUS_COUNT,
} sb_case_status;

/* Joins the cause of a failure and the command that repeats it, in a record's detail. */
#define SB_REPEAT_MARK "; repeat: "

typedef struct sb_case_record {
    sb_axes axes;
    const sb_run_record *run; /* set by the reader; the writer ignores it */
    sb_case_status status;
    sb_role role;
    bool not_native;
    bool counted;                /* `counts` is valid */
    const char *detail;          /* for any status but ok */
    const char *own_float_order; /* what float keys were held to, if the user named no order */
    const char *calls;           /* the sort to which this one only hands the case; optional */
    const char *plugin_hash;     /* of the sort's plug-in, if it has one */
    const char *input_hash;      /* of the keys and offsets that came from files, if any did */
    bool lacks_memory;           /* why it was skipped */
    bool has_noise;              /* it has samples enough for a 95% interval */
    uint64_t scratch_bytes;
    uint64_t host_ns; /* a Python function's own time, where the samples leave it out */
    sb_emu_counts counts;
    sb_interval time_ns;      /* the samples' median; all zero for a case with no times */
    const double *samples_ns; /* in the order taken */
    size_t sample_count;
    double error_ns;  /* of the median, where there are three samples or more */
    double jitter_ns; /* the samples' standard deviation; likewise */
} sb_case_record;

extern const char *const sb_case_status_names[SB_CASE_STATUS_COUNT];
extern const char *const sb_role_names[SB_FLOOR + 1];

static inline bool sb_case_failed(sb_case_status status) {
    return status == SB_CASE_WRONG || status == SB_CASE_CRASHED || status == SB_CASE_TIMEOUT;
}

static inline bool sb_counts_as_failure(sb_case_status status, bool strict) {
    return sb_case_failed(status) || (strict && status == SB_CASE_UNDEFINED);
}

static inline bool sb_case_is_timed(const sb_case_record *record) {
    return record->status == SB_CASE_OK && record->time_ns.middle > 0;
}

/* Sets the median and its interval, the error and the jitter from the record's samples. */
bool sb_describe_samples(sb_case_record *record, sb_error *error);

/* Sixteen hex digits, interned; null for 0, which stands for no hash. */
const char *sb_hash_text(uint64_t hash);

/* "radix: wrong at f32/u32 specials n=2^20". */
sb_label sb_trouble_label(const sb_axes *axes, sb_case_status status);

/* The plain fields, apart from the axes. Each list ends with a null name. */
extern const sb_field sb_run_fields[];     /* of an sb_run_record */
extern const sb_field sb_outcome_fields[]; /* of an sb_case_record */
extern const sb_field sb_count_fields[];   /* of an sb_emu_counts */

/* A JSON string. If `text` is not UTF-8, as a file's name need not be, its high bytes become ?.
 * This and the other encoders return null, or false, when memory runs out. */
json_t *sb_json_text(const char *text);

/* Returns `object`, or frees it and returns null. */
json_t *sb_json_keep_if(bool ok, json_t *object);

/* These add to `object` the fields that are present. */
bool sb_encode_fields(json_t *object, const sb_field *fields, const void *record);
bool sb_encode_axes(json_t *object, const sb_axes *axes);

json_t *sb_encode_run(const sb_run_record *run);
json_t *sb_encode_case(const sb_case_record *record);

/* These fill a zeroed record, or fail with the field that is wrong. Its strings are interned. The
 * caller frees a case's samples, whether or not it succeeds. */
bool sb_decode_run(const json_t *object, sb_run_record *run, sb_error *error);
bool sb_decode_case(const json_t *object, sb_case_record *record, sb_error *error);

#endif
