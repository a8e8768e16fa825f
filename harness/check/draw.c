/* Draws tests at random from what a suite allows. A part sets the few axes that it is about, and
 * leaves the rest to chance, so that over a suite every two values of any two axes meet. */
#include "harness/check/suite.h"

#include "algos/refusal.h"

#include <stdarg.h>

uint64_t sb_roll(sb_suite *suite, uint64_t bound) {
    return sb_random_below(&suite->random, bound);
}

unsigned sb_pick(sb_suite *suite, uint32_t set) {
    for (uint64_t skip = sb_roll(suite, (uint64_t)__builtin_popcount(set)); skip > 0; skip--)
        set &= set - 1;
    return sb_first(set);
}

/* The first member is the usual one, and gets half of the draws for that alone. */
static unsigned pick_favouring_first(sb_suite *suite, uint32_t set) {
    return sb_roll(suite, 2) ? sb_first(set) : sb_pick(suite, set);
}

uint64_t sb_any_number(sb_suite *suite, uint64_t most) {
    const unsigned doublings = 64 - (unsigned)__builtin_clzll(most | 1);
    return 1 + sb_roll(suite, sb_least(UINT64_C(2) << sb_roll(suite, doublings), most));
}

uint32_t sb_keys_of_width(const sb_suite *suite, unsigned bytes) {
    uint32_t keys = 0;
    SB_FOR_EACH(sb_key, key, suite->sets.keys) {
        keys |= sb_key_bytes(key) == bytes ? SB_BIT(key) : 0;
    }
    return keys;
}

/* Sets an axis to one of the values that the user gave, if any. */
static void use_given(sb_suite *suite, sb_axis axis, sb_case *axes) {
    const size_t count = sb_choice_count(suite->given, axis);
    if (count)
        sb_apply_choice(suite->given, axis, sb_roll(suite, count), axes);
}

void sb_use_distribution(sb_suite *suite, sb_test *test, const char *format, ...) {
    sb_text name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    if (!suite->given->on[SB_AXIS_DIST].count)
        sb_did(suite->tester,
               sb_parse_distribution(name.text, &test->axes.distribution, suite->tester->error));
}

void sb_use_pattern(sb_suite *suite, sb_test *test, const char *distribution, sb_pattern pattern,
                    uint64_t parameter) {
    sb_use_distribution(suite, test, "%s", distribution);
    if (!suite->given->on[SB_AXIS_DIST].count) {
        test->pattern = pattern;
        test->parameter = parameter;
    }
}

void sb_prefer_values(sb_suite *suite, sb_test *test) {
    const uint32_t real = suite->sets.values & ~SB_BIT(SB_VALUE_NONE);
    if (real)
        test->axes.value = (sb_value)sb_pick(suite, real);
}

void sb_use_op(sb_suite *suite, sb_test *test, sb_op op) {
    test->axes.op = op;
    if (op != SB_OP_SORT)
        sb_prefer_values(suite, test);
}

/* The gap is short, or rounds the rows up as an allocator would. The last row may lack it. */
void sb_add_pitch(sb_suite *suite, sb_test *test) {
    sb_segment_spec *rows = &test->axes.segments;
    if (!suite->algo->row_pitches || suite->shapes_given || rows->form != SB_FORM_ROWS ||
        rows->pitch)
        return;
    const uint64_t round = UINT64_C(4) << sb_roll(suite, 4), n = test->axes.n;
    rows->pitch =
        rows->length + (sb_roll(suite, 2) ? 1 + sb_roll(suite, 8) : round - rows->length % round);
    if (!suite->sizes_given && n > 0)
        test->axes.n += (rows->pitch - rows->length) * ((n - 1) / rows->length + sb_roll(suite, 2));
}

