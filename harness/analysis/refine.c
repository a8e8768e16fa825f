#include "harness/analysis/refine.h"

#include "datasets/distributions.h"
#include "harness/analysis/winners.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { ROUNDS = 2, SIZES_A_ROUND = 12, MOST_OPTIONS = 16 };
static const double NARROW_ENOUGH = 1.02;
static const double IN_CONTENTION = 1.5; /* times the winner's time */

static bool can_vary(const sb_comparison *comparison) {
    sb_distribution distribution;
    sb_error ignored;
    return sb_parse_distribution(comparison->axes.dist, &distribution, &ignored) &&
           strncmp(comparison->axes.segments, "file:", 5) != 0;
}

static bool is_vague(const sb_win *range) {
    return range->ending == SB_ENDS_OVERTAKEN && range->high - range->low > 1 &&
           (double)range->high > NARROW_ENOUGH * (double)range->low;
}

/* The list for --n, or for --segments, evenly spaced on a logarithmic scale. */
static sb_label sizes_within(const sb_comparison *comparison, const sb_win *range) {
    const double ratio = (double)range->high / (double)range->low;
    sb_label list = {""};
    uint64_t previous = range->low;
    for (int i = 1; i <= SIZES_A_ROUND; i++) {
        const uint64_t size =
            (uint64_t)llround((double)range->low * pow(ratio, i / (SIZES_A_ROUND + 1.0)));
        if (size <= previous || size >= range->high)
            continue;
        sb_extend_label(&list, "%s", list.text[0] ? "," : "");
        if (comparison->along == SB_ALONG_LENGTH)
            sb_extend_label(&list, "%s:", comparison->axes.segments);
        sb_extend_label(&list, "%" PRIu64, size);
        previous = size;
    }
    return list;
}

static bool contends_at(const sb_curve *curve, const sb_curve *winner, uint64_t size) {
    const double ns = sb_point_at(curve, size).ns;
    return ns > 0 && ns <= IN_CONTENTION * sb_point_at(winner, size).ns;
}

typedef struct command_line {
    const char **words;
    int count;
} command_line;

static void add_option(command_line *line, const char *option, const char *value) {
    if (!value)
        return;
    line->words[line->count++] = option;
    line->words[line->count++] = value;
}

static void add_contenders(command_line *line, const sb_comparison *comparison,
                           const sb_win *range) {
    const char *backend = NULL;
    for (const sb_curve *each = comparison->curves;
         each < comparison->curves + comparison->curve_count; each++) {
        if (!sb_competes(each) || !(contends_at(each, range[0].winner, range->low) ||
                                    contends_at(each, range[1].winner, range->high)))
            continue;
        add_option(line, "--algo", sb_curve_name(each));
        backend = sb_ran_on_host(&each->record->axes) ? backend : each->record->axes.backend;
    }
    add_option(line, "--backend", backend);
}

static void add_workload(command_line *line, const sb_axes *axes) {
    add_option(line, "--key", axes->key);
    add_option(line, "--value", axes->value);
    add_option(line, "--dist", axes->dist);
    add_option(line, "--order", axes->order);
    add_option(line, "--bits", axes->bits);
    add_option(line, "--float-order", axes->float_order);
    add_option(line, "--timing", axes->timing);
}

static void add_settings(command_line *line, const sb_refinement *refinement) {
    for (size_t i = 0; i < refinement->plugin_count; i++)
        add_option(line, "--plugin", refinement->plugins[i]);
    add_option(line, "--device", refinement->device_index);
    add_option(line, "--out", refinement->out);
    line->words[line->count++] = "--resume";
    line->words[line->count++] = "--quiet";
}

