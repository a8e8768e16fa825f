/* The parts that vary lengths, and how keys divide into ranges. */
#include "harness/check/parts.h"

enum { TWO_WARPS = 66 };

static void insist_on_length(sb_agenda *agenda, uint64_t length) {
    SB_FOR_EACH(sb_layout, layout, agenda->layouts)
    sb_insist(agenda, sb_draw_in(agenda, layout, length));
}

/* The first of every list, with the user's own seed: the case that a repeat command means. */
static void insist_on_plain_case(sb_agenda *agenda, uint64_t n) {
    sb_probe probe = sb_draw_in(agenda, (sb_layout)__builtin_ctz(agenda->layouts), n);
    probe.axes.seed = agenda->examiner->request->setup.seed;
    probe.axes.order = (sb_order)__builtin_ctz(agenda->orders);
    sb_use_distribution(agenda, &probe, "uniform");
    sb_insist(agenda, probe);
}

void sb_try_lengths(sb_agenda *agenda) {
    if (agenda->sizes_given) {
        SB_FOR_EACH_SAMPLE(n, agenda)
        insist_on_plain_case(agenda, n);
        return;
    }
    for (uint64_t length = 0; length <= sb_agenda_limit(agenda, agenda->effort->every_length);
         length++) {
        insist_on_length(agenda, length);
        for (int again = 0; again < 4 && length <= TWO_WARPS; again++)
            sb_offer(agenda, sb_draw(agenda, length));
    }
}

/* Random bits, since many a wrong path gets sorted or equal keys right. */
static void straddle(sb_agenda *agenda, uint64_t limit) {
    for (uint64_t length = limit - 1; length <= sb_agenda_limit(agenda, limit + 1); length++) {
        sb_probe probe = sb_draw_in(agenda, (sb_layout)__builtin_ctz(agenda->layouts), length);
        sb_use_distribution(agenda, &probe, "random-bits");
        sb_insist(agenda, probe);
        SB_FOR_EACH(sb_layout, layout, agenda->layouts) {
            if (length <= agenda->effort->every_width)
                sb_insist(agenda, sb_draw_in(agenda, layout, length));
            for (int again = 0; again < 4; again++)
                sb_offer(agenda, sb_draw_in(agenda, layout, length));
        }
    }
}

/* A table with a row for each type lists a limit many times. */
static bool is_listed_before(const uint64_t *list, const uint64_t *limit) {
    while (*list != *limit)
        list++;
    return list != limit;
}

void sb_try_thresholds(sb_agenda *agenda) {
    if (agenda->sizes_given)
        return;
    const sb_effort *effort = agenda->effort;
    for (uint64_t power = 64; power <= sb_agenda_limit(agenda, effort->longest); power *= 2) {
        straddle(agenda, power);
        if (power + power / 2 <= sb_agenda_limit(agenda, effort->longest))
            sb_insist(agenda, sb_draw(agenda, power + power / 2));
    }
    for (const uint64_t *limit = agenda->algo->path_limits; limit && *limit; limit++) {
        if (is_listed_before(agenda->algo->path_limits, limit))
            continue;
        if (*limit <= effort->longest_path)
            straddle(agenda, *limit);
        else if (!agenda->tally.remark[0])
            snprintf(agenda->tally.remark, sizeof agenda->tally.remark,
                     "its paths from %s keys were not tried; --n reaches them",
                     sb_size_text(*limit + 1).text);
    }
    if (agenda->algo->max_length && agenda->algo->max_length <= effort->longest_path)
        straddle(agenda, agenda->algo->max_length);
}

static sb_probe draw_segments(sb_agenda *agenda, sb_segment_form form, uint64_t length,
                              uint64_t n) {
    sb_probe probe = sb_draw_in(agenda, SB_ARRAY, n);
    probe.axes.segments = (sb_segment_spec){.form = form, .length = length};
    return probe;
}