/* Where the sort's limits allow, the buffers grow and the live keys stay as many. */
void sb_add_device_count(sb_suite *suite, sb_test *test) {
    static const uint64_t percents[] = {100, 99, 75, 50, 50, 10, 1, 0};
    sb_case *axes = &test->axes;
    if (!suite->algo->device_counts || suite->shapes_given || axes->segments.form != SB_FORM_NONE)
        return;
    const uint64_t percent = percents[sb_roll(suite, sizeof percents / sizeof *percents)];
    const uint64_t grown = percent ? (100 * axes->n + percent - 1) / percent : axes->n;
    axes->segments = (sb_segment_spec){.form = SB_FORM_COUNTED, .percent = percent};
    if (!suite->sizes_given && grown <= sb_limit(suite, 4 * suite->effort->cheap))
        axes->n = grown;
}

void sb_use_given_shape(sb_suite *suite, sb_test *test, size_t index, uint64_t size) {
    sb_case *axes = &test->axes;
    sb_apply_choice(suite->given, SB_AXIS_SEGMENTS, index, axes);
    axes->n = size;
    if (suite->given->rows.count)
        sb_did(suite->tester,
               sb_keys_for_rows(axes->segments, size, axes->seed, &axes->n, suite->tester->error));
}

/* Short rows come by the blockful and long ones in twos, the last one often cut short. Now and then
 * there is only that one. */
static void divide(sb_suite *suite, sb_test *test, sb_layout layout) {
    sb_case *axes = &test->axes;
    const uint64_t length = axes->n;
    axes->segments = (sb_segment_spec){.form = layout == SB_ROWS ? SB_FORM_ROWS : SB_FORM_FIXED,
                                       .length = sb_most(length, 1)};
    if (suite->sizes_given) {
        axes->segments.length = 1 + sb_roll(suite, sb_limit(suite, length));
    } else if (sb_roll(suite, 8) == 0) {
        axes->segments.length += sb_roll(suite, 2) * sb_any_number(suite, length + 1);
    } else if (length > 0) {
        axes->n *= 1 + sb_roll(suite, 1 + 2 * suite->effort->cheap / (length + 16));
        axes->n += sb_roll(suite, 2) ? length : sb_roll(suite, length);
        if (suite->algo->max_count)
            axes->n = sb_most(length, sb_least(axes->n, suite->algo->max_count));
    }
    if (sb_roll(suite, 3) == 0 && length < SB_LONGEST_EDITED)
        sb_add_pitch(suite, test);
}

sb_test sb_draw_in(sb_suite *suite, sb_layout layout, uint64_t length) {
    const sb_check_request *request = suite->tester->request;
    const sb_axis_sets *sets = &suite->sets;
    const size_t shapes = suite->given->on[SB_AXIS_SEGMENTS].count;
    sb_test test = {.axes.n = length, .conditions = {.runs = 1, .streams = 1}};
    sb_case *axes = &test.axes;
    /* Keys of 4 bytes are the commonest, and at length cost half as much as those of 8. */
    const uint32_t common = sb_keys_of_width(suite, 4);
    const bool thrifty = common && length > suite->effort->cheap && sb_roll(suite, 3) == 0;
    axes->key = (sb_key)sb_pick(suite, thrifty ? common : sets->keys);
    axes->value = (sb_value)sb_pick(suite, sets->values);
    axes->order = (sb_order)sb_pick(suite, sets->orders);
    axes->float_order = (sb_float_order)sb_pick(suite, sets->float_orders);
    axes->buffers = (sb_buffers)sb_pick(suite, sets->buffers);
    sb_use_op(suite, &test, (sb_op)pick_favouring_first(suite, sets->ops));
    test.conditions.indices_only = sb_roll(suite, 3) == 0;
    test.conditions.padding_values = sb_roll(suite, 4) == 0;
    axes->seed = request->setup.seed;
    if (!request->input) {
        axes->seed += sb_roll(suite, 1000);
        axes->distribution = sb_distribution_at(sb_roll(suite, sb_distribution_count()));
        use_given(suite, SB_AXIS_DIST, axes);
    }
    if (shapes)
        sb_use_given_shape(suite, &test, sb_roll(suite, shapes), length);
    else if (layout != SB_ARRAY && !suite->shapes_given)
        divide(suite, &test, layout);
    return test;
}

