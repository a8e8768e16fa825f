/* sortbench verify: judges files from a sort that ran elsewhere, with the checker of `run`. */
#include "harness/cli/commands.h"
#include "harness/cli/file_options.h"
#include "harness/cli/options.h"
#include "harness/operation/foreign.h"
#include "harness/operation/operation.h"

#include <inttypes.h>
#include <string.h>

enum { SORTED = 0x100, INDICES, STABLE, STRICT };

static const sb_float_order NO_FLOAT_ORDER = (sb_float_order)SB_FLOAT_ORDER_COUNT;

typedef struct arguments {
    sb_axis_options axes;
    sb_key_source source;
    uint64_t seed;
    const char *sorted;
    const char *indices;
    bool stable;
    bool strict;
} arguments;

typedef struct evidence {
    sb_key_file input, sorted, indices;
    sb_segments segments;
    sb_oracle oracle;
    sb_keys keys, values; /* the output, as the checker takes it */
} evidence;

static const char help[] =
    "Judge the output of a sort that ran elsewhere, in any language.\n"
    "Floats are held to --float-order total unless another is named.\v"
    "Examples:\n"
    "  sortbench verify --input keys.npy --sorted sorted.npy\n"
    "  sortbench verify --input keys.npy --sorted sorted.npy --indices order.npy \\\n"
    "      --stable --float-order nan-largest\n\n"
    "Exit status: 0 the output is right; 1 it is wrong; 2 bad usage or a bad file.";

static const struct argp_option options[] = {
    {"sorted", SORTED, "FILE", 0, "The sorted keys, in the input's type", 0},
    {"indices", INDICES, "FILE.npy", 0, "Where each sorted key came from, as argsort gives it", 0},
    {"stable", STABLE, 0, 0, "Ties must keep their input order", 0},
    {"strict", STRICT, 0, 0, "Fail on a NaN under --float-order less", 0},
    {0},
};

