/* Turns a failure into a finding: a small input on disk, its kind, a table and a command. */
#include "harness/check/failure.h"

#include "base/output_file.h"
#include "datasets/npy.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

enum { RERUNS = 8, HANG_SECONDS = 2 };

/* A failure that comes and goes needs enough runs a test to be seen again. */
static void test_reliability(sb_failure *failure) {
    sb_test test = failure->test;
    const sb_result *result = &failure->result;
    if (failure->intermittent || result->lost_worker || test.axes.n > SB_LONGEST_EDITED)
        return;
    unsigned passed = result->passed_runs;
    for (int again = 0; again < RERUNS && passed == 0; again++) {
        test.conditions.schedule++;
        const sb_result rerun = sb_run_test(failure->tester, &test);
        passed = rerun.verdict.status == SB_CASE_OK ? test.conditions.runs : rerun.passed_runs;
    }
    failure->intermittent = passed > 0;
    if (failure->intermittent)
        failure->test.conditions.runs = 4 * passed + RERUNS;
}

/* Named by its contents, so that a later finding cannot replace the file of an earlier command. */
static const char *save_keys(const sb_failure *failure, sb_error *error) {
    const sb_keys *keys = &failure->keys;
    const char *folder = failure->tester->request->save_folder;
    const uint64_t hash =
        XXH3_64bits_withSeed(keys->data, keys->count * sb_key_bytes(keys->type), keys->type);
    const char *path = sb_intern_format("%s/%s-%08" PRIx32 ".npy", folder,
                                        failure->tester->sort.algo->name, (uint32_t)hash);
    return sb_make_folders(folder, error) && sb_write_npy(path, keys, error) ? path : NULL;
}

static void print_repeat(FILE *stream, const sb_failure *failure, const char *input) {
    const sb_tester *tester = failure->tester;
    const sb_test *test = &failure->test;
    sb_case axes = test->axes;
    axes.file_options = input ? "" : NULL;
    sb_print_repeat(stream, "sortbench check", sb_sort_for(tester, test), &axes,
                    sb_executor_device(tester->executor));
    if (input) {
        fputs(" --input ", stream);
        sb_print_shell_word(stream, input);
    }
    if (failure->intermittent || test->conditions.streams > 1)
        fprintf(stream, " --repeats %" PRIu64,
                (uint64_t)4 * test->conditions.runs * test->conditions.streams);
    if (test->conditions.streams > 1)
        fprintf(stream, " --streams %u", test->conditions.streams);
    if (failure->result.lost_worker && failure->result.verdict.flaw == SB_FLAW_HANG)
        fprintf(stream, " --timeout %g", tester->timeout);
}

/* Runs the failure once more, so that the executor holds its output. Returns the saved input. */
static const char *print_table(FILE *stream, sb_failure *failure) {
    sb_tester *tester = failure->tester;
    sb_result result = {0};
    if (!failure->result.lost_worker)
        result = sb_run_test(tester, &failure->test);
    if (sb_is_flawed(&result))
        failure->result = result;
    else
        sb_set_input(tester->executor, &failure->test.axes, failure->test.keys, NULL);
    sb_did(tester, sb_print_output(stream, tester->executor, tester->sort.algo,
                                   failure->result.verdict.position, tester->error));
    sb_error cause;
    const char *path = save_keys(failure, &cause);
    if (!path)
        fprintf(stream, "  its input was not saved: %s\n", cause.message);
    return path;
}

static void describe(sb_failure *failure, sb_finding *finding) {
    sb_tester *tester = failure->tester;
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    if (!sb_did(tester, stream || SB_OUT_OF_MEMORY(tester->error)))
        return;
    const char *input = failure->test.keys ? print_table(stream, failure) : NULL;
    fputc(0, stream);
    print_repeat(stream, failure, input);
    if (sb_did(tester, fclose(stream) == 0 || SB_OUT_OF_MEMORY(tester->error))) {
        finding->table = sb_intern(text);
        finding->repeat = sb_intern(strchr(text, 0) + 1);
    }
    free(text);
    failure->test.axes.file_name = input ? "shrunk" : NULL;
    finding->axes = sb_case_axes(&failure->test.axes, sb_sort_for(tester, &failure->test)->algo);
    finding->verdict = failure->result.verdict;
}

sb_finding sb_investigate(sb_failure *failure) {
    sb_tester *tester = failure->tester;
    const double timeout = tester->timeout;
    if (failure->result.verdict.flaw == SB_FLAW_HANG && timeout > HANG_SECONDS)
        tester->timeout = timeout / 10 > HANG_SECONDS ? timeout / 10 : HANG_SECONDS;
    test_reliability(failure);
    sb_shrink(failure);
    test_reliability(failure);
    sb_finding finding = {0};
    if (failure->result.verdict.status != SB_CASE_UNDEFINED && !tester->failed)
        finding.diagnosis = sb_diagnose(failure);
    if (!tester->failed)
        describe(failure, &finding);
    tester->timeout = timeout;
    sb_free_keys(&failure->keys);
    return finding;
}
