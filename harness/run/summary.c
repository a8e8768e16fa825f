#include "harness/run/summary.h"

#include "base/paths.h"
#include "harness/run/winners.h"

#include <inttypes.h>

static bool only_host_sorts(const sb_catalog *catalog) {
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->entries[i].algo->target != SB_ON_HOST)
            return false;
    return true;
}

void sb_print_heading(const sb_plan *plan, size_t left, const char *destination) {
    const sb_device_info *device = &plan->device;
    const bool on_host = only_host_sorts(&plan->catalog);
    if (device->why_no_gpu[0] && !on_host)
        fprintf(stderr, "No GPU (%s): GPU sorts are checked on the emulator, and not timed.\n",
                device->why_no_gpu);
    if (plan->catalog.note[0])
        fprintf(stderr, "%s\n", plan->catalog.note);
    if (on_host)
        fputs("Host", stderr);
    else if (sb_target_is_gpu(device->target))
        fprintf(stderr, "%s (%s)", device->name, device->architecture);
    else
        fprintf(stderr, "Emulator (%u lanes)", device->warp_size);
    fprintf(stderr, ", seed %" PRIu64 ": %zu of %zu cases to run, into %s\n",
            plan->request->setup.seed, left, plan->case_count, destination);
}

void sb_print_summary(const sb_plan *plan, const sb_tally *tally, const char *path) {
    const sb_request *request = plan->request;
    const bool records_on_stdout = sb_is_standard_stream(path);
    FILE *stream = records_on_stdout || request->quiet ? stderr : stdout;
    sb_print_failures(stream, tally, request->strict);
    if (request->quiet)
        return;
    sb_print_other_troubles(stream, tally, request->strict);
    sb_print_counts(stream, tally);
    if (tally->counts[SB_CASE_SKIPPED])
        fputs("Skipped means not run: mostly a type or size that the sort does not take, or a size "
              "too slow\nfor it or for the emulator. Each record's \"detail\" gives the cause.\n",
              stream);
    sb_print_winners(stream, plan);
    if (!records_on_stdout) {
        fputs("\nFor figures: sortbench report ", stream);
        sb_print_shell_word(stream, path);
        fputs(" --out results/report\n", stream);
    }
}

void sb_print_interruption(const sb_plan *plan, const sb_tally *tally, const char *path) {
    fputc('\n', stderr);
    sb_print_failures(stderr, tally, plan->request->strict);
    sb_print_counts(stderr, tally);
    if (!sb_is_standard_stream(path)) {
        fputs("Interrupted. To carry on, run the same sweep with --resume --out ", stderr);
        sb_print_shell_word(stderr, path);
        fputc('\n', stderr);
    }
}
