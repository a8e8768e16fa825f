#include "harness/check/check.h"

#include "harness/check/report.h"

static bool check_sort(sb_tester *tester, sb_check_report *report) {
    const sb_check_request *request = tester->request;
    sb_suite suite;
    bool go_on = sb_open_suite(&suite, tester);
    for (size_t part = 0; go_on && part < SB_PART_COUNT; part++) {
        if (!(request->parts & SB_BIT(part)))
            continue;
        sb_run_part(&suite, part);
        go_on = !tester->failed && sb_did(tester, sb_report_part(report, &suite, tester->error)) &&
                (request->keep_going || !sb_case_failed(suite.finding.verdict.status));
    }
    if (!tester->failed)
        sb_report_sort(report, &suite);
    sb_close_suite(&suite);
    return !tester->failed;
}

static sb_entry twin_of(const sb_catalog *catalog, const sb_algo *algo) {
    for (size_t i = 0; i < catalog->known_count; i++) {
        const sb_algo *other = catalog->known[i].algo;
        if (other != algo && sb_target_is_emulator(other->target) &&
            strcmp(other->name, algo->name) == 0)
            return catalog->known[i];
    }
    return (sb_entry){0};
}

static bool check_sorts(sb_executor *executor, sb_check_report *report, sb_error *error) {
    const sb_check_request *request = report->request;
    const sb_device_info *device = sb_executor_device(executor);
    sb_catalog catalog = {0};
    bool ok = sb_choose_own_sorts(&catalog, &request->setup, device->target, error) &&
              sb_report_start(report, device, &catalog, error);
    for (size_t i = 0; ok && i < catalog.count; i++) {
        const sb_entry sort = catalog.entries[i];
        sb_tester tester = {
            .request = request,
            .effort = sb_effort_for(sort.algo->target, request->quick),
            .executor = executor,
            .sort = sort,
            .twin = twin_of(&catalog, sort.algo),
            .timeout = request->setup.timeout,
            .budget = request->budget / (double)catalog.count,
            .error = error,
        };
        if (i > 0) /* so that a sort fares the same among others as alone */
            sb_executor_restart(executor);
        ok = check_sort(&tester, report);
    }
    sb_catalog_close(&catalog);
    return ok;
}

sb_exit sb_check(const sb_check_request *request, sb_error *error) {
    sb_check_report report;
    if (!sb_check_sorts(&request->setup, error) || !sb_open_check_report(&report, request, error))
        return error->code;
    /* Half of what is free, since the machine may not be ours alone; unless size is the point. */
    const sb_executor_setup setup = {.device = request->setup.device,
                                     .memory_share = request->huge ? 0.9 : 0.5,
                                     .unguarded = request->setup.unguarded};
    sb_executor *executor = sb_executor_open(&setup, error);
    const bool finished = executor && check_sorts(executor, &report, error);
    sb_executor_close(executor);
    return sb_close_check_report(&report, finished, error);
}
