#include "harness/check/report.h"

#include "base/paths.h"
#include "harness/build.h"
#include "harness/device/clock.h"

#include <inttypes.h>
#include <unistd.h>

bool sb_open_check_report(sb_check_report *report, const sb_check_request *request,
                          sb_error *error) {
    const char *records = request->records_path, *junit = request->junit_path;
    const bool stdout_is_taken = sb_is_standard_stream(records) || sb_is_standard_stream(junit);
    *report = (sb_check_report){.request = request,
                                .screen = stdout_is_taken ? stderr : stdout,
                                .shows_progress = isatty(STDERR_FILENO)};
    report->junit = junit ? sb_junit_open(junit, "sortbench check", error) : NULL;
    return !junit || report->junit;
}

static void clear_progress(const sb_check_report *report) {
    if (report->shows_progress)
        fputs("\r\033[K", stderr);
}

/* Not until the suite can start, lest a mistake in the command cost an earlier file. */
static bool open_records(sb_check_report *report, const char *device, sb_error *error) {
    const sb_check_request *request = report->request;
    if (!request->records_path)
        return true;
    const sb_write_mode mode = request->force ? SB_WRITE_REPLACE : SB_WRITE_NEW;
    report->has_records = sb_writer_open(&report->records, request->records_path, mode, error);
    const sb_run_record run = {.device = device,
                               .version = sb_build.version,
                               .commit = sb_build.commit,
                               .build = sb_build.identity,
                               .seed = request->setup.seed};
    return report->has_records && sb_write_run(&report->records, &run, error);
}

static void begin_sort(sb_check_report *report) {
    report->part_started_ns = sb_now_ns();
    report->sort = (sb_sort_summary){.started_ns = report->part_started_ns, .remarks = ""};
    fflush(report->screen);
}

bool sb_report_start(sb_check_report *report, const sb_device_info *device,
                     const sb_catalog *catalog, sb_error *error) {
    if (!open_records(report, device->name, error))
        return false;
    fprintf(report->screen, "Checking %zu sort%s on ", catalog->count,
            catalog->count == 1 ? "" : "s");
    if (sb_target_is_gpu(device->target))
        fputs(device->name, report->screen);
    else
        fprintf(report->screen, "the host and the emulator (%u lanes)", device->warp_size);
    fprintf(report->screen, ", seed %" PRIu64 "\n", report->request->setup.seed);
    if (catalog->note[0])
        fprintf(report->screen, "Left out: %s\n", catalog->note);
    begin_sort(report);
    return true;
}

static const char *finding_text(const sb_finding *finding) {
    const sb_diagnosis found = finding->diagnosis;
    return sb_intern_format(
        "%s: %s\n%s%s  repeat: %s\n",
        sb_trouble_label(&finding->axes, finding->verdict.status).text, finding->verdict.detail,
        found.kind ? sb_intern_format("  kind: %s (%s)\n", found.kind, found.evidence) : "",
        finding->table, finding->repeat);
}

static bool write_finding(sb_writer *writer, const sb_algo *algo, const sb_finding *finding,
                          sb_error *error) {
    const char *kind = finding->diagnosis.kind;
    sb_case_record record = {
        .axes = finding->axes,
        .status = finding->verdict.status,
        .role = algo->role,
        .not_native = algo->not_native,
        .detail = sb_intern_format("%s%s%s" SB_REPEAT_MARK "%s", finding->verdict.detail,
                                   kind ? "; kind: " : "", kind ? kind : "", finding->repeat)};
    record.axes.timing = sb_timing_names[SB_TIMING_NONE];
    return sb_write_case(writer, &record, error);
}

