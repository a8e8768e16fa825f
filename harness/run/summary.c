#include "harness/run/summary.h"

#include "base/paths.h"
#include "harness/analysis/winners.h"
#include "harness/device/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A sort's cases are counted by status, with two kinds of skipped case apart from the rest. */
enum { LACKS_MEMORY = SB_CASE_STATUS_COUNT, TOO_SLOW, KIND_COUNT };

typedef struct sb_tally {
    size_t counts[KIND_COUNT];
    size_t first[KIND_COUNT]; /* among the records */
    bool ran;
    uint64_t least_host_ns, most_host_ns; /* of a Python function on a GPU */
} sb_tally;

bool sb_open_summary(sb_summary *s, const sb_plan *plan, const sb_run_record *run, const char *path,
                     sb_error *error) {
    *s = (sb_summary){.plan = plan, .path = path};
    s->tallies = calloc(plan->sorts.count, sizeof *s->tallies);
    return (s->tallies || SB_OUT_OF_MEMORY(error)) && sb_records_add_run(&s->records, run, error);
}

void sb_free_summary(sb_summary *s) {
    sb_records_free(&s->records);
    free(s->tallies);
}

static size_t kind_of(const sb_case_record *record) {
    if (record->status != SB_CASE_SKIPPED)
        return record->status;
    if (strncmp(record->detail, SB_TOO_SLOW, strlen(SB_TOO_SLOW)) == 0)
        return TOO_SLOW;
    return record->lacks_memory ? LACKS_MEMORY : (size_t)SB_CASE_SKIPPED;
}

bool sb_add_to_summary(sb_summary *s, size_t sort, const sb_case_record *record, sb_error *error) {
    const size_t bytes = record->sample_count * sizeof(double);
    double *samples = bytes ? malloc(bytes) : NULL;
    if (bytes && !samples)
        return SB_OUT_OF_MEMORY(error);
    sb_case_record copy = *record;
    copy.samples_ns = bytes ? memcpy(samples, record->samples_ns, bytes) : NULL;
    if (!sb_records_add_case(&s->records, copy, error)) {
        free(samples);
        return false;
    }
    sb_tally *tally = &s->tallies[sort];
    if (tally->counts[kind_of(record)]++ == 0)
        tally->first[kind_of(record)] = s->records.case_count - 1;
    tally->ran |= record->status != SB_CASE_SKIPPED;
    if (record->host_ns && (record->host_ns < tally->least_host_ns || !tally->least_host_ns))
        tally->least_host_ns = record->host_ns;
    if (record->host_ns > tally->most_host_ns)
        tally->most_host_ns = record->host_ns;
    s->counts[record->status]++;
    return true;
}

static size_t count_failures(const sb_summary *s) {
    size_t failures = 0;
    for (sb_case_status status = 0; status < SB_CASE_STATUS_COUNT; status++)
        failures += sb_counts_as_failure(status, s->plan->request->strict) ? s->counts[status] : 0;
    return failures;
}

/* ---- Progress ---- */

static const char erase_line[] = "\r\033[K";

void sb_start_progress(sb_summary *s) {
    const sb_plan *plan = s->plan;
    const sb_device_info *device = &plan->device;
    s->started_ns = s->shown_ns = sb_now_ns();
    if (plan->sorts.note[0])
        fprintf(stderr, "%s\n", plan->sorts.note);
    if (plan->request->quiet)
        return;
    bool on_host = true;
    for (size_t i = 0; i < plan->sorts.count; i++)
        on_host &= plan->sorts.entries[i].algo->target == SB_ON_HOST;
    if (device->why_no_gpu[0] && !on_host)
        fprintf(stderr, "No GPU (%s): GPU sorts are checked on the emulator, and not timed.\n",
                device->why_no_gpu);
    if (on_host)
        fputs("Host", stderr);
    else if (sb_target_is_gpu(device->target))
        fprintf(stderr, "%s (%s)", device->name, device->architecture);
    else
        fprintf(stderr, "Emulator (%u lanes)", device->warp_size);
    fprintf(stderr, ", seed %" PRIu64 ": %zu of %zu cases to run, into %s\n",
            plan->request->setup.seed, s->cases, plan->input_count * plan->sorts.count,
            sb_is_standard_stream(s->path) ? "standard output" : s->path);
}

static void draw_bar(double done, const char *line) {
    enum { WIDTH = 20, USUAL_COLUMNS = 80 };
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const int room = (size.ws_col ? size.ws_col : USUAL_COLUMNS) - WIDTH - 4;
    fprintf(stderr, "%s[%-*.*s] %.*s", erase_line, WIDTH, (int)(WIDTH * done),
            "####################", room > 0 ? room : 0, line);
}

