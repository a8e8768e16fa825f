/* A dispatch table: for each kind of problem and range of lengths, the sort
 * whose worst loss over all the measured workloads is least. */
#ifndef SB_HARNESS_ANALYSIS_DISPATCH_H
#define SB_HARNESS_ANALYSIS_DISPATCH_H

#include "harness/analysis/name_set.h"

#include <stdio.h>

/* What a caller knows of its problem, apart from the length. */
typedef struct sb_dispatch_shape {
    sb_op op;
    sb_buffers buffers;
    uint64_t k;
    sb_key key;
    sb_value value;
    sb_layout layout;
} sb_dispatch_shape;

typedef struct sb_dispatch_choice {
    sb_dispatch_shape shape;
    uint64_t longest;
    const char *algo;
    double loss; /* at worst, as its time over the best, less 1 */
} sb_dispatch_choice;

/* The table's worst case on one distribution. */
typedef struct sb_dispatch_loss {
    double loss;
    sb_label where;
} sb_dispatch_loss;

typedef struct sb_dispatch {
    const sb_case_record *source; /* one of the records, for the device and the timing */
    sb_dispatch_choice *choices;
    size_t count;
    sb_name_set algos, dists;
    sb_dispatch_loss *losses; /* one for each of `dists` */
} sb_dispatch;

/* First narrows `records` to sorts that never failed; to GPU sorts, if any has a time; and to cold
 * timing, if there is any. One device and one timing must remain. Free the table whether or not
 * this succeeds. */
bool sb_plan_dispatch(sb_records *records, sb_dispatch *table, sb_error *error);
void sb_free_dispatch(sb_dispatch *table);

/* A line for each distribution, each starting with `margin`. */
void sb_print_dispatch_losses(FILE *stream, const sb_dispatch *table, const char *margin);

bool sb_write_dispatch_header(const char *path, const sb_dispatch *table, sb_error *error);

#endif
