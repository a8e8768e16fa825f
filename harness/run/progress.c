#include "harness/run/progress.h"

#include "base/text.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, USUAL_COLUMNS = 80 };
static const uint64_t bar_period_ns = 100000000;
static const uint64_t line_period_ns = 5000000000;
static const char erase_line[] = "\r\033[K";

sb_progress sb_progress_start(FILE *stream, size_t cases, double cost, uint64_t now_ns) {
    return (sb_progress){.stream = stream,
                         .terminal = isatty(fileno(stream)),
                         .cases = cases,
                         .cost = cost,
                         .started_ns = now_ns,
                         .shown_ns = now_ns};
}

static int columns(FILE *terminal) {
    struct winsize size = {0};
    ioctl(fileno(terminal), TIOCGWINSZ, &size);
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

static void show(const sb_progress *progress, const sb_axes *latest) {
    const double done = fmin(progress->cost_done / progress->cost, 1);
    const double seconds = (double)(progress->shown_ns - progress->started_ns) / 1e9;
    const unsigned long left = (unsigned long)ceil(seconds * (1 - done) / done);
    const sb_text failed = sb_format(", %zu failed", progress->failures);
    char line[1024];
    snprintf(line, sizeof line, "%3d%%  %lu:%02lu left  %zu/%zu cases%s  %s n=%s",
             (int)(100 * done), left / 60, left % 60, progress->cases_done, progress->cases,
             progress->failures ? failed.text : "", sb_workload_label(latest).text,
             sb_size_text(latest->n).text);
    if (!progress->terminal) {
        fprintf(progress->stream, "%s\n", line);
        return;
    }
    const int room = columns(progress->stream) - BAR_WIDTH - 4;
    fprintf(progress->stream, "%s[%-*.*s] %.*s", erase_line, BAR_WIDTH, (int)(BAR_WIDTH * done),
            "####################", room > 0 ? room : 0, line);
}

void sb_progress_add(sb_progress *progress, const sb_case_record *record, double cost,
                     uint64_t now_ns) {
    progress->cases_done++;
    progress->cost_done += cost;
    progress->failures += sb_case_failed(record->status);
    const uint64_t period_ns = progress->terminal ? bar_period_ns : line_period_ns;
    if (progress->stream && now_ns - progress->shown_ns >= period_ns) {
        progress->shown_ns = now_ns;
        show(progress, &record->axes);
    }
}

void sb_progress_end(const sb_progress *progress) {
    if (progress->terminal)
        fputs(erase_line, progress->stream);
}