static void add_test(const sb_check_report *report, const sb_suite *suite, sb_case_status status,
                     const char *message) {
    const sb_part_tally *tally = &suite->tally;
    const bool failed = sb_counts_as_failure(status, report->request->strict);
    const sb_junit_test test = {
        .group = suite->algo->name,
        .name = sb_parts[tally->part].name,
        .outcome = failed         ? SB_JUNIT_FAILED
                   : tally->cases ? SB_JUNIT_PASSED
                                  : SB_JUNIT_SKIPPED,
        .message = tally->cases ? message : tally->remark,
        .seconds = 1e-9 * (double)(sb_now_ns() - report->part_started_ns),
    };
    if (report->junit && tally->cases + tally->skipped > 0)
        sb_junit_add(report->junit, &test);
}

bool sb_report_part(sb_check_report *report, const sb_suite *suite, const sb_finding *finding,
                    sb_error *error) {
    const sb_part_tally *tally = &suite->tally;
    sb_sort_summary *sort = &report->sort;
    const char *text = finding->repeat ? finding_text(finding) : NULL;
    clear_progress(report);
    if (text)
        fprintf(report->screen, "\n%s\n", text);
    fflush(report->screen);
    add_test(report, suite, finding->verdict.status, text);
    report->part_started_ns = sb_now_ns();
    sort->cases += tally->cases;
    sort->runs += tally->runs;
    if (text && !sb_case_failed(sort->worst))
        sort->worst = finding->verdict.status;
    if (tally->remark)
        sort->remarks = sb_intern_format(
            "%s  %s: %s%s\n", sort->remarks, sb_parts[tally->part].name,
            tally->skipped ? sb_format("skipped %" PRIu64 ": ", tally->skipped).text : "",
            tally->remark);
    if (report->shows_progress)
        fprintf(stderr, "%-24s %" PRIu64 " cases so far", suite->algo->name, sort->cases);
    return !text || !report->has_records ||
           write_finding(&report->records, suite->algo, finding, error);
}

void sb_report_sort(sb_check_report *report, const sb_suite *suite) {
    const sb_sort_summary *sort = &report->sort;
    const sb_case_status status = sort->cases ? sort->worst : SB_CASE_SKIPPED;
    const bool tolerated = status == SB_CASE_UNDEFINED && !report->request->strict;
    clear_progress(report);
    fprintf(report->screen, "%-24s %-9s %8" PRIu64 " cases %9" PRIu64 " runs %12s%s\n%s",
            suite->algo->name, tolerated ? "ok" : sb_case_status_names[status], sort->cases,
            sort->runs, sb_duration_text((double)(sb_now_ns() - sort->started_ns)).text,
            tolerated ? "  (within its contract)" : "", sort->remarks);
    report->sorts[tolerated ? SB_CASE_OK : status]++;
    begin_sort(report);
}

static sb_exit conclude(const sb_check_report *report, sb_error *error) {
    const size_t passed = report->sorts[SB_CASE_OK], skipped = report->sorts[SB_CASE_SKIPPED];
    size_t failed = 0;
    for (sb_case_status status = SB_CASE_OK; status < SB_CASE_STATUS_COUNT; status++)
        failed += sb_counts_as_failure(status, report->request->strict) ? report->sorts[status] : 0;
    if (passed + failed == 0) {
        sb_set_error(error, SB_EXIT_USAGE,
                     "no case could run: compare the options with `sortbench list algos`");
        return SB_EXIT_USAGE;
    }
    fprintf(report->screen, "%zu passed, %zu failed%s\n", passed, failed,
            skipped ? sb_format(", %zu with no case to run", skipped).text : "");
    return failed ? SB_EXIT_WRONG : SB_EXIT_OK;
}

sb_exit sb_close_check_report(sb_check_report *report, bool finished, sb_error *error) {
    clear_progress(report);
    bool ok = finished;
    sb_error later = {0};
    if (report->junit && !finished)
        sb_junit_add(report->junit,
                     &(sb_junit_test){"sortbench", "check", SB_JUNIT_ERROR, error->message, 0});
    if (report->junit)
        ok &= sb_junit_close(report->junit, ok ? error : &later);
    if (report->has_records)
        ok &= sb_writer_close(&report->records, ok ? error : &later);
    return ok ? conclude(report, error) : error->code;
}
