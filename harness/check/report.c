#include "harness/check/report.h"

#include "algos/refusal.h"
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
    report->sort =
        (sb_sort_summary){.started_ns = report->part_started_ns, .remarks = "", .not_tried = ""};
    fflush(report->screen);
}

bool sb_report_start(sb_check_report *report, const sb_device_info *device,
                     const sb_catalog *catalog, sb_error *error) {
    const char *options = sb_target_is_gpu(device->target) ? "" : sb_emu_gpu_options();
    if (!open_records(report, sb_intern_format("%s%s", device->name, options), error))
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

/* ---- A part ---- */

static const char *finding_text(const sb_finding *finding) {
    const sb_diagnosis found = finding->diagnosis;
    return sb_intern_format(
        "%s: %s\n%s%s%s%s", finding->label, finding->verdict.detail,
        found.kind ? sb_intern_format("  kind: %s (%s)\n", found.kind, found.evidence) : "",
        finding->table, finding->repeat ? sb_intern_format("  repeat: %s\n", finding->repeat) : "",
        finding->repeat && !finding->repeats
            ? "  The failure is intermittent: that command was run once, and did not fail.\n"
            : "");
}

static bool write_finding(sb_writer *writer, const sb_algo *algo, const sb_finding *finding,
                          sb_error *error) {
    const char *kind = finding->diagnosis.kind, *repeat = finding->repeat;
    sb_case_record record = {.axes = finding->axes,
                             .status = finding->verdict.status,
                             .role = algo->role,
                             .not_native = algo->not_native,
                             .detail = sb_intern_format("%s%s%s%s%s", finding->verdict.detail,
                                                        kind ? "; kind: " : "", kind ? kind : "",
                                                        repeat ? SB_REPEAT_MARK : "",
                                                        repeat ? repeat : "")};
    record.axes.timing = sb_timing_names[SB_TIMING_NONE];
    return sb_write_case(writer, &record, error);
}

/* Several parts often meet one fault. Two findings are taken for one if the same experiments
 * explain them; or, if none was made, if they break the same rule. */
static bool is_new(sb_sort_summary *sort, const sb_finding *finding) {
    const char *evidence = finding->diagnosis.evidence;
    for (const sb_finding *old = sort->findings; old < sort->findings + sort->finding_count; old++)
        if (old->verdict.status == finding->verdict.status &&
            sb_compare_names(old->diagnosis.evidence, evidence) == 0 &&
            (evidence || old->verdict.flaw == finding->verdict.flaw))
            return false;
    sort->findings[sort->finding_count++] = *finding;
    return true;
}

static void add_test(sb_check_report *report, const sb_algo *algo, const char *name,
                     sb_junit_outcome outcome, const char *message) {
    const double seconds = 1e-9 * (double)(sb_now_ns() - report->part_started_ns);
    if (report->junit)
        sb_junit_add(report->junit, &(sb_junit_test){algo->name, name, outcome, message, seconds});
    report->part_started_ns = sb_now_ns();
}

static void add_line(const char **lines, const char *heading, const char *text) {
    if (text)
        *lines = sb_intern_format("%s  %s: %s\n", *lines, heading, text);
}

bool sb_report_part(sb_check_report *report, const sb_suite *suite, sb_error *error) {
    const sb_part_tally *tally = &suite->tally;
    const sb_finding *finding = &suite->finding;
    const sb_case_status status = finding->verdict.status;
    const char *name = sb_parts[tally->part].name;
    const char *text = finding->label ? finding_text(finding) : NULL;
    sb_sort_summary *sort = &report->sort;
    const bool is_news = text && is_new(sort, finding);
    clear_progress(report);
    if (is_news)
        fprintf(report->screen, "\n%s\n", text);
    else if (sb_case_failed(status))
        add_line(&sort->remarks, name, "it fails in the same way here");
    fflush(report->screen);
    if (sb_counts_as_failure(status, report->request->strict))
        add_test(report, suite->algo, name, SB_JUNIT_FAILED, text);
    else if (tally->cases)
        add_test(report, suite->algo, name, SB_JUNIT_PASSED, text);
    else if (tally->skipped || tally->not_tried)
        add_test(report, suite->algo, name, SB_JUNIT_SKIPPED,
                 tally->skipped ? tally->first_skip : tally->not_tried);
    sort->cases += tally->cases;
    sort->runs += tally->runs;
    if (text && !sb_case_failed(sort->worst))
        sort->worst = status;
    if (tally->skipped)
        add_line(&sort->remarks, name,
                 sb_intern_format("skipped %" PRIu64 ": %s", tally->skipped, tally->first_skip));
    add_line(&sort->remarks, name, tally->remark);
    add_line(&sort->not_tried, "not tried", tally->not_tried);
    if (report->shows_progress)
        fprintf(stderr, "%-24s %" PRIu64 " cases so far", suite->algo->name, sort->cases);
    return !is_news || !report->has_records ||
           write_finding(&report->records, suite->algo, finding, error);
}

/* ---- A sort ---- */

#define LIST(label, set, type, name)                                                               \
    SB_FOR_EACH(type, member, set) {                                                               \
        const bool first = member == sb_first(set);                                                \
        sb_extend_label(label, "%s%s", !first ? " " : (label)->text[0] ? "; " : "", name(member)); \
    }

static const char *layout_name(sb_layout layout) {
    return layout == SB_ARRAY ? "array" : layout == SB_ROWS ? "rows" : "segments";
}

static sb_label sets_text(sb_axis_sets sets) {
    sb_label label = {""};
    LIST(&label, sets.ops, sb_op, sb_op_name)
    LIST(&label, sets.buffers, sb_buffers, sb_buffers_name)
    LIST(&label, sets.layouts, sb_layout, layout_name)
    LIST(&label, sets.keys, sb_key, sb_key_name)
    LIST(&label, sets.orders, sb_order, sb_order_name)
    LIST(&label, sets.float_orders, sb_float_order, sb_float_order_name)
    return label;
}

static void print_coverage(FILE *stream, const sb_suite *suite) {
    const sb_coverage *c = &suite->coverage;
    fprintf(stream, "  covers: %s\n  covers: ", sets_text(c->sets).text);
    if (c->every_length > 1)
        fprintf(stream, "every length up to %" PRIu64 "; ", c->every_length - 1);
    fprintf(stream, "up to %s keys", sb_size_text(c->most_keys).text);
    if (c->longest_row && c->longest_row < c->most_keys)
        fprintf(stream, ", %s in one row", sb_size_text(c->longest_row).text);
    if (c->most_rows > 1)
        fprintf(stream, "; up to %s rows", sb_size_text(c->most_rows).text);
    if (c->largest_k)
        fprintf(stream, "; K up to %s", sb_size_text(c->largest_k).text);
    fputc('\n', stream);
}

static bool declares(const sb_algo *algo, sb_axis axis, const sb_case *chosen) {
    switch (axis) {
    case SB_AXIS_OP:
        return sb_ops_of(algo) & SB_BIT(chosen->op) && (!algo->max_k || chosen->k <= algo->max_k);
    case SB_AXIS_BUFFERS:
        return sb_buffers_of(algo) & SB_BIT(chosen->buffers);
    case SB_AXIS_KEY:
        return algo->keys & SB_BIT(chosen->key);
    case SB_AXIS_VALUE:
        return algo->values & SB_BIT(chosen->value);
    case SB_AXIS_ORDER:
        return sb_orders_of(algo) & SB_BIT(chosen->order);
    case SB_AXIS_FLOAT_ORDER:
        return algo->float_orders & SB_BIT(chosen->float_order);
    default:
        return true;
    }
}

/* What the user asked for and the sort does not declare. */
static void print_undeclared(FILE *stream, const sb_suite *suite) {
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++) {
        const sb_choice_list *list = &suite->given->on[axis];
        sb_label values = {""};
        for (size_t i = 0; i < list->count; i++)
            if (!declares(suite->algo, axis, &list->items[i].axes))
                sb_extend_label(&values, "%s%s", values.text[0] ? "," : "", list->items[i].text);
        if (values.text[0])
            fprintf(stream, "  not tried: --%s %s, which it does not take\n",
                    sb_axis_table[axis].option, values.text);
    }
}

