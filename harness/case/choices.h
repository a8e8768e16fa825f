/* The values that a user chose on each axis, and the cases that they give. */
#ifndef SB_HARNESS_CASE_CHOICES_H
#define SB_HARNESS_CASE_CHOICES_H

#include "harness/case/axes.h"

enum { SB_MAX_CHOICES = 1 << 14 }; /* on one axis of a workload */

typedef struct sb_choice {
    sb_case axes;     /* only the members of its own axis are set */
    const char *text; /* as records spell it */
    bool named;       /* outright, rather than by a range alone */
} sb_choice;

typedef struct sb_choice_list {
    sb_choice *items; /* in the order given, each once */
    size_t count;     /* 0 if the option was not given */
} sb_choice_list;

/* Starts zeroed. */
typedef struct sb_choices {
    sb_choice_list on[SB_AXIS_COUNT]; /* the axes of a workload */
    sb_sizes sizes;                   /* --n */
    sb_sizes rows;                    /* --rows, in its place */
} sb_choices;

/* Adds a comma-separated list of values, ranges and `all` to the size or to a workload's axis. */
bool sb_choose(sb_choices *choices, sb_axis axis, const char *list, sb_error *error);
void sb_free_choices(sb_choices *choices);

static inline size_t sb_choice_count(const sb_choices *choices, sb_axis axis) {
    return axis == SB_AXIS_N ? choices->sizes.count : choices->on[axis].count;
}

/* Sets one axis of a case to the choice numbered `index`. */
void sb_apply_choice(const sb_choices *choices, sb_axis axis, size_t index, sb_case *axes);

/* For a command that takes one value an axis: the first choice on each, or else its default. Where
 * none was chosen, the key is u32 and the distribution uniform. The caller sets the seed, and calls
 * sb_check_case() once it knows the key. */
sb_case sb_first_case(const sb_choices *choices);

/* The sizes of a workload: those of --n, or those that give each number of --rows. It starts with
 * `sizes` zeroed, and the caller frees them whether or not it succeeds. */
bool sb_sizes_for(const sb_choices *choices, const sb_case *workload, sb_sizes *sizes,
                  sb_error *error);

typedef bool sb_workload_sink(void *context, const sb_case *workload, sb_error *error);

/* Calls `take` with each workload in the product of the axes, which starts as a copy of `base`.
 * Float keys are not combined with bit ranges, nor indices with `--value none`, so long as another
 * choice suits; any other contradiction is refused. */
bool sb_each_workload(const sb_choices *choices, const sb_case *base, sb_workload_sink *take,
                      void *context, sb_error *error);

#endif
