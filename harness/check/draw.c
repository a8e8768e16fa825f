/* Draws probes at random from what an agenda allows. */
#include "harness/check/agenda.h"

uint64_t sb_roll(sb_agenda *agenda, uint64_t bound) {
    return sb_random_below(&agenda->random, bound);
}

unsigned sb_pick(sb_agenda *agenda, uint32_t set) {
    for (uint64_t skip = sb_roll(agenda, (uint64_t)__builtin_popcount(set)); skip > 0; skip--)
        set &= set - 1;
    return set ? (unsigned)__builtin_ctz(set) : 0;
}

static sb_distribution any_distribution(sb_agenda *agenda) {
    const sb_axis_lists *given = agenda->given;
    return given->distribution_count
               ? given->distributions[sb_roll(agenda, given->distribution_count)]
               : sb_distribution_at(sb_roll(agenda, sb_distribution_count()));
}

void sb_use_distribution(sb_agenda *agenda, sb_probe *probe, const char *name) {
    if (!agenda->given->distribution_count)
        sb_examiner_did(agenda->examiner, sb_parse_distribution(name, &probe->axes.distribution,
                                                                agenda->examiner->error));
}

void sb_prefer_values(sb_agenda *agenda, sb_probe *probe) {
    const uint32_t real = agenda->values & ~SB_BIT(SB_VALUE_NONE);
    if (real)
        probe->axes.value = (sb_value)sb_pick(agenda, real);
}

/* Short ranges come by the blockful and long ones in twos, the last one often cut short. */
static void divide(sb_agenda *agenda, sb_case *axes, sb_layout layout) {
    const uint64_t length = axes->n;
    axes->segments = (sb_segment_spec){.form = layout == SB_ROWS ? SB_FORM_ROWS : SB_FORM_FIXED,
                                       .length = length ? length : 1};
    if (agenda->sizes_given) {
        axes->segments.length = 1 + sb_roll(agenda, sb_agenda_limit(agenda, length));
    } else if (length > 0) {
        axes->n *= 1 + sb_roll(agenda, 1 + 2 * agenda->effort->cheap / (length + 16));
        axes->n += sb_roll(agenda, 2) ? length : sb_roll(agenda, length);
    }
}

sb_probe sb_draw_in(sb_agenda *agenda, sb_layout layout, uint64_t length) {
    const sb_check_request *request = agenda->examiner->request;
    sb_probe probe = {.axes.n = length, .runs = 1, .streams = 1};
    sb_case *axes = &probe.axes;
    axes->key = (sb_key)sb_pick(agenda, agenda->keys);
    axes->value = (sb_value)sb_pick(agenda, agenda->values);
    axes->order = (sb_order)sb_pick(agenda, agenda->orders);
    axes->float_order = (sb_float_order)sb_pick(agenda, agenda->float_orders);
    axes->distribution = any_distribution(agenda);
    axes->seed = request->setup.seed + (request->input ? 0 : sb_roll(agenda, 1000));
    if (agenda->shapes_given)
        axes->segments =
            agenda->given->segments[sb_roll(agenda, agenda->given->segments_count)].spec;
    else if (layout != SB_ARRAY)
        divide(agenda, axes, layout);
    return probe;
}

sb_probe sb_draw(sb_agenda *agenda, uint64_t length) {
    const bool simplest = sb_roll(agenda, 2);
    const unsigned layout =
        simplest ? (unsigned)__builtin_ctz(agenda->layouts) : sb_pick(agenda, agenda->layouts);
    return sb_draw_in(agenda, (sb_layout)layout, length);
}