/* What the sort declares and has not passed, whoever left it out. */
static void print_gaps(FILE *stream, const sb_suite *suite) {
    const sb_check_request *request = suite->tester->request;
    const sb_algo *algo = suite->algo;
    const sb_axis_sets *passed = &suite->coverage.sets;
    const sb_label missing = sets_text((sb_axis_sets){
        .ops = sb_ops_of(algo) & ~passed->ops,
        .buffers = sb_buffers_of(algo) & ~passed->buffers,
        .layouts = algo->layouts & ~passed->layouts,
        .keys = algo->keys & ~passed->keys,
        .orders = sb_orders_of(algo) & ~passed->orders,
        .float_orders = algo->keys & SB_FLOAT_KEYS ? algo->float_orders & ~passed->float_orders : 0,
    });
    sb_label parts = {""};
    for (size_t part = 0; part < SB_PART_COUNT; part++)
        if (!(request->parts & SB_BIT(part)))
            sb_extend_label(&parts, " %s", sb_parts[part].name);
    if (missing.text[0] && passed->ops)
        fprintf(stream, "  not tried%s: %s\n", suite->coverage.declined ? ", or declined" : "",
                missing.text);
    if (parts.text[0])
        fprintf(stream, "  not tried: the parts%s\n", parts.text);
    if (request->quick)
        fputs("  not tried: most cases of each part (--quick)\n", stream);
}

