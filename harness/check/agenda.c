/* Works out the types and the sample lengths that a sort is to be tried on. */
#include "harness/check/agenda.h"

#include <stdlib.h>

/* Narrows `set` to the members of a list of enumerators, unless the list is empty. */
#define NARROW(set, list, count)                                                                   \
    do {                                                                                           \
        uint32_t members = 0;                                                                      \
        for (size_t i = 0; i < (count); i++)                                                       \
            members |= SB_BIT((list)[i]);                                                          \
        (set) &= (count) ? members : UINT32_MAX;                                                   \
    } while (false)

static void choose_axes(sb_agenda *agenda, const sb_keys *input) {
    const sb_algo *algo = agenda->algo;
    const sb_axis_lists *given = agenda->given;
    agenda->keys = algo->keys & (input ? SB_BIT(input->type) : SB_ALL_KEYS);
    agenda->values = algo->values;
    agenda->float_orders = algo->float_orders;
    agenda->layouts = algo->layouts;
    agenda->orders = SB_BIT(SB_ASCENDING);
    if (!algo->ascending_only && (!input || given->order_count))
        agenda->orders |= SB_BIT(SB_DESCENDING);
    NARROW(agenda->keys, given->keys, given->key_count);
    NARROW(agenda->values, given->values, given->value_count);
    NARROW(agenda->orders, given->orders, given->order_count);
    NARROW(agenda->float_orders, given->float_orders, given->float_order_count);
    if (!agenda->float_orders || given->bits_count)
        agenda->keys &= ~SB_FLOAT_KEYS;
}

uint64_t sb_agenda_limit(const sb_agenda *agenda, uint64_t most) {
    const uint64_t limits[] = {agenda->algo->max_length, agenda->algo->max_count,
                               agenda->algo->slow_above};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        if (limits[i] && limits[i] < most)
            most = limits[i];
    return most;
}

static void add_sample(sb_agenda *agenda, uint64_t length) {
    size_t place = agenda->sample_count++;
    for (; place > 0 && agenda->samples[place - 1] > length; place--)
        agenda->samples[place] = agenda->samples[place - 1];
    agenda->samples[place] = length;
}

static bool has_sample_in(const sb_agenda *agenda, uint64_t above, uint64_t most) {
    for (size_t i = 0; i < agenda->sample_count; i++)
        if (above < agenda->samples[i] && agenda->samples[i] <= most)
            return true;
    return false;
}

/* No power of two, nor a multiple of any tile. */
static const uint64_t usual_samples[] = {9, 33, 129, 777, 4999, 40001, 300007, 2500009};
enum { USUAL_SAMPLES = sizeof usual_samples / sizeof *usual_samples };

static size_t most_samples(const sb_algo *algo, const sb_sizes *sizes) {
    size_t count = sizes->count + USUAL_SAMPLES + 1;
    for (const uint64_t *limit = algo->path_limits; limit && *limit; limit++)
        count++;
    return count;
}

static void choose_samples(sb_agenda *agenda) {
    const uint64_t reach = sb_agenda_limit(agenda, 2 * agenda->effort->longest_path);
    for (const uint64_t *limit = agenda->algo->path_limits; limit && *limit; limit++)
        if (*limit < reach && *limit <= agenda->effort->longest_path &&
            !has_sample_in(agenda, *limit, *limit + 1))
            add_sample(agenda, *limit + 1);
    for (size_t i = 0; i < USUAL_SAMPLES; i++) {
        const uint64_t length = usual_samples[i];
        if (length <= sb_agenda_limit(agenda, agenda->effort->longest) &&
            !has_sample_in(agenda, length - length / 4, length + length / 2))
            add_sample(agenda, length);
    }
    if (reach <= agenda->effort->longest && !has_sample_in(agenda, reach / 2, reach))
        add_sample(agenda, reach - (reach > 2));
}

static void take_sizes(sb_agenda *agenda, const sb_sizes *sizes) {
    const uint64_t slow_above = agenda->algo->slow_above;
    for (size_t i = 0; i < sizes->count; i++) {
        const sb_size size = sizes->items[i];
        if (size.named || !slow_above || size.count <= slow_above)
            add_sample(agenda, size.count);
        if (size.named && size.count > agenda->every_width)
            agenda->every_width = size.count;
    }
}

bool sb_agenda_open(sb_agenda *agenda, sb_examiner *examiner) {
    const sb_check_request *request = examiner->request;
    const sb_sizes *sizes = &request->axes->sizes;
    *agenda = (sb_agenda){
        .examiner = examiner,
        .algo = examiner->sort.algo,
        .effort = examiner->effort,
        .given = request->axes,
        .every_width = examiner->effort->every_width,
        .sizes_given = request->input || sizes->count,
        .shapes_given = request->input || request->axes->segments_count,
        .samples = calloc(most_samples(examiner->sort.algo, sizes), sizeof *agenda->samples),
    };
    if (!agenda->samples)
        return SB_OUT_OF_MEMORY(examiner->error);
    choose_axes(agenda, request->input);
    if (request->input)
        add_sample(agenda, request->input->count);
    take_sizes(agenda, sizes);
    if (!agenda->sizes_given)
        choose_samples(agenda);
    return true;
}

/* Each part has its own random stream, so it tries the same cases alone as among the others. */
void sb_agenda_begin_part(sb_agenda *agenda, size_t part) {
    agenda->random = (sb_random){.seed = agenda->examiner->request->setup.seed, .stream = part};
    agenda->tally = (sb_part_tally){.algo = agenda->algo, .part = part};
    agenda->allows_nans = false;
    agenda->stopped = false;
    agenda->outcome = (sb_probe_outcome){0};
}

void sb_agenda_close(sb_agenda *agenda) {
    free(agenda->samples);
    free(agenda->tried);
}
