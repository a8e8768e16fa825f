#include "harness/run/journal.h"

#include "harness/build.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *utc_now(const char *format) {
    const time_t now = time(NULL);
    struct tm parts;
    sb_text text;
    strftime(text.text, sizeof text.text, format, gmtime_r(&now, &parts));
    return sb_intern(text.text);
}

static const char *unless_empty(const char *text) {
    return text[0] ? sb_intern(text) : NULL;
}

static const char *list_libraries(const sb_catalog *sorts) {
    sb_label list = {""};
    for (size_t i = 0; i < sorts->count; i++) {
        const char *library = sorts->entries[i].algo->library;
        size_t first = 0;
        while (sb_compare_names(sorts->entries[first].algo->library, library) != 0)
            first++;
        if (library && first == i)
            sb_extend_label(&list, "%s%s", list.text[0] ? ", " : "", library);
    }
    return unless_empty(list.text);
}

static sb_run_record describe_run(const sb_plan *plan) {
    const bool on_gpu = sb_target_is_gpu(plan->device.target);
    const sb_device host = sb_host_device();
    return (sb_run_record){
        .device = on_gpu ? sb_intern(plan->device.name)
                         : sb_intern_format("%s%s", host.info.name, sb_emu_gpu_options()),
        .cpu = sb_intern(host.info.name),
        .driver = unless_empty(plan->device.driver),
        .toolkit = on_gpu ? sb_build.toolkit : NULL,
        .libraries = list_libraries(&plan->sorts),
        .version = sb_build.version,
        .commit = sb_build.commit,
        .build = sb_build.identity,
        .command = plan->request->command,
        .date = utc_now("%Y-%m-%dT%H:%M:%SZ"),
        .seed = plan->request->setup.seed,
    };
}

static bool agrees(const sb_journal *journal, const char *what, const char *theirs,
                   const char *ours, sb_error *error) {
    return sb_compare_names(theirs, ours) == 0 ||
           SB_FAIL(error, SB_EXIT_USAGE,
                   "cannot resume %s: its %s is '%s', and this run's is '%s'; choose another --out",
                   journal->path, what, theirs ? theirs : "unknown", ours);
}

static bool has_same_runs(const sb_journal *journal, sb_error *error) {
    const sb_run_record *ours = &journal->run;
    for (size_t i = 0; i < journal->earlier.run_count; i++) {
        const sb_run_record *theirs = journal->earlier.runs[i];
        if (!agrees(journal, "device", theirs->device, ours->device, error) ||
            !agrees(journal, "build", theirs->build, ours->build, error) ||
            !agrees(journal, "seed", sb_format("%" PRIu64, theirs->seed).text,
                    sb_format("%" PRIu64, ours->seed).text, error))
            return false;
    }
    return true;
}

/* These two look at every record, not only at the cases of this sweep, since a name that stood for
 * two things would have their times drawn as one curve. */
static bool has_same_code(const sb_journal *journal, const sb_entry *sort, sb_error *error) {
    const sb_axes ours = sb_case_axes(&(sb_case){0}, sort->algo);
    for (size_t i = 0; sort->plugin && i < journal->earlier.case_count; i++) {
        const sb_case_record *theirs = &journal->earlier.cases[i];
        if (strcmp(theirs->axes.algo, ours.algo) == 0 &&
            strcmp(theirs->axes.backend, ours.backend) == 0 &&
            sb_compare_names(theirs->plugin_hash, sb_hash_text(sort->plugin_hash)) != 0)
            return SB_FAIL(error, SB_EXIT_USAGE,
                           "cannot resume %s: its records of '%s' are from other code than %s now "
                           "holds; choose another --out, or start again with --force",
                           journal->path, ours.algo, sort->plugin);
    }
    return true;
}

static bool has_same_files(const sb_journal *journal, const sb_plan *plan,
                           const sb_workload *workload, sb_error *error) {
    if (!workload->input_hash)
        return true;
    const sb_axes ours = sb_case_axes(&workload->axes, plan->sorts.entries->algo);
    for (size_t i = 0; i < journal->earlier.case_count; i++) {
        const sb_case_record *theirs = &journal->earlier.cases[i];
        if (strcmp(theirs->axes.dist, ours.dist) == 0 && strcmp(theirs->axes.key, ours.key) == 0 &&
            strcmp(theirs->axes.segments, ours.segments) == 0 &&
            sb_compare_names(theirs->input_hash, workload->input_hash) != 0)
            return SB_FAIL(error, SB_EXIT_USAGE,
                           "cannot resume %s: the input of '%s' has changed since it was written; "
                           "choose another --out, or start again with --force",
                           journal->path, sb_workload_label(&ours).text);
    }
    return true;
}

/* The writer's lock comes first, so that no other run adds to what has been read. */
static bool resume(sb_journal *journal, const sb_plan *plan, sb_error *error) {
    bool ok =
        sb_records_read(&journal->earlier, journal->path, error) && has_same_runs(journal, error);
    for (size_t i = 0; ok && i < plan->sorts.count; i++)
        ok = has_same_code(journal, &plan->sorts.entries[i], error);
    for (size_t i = 0; ok && i < plan->workload_count; i++)
        ok = has_same_files(journal, plan, &plan->workloads[i], error);
    return ok;
}

bool sb_open_journal(sb_journal *journal, const sb_plan *plan, sb_error *error) {
    const sb_request *request = plan->request;
    const char *path = request->out;
    if (!path && mkdir("results", 0777) != 0 && errno != EEXIST)
        return SB_FAIL(error, SB_EXIT_MACHINE, "cannot make results/: %s; name a file with --out",
                       strerror(errno));
    if (!path)
        path = sb_intern_format("results/%s-%d.jsonl", utc_now("%Y%m%d-%H%M%S"), (int)getpid());
    if (!sb_writer_open(&journal->writer, path, request->out_mode, error))
        return false;
    journal->path = path;
    journal->run = describe_run(plan);
    return request->out_mode != SB_WRITE_APPEND || !journal->writer.is_file ||
           resume(journal, plan, error);
}

static int gravity(sb_case_status status) {
    return sb_case_failed(status) ? 3 : status == SB_CASE_UNDEFINED ? 2 : status == SB_CASE_OK;
}

const sb_case_record *sb_earlier_record(const sb_journal *journal, const sb_input *input,
                                        const sb_algo *algo) {
    if (journal->earlier.case_count == 0)
        return NULL;
    const sb_case axes = sb_input_case(input);
    const sb_axes spelled = sb_case_axes(&axes, algo);
    const sb_repeats found = sb_records_find(&journal->earlier, &spelled);
    const sb_case_record *gravest = NULL;
    for (size_t i = 0; i < found.count; i++)
        if (!gravest || gravity(found.records[i]->status) >= gravity(gravest->status))
            gravest = found.records[i];
    return gravest;
}

bool sb_write_journal(sb_journal *journal, const sb_case_record *record, sb_error *error) {
    if (!journal->has_run_line)
        journal->has_run_line = sb_write_run(&journal->writer, &journal->run, error);
    return journal->has_run_line && sb_write_case(&journal->writer, record, error);
}

bool sb_close_journal(sb_journal *journal, sb_error *error) {
    sb_records_free(&journal->earlier);
    return !journal->path || sb_writer_close(&journal->writer, error);
}
