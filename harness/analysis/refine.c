#include "harness/analysis/refine.h"

#include "harness/analysis/name_set.h"
#include "harness/analysis/winners.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { ROUNDS = 2, SIZES_A_ROUND = 12 };
static const double NARROW_ENOUGH = 1.02;
static const double IN_CONTENTION = 1.5; /* times the winner's time */

static bool is_vague(const sb_win *range) {
    return range->ending == SB_ENDS_OVERTAKEN && range->high - range->low > 1 &&
           (double)range->high > NARROW_ENOUGH * (double)range->low;
}

/* The cases within a range of doubt, evenly spaced on a logarithmic scale. There are none if the
 * keys or the segments came from a file. */
static size_t list_cases(const sb_comparison *comparison, const sb_win *range, uint64_t seed,
                         sb_case cases[SIZES_A_ROUND]) {
    const double ratio = (double)range->high / (double)range->low;
    uint64_t previous = range->low;
    size_t count = 0;
    for (int i = 1; i <= SIZES_A_ROUND; i++) {
        const uint64_t size =
            (uint64_t)llround((double)range->low * pow(ratio, i / (SIZES_A_ROUND + 1.0)));
        const sb_axes axes = sb_axes_at(comparison, range->winner, size);
        sb_error ignored;
        count += size > previous && size < range->high &&
                 sb_parse_axes(&axes, seed, &cases[count], &ignored) &&
                 cases[count].segments.form != SB_FORM_FILE;
        previous = size;
    }
    return count;
}

static bool contends_at(const sb_curve *curve, const sb_curve *winner, uint64_t size) {
    const double ns = sb_point_at(curve, size).ns;
    return ns > 0 && ns <= IN_CONTENTION * sb_point_at(winner, size).ns;
}

static void choose_contenders(const sb_comparison *comparison, const sb_win *range,
                              sb_setup *setup) {
    SB_EACH_CURVE (curve, comparison) {
        if (curve->left_out || !(contends_at(curve, range[0].winner, range->low) ||
                                 contends_at(curve, range[1].winner, range->high)))
            continue;
        const char *name = sb_curve_name(curve);
        setup->algos = setup->algos ? sb_intern_format("%s,%s", setup->algos, name) : name;
        if (!sb_ran_on_host(&curve->record->axes))
            setup->device.backend =
                strcmp(curve->record->axes.backend, "hip") == 0 ? SB_BACKEND_HIP : SB_BACKEND_CUDA;
    }
}

static bool refine_range(sb_refinement *refinement, const sb_comparison *comparison,
                         const sb_win *range, sb_error *error) {
    sb_setup setup = refinement->setup;
    sb_case cases[SIZES_A_ROUND];
    const size_t count = list_cases(comparison, range, setup.seed, cases);
    if (count == 0)
        return true;
    fprintf(stderr, "refining %s: %s against %s, from %s to %s\n",
            sb_comparison_label(comparison).text, sb_algo_label(range[0].winner->record).text,
            sb_algo_label(range[1].winner->record).text, sb_size_text(range->low).text,
            sb_size_text(range->high).text);
    choose_contenders(comparison, range, &setup);
    sb_error cause = {0};
    const sb_exit code = refinement->measure(&setup, cases, count, refinement->out, &cause);
    refinement->measured = true;
    refinement->sort_failed |= code == SB_EXIT_WRONG;
    return code == SB_EXIT_OK || code == SB_EXIT_WRONG ||
           SB_FAIL(error, code, "--refine must measure on '%s', but: %s", comparison->run->device,
                   cause.message);
}

static bool refine_once(sb_refinement *refinement, const sb_records *records, sb_error *error) {
    /* `run` keeps a file to one seed. It leaves out a seed of 0, where other writers have none. */
    const sb_run_record *run = records->runs[0];
    refinement->setup.seed = run->seed || run->build ? run->seed : SB_DEFAULT_SEED;
    refinement->setup.device.shared_kib = sb_shared_cap_in_name(run->device);
    sb_comparisons comparisons;
    bool ok = sb_compare_sorts(records, refinement->along, &comparisons, error);
    for (size_t i = 0; ok && i < comparisons.count; i++) {
        sb_winners winners;
        ok = sb_find_winners(&comparisons.items[i], &winners, error);
        for (size_t j = 0; ok && j < winners.count; j++)
            if (is_vague(&winners.ranges[j]))
                ok = refine_range(refinement, winners.comparison, &winners.ranges[j], error);
        free(winners.ranges);
    }
    sb_free_comparisons(&comparisons);
    return ok;
}

/* Whether the file of new records exists, and is none of the inputs. */
static bool is_unread(const sb_refinement *refinement) {
    struct stat file, other;
    if (stat(refinement->out, &file) != 0)
        return false;
    for (size_t i = 0; i < refinement->path_count; i++)
        if (stat(refinement->paths[i], &other) == 0 && other.st_dev == file.st_dev &&
            other.st_ino == file.st_ino)
            return false;
    return true;
}

/* Times from another device would form comparisons of their own, and refine nothing. */
static bool reload(const sb_refinement *refinement, sb_records *records, sb_error *error) {
    sb_records_free(records);
    if ((is_unread(refinement) && !sb_records_read(records, refinement->out, error)) ||
        !sb_load_records(records, refinement->paths, refinement->path_count, refinement->filter,
                         error))
        return false;
    const char *other = sb_other_device(records);
    return !other || SB_FAIL(error, SB_EXIT_USAGE,
                             "--refine needs one device, for the records and for %s, but there "
                             "are '%s' and '%s'",
                             refinement->out, other, records->runs[0]->device);
}

bool sb_refine(sb_refinement *refinement, sb_records *records, sb_error *error) {
    bool ok = reload(refinement, records, error);
    for (int round = 0; ok && round < ROUNDS; round++)
        ok = refine_once(refinement, records, error) && reload(refinement, records, error);
    if (ok && !refinement->measured)
        fprintf(stderr,
                "Nothing to refine: no crossover on generated keys has a range of doubt to "
                "narrow. No records were written to %s\n",
                refinement->out);
    else if (ok && is_unread(refinement))
        fprintf(stderr, "The added records are in %s\n", refinement->out);
    return ok;
}
