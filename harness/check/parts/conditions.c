/* The parts that leave the problem alone and vary what surrounds the call. */
#include "harness/check/parts.h"

/* Keys that make every path do its work, with values so that no slip is hidden by a tie. */
static sb_probe draw_telling(sb_agenda *agenda, uint64_t length) {
    sb_probe probe = sb_draw(agenda, length);
    sb_prefer_values(agenda, &probe);
    sb_use_distribution(agenda, &probe, sb_roll(agenda, 4) ? "random-bits" : "duplicates");
    return probe;
}

void sb_try_buffers(sb_agenda *agenda) {
    enum { SURE_CONDITIONS = 3 };
    static const sb_conditions conditions[] = {
        {.input_shift = 1, .output_shift = 1, .scratch = SB_SCRATCH_ONES},
        {.scratch = SB_SCRATCH_USED},
        {.scratch = SB_SCRATCH_SHORT},
        {.input_shift = 1},
        {.output_shift = 1},
        {.input_shift = 2, .output_shift = 3},
        {.scratch = SB_SCRATCH_ONES},
        {.scratch = SB_SCRATCH_ZEROED},
    };
    SB_FOR_EACH_SAMPLE(length, agenda)
    for (size_t i = 0; i < sizeof conditions / sizeof *conditions; i++) {
        if (conditions[i].scratch == SB_SCRATCH_SHORT && !agenda->algo->scratch_bytes)
            continue;
        for (int draw = 0; draw < 6; draw++) {
            sb_probe probe = draw ? sb_draw(agenda, length) : draw_telling(agenda, length);
            probe.conditions = conditions[i];
            probe.runs = conditions[i].scratch == SB_SCRATCH_USED ? 2 : 1;
            (draw == 0 && i < SURE_CONDITIONS ? sb_insist : sb_offer)(agenda, probe);
        }
    }
}

static void offer_at_other_width(sb_agenda *agenda, uint64_t length, bool for_sure) {
    sb_probe probe = draw_telling(agenda, length);
    probe.on_twin = true;
    (for_sure ? sb_insist : sb_offer)(agenda, probe);
}

/* A sample of the suite for the size of warp that the user did not ask for. */
void sb_try_other_width(sb_agenda *agenda) {
    const sb_examiner *examiner = agenda->examiner;
    if (!sb_has_other_width(examiner) || examiner->request->setup.device.warp_size)
        return;
    for (uint64_t length = 1; length <= 130 && !agenda->sizes_given; length++)
        offer_at_other_width(agenda, length, false);
    SB_FOR_EACH_SAMPLE(length, agenda)
    for (int draw = 0; draw < 8; draw++)
        offer_at_other_width(agenda, length, draw == 0);
}

/* The runs that the user asked for, or else those that the length can afford. */
static unsigned runs_for(const sb_agenda *agenda, uint64_t n, unsigned streams) {
    const sb_effort *effort = agenda->effort;
    uint64_t runs = agenda->examiner->request->repeats;
    if (runs == 0)
        runs = n <= 4 * effort->cheap ? effort->repeats : effort->repeats * effort->cheap * 4 / n;
    runs = (runs + streams - 1) / streams;
    return runs < 2 && streams == 1 ? 2 : runs < 1 ? 1 : (unsigned)runs;
}

static void repeat_on(sb_agenda *agenda, unsigned streams) {
    const bool asked = agenda->examiner->request->repeats || agenda->sizes_given;
    SB_FOR_EACH_SAMPLE(length, agenda) {
        sb_probe probe = draw_telling(agenda, length);
        probe.streams = streams;
        probe.runs = runs_for(agenda, probe.axes.n, streams);
        if (asked || length <= agenda->effort->longest)
            sb_insist(agenda, probe);
    }
}

void sb_try_repeats(sb_agenda *agenda) {
    repeat_on(agenda, 1);
}

void sb_try_streams(sb_agenda *agenda) {
    repeat_on(agenda, agenda->examiner->request->streams);
}
