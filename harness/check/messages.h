/* What a worker of `sortbench check` tells its supervisor. */
#ifndef SB_HARNESS_CHECK_MESSAGES_H
#define SB_HARNESS_CHECK_MESSAGES_H

#include "harness/catalog/catalog.h"
#include "harness/check/history.h"

typedef struct sb_opening {
    sb_device_info device;
    size_t sort_count;
    char note[SB_NOTE_BYTES]; /* the catalog's */
} sb_opening;

/* Forked processes share the addresses of descriptors and of the command line. */
typedef struct sb_finding {
    const sb_algo *algo;
    sb_case axes;
    sb_verdict verdict;
    const char *kind; /* null, like the evidence, for input outside the contract */
    const char *evidence;
    char input[1024]; /* the saved file; empty if the keys are generated */
    char repeat[4096];
    char exhibit[6144]; /* the table */
} sb_finding;

typedef struct sb_part_tally {
    const sb_algo *algo;
    size_t part;
    uint64_t cases;
    uint64_t runs;
    uint64_t skipped;
    char remark[400]; /* the first reason for skipping, or something that the part left out */
} sb_part_tally;

typedef enum sb_check_message_type {
    SB_MESSAGE_OPENING,
    SB_MESSAGE_OUTCOME,
    SB_MESSAGE_FINDING,
    SB_MESSAGE_PART_DONE,
    SB_MESSAGE_SORT_DONE,
} sb_check_message_type;

typedef struct sb_check_message {
    sb_check_message_type type;
    union {
        sb_opening opening;
        sb_history_entry entry;
        sb_finding finding;
        sb_part_tally tally; /* at the end of a sort, only its `algo` */
    };
} sb_check_message;

#endif