void sb_show_progress(sb_summary *s, const sb_axes *latest, double cost) {
    static const double bar_period = 0.1, line_period = 5;
    s->cases_done++;
    s->cost_done += cost;
    const uint64_t now_ns = sb_now_ns();
    const double waited = (double)(now_ns - s->shown_ns) / 1e9;
    if (s->plan->request->quiet || waited < bar_period ||
        (waited < line_period && !isatty(STDERR_FILENO)))
        return;
    s->shown_ns = now_ns;
    const double done = fmin(s->cost_done / s->cost, 1);
    const long left = lround(ceil((double)(now_ns - s->started_ns) / 1e9 * (1 - done) / done));
    sb_label line = {""};
    sb_extend_label(&line, "%3d%%  %ld:%02ld left  %zu/%zu cases", (int)(100 * done), left / 60,
                    left % 60, s->cases_done, s->cases);
    if (count_failures(s))
        sb_extend_label(&line, ", %zu failed", count_failures(s));
    sb_extend_label(&line, "  %s n=%s", sb_workload_label(latest).text,
                    sb_size_text(latest->n).text);
    if (isatty(STDERR_FILENO))
        draw_bar(done, line.text);
    else
        fprintf(stderr, "%s\n", line.text);
}

void sb_end_progress(const sb_summary *s) {
    if (s->shown_ns != s->started_ns && isatty(STDERR_FILENO))
        fputs(erase_line, stderr);
}

/* ---- The end ---- */

/* The first case of a kind, and how many more there are. */
static void print_kind(FILE *stream, const sb_summary *s, const sb_tally *tally, size_t kind) {
    const sb_case_record *record = &s->records.cases[tally->first[kind]];
    const char *detail = record->detail ? record->detail : "";
    const char *mark = strstr(detail, SB_REPEAT_MARK);
    fprintf(stream, "%s: %.*s\n", sb_trouble_label(&record->axes, record->status).text,
            (int)(mark ? (size_t)(mark - detail) : strlen(detail)), detail);
    if (mark)
        fprintf(stream, "  repeat: %s\n", mark + strlen(SB_REPEAT_MARK));
    if (tally->counts[kind] > 1)
        fprintf(stream, "  and %zu more like it\n", tally->counts[kind] - 1);
}

static void print_failures(FILE *stream, const sb_summary *s) {
    enum { MOST_SHOWN = 12 };
    size_t shown = 0, hidden = 0;
    for (const sb_tally *t = s->tallies; t < s->tallies + s->plan->sorts.count; t++) {
        for (sb_case_status status = 0; status < SB_CASE_STATUS_COUNT; status++) {
            if (t->counts[status] == 0 || !sb_counts_as_failure(status, s->plan->request->strict))
                continue;
            if (shown++ < MOST_SHOWN)
                print_kind(stream, s, t, status);
            else
                hidden += t->counts[status];
        }
    }
    if (hidden)
        fprintf(stream, "%zu more failures, of other sorts, are in the records\n", hidden);
}

static void print_counts(FILE *stream, const sb_summary *s) {
    const size_t total = s->records.case_count;
    fprintf(stream, "%zu case%s: %zu ok", total, total == 1 ? "" : "s", s->counts[SB_CASE_OK]);
    for (sb_case_status status = SB_CASE_WRONG; status < SB_CASE_STATUS_COUNT; status++)
        if (s->counts[status] || status == SB_CASE_WRONG)
            fprintf(stream, ", %zu %s", s->counts[status], sb_case_status_names[status]);
    fputc('\n', stream);
}

void sb_print_interruption(const sb_summary *s) {
    fputc('\n', stderr);
    print_counts(stderr, s);
    print_failures(stderr, s);
    if (!sb_is_standard_stream(s->path)) {
        fputs("Interrupted. To carry on, run the same sweep with --resume --out ", stderr);
        sb_print_shell_word(stderr, s->path);
        fputc('\n', stderr);
    }
}

/* A sort that the user named, or one from a plug-in of which nothing else ran. Only a whole sweep
 * can tell, since a part of one may fairly hold nothing for a sort. */
static bool was_asked_in_vain(const sb_summary *s, size_t sort) {
    const sb_request *request = s->plan->request;
    const sb_catalog *sorts = &s->plan->sorts;
    const sb_entry *entry = &sorts->entries[sort];
    if (s->tallies[sort].ran || request->shard_count > 1 || !request->choices)
        return false;
    bool sibling_ran = false;
    for (size_t i = 0; i < sorts->count; i++)
        sibling_ran |= sorts->entries[i].plugin == entry->plugin && s->tallies[i].ran;
    return entry->named || (entry->plugin && !sibling_ran);
}

/* The skipped case that best says why a sort ran none. */
static const sb_case_record *telling_skip(const sb_summary *s, const sb_tally *tally) {
    const size_t kind = tally->counts[LACKS_MEMORY] ? LACKS_MEMORY
                        : tally->counts[TOO_SLOW]   ? TOO_SLOW
                                                    : SB_CASE_SKIPPED;
    return &s->records.cases[tally->first[kind]];
}

