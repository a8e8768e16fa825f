#include "harness/run/inputs.h"

#include "harness/run/defaults.h"

#include <inttypes.h>
#include <stdlib.h>

/* A workload's place on each axis. The last varies fastest. */
enum { TIMING, SEGMENTS, BITS, FLOAT_ORDER, ORDER, KEY, VALUE, DISTRIBUTION, AXES };

static size_t at_least_one(size_t count) {
    return count ? count : 1;
}

static void measure_axes(const sb_axis_lists *lists, size_t lengths[AXES]) {
    lengths[TIMING] = SB_TIMING_COUNT;
    lengths[SEGMENTS] = at_least_one(lists->segments_count);
    lengths[BITS] = at_least_one(lists->bits_count);
    lengths[FLOAT_ORDER] = at_least_one(lists->float_order_count);
    lengths[ORDER] = at_least_one(lists->order_count);
    lengths[KEY] = lists->key_count;
    lengths[VALUE] = lists->value_count;
    lengths[DISTRIBUTION] = at_least_one(lists->distribution_count);
}

/* False after the last place. */
static bool advance(size_t place[AXES], const size_t lengths[AXES]) {
    for (int axis = AXES - 1; axis >= 0; axis--) {
        if (++place[axis] < lengths[axis])
            return true;
        place[axis] = 0;
    }
    return false;
}

/* Float orders mean nothing to integer keys, nor bit ranges to floats. */
static bool is_wanted(const sb_request *request, const size_t place[AXES]) {
    const bool is_float = sb_key_is_float(request->lists->keys[place[KEY]]);
    return (request->timings & SB_BIT(place[TIMING])) &&
           (is_float ? request->lists->bits_count == 0 : place[FLOAT_ORDER] == 0);
}

static void take_given_keys(const sb_request *request, const sb_key_file *file, sb_workload *made) {
    made->given = &file->keys;
    made->given_name = request->given.name;
    made->axes.file_options = request->given.options;
}

static void describe(const sb_request *request, const size_t place[AXES], sb_workload *made) {
    const sb_axis_lists *lists = request->lists;
    const sb_key key = lists->keys[place[KEY]];
    const sb_case axes = {
        .key = key,
        .value = lists->values[place[VALUE]],
        .order = lists->orders[place[ORDER]],
        .names_float_order = lists->float_order_count > 0 && sb_key_is_float(key),
        .float_order = lists->float_orders[place[FLOAT_ORDER]],
        .bits = lists->bits[place[BITS]],
        .segments = lists->segments[place[SEGMENTS]].spec,
        .seed = request->setup.seed,
        .distribution = lists->distributions[place[DISTRIBUTION]],
    };
    *made = (sb_workload){
        .axes = axes,
        .timing = (sb_timing)place[TIMING],
        .distribution = place[DISTRIBUTION],
        .segments_name = lists->segments_count ? lists->segments[place[SEGMENTS]].name : "none",
        .distribution_name = sb_distribution_text(axes.distribution),
        .bits_name = sb_format("%u:%u", axes.bits.begin, axes.bits.end),
    };
    if (request->given.count > 0)
        take_given_keys(request, &request->given.files[place[KEY]], made);
}

/* With `workloads` null it only counts them, and stops once there are too many. */
static size_t list_workloads(const sb_request *request, sb_workload *workloads) {
    size_t lengths[AXES];
    size_t place[AXES] = {0};
    size_t count = 0;
    measure_axes(request->lists, lengths);
    do {
        if (!is_wanted(request, place))
            continue;
        if (workloads)
            describe(request, place, &workloads[count]);
        count++;
    } while (count <= SB_MAX_INPUTS && advance(place, lengths));
    return count;
}

/* A float key among integer ones is left out; with no integer key, it is the mistake. */
static bool check_bits(const sb_axis_lists *lists, sb_error *error) {
    bool any_integer = false;
    for (size_t k = 0; k < lists->key_count; k++)
        any_integer |= !sb_key_is_float(lists->keys[k]);
    for (size_t k = 0; k < lists->key_count; k++)
        for (size_t b = 0; b < lists->bits_count; b++)
            if (!(any_integer && sb_key_is_float(lists->keys[k])) &&
                !sb_check_bits(lists->bits[b], lists->keys[k], error))
                return false;
    return true;
}

static bool check_offsets(const sb_input *smallest, sb_error *error) {
    const sb_case *axes = &smallest->workload->axes;
    sb_segments segments = {0};
    const bool ok = axes->segments.form != SB_FORM_FILE ||
                    sb_generate_segments(axes->segments, smallest->n, 0, &segments, error);
    sb_free_segments(&segments);
    return ok;
}

static bool add_sizes(const sb_workload *workload, const sb_sizes *sizes, sb_inputs *inputs,
                      sb_error *error) {
    const size_t first = inputs->count;
    const uint64_t most = workload->given ? workload->given->count : UINT64_MAX;
    if (sizes->count == 0)
        inputs->items[inputs->count++] = (sb_input){workload, most, true};
    for (size_t i = 0; i < sizes->count; i++) {
        const sb_size size = sizes->items[i];
        if (size.count <= most)
            inputs->items[inputs->count++] = (sb_input){workload, size.count, size.named};
        else if (size.named || i == 0)
            return SB_FAIL(error, SB_EXIT_USAGE,
                           "--n %" PRIu64 " is more than the %" PRIu64 " keys of the input",
                           size.count, most);
    }
    return check_offsets(&inputs->items[first], error);
}

bool sb_list_inputs(const sb_request *request, sb_inputs *inputs, sb_error *error) {
    if (!sb_fill_default_axes(request, error) || !check_bits(request->lists, error))
        return false;
    const sb_sizes *sizes = &request->lists->sizes;
    const size_t workload_count = list_workloads(request, NULL);
    const size_t most = workload_count * at_least_one(sizes->count);
    if (most > SB_MAX_INPUTS)
        return SB_FAIL(error, SB_EXIT_USAGE, "the axes give more than %d inputs; narrow them",
                       SB_MAX_INPUTS);
    inputs->workloads = calloc(at_least_one(workload_count), sizeof *inputs->workloads);
    inputs->items = calloc(at_least_one(most), sizeof *inputs->items);
    if (!inputs->workloads || !inputs->items)
        return SB_OUT_OF_MEMORY(error);
    list_workloads(request, inputs->workloads);
    for (size_t i = 0; i < workload_count; i++)
        if (!add_sizes(&inputs->workloads[i], sizes, inputs, error))
            return false;
    return true;
}

void sb_free_inputs(sb_inputs *inputs) {
    free(inputs->workloads);
    free(inputs->items);
    *inputs = (sb_inputs){0};
}

sb_case sb_input_case(const sb_input *input) {
    sb_case axes = input->workload->axes;
    axes.n = input->n;
    return axes;
}

sb_axes sb_input_axes(const sb_input *input, const sb_algo *algo) {
    const sb_workload *workload = input->workload;
    const sb_case axes = sb_input_case(input);
    sb_axes spelled = sb_case_axes(&axes, algo);
    spelled.dist = workload->given ? workload->given_name : workload->distribution_name.text;
    spelled.segments = workload->segments_name;
    spelled.timing = sb_timing_names[workload->timing];
    spelled.bits = axes.bits.used ? workload->bits_name.text : NULL;
    return spelled;
}