/* A sort may decline a problem, but one that declines most has not been seen to work. Most cases
 * are short, so it is also judged with each doubling of the size counting alike. */
static bool declines_most(const sb_coverage *coverage, uint64_t taken) {
    int sizes = 0;
    for (size_t i = 0; i < 64; i++)
        sizes += SB_COMPARE(coverage->taken_by_size[i], 0);
    return coverage->declined > taken || sizes < 0;
}

void sb_report_sort(sb_check_report *report, const sb_suite *suite) {
    sb_sort_summary *sort = &report->sort;
    const uint64_t declined = suite->coverage.declined;
    const bool tolerated = sort->worst == SB_CASE_UNDEFINED && !report->request->strict;
    sb_case_status status = tolerated ? SB_CASE_OK : sort->worst;
    const bool declines = status == SB_CASE_OK && declines_most(&suite->coverage, sort->cases);
    if (declined) {
        const char *text = sb_intern_format(
            "%" PRIu64 " of %" PRIu64 " cases that its descriptor takes, the first at %s%s",
            declined, declined + sort->cases, suite->coverage.first_declined,
            declines ? "; declare only what it sorts" : "");
        add_line(&sort->remarks, "declined", text);
        add_test(report, suite->algo, "declined", declines ? SB_JUNIT_FAILED : SB_JUNIT_SKIPPED,
                 text);
    }
    status = declines ? SB_CASE_WRONG : sort->cases ? status : SB_CASE_SKIPPED;
    clear_progress(report);
    fprintf(report->screen, "%-24s %-9s %8" PRIu64 " cases %9" PRIu64 " runs %12s%s\n",
            suite->algo->name, declines ? "declines" : sb_case_status_names[status], sort->cases,
            sort->runs, sb_duration_text((double)(sb_now_ns() - sort->started_ns)).text,
            tolerated ? "  (within its contract)" : "");
    if (status == SB_CASE_OK && suite->coverage.sets.ops) /* racecheck's cases are not counted */
        print_coverage(report->screen, suite);
    fputs(sort->remarks, report->screen);
    if (status == SB_CASE_OK) {
        print_undeclared(report->screen, suite);
        print_gaps(report->screen, suite);
        fputs(sort->not_tried, report->screen);
    }
    report->sorts[status]++;
    if (status == SB_CASE_SKIPPED && suite->tester->sort.named)
        report->unchecked = suite->algo->name;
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
    if (failed || !report->unchecked)
        return failed ? SB_EXIT_WRONG : SB_EXIT_OK;
    sb_set_error(error, SB_EXIT_USAGE,
                 "no case could run for '%s': compare the options with `sortbench list algos`",
                 report->unchecked);
    return SB_EXIT_USAGE;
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
