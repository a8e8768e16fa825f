/* The two kinds of record in format 1. docs/records.md describes them as they appear in a file.
 * A record borrows its strings and samples. Optional strings are null when absent. */
#ifndef SB_HARNESS_RECORDS_RECORD_H
#define SB_HARNESS_RECORDS_RECORD_H

#include "algos/simt/emulator.h"
#include "base/numbers.h"
#include "harness/records/median.h"

#include <sortbench/algo.h>
#include <string.h>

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

/* What tells one case from another, spelled as on the command line, with plain integers. */
typedef struct sb_axes {
    const char *algo;
    const char *backend; /* cuda, hip, emu or cpu */
    const char *key;
    const char *value;
    const char *dist;
    const char *order;
    const char *segments;
    const char *timing;
    const char *bits;        /* "B:E"; optional */
    const char *float_order; /* the one that the user named; optional */
    uint64_t n;
    uint64_t warp_size; /* on emu; otherwise 0 */
} sb_axes;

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
    uint64_t scratch_bytes;
    sb_emu_counts counts;
    sb_interval time_ns;      /* the samples' median; all zero for a case with no times */
    const double *samples_ns; /* in the order taken */
    size_t sample_count;
    double error_ns;  /* of the median; set by the reader where there are three samples or more */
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

static inline bool sb_ran_on_host(const sb_axes *axes) {
    return strcmp(axes->backend, "cpu") == 0;
}

/* Numbers within names compare by value, so that rows:8 precedes rows:128. Null is empty. */
int sb_compare_names(const char *a, const char *b);

/* Orders by every axis but n, algo, backend and warp size: cases that tie belong in one plot. */
int sb_compare_workloads(const sb_axes *a, const sb_axes *b);

/* Orders by workload, then n, then algorithm; 0 only for the same case. */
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

/* "radix: wrong at f32/u32 specials n=2^20". */
sb_label sb_trouble_label(const sb_axes *axes, sb_case_status status);

#endif
