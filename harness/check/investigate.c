/* Turns a failing probe into a finding: a small input on disk, its kind, a table and a command. */
#include "base/output_file.h"
#include "datasets/npy.h"
#include "harness/check/suspect.h"
#include "harness/operation/table.h"

#include <inttypes.h>
#include <xxhash.h>

enum { RERUNS = 8, HANG_SECONDS = 2 };

/* A failure that comes and goes needs enough runs a probe to be seen again. */
static void test_reliability(sb_suspect *suspect) {
    sb_probe probe = suspect->probe;
    const sb_probe_outcome *outcome = &suspect->outcome;
    if (suspect->intermittent || outcome->lost || probe.axes.n > SB_LONGEST_EDITED)
        return;
    unsigned passed = outcome->passed_runs;
    for (int again = 0; again < RERUNS && passed == 0; again++) {
        probe.conditions.schedule++;
        const sb_probe_outcome rerun = sb_attempt(suspect->examiner, &probe);
        passed = rerun.verdict.status == SB_CASE_OK ? probe.runs : rerun.passed_runs;
    }
    suspect->intermittent = passed > 0;
    if (suspect->intermittent)
        suspect->probe.runs = 4 * passed + RERUNS;
}

/* Named by its contents, so that a later finding cannot replace the file of an earlier command. */
static bool save_keys(const sb_suspect *suspect, sb_finding *finding, sb_error *error) {
    const sb_keys *keys = &suspect->keys;
    const char *folder = suspect->examiner->request->save_folder;
    const uint64_t hash =
        XXH3_64bits_withSeed(keys->data, keys->count * sb_key_bytes(keys->type), keys->type);
    snprintf(finding->input, sizeof finding->input, "%s/%s-%08" PRIx32 ".npy", folder,
             finding->algo->name, (uint32_t)hash);
    return sb_make_folders(folder, error) && sb_write_npy(finding->input, keys, error);
}

static void print_repeat(FILE *stream, const sb_suspect *suspect, const char *input) {
    const sb_examiner *examiner = suspect->examiner;
    const sb_probe *probe = &suspect->probe;
    sb_case axes = probe->axes;
    axes.file_options = input[0] ? "" : NULL;
    sb_print_repeat(stream, "sortbench check", sb_sort_for(examiner, probe), &axes,
                    &examiner->bench->device->info);
    if (input[0]) {
        fputs(" --input ", stream);
        sb_print_shell_word(stream, input);
    }
    if (suspect->intermittent || probe->streams > 1)
        fprintf(stream, " --repeats %" PRIu64, (uint64_t)4 * probe->runs * probe->streams);
    if (probe->streams > 1)
        fprintf(stream, " --streams %u", probe->streams);
    if (suspect->outcome.lost && suspect->outcome.verdict.flaw == SB_FLAW_HANG)
        fprintf(stream, " --timeout %g", examiner->timeout);
}

/* Runs the suspect once more, for the bench to hold its output. */
static bool summon_witness(sb_suspect *suspect) {
    sb_examiner *examiner = suspect->examiner;
    bool present = false;
    if (!suspect->probe.keys) /* too long to be worth the wait for a table */
        return !sb_is_replaying(examiner);
    if (!suspect->outcome.lost) {
        const bool live = !sb_is_replaying(examiner);
        const sb_probe_outcome outcome = sb_attempt(examiner, &suspect->probe);
        if (sb_is_flawed(&outcome))
            suspect->outcome = outcome;
        present = live && sb_is_flawed(&outcome);
    }
    if (sb_is_replaying(examiner) || examiner->failed)
        return false;
    return present || sb_examiner_did(examiner, sb_bench_load(examiner->bench, &suspect->probe,
                                                              examiner->error));
}

static void print_exhibit(FILE *stream, const sb_suspect *suspect, sb_finding *finding) {
    sb_examiner *examiner = suspect->examiner;
    const sb_station *witness = examiner->bench->witness;
    const sb_promise promise = {finding->axes.float_order, finding->algo->stable};
    const sb_items output = witness->has_output ? sb_trial_output(witness->trial) : (sb_items){0};
    sb_examiner_did(examiner, sb_print_table(stream, sb_trial_oracle(witness->trial), promise,
                                             output, finding->verdict.position, examiner->error));
    sb_error cause = {0};
    if (!save_keys(suspect, finding, &cause))
        fprintf(stream, "  its input was not saved: %s\n", cause.message);
}

static void report(const sb_suspect *suspect, sb_diagnosis diagnosis) {
    sb_examiner *examiner = suspect->examiner;
    sb_check_message message = {.type = SB_MESSAGE_FINDING};
    sb_finding *finding = &message.finding;
    *finding = (sb_finding){.algo = sb_sort_for(examiner, &suspect->probe)->algo,
                            .axes = suspect->probe.axes,
                            .verdict = suspect->outcome.verdict,
                            .kind = diagnosis.kind,
                            .evidence = diagnosis.evidence};
    FILE *exhibit = fmemopen(finding->exhibit, sizeof finding->exhibit - 1, "w");
    FILE *repeat = fmemopen(finding->repeat, sizeof finding->repeat - 1, "w");
    if (sb_examiner_did(examiner, (exhibit && repeat) || SB_OUT_OF_MEMORY(examiner->error))) {
        if (suspect->probe.keys)
            print_exhibit(exhibit, suspect, finding);
        print_repeat(repeat, suspect, finding->input);
    }
    if (exhibit)
        fclose(exhibit);
    if (repeat)
        fclose(repeat);
    sb_tell(examiner, &message);
}

void sb_investigate(sb_examiner *examiner, const sb_probe *probe, const sb_probe_outcome *outcome) {
    sb_suspect suspect = {.examiner = examiner, .probe = *probe, .outcome = *outcome};
    const double timeout = examiner->timeout;
    if (outcome->verdict.flaw == SB_FLAW_HANG && timeout > HANG_SECONDS)
        examiner->timeout = timeout / 10 > HANG_SECONDS ? timeout / 10 : HANG_SECONDS;
    test_reliability(&suspect);
    sb_shrink(&suspect);
    test_reliability(&suspect);
    sb_diagnosis diagnosis = {0};
    if (outcome->verdict.status != SB_CASE_UNDEFINED && !examiner->failed)
        diagnosis = sb_diagnose(&suspect);
    if (summon_witness(&suspect))
        report(&suspect, diagnosis);
    examiner->timeout = timeout;
    sb_free_keys(&suspect.keys);
}
