#include "harness/run/journal.h"

#include "harness/build.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static sb_text utc_now(const char *format) {
    const time_t now = time(NULL);
    struct tm parts;
    sb_text text;
    strftime(text.text, sizeof text.text, format, gmtime_r(&now, &parts));
    return text;
}

static const char *device_name(const sb_plan *plan, const sb_device *host) {
    return sb_target_is_gpu(plan->device.target) ? plan->device.name : host->info.name;
}

static bool agrees(const char *path, const char *what, const char *theirs, const char *ours,
                   sb_error *error) {
    if (theirs && strcmp(theirs, ours) == 0)
        return true;
    return SB_FAIL(error, SB_EXIT_USAGE,
                   "cannot resume %s: its %s is '%s', and this run's is '%s'; choose another --out",
                   path, what, theirs ? theirs : "unknown", ours);
}

static bool check_earlier_runs(const sb_plan *plan, sb_error *error) {
    const char *path = plan->request->out;
    const sb_device host = sb_host_device();
    for (size_t i = 0; i < plan->earlier.run_count; i++) {
        const sb_run_record *run = plan->earlier.runs[i];
        if (!agrees(path, "device", run->device, device_name(plan, &host), error) ||
            !agrees(path, "build", run->build, sb_build.identity, error) ||
            !agrees(path, "seed", sb_format("%" PRIu64, run->seed).text,
                    sb_format("%" PRIu64, plan->request->setup.seed).text, error))
            return false;
    }
    return true;
}

static bool choose_default_path(sb_journal *journal, sb_error *error) {
    if (mkdir("results", 0777) != 0 && errno != EEXIST)
        return SB_FAIL(error, SB_EXIT_MACHINE, "cannot make results/: %s; name a file with --out",
                       strerror(errno));
    journal->default_path =
        sb_format("results/%s-%d.jsonl", utc_now("%Y%m%d-%H%M%S").text, (int)getpid());
    return true;
}

bool sb_journal_open(sb_journal *journal, const sb_plan *plan, sb_error *error) {
    const sb_request *request = plan->request;
    const char *path = request->out ? request->out : journal->default_path.text;
    if (!check_earlier_runs(plan, error) ||
        !(request->out || choose_default_path(journal, error)) ||
        !sb_writer_open(&journal->writer, path, request->out_mode, error))
        return false;
    journal->path = path;
    return true;
}

static bool is_first_of_library(const sb_catalog *catalog, size_t index) {
    const char *library = catalog->entries[index].algo->library;
    for (size_t i = 0; i < index; i++)
        if (sb_compare_names(catalog->entries[i].algo->library, library) == 0)
            return false;
    return library != NULL;
}

static sb_label list_libraries(const sb_catalog *catalog) {
    sb_label list = {""};
    for (size_t i = 0; i < catalog->count; i++)
        if (is_first_of_library(catalog, i))
            sb_extend_label(&list, "%s%s", list.text[0] ? ", " : "",
                            catalog->entries[i].algo->library);
    return list;
}

static const char *unless_empty(const char *text) {
    return text[0] ? text : NULL;
}

static bool write_run_line(sb_journal *journal, const sb_plan *plan, sb_error *error) {
    const sb_device host = sb_host_device();
    const sb_text date = utc_now("%Y-%m-%dT%H:%M:%SZ");
    const sb_label libraries = list_libraries(&plan->catalog);
    const sb_run_record run = {
        .device = device_name(plan, &host),
        .cpu = host.info.name,
        .driver = unless_empty(plan->device.driver),
        .toolkit = sb_target_is_gpu(plan->device.target) ? sb_build.toolkit : NULL,
        .libraries = unless_empty(libraries.text),
        .version = sb_build.version,
        .commit = sb_build.commit,
        .build = sb_build.identity,
        .command = plan->request->command,
        .date = date.text,
        .seed = plan->request->setup.seed,
    };
    journal->has_run_line = true;
    return sb_write_run(&journal->writer, &run, error);
}

bool sb_journal_write(sb_journal *journal, const sb_plan *plan, const sb_case_record *record,
                      sb_error *error) {
    return (journal->has_run_line || write_run_line(journal, plan, error)) &&
           sb_write_case(&journal->writer, record, error);
}

bool sb_journal_close(sb_journal *journal, sb_error *error) {
    return !journal->path || sb_writer_close(&journal->writer, error);
}
