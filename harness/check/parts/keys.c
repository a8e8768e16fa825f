/* The parts that vary the keys: their types, their values and the bits that count. */
#include "harness/check/parts.h"

static uint32_t keys_of_width(const sb_agenda *agenda, unsigned bytes) {
    uint32_t keys = 0;
    SB_FOR_EACH(sb_key, key, agenda->keys)
    keys |= sb_key_bytes(key) == bytes ? SB_BIT(key) : 0;
    return keys;
}

/* Each width of key and value is compiled separately, for each path. */
static void insist_on_widths(sb_agenda *agenda, uint64_t length) {
    for (unsigned bytes = 1; bytes <= sizeof(uint64_t); bytes *= 2) {
        const uint32_t keys = keys_of_width(agenda, bytes);
        SB_FOR_EACH(sb_value, value, keys ? agenda->values : 0) {
            sb_probe probe = sb_draw(agenda, length);
            probe.axes.key = (sb_key)sb_pick(agenda, keys);
            probe.axes.value = value;
            sb_insist(agenda, probe);
        }
    }
}

/* Offers each of `keys` in each direction and float order. */
static void offer_orders(sb_agenda *agenda, uint32_t keys, uint32_t values, uint64_t length,
                         const char *distribution) {
    SB_FOR_EACH(sb_key, key, keys)
    SB_FOR_EACH(sb_value, value, values)
    SB_FOR_EACH(sb_order, order, agenda->orders)
    SB_FOR_EACH(sb_float_order, float_order, sb_key_is_float(key) ? agenda->float_orders : 1) {
        sb_probe probe = sb_draw(agenda, length);
        probe.axes.key = key;
        probe.axes.value = value;
        probe.axes.order = order;
        probe.axes.float_order = float_order;
        sb_use_distribution(agenda, &probe, distribution);
        sb_offer(agenda, probe);
    }
}

/* Values show faults that leave the keys right. */
static uint32_t one_value(sb_agenda *agenda) {
    sb_probe probe = {0};
    sb_prefer_values(agenda, &probe);
    return SB_BIT(probe.axes.value);
}

void sb_try_types(sb_agenda *agenda) {
    SB_FOR_EACH_SAMPLE(length, agenda) {
        if (length <= agenda->every_width)
            insist_on_widths(agenda, length);
        offer_orders(agenda, agenda->keys, agenda->values, length, "random-bits");
    }
}

/* One probe for sure in each direction, where offers would be too thin to count on. */
static void insist_on_orders(sb_agenda *agenda, uint32_t keys, uint64_t length,
                             const char *distribution) {
    SB_FOR_EACH(sb_order, order, keys ? agenda->orders : 0) {
        sb_probe probe = sb_draw(agenda, length);
        probe.axes.key = (sb_key)sb_pick(agenda, keys);
        probe.axes.order = order;
        sb_prefer_values(agenda, &probe);
        sb_use_distribution(agenda, &probe, distribution);
        if (length <= agenda->every_width || agenda->effort->thinning == 1)
            sb_insist(agenda, probe);
    }
}

static void try_distribution(sb_agenda *agenda, uint32_t keys, const char *distribution) {
    SB_FOR_EACH_SAMPLE(length, agenda) {
        offer_orders(agenda, keys, one_value(agenda), length, distribution);
        insist_on_orders(agenda, keys, length, distribution);
    }
}

void sb_try_padding(sb_agenda *agenda) {
    try_distribution(agenda, agenda->keys, "extremes");
}

void sb_try_floats(sb_agenda *agenda) {
    try_distribution(agenda, agenda->keys & SB_FLOAT_KEYS, "specials");
    try_distribution(agenda, agenda->keys & SB_FLOAT_KEYS, "nans");
    try_distribution(agenda, agenda->keys & SB_FLOAT_KEYS, "zeros");
}

void sb_try_ties(sb_agenda *agenda) {
    try_distribution(agenda, agenda->keys, "duplicates:2");
}