static bool measure(sb_refinement *refinement, const sb_comparison *comparison, const sb_win *range,
                    const char *seed, sb_error *error) {
    const size_t options = MOST_OPTIONS + comparison->curve_count + refinement->plugin_count;
    command_line line = {calloc(2 * options, sizeof(char *)), 1};
    if (!line.words)
        return SB_OUT_OF_MEMORY(error);
    const sb_label sizes = sizes_within(comparison, range);
    const sb_text keys = sb_size_text(comparison->axes.n);
    const bool along_n = comparison->along == SB_ALONG_N;
    line.words[0] = "sortbench run";
    add_contenders(&line, comparison, range);
    add_workload(&line, &comparison->axes);
    add_option(&line, "--n", along_n ? sizes.text : keys.text);
    add_option(&line, "--segments", along_n ? comparison->axes.segments : sizes.text);
    add_option(&line, "--seed", seed);
    add_settings(&line, refinement);
    sb_error cause = {0};
    const sb_exit code = refinement->run(line.count, (char **)line.words, &cause);
    free(line.words);
    refinement->measured = true;
    refinement->sort_failed |= code == SB_EXIT_WRONG;
    return code == SB_EXIT_OK || code == SB_EXIT_WRONG ||
           SB_FAIL(error, code, "--refine must measure on '%s', but `sortbench run` says: %s",
                   comparison->run->device, cause.message);
}

static bool refine_comparison(sb_refinement *refinement, const sb_comparison *comparison,
                              const char *seed, sb_error *error) {
    sb_winners winners;
    bool ok = sb_find_winners(comparison, &winners, error);
    for (size_t i = 0; ok && i < winners.count; i++) {
        const sb_win *range = &winners.ranges[i];
        if (!is_vague(range))
            continue;
        fprintf(stderr, "refining %s: %s against %s, from %s to %s\n",
                sb_comparison_label(comparison).text, sb_algo_label(range[0].winner->record).text,
                sb_algo_label(range[1].winner->record).text, sb_size_text(range->low).text,
                sb_size_text(range->high).text);
        ok = measure(refinement, comparison, range, seed, error);
    }
    free(winners.ranges);
    return ok;
}

static bool refine_once(sb_refinement *refinement, const sb_records *records, sb_along along,
                        sb_error *error) {
    /* `run` keeps a file to one seed. It leaves out a seed of 0, where other writers have none. */
    const sb_run_record *run = records->runs[0];
    const sb_text seed =
        sb_format("%" PRIu64, run->seed || run->build ? run->seed : SB_DEFAULT_SEED);
    sb_comparisons comparisons;
    bool ok = sb_compare_sorts(records, along, &comparisons, error);
    for (size_t i = 0; ok && i < comparisons.count; i++)
        if (can_vary(&comparisons.items[i]))
            ok = refine_comparison(refinement, &comparisons.items[i], seed.text, error);
    sb_free_comparisons(&comparisons);
    return ok;
}

static bool is_unread(const char *path, const sb_selection *selection) {
    struct stat file, other;
    if (stat(path, &file) != 0)
        return false;
    for (size_t i = 0; i < selection->path_count; i++)
        if (stat(selection->paths[i], &other) == 0 && other.st_dev == file.st_dev &&
            other.st_ino == file.st_ino)
            return false;
    return true;
}

/* Times from another device would form comparisons of their own, and refine nothing. */
static bool reload(const char *out, const sb_selection *selection, sb_records *records,
                   sb_error *error) {
    sb_records_free(records);
    if ((is_unread(out, selection) && !sb_records_read(records, out, error)) ||
        !sb_load_selection(records, selection, error))
        return false;
    const char *other = sb_other_device(records);
    return !other || SB_FAIL(error, SB_EXIT_USAGE,
                             "--refine needs one device, for the records and for %s, but there "
                             "are '%s' and '%s'",
                             out, other, records->runs[0]->device);
}

bool sb_refine(sb_refinement *refinement, const sb_selection *selection, sb_along along,
               sb_records *records, sb_error *error) {
    char *beside = NULL;
    if (asprintf(&beside, "%s.refined", selection->paths[0]) < 0)
        return SB_OUT_OF_MEMORY(error);
    sb_refinement plan = *refinement;
    plan.out = plan.out ? plan.out : beside;
    bool ok = reload(plan.out, selection, records, error);
    for (int round = 0; ok && round < ROUNDS; round++)
        ok = refine_once(&plan, records, along, error) &&
             reload(plan.out, selection, records, error);
    if (ok && !plan.measured)
        fprintf(stderr,
                "Nothing to refine: no crossover on generated keys has a range of doubt to "
                "narrow. No records were written to %s\n",
                plan.out);
    else if (ok && is_unread(plan.out, selection))
        fprintf(stderr, "The added records are in %s\n", plan.out);
    refinement->sort_failed = plan.sort_failed;
    free(beside);
    return ok;
}
