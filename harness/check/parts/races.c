/* A race on shared memory can go the right way on every run, so no output shows it. This part runs
 * itself again, briefly, under compute-sanitizer's racecheck, which watches the accesses. */
#include "harness/check/parts/races.h"

#include "harness/check/suite.h"

#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_WATCHED = 1 << 18, LONGEST_LINE = 600, MOST_LINES = 3 };

static const char *line_at(const char *output, const char *within) {
    while (within > output && within[-1] != '\n')
        within--;
    within += strspn(within, "= ");
    return sb_intern_format("%.*s", (int)sb_least(strcspn(within, "\n"), LONGEST_LINE), within);
}

static const char *first_hazard(const char *output, const char *at) {
    const char *text = sb_intern_format("    %s\n", line_at(output, at));
    for (int line = 1; line < MOST_LINES && (at = strchr(at, '\n')); line++) {
        const char *next = line_at(output, ++at);
        if (strncmp(next, "and ", 4) != 0)
            break;
        text = sb_intern_format("%s    %s\n", text, next);
    }
    return text;
}

sb_race_report sb_read_racecheck(sb_command_result result) {
    const char *output = result.output, *at = strstr(output, "Race reported between");
    if (at)
        return (sb_race_report){SB_RACE, first_hazard(output, at)};
    if ((at = strstr(output, ": wrong at ")))
        return (sb_race_report){SB_RACE, sb_intern_format("    %s\n", line_at(output, at))};
    const char *complaint = strstr(output, "========= Error");
    if (!complaint && result.status == 0 && strstr(output, "1 passed, 0 failed") &&
        strstr(output, "RACECHECK SUMMARY: 0 hazards"))
        return (sb_race_report){SB_NO_RACE, ""};
    const char *const causes[] = {complaint, strstr(output, ": timeout at "),
                                  strstr(output, ": crashed at "), strstr(output, "sortbench: "),
                                  strstr(output, "SUMMARY: ")};
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (causes[i])
            return (sb_race_report){SB_RACES_UNKNOWN, line_at(output, causes[i])};
    return (sb_race_report){SB_RACES_UNKNOWN, output[0] ? line_at(output, output) : "no output"};
}

/* Null if it is neither on the PATH nor in the toolkit. */
static const char *find_tool(void) {
    const char *path = getenv("PATH"), *home = getenv("CUDA_HOME");
    const char *folders =
        sb_intern_format("%s:%s/bin:", path ? path : "", home ? home : "/usr/local/cuda");
    for (const char *end; (end = strchr(folders, ':')); folders = end + 1) {
        const char *tool =
            sb_intern_format("%.*s/compute-sanitizer", (int)(end - folders), folders);
        if (access(tool, X_OK) == 0)
            return tool;
    }
    return NULL;
}

/* The tool makes a kernel a hundred times slower, so each path gets few tests: one for each layout
 * and operation while they are short, with keys that tie and keys that do not. */
static void try_each_kernel(sb_suite *suite) {
    const sb_axis_sets *sets = &suite->sets;
    SB_FOR_EACH_SAMPLE(length, suite) {
        if (length > LONGEST_WATCHED && !suite->sizes_given) {
            suite->tally.not_tried = "races in longer inputs than 2^18 keys";
            break;
        }
        sb_try(suite, SB_ALWAYS, sb_draw_telling(suite, length));
        SB_FOR_EACH(sb_op, op, sets->ops) {
            sb_test test = sb_draw(suite, length);
            sb_use_op(suite, &test, op);
            sb_prefer_values(suite, &test);
            sb_use_distribution(suite, &test, "specials");
            const bool cheap = length <= 4 * suite->effort->cheap;
            sb_try(suite, cheap && op == sb_first(sets->ops) ? SB_ALWAYS : SB_SOMETIMES, test);
        }
    }
}

static void report_race(sb_suite *suite, const char *hazard, const char *command) {
    sb_finding *finding = &suite->finding;
    const sb_case nothing = {.key = (sb_key)sb_first(suite->sets.keys), .file_name = "racecheck"};
    *finding = (sb_finding){
        .label = sb_intern_format("%s: wrong", suite->algo->name),
        .axes = sb_case_axes(&nothing, suite->algo),
        .diagnosis = {sb_races_and_hangs,
                      "compute-sanitizer watched its accesses to shared memory"},
        .table = hazard,
        .repeat = command,
        .repeats = true,
    };
    sb_convict(&finding->verdict, SB_FLAW_RACE, SB_NOWHERE, "it fails under racecheck");
}

void sb_part_races(sb_suite *suite) {
    static const char options[] = "--tool racecheck --target-processes all --print-limit 4";
    const sb_check_request *request = suite->tester->request;
    sb_part_tally *tally = &suite->tally;
    if (suite->algo->target != SB_ON_CUDA) {
        tally->not_tried =
            sb_target_is_emulator(suite->algo->target)
                ? "races that the emulator's orders of threads do not show"
                : "races that leave the output right (racecheck needs an NVIDIA GPU)";
        return;
    }
    if (request->setup.unguarded) { /* a tool is watching already */
        try_each_kernel(suite);
        return;
    }
    const char *tool = request->quick ? NULL : find_tool();
    if (!tool) {
        tally->not_tried =
            request->quick
                ? "races, which were not looked for (--quick)"
                : "races, which were not looked for (compute-sanitizer is not installed)";
        return;
    }
    const char *command = sb_intern_format("%s --unguarded --timeout %g",
                                           sb_suite_command(suite->tester, SB_BIT(tally->part)),
                                           3 * request->setup.timeout);
    const char *watcher = sb_intern_format("%s %s ", sb_shell_word(tool), options);
    const sb_race_report report =
        sb_read_racecheck(sb_run_check_command(watcher, command, "--no-shrink"));
    if (report.answer == SB_RACES_UNKNOWN) {
        tally->not_tried =
            sb_intern_format("races, since racecheck gave no answer (%s)", report.text);
        return;
    }
    tally->cases = tally->runs = 1;
    if (report.answer == SB_RACE)
        report_race(suite, report.text,
                    sb_intern_format("%s--error-exitcode 1 %s", watcher, command));
    else
        tally->remark =
            suite->sizes_given
                ? "racecheck found no race on shared memory"
                : "racecheck found no race on shared memory, in a sample of up to 2^18 keys";
}
