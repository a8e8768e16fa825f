/* Turns a failure into a finding: a small input on disk, its kind, a table and a command. */
#include "base/python.h"
#include "harness/check/failure.h"

#include "base/output_file.h"
#include "datasets/npy.h"
#include "harness/check/command.h"

#include <inttypes.h>

#include <xxhash.h>

enum { RERUNS = 8, MOST_RUNS = 1 << 12, HANG_SECONDS = 2 };

/* Runs the test again and again. If it fails only now and then, it is given enough runs to be seen
 * every time. Returns the runs that passed if none failed, and otherwise 0. */
static uint64_t measure_reliability(sb_failure *failure) {
    sb_test test = failure->test;
    const uint64_t keys = (test.axes.n + 1) * test.conditions.streams;
    const uint64_t most = sb_least(failure->tester->effort->shrinking / 4 / keys, MOST_RUNS);
    const unsigned tries = failure->result.verdict.flaw == SB_FLAW_HANG ? 0
                           : failure->result.lost_worker                ? 2
                                                                        : RERUNS;
    uint64_t passed = 0, failed = 0;
    for (unsigned again = 0; again < tries && passed + failed < most; again++) {
        const sb_result rerun = sb_run_test(failure->tester, &test);
        failed += sb_is_flawed(&rerun);
        passed += rerun.passed_runs;
        test.conditions.schedule += test.conditions.runs;
        test.conditions.runs = (unsigned)sb_most(test.conditions.runs, sb_least(2 * passed, most));
    }
    if (passed > 0) {
        const uint64_t enough = RERUNS * (passed / sb_most(failed, 1) + 1);
        failure->intermittent = true;
        failure->test.conditions.runs =
            (unsigned)sb_most(failure->result.passed_runs + 1, sb_least(enough, 2 * most));
    }
    return failed ? 0 : passed;
}

static sb_diagnosis shrink_and_diagnose(sb_failure *failure, const sb_history *history) {
    const bool excused = failure->result.verdict.status == SB_CASE_UNDEFINED;
    const sb_diagnosis none = {0}, earlier = excused ? none : sb_diagnose_history(failure, history);
    if (earlier.kind)
        return earlier;
    const uint64_t passed = measure_reliability(failure);
    if (passed && !excused)
        return (sb_diagnosis){"intermittent",
                              sb_intern_format("it failed once, and passed the next %" PRIu64
                                               " runs on the same input; suspect a race",
                                               passed)};
    sb_shrink(failure);
    measure_reliability(failure);
    return excused ? none : sb_diagnose(failure);
}

/* Named by its contents, so that a later finding cannot replace the file of an earlier command. */
static const char *save_keys(const sb_failure *failure, sb_finding *finding) {
    const sb_keys *keys = &failure->keys;
    const char *folder = failure->tester->request->save_folder;
    const uint64_t hash =
        XXH3_64bits_withSeed(keys->data, keys->count * sb_key_bytes(keys->type), keys->type);
    const char *path = sb_intern_format("%s/%s-%08" PRIx32 ".npy", folder,
                                        failure->tester->sort.algo->name, (uint32_t)hash);
    sb_error cause;
    if (sb_make_folders(folder, &cause) && sb_write_npy(path, keys, &cause))
        return path;
    finding->table =
        sb_intern_format("%s  its input was not saved: %s\n", finding->table, cause.message);
    return NULL;
}

/* Runs the failure once more, so that the executor holds its output. */
static const char *make_table(sb_failure *failure) {
    sb_tester *tester = failure->tester;
    sb_result result = {0};
    if (!failure->result.lost_worker)
        result = sb_run_test(tester, &failure->test);
    if (sb_is_flawed(&result))
        failure->result = result;
    else
        sb_set_input(tester->executor, &failure->test.axes, failure->test.keys, NULL);
    sb_builder table;
    sb_did(tester, sb_print_output(sb_begin_text(&table), tester->executor, tester->sort.algo,
                                   failure->result.verdict.position, tester->error));
    return sb_end_text(&table);
}

static void add_python(const sb_failure *failure, const char *input, sb_finding *finding) {
    const sb_algo *algo = failure->tester->sort.algo;
    const sb_problem shape = sb_case_shape(&failure->test.axes, algo);
    sb_builder text;
    FILE *stream = sb_begin_text(&text);
    fputs(finding->table, stream);
    sb_python->print_failure(stream, algo, &shape, input,
                             failure->result.verdict.status != SB_CASE_WRONG);
    finding->table = sb_end_text(&text);
}

static bool fails_too(const sb_failure *failure, const char *command) {
    const bool excused = failure->result.verdict.status == SB_CASE_UNDEFINED;
    return sb_run_check_command("", command, excused ? "--no-shrink --strict" : "--no-shrink")
               .status == SB_EXIT_WRONG;
}

/* The test alone if that fails; else the parts that led up to it. */
static void choose_repeat(const sb_failure *failure, const char *input, uint32_t parts,
                          sb_finding *finding) {
    sb_tester *tester = failure->tester;
    sb_test test = failure->test;
    if (failure->intermittent)
        test.conditions.runs = (unsigned)sb_least(UINT64_C(4) * test.conditions.runs, UINT32_MAX);
    const char *limit = failure->result.verdict.flaw == SB_FLAW_HANG && failure->result.lost_worker
                            ? sb_intern_format(" --timeout %g", tester->timeout)
                            : "";
    finding->repeat = sb_intern_format("%s%s", sb_test_command(tester, &test, input), limit);
    finding->repeats = fails_too(failure, finding->repeat);
    if (finding->repeats)
        return;
    const char *whole = sb_intern_format("%s%s", sb_suite_command(tester, parts), limit);
    finding->repeats = fails_too(failure, whole);
    if (finding->repeats)
        finding->repeat = whole;
}

sb_finding sb_investigate(sb_failure *failure, const sb_history *history, uint32_t parts) {
    sb_tester *tester = failure->tester;
    const bool shrinks = !tester->request->no_shrink;
    const double timeout = tester->timeout;
    sb_finding finding = {.table = ""};
    if (failure->result.verdict.flaw == SB_FLAW_HANG && timeout > HANG_SECONDS)
        tester->timeout = timeout / 10 > HANG_SECONDS ? timeout / 10 : HANG_SECONDS;
    sb_take_keys(failure);
    if (shrinks)
        finding.diagnosis = shrink_and_diagnose(failure, history);
    const bool has_keys = failure->test.keys && !tester->failed;
    if (has_keys)
        finding.table = make_table(failure);
    const char *input =
        has_keys && shrinks && !tester->failed ? save_keys(failure, &finding) : NULL;
    if (sb_is_python(tester->sort.algo))
        add_python(failure, input, &finding);
    if (shrinks && !tester->failed)
        choose_repeat(failure, input, parts, &finding);
    if (has_keys && shrinks)
        failure->test.axes.file_name = "shrunk";
    else if (tester->request->input || failure->test.pattern)
        failure->test.axes.file_name =
            tester->request->input ? tester->request->input_name : "pattern";
    finding.verdict = failure->result.verdict;
    finding.axes = sb_case_axes(&failure->test.axes, sb_sort_for(tester, &failure->test)->algo);
    finding.label = sb_intern(sb_trouble_label(&finding.axes, finding.verdict.status).text);
    tester->timeout = timeout;
    sb_free_keys(&failure->keys);
    return finding;
}