sb_test sb_draw(sb_suite *suite, uint64_t length) {
    const sb_layout layout = (sb_layout)pick_favouring_first(suite, suite->sets.layouts);
    sb_test test = sb_draw_in(suite, layout, length);
    if (sb_roll(suite, 8) == 0)
        sb_add_device_count(suite, &test);
    return test;
}

sb_test sb_draw_telling(sb_suite *suite, uint64_t length) {
    sb_test test = sb_draw_in(suite, (sb_layout)sb_first(suite->sets.layouts), length);
    sb_use_distribution(suite, &test, "random-bits");
    if (sb_roll(suite, 2))
        sb_prefer_values(suite, &test);
    return test;
}

sb_test sb_draw_segments(sb_suite *suite, sb_segment_form form, uint64_t length, uint64_t n) {
    sb_test test = sb_draw_in(suite, SB_ARRAY, n);
    test.axes.segments = (sb_segment_spec){.form = form, .length = length};
    return test;
}

/* Any K is possible, but those where kernels change are likelier. The output has K to a row, so K
 * is kept near the length where there are many rows. */
static uint64_t draw_k(sb_suite *suite, const sb_case *axes) {
    const uint64_t known = sb_most(sb_row_length(axes), 1);
    const uint64_t length = axes->segments.form == SB_FORM_FILE     ? sb_least(known, 64)
                            : axes->segments.form == SB_FORM_SPARSE ? known / 8 + 1
                                                                    : known;
    const uint64_t most = sb_least(suite->algo->max_k ? suite->algo->max_k : UINT64_MAX,
                                   2 * length + suite->effort->cheap * length / (axes->n + 1));
    const uint64_t any = sb_any_number(suite, sb_least(length, most));
    const uint64_t power = UINT64_C(1) << (63 - __builtin_clzll(any));
    const uint64_t ks[] = {1, any, any, any, power, power + 1, length, length + 1, most};
    return sb_least(ks[sb_roll(suite, sizeof ks / sizeof *ks)], most);
}

static void settle_op(sb_suite *suite, sb_test *test) {
    sb_case *axes = &test->axes;
    if (axes->value == SB_VALUE_NONE)
        axes->op = SB_OP_SORT;
    const sb_op op = axes->op;
    if (sb_op_is_topk(op) && !axes->k && suite->given->on[SB_AXIS_OP].count) {
        do
            use_given(suite, SB_AXIS_OP, axes);
        while (axes->op != op);
    }
    axes->k = !sb_op_is_topk(op) ? 0 : axes->k ? axes->k : draw_k(suite, axes);
    if (sb_op_is_topk(op) || (op != SB_OP_SORT && suite->algo->key_output == SB_KEYS_NEVER))
        axes->buffers = SB_BUFFERS_KEEP;
    test->conditions.indices_only &= op != SB_OP_SORT && axes->buffers == SB_BUFFERS_KEEP &&
                                     suite->algo->key_output == SB_KEYS_OPTIONAL;
    test->conditions.padding_values &= op == SB_OP_SORT && axes->value != SB_VALUE_NONE;
}

bool sb_settle(sb_suite *suite, sb_test *test) {
    sb_case *axes = &test->axes;
    const sb_check_request *request = suite->tester->request;
    if (request->input) {
        test->keys = request->input->data;
        test->pattern = SB_UNEDITED;
        axes->distribution = sb_distribution_at(0);
    }
    if (request->conditions)
        test->conditions = *request->conditions;
    settle_op(suite, test);
    use_given(suite, SB_AXIS_BITS, axes);
    use_given(suite, SB_AXIS_ANY_NAN, axes);
    axes->names_float_order = sb_key_is_float(axes->key);
    if (!axes->names_float_order)
        axes->float_order = SB_TOTAL;
    test->without_nans = axes->float_order == SB_LESS && !suite->allows_nans;

    const sb_problem shape = sb_case_shape(axes, suite->algo);
    const uint64_t longest = axes->segments.form == SB_FORM_FIXED ? sb_row_length(axes) : 0;
    sb_reason reason;
    sb_error misfit;
    return suite->sets.buffers & SB_BIT(axes->buffers) && sb_check_case(axes, &misfit) &&
           !sb_refusal(suite->algo, &shape, longest, &reason);
}
