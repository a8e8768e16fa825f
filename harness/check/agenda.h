/* What the parts of the suite build their probes from: the cases that a sort declares and the user
 * allows, a seeded way to draw among them, and the way by which each probe reaches the sort. */
#ifndef SB_HARNESS_CHECK_AGENDA_H
#define SB_HARNESS_CHECK_AGENDA_H

#include "base/random.h"
#include "harness/check/examiner.h"

/* Runs the statement that follows for each member of a set made with SB_BIT. */
#define SB_FOR_EACH(type, member, set)                                                             \
    for (type member = (type)0; (set) >> (member); (member)++)                                     \
        if ((set) >> (member)&1)

typedef struct sb_agenda {
    sb_examiner *examiner;
    const sb_algo *algo;
    const sb_effort *effort;
    const sb_axis_lists *given;
    sb_random random;

    uint32_t keys, values, orders, float_orders, layouts;
    bool sizes_given;  /* by --n or --input; parts then choose no lengths but the samples */
    bool shapes_given; /* by --segments or --input */
    uint64_t *samples; /* owned; ascending lengths, with at least one in each path of the sort */
    size_t sample_count;
    uint64_t every_width; /* the effort's, or the longest length that the user named outright */

    /* Of the part that is running. */
    sb_part_tally tally;
    bool allows_nans; /* even for a sort that compares with < */
    bool stopped;
    sb_probe culprit; /* the worst so far, if `outcome` is flawed */
    sb_probe_outcome outcome;

    uint64_t *tried; /* owned; with --input, a hash of each probe so far */
    size_t tried_count;
} sb_agenda;

bool sb_agenda_open(sb_agenda *agenda, sb_examiner *examiner);
void sb_agenda_begin_part(sb_agenda *agenda, size_t part);
void sb_agenda_close(sb_agenda *agenda);

uint64_t sb_roll(sb_agenda *agenda, uint64_t bound);
unsigned sb_pick(sb_agenda *agenda, uint32_t set);

/* The longest array, row or segment that the sort takes, and is not too slow for, up to `most`. */
uint64_t sb_agenda_limit(const sb_agenda *agenda, uint64_t most);

/* A probe of random types, order and distribution, made of one or more ranges of `length` keys. */
sb_probe sb_draw_in(sb_agenda *agenda, sb_layout layout, uint64_t length);
sb_probe sb_draw(sb_agenda *agenda, uint64_t length);

/* These two yield to what the user has given. */
void sb_use_distribution(sb_agenda *agenda, sb_probe *probe, const char *name);
void sb_prefer_values(sb_agenda *agenda, sb_probe *probe);

/* Tries a probe that the sort takes: for sure, or with a chance that falls as it gets longer. */
void sb_insist(sb_agenda *agenda, sb_probe probe);
void sb_offer(sb_agenda *agenda, sb_probe probe);

#endif