/* Counts around a block's threads, where a kernel that fills in offsets forgets the last. */
static void try_counts(sb_agenda *agenda, sb_segment_form form) {
    for (uint64_t count = 32; count <= 4 * agenda->effort->cheap; count *= 2)
        for (uint64_t near = count - 1; near <= count + 1; near++)
            sb_insist(agenda, draw_segments(agenda, form, 2, 2 * near));
}

/* Gaps bring empty segments and a first offset that is not 0; Pareto a giant among dwarfs. */
static void try_ragged(sb_agenda *agenda, uint64_t n) {
    static const sb_segment_form forms[] = {SB_FORM_GAPS, SB_FORM_LOGNORMAL, SB_FORM_PARETO};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        const uint64_t longest = sb_agenda_limit(agenda, n + 1);
        sb_insist(agenda, draw_segments(agenda, forms[i], 1 + sb_roll(agenda, longest / 2), n));
        for (uint64_t length = 1; length <= longest; length *= 3)
            for (int again = 0; again < 4; again++)
                sb_offer(agenda, draw_segments(agenda, forms[i], length, n));
    }
}

void sb_try_segments(sb_agenda *agenda) {
    SB_FOR_EACH_SAMPLE(n, agenda) {
        for (size_t i = 0; i < agenda->given->segments_count; i++) {
            sb_probe probe = sb_draw(agenda, n);
            probe.axes.segments = agenda->given->segments[i].spec;
            sb_insist(agenda, probe);
        }
        if (!agenda->shapes_given && agenda->layouts & SB_BIT(SB_SEGMENTS))
            try_ragged(agenda, n);
    }
    if (!agenda->shapes_given && !agenda->sizes_given) {
        try_counts(agenda, SB_FORM_ROWS);
        try_counts(agenda, SB_FORM_FIXED);
    }
}

/* More ranges than 16 bits can count, or than a grid has rows. A few go first as a pilot, since a
 * sort that gives each a whole block would take the emulator minutes. */
void sb_try_many_segments(sb_agenda *agenda) {
    if (!agenda->effort->many_segments || agenda->shapes_given || agenda->sizes_given)
        return;
    enum { COUNT = (1 << 16) + 33, PILOT_COUNT = 256, MOST_WAITS_A_RANGE = 32 };
    for (sb_segment_form form = SB_FORM_ROWS; form <= SB_FORM_FIXED; form++) {
        sb_probe probe = draw_segments(agenda, form, 2, 2 * (uint64_t)COUNT);
        sb_use_distribution(agenda, &probe, "random-bits");
        sb_probe pilot = probe;
        pilot.axes.n = 2 * (uint64_t)PILOT_COUNT;
        pilot.most_waits = (uint64_t)MOST_WAITS_A_RANGE * PILOT_COUNT;
        sb_insist(agenda, pilot);
        if (agenda->tally.skipped == 0)
            sb_insist(agenda, probe);
    }
}

/* Past what 32 bits count with one-byte keys, else past what an int does. Every sort with the same
 * narrowest types gets the same case, so it is made and solved once. */
void sb_try_huge(sb_agenda *agenda) {
    const uint32_t integers = agenda->keys & ~SB_FLOAT_KEYS;
    if (!agenda->effort->huge || agenda->shapes_given || agenda->sizes_given)
        return;
    sb_probe probe = sb_draw_in(agenda, SB_ARRAY, 0);
    sb_case *axes = &probe.axes;
    axes->key = (sb_key)__builtin_ctz(integers ? integers : agenda->keys);
    axes->value = (sb_value)__builtin_ctz(agenda->values);
    axes->order = (sb_order)__builtin_ctz(agenda->orders);
    axes->seed = agenda->examiner->request->setup.seed;
    sb_use_distribution(agenda, &probe, "uniform");
    const bool lean = sb_key_bytes(axes->key) == 1 && axes->value == SB_VALUE_NONE;
    axes->n = (UINT64_C(1) << 32) + 1;
    if (!lean || sb_agenda_limit(agenda, axes->n) < axes->n)
        axes->n = (UINT64_C(1) << 31) + 1;
    if (sb_agenda_limit(agenda, axes->n) == axes->n)
        sb_insist(agenda, probe);
}
