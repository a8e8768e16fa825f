/* sortbench verify: judges files from a sort that ran elsewhere, with the judges of `run`. */
#include "harness/cli/commands.h"
#include "harness/cli/file_options.h"
#include "harness/cli/options.h"
#include "harness/operation/operation.h"

#include <inttypes.h>

enum { SORTED = 0x100, INDICES, STABLE, STRICT };

static const sb_float_order NO_FLOAT_ORDER = (sb_float_order)SB_FLOAT_ORDER_COUNT;

typedef struct request {
    sb_options options;
    const char *sorted;
    const char *indices;
    bool stable;
    bool strict;
} request;

typedef struct evidence {
    sb_key_file input, sorted, indices;
    sb_segments segments;
    sb_oracle oracle;
} evidence;

static const char help[] =
    "Judge the output of a sort that ran elsewhere, in any language.\n"
    "Floats are held to --float-order total unless another is named.\v"
    "Examples:\n"
    "  sortbench verify --input keys.npy --sorted sorted.npy\n"
    "  sortbench verify --input keys.npy --sorted sorted.npy --indices order.npy \\\n"
    "      --stable --float-order nan-largest\n"
    "  sortbench verify --op topk:50 --input logits.npy --indices ids.npy\n\n"
    "Exit status: 0 the output is right; 1 it is wrong; 2 bad usage or a bad file.";

