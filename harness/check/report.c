#include "harness/check/report.h"

#include "base/paths.h"
#include "harness/build.h"
#include "harness/check/finding.h"
#include "harness/check/parts.h"
#include "harness/device/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

bool sb_check_report_open(sb_check_report *report, const sb_check_request *request,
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
    if (!request->records_path || report->has_records)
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

static bool take_opening(sb_check_report *report, const sb_opening *opening, sb_error *error) {
    const sb_device_info *device = &opening->device;
    if (!open_records(report, device->name, error))
        return false;
    fprintf(report->screen, "Checking %zu sort%s on ", opening->sort_count,
            opening->sort_count == 1 ? "" : "s");
    if (sb_target_is_gpu(device->target))
        fputs(device->name, report->screen);
    else
        fprintf(report->screen, "the host and the emulator (%u lanes)", device->warp_size);
    fprintf(report->screen, ", seed %" PRIu64 "\n", report->request->setup.seed);
    if (opening->note[0])
        fprintf(report->screen, "Left out: %s\n", opening->note);
    report->sort.started_ns = report->part_started_ns = sb_now_ns();
    return true;
}

static bool take_finding(sb_check_report *report, const sb_finding *finding, sb_error *error) {
    free(report->part_finding);
    report->part_finding = sb_finding_text(finding);
    if (!report->part_finding)
        return SB_OUT_OF_MEMORY(error);
    fprintf(report->screen, "\n%s\n", report->part_finding);
    report->part_status = finding->verdict.status;
    if (!sb_case_failed(report->sort.worst))
        report->sort.worst = finding->verdict.status;
    return !report->has_records || sb_write_finding(&report->records, finding, error);
}

static bool add_remark(sb_sort_summary *sort, const sb_part_tally *tally, sb_error *error) {
    char *longer = NULL;
    const sb_text skipped = sb_format("skipped %" PRIu64 ": ", tally->skipped);
    if (asprintf(&longer, "%s  %s: %s%s\n", sort->remarks ? sort->remarks : "",
                 sb_parts[tally->part].name, tally->skipped ? skipped.text : "", tally->remark) < 0)
        return SB_OUT_OF_MEMORY(error);
    free(sort->remarks);
    sort->remarks = longer;
    return true;
}

static void add_test(const sb_check_report *report, const sb_part_tally *tally) {
    const sb_junit_outcome outcome =
        sb_counts_as_failure(report->part_status, report->request->strict) ? SB_JUNIT_FAILED
        : tally->cases                                                     ? SB_JUNIT_PASSED
                                                                           : SB_JUNIT_SKIPPED;
    if (tally->cases + tally->skipped > 0)
        sb_junit_add(report->junit,
                     &(sb_junit_test){
                         .group = tally->algo->name,
                         .name = sb_parts[tally->part].name,
                         .outcome = outcome,
                         .message = tally->cases ? report->part_finding : tally->remark,
                         .seconds = 1e-9 * (double)(sb_now_ns() - report->part_started_ns),
                     });
}

static bool take_part(sb_check_report *report, const sb_part_tally *tally, sb_error *error) {
    if (report->junit)
        add_test(report, tally);
    free(report->part_finding);
    report->part_finding = NULL;
    report->part_status = SB_CASE_OK;
    report->part_started_ns = sb_now_ns();
    report->sort.cases += tally->cases;
    report->sort.runs += tally->runs;
    if (report->shows_progress)
        fprintf(stderr, "%-24s %" PRIu64 " cases so far", tally->algo->name, report->sort.cases);
    return !tally->remark[0] || add_remark(&report->sort, tally, error);
}

static void take_sort(sb_check_report *report, const sb_algo *algo) {
    const sb_sort_summary *sort = &report->sort;
    const sb_case_status status = sort->cases ? sort->worst : SB_CASE_SKIPPED;
    const bool tolerated = status == SB_CASE_UNDEFINED && !report->request->strict;
    fprintf(report->screen, "%-24s %-9s %8" PRIu64 " cases %9" PRIu64 " runs %12s%s\n%s",
            algo->name, tolerated ? "ok" : sb_case_status_names[status], sort->cases, sort->runs,
            sb_duration_text((double)(sb_now_ns() - sort->started_ns)).text,
            tolerated ? "  (within its contract)" : "", sort->remarks ? sort->remarks : "");
    report->sorts[tolerated ? SB_CASE_OK : status]++;
    free(sort->remarks);
    report->sort = (sb_sort_summary){.started_ns = sb_now_ns()};
}

bool sb_check_report_take(sb_check_report *report, const sb_check_message *message,
                          sb_error *error) {
    bool ok = true;
    clear_progress(report);
    if (message->type == SB_MESSAGE_OPENING)
        ok = take_opening(report, &message->opening, error);
    else if (message->type == SB_MESSAGE_FINDING)
        ok = take_finding(report, &message->finding, error);
    else if (message->type == SB_MESSAGE_PART_DONE)
        ok = take_part(report, &message->tally, error);
    else
        take_sort(report, message->tally.algo);
    fflush(report->screen);
    return ok;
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

sb_exit sb_check_report_close(sb_check_report *report, bool finished, sb_error *error) {
    clear_progress(report);
    free(report->part_finding);
    free(report->sort.remarks);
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
