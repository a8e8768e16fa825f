#include "harness/records/junit.h"

#include "base/output_file.h"
#include "harness/records/record.h"

#include <stdlib.h>
#include <string.h>

struct sb_junit {
    sb_output_file file;
    const char *suite;
    FILE *tests; /* held in memory, since their totals come first */
    char *tests_text;
    size_t tests_length;
    size_t outcomes[SB_JUNIT_SKIPPED + 1];
    size_t total;
    double seconds;
};

sb_junit *sb_junit_open(const char *path, const char *suite, sb_error *error) {
    sb_junit *junit = calloc(1, sizeof *junit);
    if (!junit || !(junit->tests = open_memstream(&junit->tests_text, &junit->tests_length))) {
        (void)SB_OUT_OF_MEMORY(error);
        free(junit);
        return NULL;
    }
    junit->suite = suite;
    if (sb_open_output(path, &junit->file, error))
        return junit;
    fclose(junit->tests);
    free(junit->tests_text);
    free(junit);
    return NULL;
}

void sb_print_markup_text(FILE *stream, const char *text) {
    json_t *utf8 = sb_json_text(text);
    for (const char *c = utf8 ? json_string_value(utf8) : "?"; *c; c++) {
        if (strchr("<>&\"'\t\n", *c))
            fprintf(stream, "&#%d;", *c);
        else
            fputc((unsigned char)*c < ' ' ? '?' : *c, stream);
    }
    json_decref(utf8);
}

static void print_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    sb_print_markup_text(stream, value);
    fputc('"', stream);
}

static void print_outcome(FILE *stream, sb_junit_outcome outcome, const char *message) {
    static const char *const tags[] = {"system-out", "failure", "error", "skipped"};
    char headline[512];
    snprintf(headline, sizeof headline, "%.*s", (int)strcspn(message, "\n"), message);
    fprintf(stream, "<%s", tags[outcome]);
    if (outcome != SB_JUNIT_PASSED)
        print_attribute(stream, "message", headline);
    fputc('>', stream);
    sb_print_markup_text(stream, message);
    fprintf(stream, "</%s>", tags[outcome]);
}

void sb_junit_add(sb_junit *junit, const sb_junit_test *test) {
    junit->outcomes[test->outcome]++;
    junit->total++;
    junit->seconds += test->seconds;
    fputs("    <testcase", junit->tests);
    print_attribute(junit->tests, "classname", test->group);
    print_attribute(junit->tests, "name", test->name);
    fprintf(junit->tests, " time=\"%.3f\">", test->seconds);
    if (test->message || test->outcome != SB_JUNIT_PASSED)
        print_outcome(junit->tests, test->outcome, test->message ? test->message : "");
    fputs("</testcase>\n", junit->tests);
}

static void print_report(const sb_junit *junit, FILE *stream) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", stream);
    print_attribute(stream, "name", junit->suite);
    fprintf(stream,
            " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
            junit->total, junit->outcomes[SB_JUNIT_FAILED], junit->outcomes[SB_JUNIT_ERROR],
            junit->outcomes[SB_JUNIT_SKIPPED], junit->seconds);
    fwrite(junit->tests_text, 1, junit->tests_length, stream);
    fputs("  </testsuite>\n</testsuites>\n", stream);
}

bool sb_junit_close(sb_junit *junit, sb_error *error) {
    const bool intact = !ferror(junit->tests);
    bool ok = (fclose(junit->tests) == 0 && intact) || SB_OUT_OF_MEMORY(error);
    if (ok) {
        print_report(junit, junit->file.stream);
        ok = sb_commit_output(&junit->file, error);
    }
    sb_discard_output(&junit->file);
    free(junit->tests_text);
    free(junit);
    return ok;
}
