/* The part that spends --budget: every axis and condition at random, until the time is up. */
#include "harness/check/parts.h"

#include "harness/device/clock.h"

/* Each doubling is as likely as the next. */
static uint64_t any_number(sb_agenda *agenda, uint64_t most) {
    const unsigned doublings = 64 - (unsigned)__builtin_clzll(most | 1);
    const uint64_t bound = UINT64_C(2) << sb_roll(agenda, doublings);
    return 1 + sb_roll(agenda, bound < most ? bound : most);
}

static uint64_t any_length(sb_agenda *agenda) {
    const uint64_t sample = agenda->samples[sb_roll(agenda, agenda->sample_count)];
    if (agenda->sizes_given)
        return sample;
    const uint64_t longest = sb_agenda_limit(agenda, agenda->effort->longest);
    return any_number(agenda, sb_roll(agenda, 4) ? sb_agenda_limit(agenda, 2 * sample) : longest);
}

static void vary_shape(sb_agenda *agenda, sb_case *axes) {
    if (!agenda->shapes_given && agenda->layouts & SB_BIT(SB_SEGMENTS) && sb_roll(agenda, 2)) {
        axes->segments.form = (sb_segment_form)(SB_FORM_LOGNORMAL + sb_roll(agenda, 3));
        axes->segments.length = any_number(agenda, sb_agenda_limit(agenda, axes->n + 1));
    }
    if (agenda->algo->bit_ranges && !sb_key_is_float(axes->key) && sb_roll(agenda, 4) == 0) {
        const uint32_t end = (uint32_t)sb_roll(agenda, 8 * sb_key_bytes(axes->key) + 1);
        axes->bits = (sb_bits){true, (uint32_t)sb_roll(agenda, end + 1), end};
    }
}

static void vary_conditions(sb_agenda *agenda, sb_probe *probe) {
    if (sb_roll(agenda, 4) == 0) {
        probe->conditions.input_shift = (unsigned)sb_roll(agenda, 4);
        probe->conditions.output_shift = (unsigned)sb_roll(agenda, 4);
        probe->conditions.scratch = (sb_scratch_state)sb_roll(agenda, SB_SCRATCH_USED + 1);
    }
    if (probe->conditions.scratch == SB_SCRATCH_USED || sb_roll(agenda, 16) == 0)
        probe->runs = 2 + (unsigned)sb_roll(agenda, 7);
    if (sb_roll(agenda, 64) == 0 && probe->axes.n <= agenda->effort->longest)
        probe->streams = agenda->examiner->request->streams;
}

/* A replay always ends at a failure, which stops the part, so the clock need not be replayed. */
void sb_try_random(sb_agenda *agenda) {
    sb_examiner *examiner = agenda->examiner;
    if (examiner->budget <= 0 || agenda->sample_count == 0)
        return;
    const uint64_t deadline = sb_now_ns() + (uint64_t)(1e9 * examiner->budget);
    while (!agenda->stopped && (sb_is_replaying(examiner) || sb_now_ns() < deadline)) {
        sb_probe probe = sb_draw(agenda, any_length(agenda));
        if (!examiner->request->input) {
            probe.axes.seed = sb_roll(agenda, UINT32_MAX);
            vary_shape(agenda, &probe.axes);
        }
        agenda->tried_count = 0; /* a file is tried again and again */
        vary_conditions(agenda, &probe);
        sb_insist(agenda, probe);
    }
}