static const struct argp_child children[] = {
    {&sb_file_argp, 0, 0, 0},     {&sb_key_argp, 0, 0, 0},  {&sb_order_argp, 0, 0, 0},
    {&sb_segments_argp, 0, 0, 0}, {&sb_seed_argp, 0, 0, 0}, {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    void *const inputs[] = {&a->source, &a->axes, &a->axes, &a->axes, &a->seed};
    switch (key) {
    case ARGP_KEY_INIT:
        memcpy(state->child_inputs, inputs, sizeof inputs);
        break;
    case SORTED:
        a->sorted = text;
        break;
    case INDICES:
        a->indices = text;
        break;
    case STABLE:
        a->stable = true;
        break;
    case STRICT:
        a->strict = true;
        break;
    case ARGP_KEY_END:
        if (!a->source.path || !(a->sorted || a->indices))
            argp_error(state, "give --input, and --sorted or --indices or both");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static bool read_files(const arguments *a, evidence *e, sb_error *error) {
    const sb_axis_lists *lists = &a->axes.lists;
    const sb_key_source sorted = {.path = a->sorted,
                                  .format = a->source.format,
                                  .column = a->source.column,
                                  .decimal_mark = a->source.decimal_mark,
                                  .borrowed = true};
    return sb_load_input(&a->source, lists->key_count ? lists->keys : NULL, a->seed, &e->input,
                         error) &&
           (!a->sorted || sb_load_input(&sorted, &e->input.keys.type, 0, &e->sorted, error)) &&
           (!a->indices || sb_read_integers(a->indices, &e->indices, error));
}

static bool consult_oracle(const arguments *a, evidence *e, sb_error *error) {
    const sb_axis_lists *lists = &a->axes.lists;
    const sb_keys *keys = &e->input.keys;
    sb_case axes = {.key = keys->type,
                    .value = a->indices ? SB_VALUE_U64 : SB_VALUE_NONE,
                    .order = lists->orders[0],
                    .bits = lists->bits[0],
                    .segments = lists->segments[0].spec};
    return sb_adopt_rows(&e->input, &axes.segments, error) &&
           sb_check_bits(axes.bits, axes.key, error) &&
           sb_generate_segments(axes.segments, keys->count, a->seed, &e->segments, error) &&
           sb_oracle_load(&e->oracle, &axes, keys, &e->segments, error);
}

/* Finds a float order that makes the output right, the held one if it does; else leaves `found`. */
static bool find_float_order(evidence *e, sb_promise held, sb_items output, sb_float_order *found,
                             sb_error *error) {
    for (sb_float_order order = SB_TOTAL; order <= SB_LESS; order++) {
        sb_verdict verdict = {0};
        if (order != held.float_order && (order == SB_LESS || !sb_key_is_float(e->keys.type)))
            continue;
        if (!sb_check_sorted(&e->oracle, (sb_promise){order, held.stable}, output, &verdict, error))
            return false;
        if (verdict.status == SB_CASE_OK && (*found == NO_FLOAT_ORDER || order == held.float_order))
            *found = order;
    }
    return true;
}

/* Most surprises are the other direction or another library's float order, not a fault. */
static bool suggest_order(evidence *e, sb_promise held, sb_items output, sb_error *error) {
    sb_case axes = e->oracle.axes;
    sb_float_order found = NO_FLOAT_ORDER;
    if (!find_float_order(e, held, output, &found, error))
        return false;
    const bool reverse = found == NO_FLOAT_ORDER;
    axes.order = axes.order == SB_ASCENDING ? SB_DESCENDING : SB_ASCENDING;
    if (reverse && !(sb_oracle_load(&e->oracle, &axes, &e->input.keys, &e->segments, error) &&
                     find_float_order(e, held, output, &found, error)))
        return false;
    if (found == NO_FLOAT_ORDER)
        return true;
    fputs("  it is right under", stdout);
    if (reverse)
        printf(" --order %s", sb_order_name(axes.order));
    if (found != held.float_order)
        printf(" --float-order %s", sb_float_order_name(found));
    putchar('\n');
    return true;
}

static void print_success(const arguments *a, const evidence *e, sb_promise promise) {
    const sb_case *axes = &e->oracle.axes;
    printf("ok: %" PRIu64 " %s keys are sorted", axes->n, sb_key_name(axes->key));
    if (e->segments.layout != SB_ARRAY)
        printf(" in %" PRIu64 " segments", sb_range_count(&e->segments, axes->n));
    printf(" (%s", sb_order_name(axes->order));
    if (sb_key_is_float(axes->key))
        printf(", %s", sb_float_order_name(promise.float_order));
    printf("%s%s)\n", a->indices ? ", with their indices" : "",
           !a->stable   ? ""
           : a->indices ? ", stably"
                        : ", stably as far as keys without --indices can show");
}

static bool judge(const arguments *a, evidence *e, sb_verdict *verdict, sb_error *error) {
    const sb_promise promise = {a->axes.lists.float_orders[0], a->stable};
    const sb_foreign_output foreign = {.sorted = a->sorted ? &e->sorted.keys : NULL,
                                       .indices = a->indices ? &e->indices.keys : NULL,
                                       .indices_in_range = e->input.has_rows};
    if (!sb_adopt_output(&e->oracle, &foreign, &e->keys, &e->values, verdict, error))
        return false;
    const bool adopted = verdict->status == SB_CASE_OK;
    const sb_items output = {e->keys.data, e->values.data};
    if (adopted && !sb_check_sorted(&e->oracle, promise, output, verdict, error))
        return false;
    if (sb_outside_contract(&e->oracle, promise.float_order))
        sb_excuse(verdict);
    if (verdict->status == SB_CASE_OK)
        print_success(a, e, promise);
    else
        printf("%s: %s\n", sb_case_status_names[verdict->status], verdict->detail);
    return !adopted || verdict->flaw == SB_FLAW_NONE ||
           (sb_print_table(stdout, &e->oracle, promise, output, verdict->position, error) &&
            (verdict->flaw == SB_FLAW_ELEMENTS || suggest_order(e, promise, output, error)));
}

static void free_evidence(evidence *e) {
    sb_keys *const lists[] = {&e->input.keys, &e->sorted.keys, &e->indices.keys, &e->keys,
                              &e->values};
    for (size_t i = 0; i < sizeof lists / sizeof(sb_keys *); i++)
        sb_free_keys(lists[i]);
    sb_free_segments(&e->segments);
    sb_oracle_free(&e->oracle);
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static const struct argp argp = {
        .options = options, .parser = parse, .doc = help, .children = children};
    arguments a = {.axes.single = true};
    sb_parse_arguments(&argp, argc, argv, &a);
    evidence e = {0};
    sb_verdict verdict = {0};
    const bool judged = read_files(&a, &e, error) && consult_oracle(&a, &e, error) &&
                        judge(&a, &e, &verdict, error);
    free_evidence(&e);
    sb_free_axis_lists(&a.axes.lists);
    if (!judged)
        return error->code;
    const bool tolerated = verdict.status == SB_CASE_UNDEFINED && !a.strict;
    return verdict.status == SB_CASE_OK || tolerated ? SB_EXIT_OK : SB_EXIT_WRONG;
}

const sb_command sb_verify_command = {
    .name = "verify",
    .summary = "Judge the output of a sort that ran elsewhere",
    .run = run,
};
