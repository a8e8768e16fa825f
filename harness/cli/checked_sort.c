#include "harness/cli/checked_sort.h"

#include "harness/execute/supervisor.h"
#include "harness/execute/trial.h"
#include "harness/operation/values.h"

#include <string.h>
#include <sys/mman.h>

/* Unless one is named: `auto` on a GPU or a named backend, and otherwise a host sort. */
static bool choose_sort(const sb_checked_sort *sort, sb_catalog *catalog, sb_error *error) {
    const bool host_is_better =
        sort->options->device.backend == SB_BACKEND_AUTO && !sb_target_is_gpu(catalog->target);
    const char *list = sort->options->algos.list ? sort->options->algos.list
                       : host_is_better          ? "cpu-radix"
                                                 : "auto";
    if (!sb_catalog_select(catalog, list, error))
        return false;
    if (catalog->count != 1)
        return SB_FAIL(error, SB_EXIT_USAGE, "--algo '%.200s' names %zu sorts; name one", list,
                       catalog->count);
    return catalog->entries[0].algo->role != SB_FLOOR ||
           SB_FAIL(error, SB_EXIT_USAGE, "'%s' is a yardstick that does not sort", list);
}

/* The narrowest values that the sort takes and that can number the keys. */
static sb_value choose_value(const sb_checked_sort *sort, const sb_algo *algo) {
    if (sort->axes.value != SB_VALUE_NONE ||
        (!sort->wants_indices && algo->values & SB_BIT(SB_VALUE_NONE)))
        return sort->axes.value;
    return algo->values & SB_BIT(SB_VALUE_U32) && sort->keys->count <= UINT32_MAX ? SB_VALUE_U32
                                                                                  : SB_VALUE_U64;
}

static bool accept_verdict(const sb_algo *algo, const sb_verdict *verdict, sb_error *error) {
    if (verdict->status == SB_CASE_SKIPPED)
        return SB_FAIL(error, SB_EXIT_USAGE, "%s %s", algo->name, verdict->detail);
    if (verdict->flaw == SB_FLAW_NONE)
        return true;
    return SB_FAIL(error, verdict->status == SB_CASE_UNDEFINED ? SB_EXIT_USAGE : SB_EXIT_WRONG,
                   "%s: %s: %s; nothing was written", algo->name,
                   sb_case_status_names[verdict->status], verdict->detail);
}

static void keep_output(const sb_checked_sort *sort, sb_value value, sb_items output) {
    const uint64_t count = sort->keys->count;
    const unsigned key_bytes = sb_key_bytes(sort->keys->type);
    memcpy(sort->sorted, sort->keys->data, count * key_bytes);
    for (uint64_t i = 0; sort->wants_indices && i < count; i++)
        sort->indices[i] = (int64_t)i;
    for (uint64_t segment = 0; segment < sb_range_count(sort->segments, count); segment++) {
        const sb_range range = sb_range_at(sort->segments, count, segment);
        for (uint64_t i = range.begin; i < range.end; i++) {
            sb_store_bits(sort->sorted, key_bytes, i, sb_load_bits(output.keys, key_bytes, i));
            if (sort->wants_indices)
                sort->indices[i] = (int64_t)sb_index_of_value(
                    value, sb_load_bits(output.values, sb_value_bytes(value), i));
        }
    }
}

static bool sort_and_judge(const sb_checked_sort *sort, const sb_algo *algo, sb_trial *trial,
                           sb_worker *worker, sb_error *error) {
    sb_case axes = sort->axes;
    axes.value = choose_value(sort, algo);
    if (!sb_trial_load(trial, &axes, sort->keys, sort->segments, error))
        return false;
    sb_verdict verdict;
    sb_worker_begin(worker, 0, sort->options->timeout);
    const bool ran = sb_trial_run(trial, algo, NULL, &verdict, error);
    sb_worker_end(worker);
    if (!ran || !sb_trial_judge(trial, &verdict, error) || !accept_verdict(algo, &verdict, error))
        return false;
    keep_output(sort, axes.value, sb_trial_output(trial));
    return true;
}

static bool work(void *context, sb_worker *worker, sb_error *error) {
    const sb_checked_sort *sort = context;
    sb_device device;
    sb_catalog catalog;
    if (!sb_device_open(&sort->options->device, &device, error) ||
        !sb_catalog_open(&catalog, device.info.target, sort->options->algos.plugins,
                         sort->options->algos.plugin_count, error))
        return false;
    sb_trial *trial =
        choose_sort(sort, &catalog, error) ? sb_trial_create(&device, false, error) : NULL;
    const bool sorted =
        trial && sort_and_judge(sort, catalog.entries[0].algo, trial, worker, error);
    sb_trial_destroy(trial);
    sb_catalog_close(&catalog);
    return sorted;
}

static bool lose(void *context, const sb_loss *loss, sb_error *error) {
    const sb_checked_sort *sort = context;
    return SB_FAIL(error, SB_EXIT_WRONG, "%s: %s: %s; nothing was written",
                   sort->options->algos.list ? sort->options->algos.list : "the sort",
                   sb_case_status_names[loss->timed_out ? SB_CASE_TIMEOUT : SB_CASE_CRASHED],
                   loss->detail);
}

static size_t index_bytes(const sb_checked_sort *sort) {
    return sort->wants_indices ? sort->keys->count * sizeof *sort->indices : 0;
}

/* Never 0, which cannot be mapped. */
static size_t result_bytes(const sb_checked_sort *sort) {
    return index_bytes(sort) + sort->keys->count * sb_key_bytes(sort->keys->type) + 1;
}

/* The results lie in memory that the worker shares, so it has no message to send. */
bool sb_run_checked_sort(sb_checked_sort *sort, sb_error *error) {
    void *results =
        mmap(NULL, result_bytes(sort), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (results == MAP_FAILED)
        return SB_OUT_OF_MEMORY(error);
    sort->indices = results;
    sort->sorted = (char *)results + index_bytes(sort);
    return sb_supervise(&(sb_job){.context = sort, .work = work, .lose = lose}, error);
}

void sb_release_checked_sort(sb_checked_sort *sort) {
    if (sort->indices)
        munmap(sort->indices, result_bytes(sort));
    sort->sorted = sort->indices = NULL;
}
