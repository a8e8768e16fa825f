#include "harness/cli/checked_sort.h"

#include "harness/execute/executor.h"

#include <stdlib.h>
#include <string.h>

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

static bool sort_and_judge(sb_checked_sort *sort, const sb_algo *algo, sb_executor *executor,
                           sb_error *error) {
    sb_case axes = sort->axes;
    axes.value = choose_value(sort, algo);
    sb_set_input(executor, &axes, sort->keys->data, sort->segments);
    sb_result result;
    if (!sb_execute(executor, &(sb_task){algo, .seconds = sort->options->timeout}, &result,
                    error) ||
        !accept_verdict(algo, &result.verdict, error))
        return false;
    const size_t key_bytes = axes.n * sb_key_bytes(axes.key) + 1;
    const sb_items output = {malloc(key_bytes), malloc(axes.n * sb_value_bytes(axes.value) + 1)};
    sort->sorted = malloc(key_bytes);
    sort->indices = calloc(sort->wants_indices ? axes.n + 1 : 1, sizeof *sort->indices);
    const bool ok = output.keys && output.values && sort->sorted && sort->indices
                        ? sb_fetch_output(executor, output, error)
                        : SB_OUT_OF_MEMORY(error);
    if (ok)
        keep_output(sort, axes.value, output);
    free(output.keys);
    free(output.values);
    return ok;
}

bool sb_run_checked_sort(sb_checked_sort *sort, sb_error *error) {
    const sb_algo_options *algos = &sort->options->algos;
    sb_catalog catalog = {0};
    sb_executor *executor =
        sb_executor_open(&(sb_executor_setup){sort->options->device, .memory_share = 1}, error);
    const bool ok = executor &&
                    sb_catalog_open(&catalog, sb_executor_device(executor)->target, algos->plugins,
                                    algos->plugin_count, error) &&
                    choose_sort(sort, &catalog, error) &&
                    sort_and_judge(sort, catalog.entries[0].algo, executor, error);
    sb_catalog_close(&catalog);
    sb_executor_close(executor);
    return ok;
}

void sb_release_checked_sort(sb_checked_sort *sort) {
    free(sort->sorted);
    free(sort->indices);
    sort->sorted = sort->indices = NULL;
}