void sb_try_distributions(sb_agenda *agenda) {
    const sb_axis_lists *given = agenda->given;
    const size_t count =
        given->distribution_count ? given->distribution_count : sb_distribution_count();
    SB_FOR_EACH_SAMPLE(length, agenda)
    for (size_t i = 0; i < count; i++) {
        sb_probe probe = sb_draw(agenda, length);
        probe.axes.distribution =
            given->distribution_count ? given->distributions[i] : sb_distribution_at(i);
        /* Shortcuts that depend on the data mostly start at large sizes. */
        const bool affordable = length <= agenda->every_width && agenda->effort->thinning == 1;
        (affordable || given->distribution_count ? sb_insist : sb_offer)(agenda, probe);
    }
}

static sb_probe draw_bits(sb_agenda *agenda, uint64_t length, sb_key key, unsigned shape) {
    const uint32_t width = 8 * sb_key_bytes(key);
    const uint32_t inner = 1 + (uint32_t)sb_roll(agenda, width - 1);
    const uint32_t later = inner + 1 + (uint32_t)sb_roll(agenda, width - inner);
    const sb_bits ranges[] = {
        {true, inner, width}, {true, inner, inner},     {true, inner, later}, {true, 0, inner},
        {true, 0, width},     {true, width - 1, width}, {true, 0, 0},         {true, width, width},
    };
    sb_probe probe = sb_draw(agenda, length);
    probe.axes.key = key;
    probe.axes.bits = ranges[shape];
    sb_use_distribution(agenda, &probe, "random-bits");
    return probe;
}

void sb_try_bits(sb_agenda *agenda) {
    enum { SURE_SHAPES = 2, SHAPES = 8 };
    const uint32_t integers = agenda->keys & ~SB_FLOAT_KEYS;
    if (!agenda->algo->bit_ranges || !integers || agenda->examiner->request->input)
        return;
    SB_FOR_EACH_SAMPLE(length, agenda)
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        SB_FOR_EACH(sb_key, key, integers)
        sb_offer(agenda, draw_bits(agenda, length, key, shape));
        if (shape < SURE_SHAPES)
            sb_insist(agenda, draw_bits(agenda, length, (sb_key)sb_pick(agenda, integers), shape));
    }
}

static sb_probe draw_zero_one(sb_agenda *agenda, uint64_t n, uint64_t word) {
    sb_probe probe = sb_draw_in(agenda, SB_ARRAY, n);
    probe.zero_one = true;
    probe.word = word;
    return probe;
}

/* A network that sorts every input of zeros and ones sorts everything (Knuth, TAOCP 5.3.4). */
void sb_try_zero_one(sb_agenda *agenda) {
    if (agenda->sizes_given || agenda->shapes_given || agenda->given->distribution_count)
        return;
    for (unsigned length = 2; length <= agenda->effort->zero_one_array; length++)
        for (uint64_t word = 0; word < UINT64_C(1) << length; word++)
            sb_insist(agenda, draw_zero_one(agenda, length, word));
    for (unsigned length = 2; length <= agenda->effort->zero_one_row; length++) {
        sb_probe probe = draw_zero_one(agenda, (uint64_t)length << length, 0);
        const bool has_rows = agenda->layouts & SB_BIT(SB_ROWS);
        probe.axes.segments =
            (sb_segment_spec){.form = has_rows ? SB_FORM_ROWS : SB_FORM_FIXED, .length = length};
        sb_insist(agenda, probe);
    }
}

/* The other parts keep NaN from a sort that is held to <. This shows what happens otherwise, for a
 * sort that offers no better order. */
void sb_try_outside_contract(sb_agenda *agenda) {
    if (agenda->float_orders != SB_BIT(SB_LESS))
        return;
    agenda->allows_nans = true;
    try_distribution(agenda, agenda->keys & SB_FLOAT_KEYS, "specials");
    try_distribution(agenda, agenda->keys & SB_FLOAT_KEYS, "nans");
}