/* A built-in sort may be named only for comparison, but a plug-in is what the user came to test. */
static sb_exit report_idle_sorts(FILE *stream, const sb_summary *s, sb_error *error) {
    sb_exit code = SB_EXIT_OK;
    for (size_t sort = 0; sort < s->plan->sorts.count; sort++) {
        if (!was_asked_in_vain(s, sort))
            continue;
        const sb_entry *entry = &s->plan->sorts.entries[sort];
        const sb_case_record *skip = telling_skip(s, &s->tallies[sort]);
        fprintf(stream, "%s ran no case. At %s n=%s: %s\n", entry->algo->name,
                sb_workload_label(&skip->axes).text, sb_size_text(skip->axes.n).text, skip->detail);
        if (entry->plugin)
            sb_set_error(error, code = SB_EXIT_USAGE, "'%s' from %s ran no case, so it is untested",
                         entry->algo->name, entry->plugin);
    }
    return code;
}

static void print_undefined(FILE *stream, const sb_summary *s) {
    if (s->counts[SB_CASE_UNDEFINED] == 0 || s->plan->request->strict)
        return;
    fputs("Undefined means not judged: the input has a NaN, which is outside the contract of a sort"
          "\nthat compares with <. --strict fails such cases. The sorts:",
          stream);
    for (size_t sort = 0; sort < s->plan->sorts.count; sort++)
        if (s->tallies[sort].counts[SB_CASE_UNDEFINED])
            fprintf(stream, " %s", s->plan->sorts.entries[sort].algo->name);
    fputc('\n', stream);
}

/* Most skipped cases are routine, so only those that may surprise are shown. */
static void print_skipped(FILE *stream, const sb_summary *s) {
    if (s->counts[SB_CASE_SKIPPED])
        fputs("Skipped means not run: mostly a type or size that the sort does not take, or a size "
              "too slow\nfor it or for the emulator. Each record's \"detail\" gives the cause.\n",
              stream);
    for (size_t sort = 0; sort < s->plan->sorts.count; sort++) {
        const sb_tally *tally = &s->tallies[sort];
        const sb_entry *entry = &s->plan->sorts.entries[sort];
        if (was_asked_in_vain(s, sort))
            continue;
        if (tally->counts[SB_CASE_SKIPPED] && (entry->named || entry->plugin))
            print_kind(stream, s, tally, SB_CASE_SKIPPED);
        if (tally->counts[LACKS_MEMORY])
            print_kind(stream, s, tally, LACKS_MEMORY);
    }
}

static void print_host_times(FILE *stream, const sb_summary *s) {
    for (size_t sort = 0; sort < s->plan->sorts.count; sort++) {
        const sb_tally *tally = &s->tallies[sort];
        if (!tally->most_host_ns)
            continue;
        fprintf(stream, "%s also spends ", s->plan->sorts.entries[sort].algo->name);
        if (tally->least_host_ns < tally->most_host_ns)
            fprintf(stream, "%s to ", sb_duration_text((double)tally->least_host_ns).text);
        fprintf(stream, "%s a call in Python, which its times leave out.\n",
                sb_duration_text((double)tally->most_host_ns).text);
    }
}

static bool print_findings(FILE *stream, sb_summary *s, sb_error *error) {
    if (!sb_records_sort(&s->records, error) || !sb_summarise_winners(stream, &s->records, error))
        return false;
    print_host_times(stream, s);
    if (!sb_is_standard_stream(s->path)) {
        fputs("\nFor figures: sortbench report ", stream);
        sb_print_shell_word(stream, s->path);
        fputs(" --out results/report\n", stream);
    }
    if (s->counts[SB_CASE_UNDEFINED] || s->counts[SB_CASE_SKIPPED])
        fputc('\n', stream);
    print_undefined(stream, s);
    print_skipped(stream, s);
    return true;
}

sb_exit sb_conclude(sb_summary *s, sb_error *error) {
    const sb_request *request = s->plan->request;
    if (s->counts[SB_CASE_SKIPPED] == s->records.case_count && request->shard_count == 1) {
        const sb_case_record *skip = s->records.case_count ? telling_skip(s, s->tallies) : NULL;
        sb_set_error(error, SB_EXIT_USAGE, "no case could run; %s: %s",
                     skip ? sb_trouble_label(&skip->axes, skip->status).text : "the sweep",
                     skip ? skip->detail : "it is empty");
        return SB_EXIT_USAGE;
    }
    FILE *stream = request->quiet || sb_is_standard_stream(s->path) ? stderr : stdout;
    if (!request->quiet)
        print_counts(stream, s);
    print_failures(stream, s);
    sb_exit code = report_idle_sorts(stream, s, error);
    if (!request->quiet && !print_findings(stream, s, error))
        code = error->code;
    return count_failures(s) ? SB_EXIT_WRONG : code;
}
