/* The parts of the suite. Each goes after one way in which sorts fail. */
#ifndef SB_HARNESS_CHECK_PARTS_H
#define SB_HARNESS_CHECK_PARTS_H

#include "harness/check/agenda.h"

typedef void sb_part_function(sb_agenda *agenda);

typedef struct sb_part {
    const char *name;
    sb_part_function *run;
} sb_part;

enum { SB_PART_COUNT = 18 };

/* In the order in which they run: the plain and short cases first. */
extern const sb_part sb_parts[SB_PART_COUNT];

/* parts/shapes.c */
sb_part_function sb_try_lengths, sb_try_thresholds, sb_try_segments, sb_try_many_segments,
    sb_try_huge;

/* parts/keys.c */
sb_part_function sb_try_types, sb_try_padding, sb_try_floats, sb_try_ties, sb_try_distributions,
    sb_try_bits, sb_try_zero_one, sb_try_outside_contract;

/* parts/conditions.c */
sb_part_function sb_try_buffers, sb_try_other_width, sb_try_repeats, sb_try_streams;

/* parts/random.c */
sb_part_function sb_try_random;

/* Runs the statement that follows for each of an agenda's sample lengths. */
#define SB_FOR_EACH_SAMPLE(length, agenda)                                                         \
    for (uint64_t sample = 0, (length) = 0;                                                        \
         sample < (agenda)->sample_count && ((length) = (agenda)->samples[sample], true);          \
         sample++)

#endif