static const struct argp_option options[] = {
    {"sorted", SORTED, "FILE", 0, "The sorted keys, in the input's type", 0},
    {"indices", INDICES, "FILE.npy", 0, "Where each sorted key came from, as argsort gives it", 0},
    {"stable", STABLE, 0, 0, "Ties must keep their input order", 0},
    {"strict", STRICT, 0, 0, "Fail on a NaN under --float-order less", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    request *r = state->input;
    switch (key) {
    case SORTED:
        r->sorted = text;
        break;
    case INDICES:
        r->indices = text;
        break;
    case STABLE:
        r->stable = true;
        break;
    case STRICT:
        r->strict = true;
        break;
    case ARGP_KEY_END:
        if (!r->options.source.path || !(r->sorted || r->indices))
            argp_error(state, "give --input, and --sorted or --indices or both");
        if (!r->indices && sb_first_case(&r->options.axes).op == SB_OP_ARGSORT)
            argp_error(state, "--op argsort needs --indices");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static bool read_files(const request *r, sb_key type, evidence *e, sb_error *error) {
    const sb_options *o = &r->options;
    const sb_key_source sorted = {.path = r->sorted,
                                  .format = o->source.format,
                                  .column = o->source.column,
                                  .decimal_mark = o->source.decimal_mark,
                                  .delimiter = o->source.delimiter,
                                  .borrowed = true};
    const bool names_key = sb_choice_count(&o->axes, SB_AXIS_KEY) > 0;
    return sb_load_input(&o->source, names_key ? &type : NULL, o->setup.seed, &e->input, error) &&
           (!r->sorted || sb_load_input(&sorted, &e->input.keys.type, 0, &e->sorted, error)) &&
           (!r->indices || sb_read_integers(r->indices, &e->indices, error));
}

/* A sort with indices is judged as an argsort, though they count from the start of the input unless
 * that has two dimensions. */
static bool consult_oracle(const request *r, sb_case axes, evidence *e, sb_error *error) {
    const sb_keys *keys = &e->input.keys;
    const bool in_input = axes.op == SB_OP_SORT && !e->input.has_rows;
    axes.key = keys->type;
    if (!sb_check_case(&axes, error))
        return false;
    axes.op = axes.op == SB_OP_SORT && r->indices ? SB_OP_ARGSORT : axes.op;
    axes.value = axes.op == SB_OP_SORT ? SB_VALUE_NONE : SB_VALUE_U64;
    return sb_adopt_rows(&e->input, &axes.segments, error) &&
           sb_generate_segments(axes.segments, keys->count, r->options.setup.seed, &e->segments,
                                error) &&
           sb_oracle_load(&e->oracle, &axes, keys, &e->segments,
                          in_input ? SB_INDEX_IN_INPUT : SB_INDEX_IN_ROW, error);
}

static uint64_t covered_keys(const sb_oracle *oracle) {
    uint64_t count = oracle->axes.n;
    for (uint64_t i = 0; i < oracle->gaps.count; i++)
        count -= (uint64_t)(oracle->gaps.end[i] - oracle->gaps.begin[i]);
    return count;
}

static bool has_length(const sb_oracle *oracle, const char *path, const sb_keys *list,
                       const char *what) {
    if (!path || list->count == oracle->output_count)
        return true;
    printf("wrong: there are %" PRIu64 " %s for %" PRIu64 " input keys", list->count, what,
           oracle->axes.n);
    if (sb_op_is_topk(oracle->axes.op))
        printf(", and %" PRIu64 " to a row make %" PRIu64, oracle->axes.k, oracle->output_count);
    putchar('\n');
    return false;
}

/* Finds a float order that makes the output right, the held one if it does; else leaves `found`. */
static bool find_float_order(evidence *e, sb_promise held, sb_items output, sb_float_order *found,
                             sb_error *error) {
    for (sb_float_order order = SB_TOTAL; order <= SB_LESS; order++) {
        sb_verdict verdict = {0};
        if (order != held.float_order && (order == SB_LESS || !sb_key_is_float(e->input.keys.type)))
            continue;
        if (!sb_judge(&e->oracle, (sb_promise){order, held.stable, held.any_nan}, output, &verdict,
                      error))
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
    if (reverse && !(sb_oracle_load(&e->oracle, &axes, &e->input.keys, &e->segments,
                                    e->oracle.numbering, error) &&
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

static void print_success(const request *r, const evidence *e, sb_promise promise) {
    const sb_case *axes = &e->oracle.axes;
    const uint64_t covered = covered_keys(&e->oracle);
    if (sb_op_is_topk(axes->op))
        printf("ok: these are the first %" PRIu64 " of %" PRIu64 " %s keys", axes->k, covered,
               sb_key_name(axes->key));
    else
        printf("ok: %" PRIu64 " %s keys are sorted", covered, sb_key_name(axes->key));
    if (e->segments.layout != SB_ARRAY)
        printf(" in %" PRIu64 " segments", sb_range_count(&e->segments, axes->n));
    printf(" (%s", sb_order_name(axes->order));
    if (sb_key_is_float(axes->key))
        printf(", %s", sb_float_order_name(promise.float_order));
    printf("%s%s%s)\n", axes->op == SB_OP_TOPK_UNORDERED ? ", in any order" : "",
           r->indices ? ", with their indices" : "",
           !r->stable   ? ""
           : r->indices ? ", stably"
                        : ", stably as far as keys without --indices can show");
    if (covered < axes->n)
        printf("  the other %" PRIu64 " of the %" PRIu64 " keys lie in gaps, and were not judged\n",
               axes->n - covered, axes->n);
}

/* A top-k's judge needs indices, and its -1 may have come as a u32. */
static bool complete_topk(const request *r, evidence *e, sb_promise promise, sb_verdict *verdict,
                          sb_error *error) {
    const sb_oracle *oracle = &e->oracle;
    int64_t *indices = e->indices.keys.data;
    for (uint64_t i = 0; r->indices && i < oracle->output_count; i++)
        if (indices[i] == UINT32_MAX && oracle->axes.n <= UINT32_MAX)
            indices[i] = -1;
    return r->indices ||
           (sb_allocate_keys(SB_I64, oracle->output_count, &e->indices.keys, error) &&
            sb_find_topk_indices(oracle, promise,
                                 (sb_items){e->sorted.keys.data, e->indices.keys.data}, verdict,
                                 error));
}

static bool judge(const request *r, evidence *e, sb_verdict *verdict, sb_error *error) {
    sb_oracle *oracle = &e->oracle;
    const sb_promise promise = {oracle->axes.float_order, r->stable, oracle->axes.any_nan};
    const bool selects = sb_op_is_topk(oracle->axes.op);
    if (oracle->axes.n > 0 && covered_keys(oracle) == 0)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "--segments covers none of the %" PRIu64
                       " keys, so there is nothing to judge",
                       oracle->axes.n);
    if (!has_length(oracle, r->sorted, &e->sorted.keys, "sorted keys") ||
        !has_length(oracle, r->indices, &e->indices.keys, "indices")) {
        verdict->status = SB_CASE_WRONG;
        return true;
    }
    if (selects && !complete_topk(r, e, promise, verdict, error))
        return false;
    const bool is_whole = verdict->status == SB_CASE_OK;
    const sb_items output = {e->sorted.keys.data, e->indices.keys.data};
    if (is_whole && !sb_judge(oracle, promise, output, verdict, error))
        return false;
    if (sb_outside_contract(oracle, promise.float_order))
        sb_excuse(verdict);
    if (verdict->status == SB_CASE_OK)
        print_success(r, e, promise);
    else
        printf("%s: %s\n", sb_case_status_names[verdict->status], verdict->detail);
    return !is_whole || verdict->flaw == SB_FLAW_NONE ||
           (sb_print_table(stdout, oracle, promise, output, verdict->position, error) &&
            ((verdict->flaw == SB_FLAW_ELEMENTS && !selects) ||
             suggest_order(e, promise, output, error)));
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static const struct argp argp = {.options = options, .parser = parse, .doc = help};
    static const sb_usage usage = {&argp, SB_TAKES_AXES | SB_TAKES_INPUT | SB_TAKES_SEED,
                                   SB_BIT(SB_AXIS_N) | SB_BIT(SB_AXIS_DIST) |
                                       SB_BIT(SB_AXIS_TIMING)};
    request r = {0};
    sb_parse_command(&usage, argc, argv, &r, &r.options);
    const sb_case axes = sb_first_case(&r.options.axes);
    evidence e = {0};
    sb_verdict verdict = {0};
    const bool judged = read_files(&r, axes.key, &e, error) &&
                        consult_oracle(&r, axes, &e, error) && judge(&r, &e, &verdict, error);
    sb_free_keys(&e.input.keys);
    sb_free_keys(&e.sorted.keys);
    sb_free_keys(&e.indices.keys);
    sb_free_segments(&e.segments);
    sb_oracle_free(&e.oracle);
    sb_free_choices(&r.options.axes);
    if (!judged)
        return error->code;
    const bool tolerated = verdict.status == SB_CASE_UNDEFINED && !r.strict;
    return verdict.status == SB_CASE_OK || tolerated ? SB_EXIT_OK : SB_EXIT_WRONG;
}

const sb_command sb_verify_command = {
    .name = "verify",
    .summary = "Judge the output of a sort that ran elsewhere",
    .run = run,
};
