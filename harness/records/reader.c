#include "harness/records/reader.h"

#include "base/paths.h"

#include <stdlib.h>

/* Makes room for one more item, doubling whenever the count reaches a power of two. */
static void *make_room(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, size);
}

bool sb_records_add_run(sb_records *records, const sb_run_record *run, sb_error *error) {
    const sb_run_record **runs = make_room(records->runs, records->run_count, sizeof(void *));
    if (!runs)
        return SB_OUT_OF_MEMORY(error);
    records->runs = runs;
    sb_run_record *copy = malloc(sizeof *copy);
    if (!copy)
        return SB_OUT_OF_MEMORY(error);
    *copy = *run;
    runs[records->run_count++] = copy;
    return true;
}

bool sb_records_add_case(sb_records *records, sb_case_record record, sb_error *error) {
    sb_case_record *cases = make_room(records->cases, records->case_count, sizeof record);
    if (!cases)
        return SB_OUT_OF_MEMORY(error);
    record.run = records->runs[records->run_count - 1];
    records->cases = cases;
    cases[records->case_count++] = record;
    return true;
}

static bool add_record(sb_records *records, const json_t *object, bool in_run, sb_error *error) {
    const char *type = json_string_value(json_object_get(object, "type"));
    sb_run_record run = {0};
    if (type && strcmp(type, "run") == 0)
        return sb_decode_run(object, &run, error) && sb_records_add_run(records, &run, error);
    if (!type || strcmp(type, "case") != 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "not a record: \"type\" must be \"run\" or \"case\"");
    if (!in_run)
        return SB_FAIL(error, SB_EXIT_USAGE, "a case comes before any run line");
    sb_case_record record = {0};
    if (sb_decode_case(object, &record, error) && sb_records_add_case(records, record, error))
        return true;
    free((void *)record.samples_ns);
    return false;
}

typedef struct source {
    const char *name;
    size_t line_number;
    size_t runs_before;
} source;

static bool read_line(sb_records *records, const source *from, const char *line, size_t length,
                      sb_error *error) {
    const size_t mark = sb_byte_order_mark(line, length); /* on any line, since `cat` merges */
    line += mark;
    length -= mark;
    if (strspn(line, " \t\r\n") == length)
        return true;
    if (strncmp(line, "\xff\xfe", 2) == 0 || strncmp(line, "\xfe\xff", 2) == 0)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "%s:%zu: it has the byte-order mark of UTF-16, and records are UTF-8; "
                       "convert it with `iconv -f UTF-16 -t UTF-8`",
                       from->name, from->line_number);
    json_error_t syntax;
    json_t *object = json_loadb(line, length, JSON_DECODE_INT_AS_REAL, &syntax);
    if (!object && line[0] == '{' && line[length - 1] != '\n') {
        fprintf(stderr, "sortbench: %s:%zu: the last line is cut off; the rest was read\n",
                from->name, from->line_number);
        records->cut_off = true;
        return true;
    }
    sb_error cause;
    const bool ok =
        object ? add_record(records, object, records->run_count > from->runs_before, &cause)
               : SB_FAIL(&cause, SB_EXIT_USAGE, "not JSON: %s", syntax.text);
    json_decref(object);
    return ok ||
           SB_FAIL(error, cause.code, "%s:%zu: %s", from->name, from->line_number, cause.message);
}

static bool read_lines(sb_records *records, FILE *stream, const char *name, sb_error *error) {
    source from = {.name = name, .runs_before = records->run_count};
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    bool ok = true;
    while (ok && (length = getline(&line, &capacity, stream)) > 0) {
        from.line_number++;
        ok = read_line(records, &from, line, (size_t)length, error);
    }
    if (ok && !feof(stream))
        ok = SB_FAIL_FILE(error, "read", name);
    free(line);
    return ok;
}

static int compare_cases(const void *left, const void *right) {
    const sb_case_record *a = *(const sb_case_record *const *)left;
    const sb_case_record *b = *(const sb_case_record *const *)right;
    const int order = sb_compare_axes(&a->axes, &b->axes);
    return order ? order : SB_COMPARE(a, b);
}

bool sb_records_sort(sb_records *records, sb_error *error) {
    free(records->sorted);
    records->sorted = calloc(records->case_count + 1, sizeof(void *));
    if (!records->sorted)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < records->case_count; i++)
        records->sorted[i] = &records->cases[i];
    qsort(records->sorted, records->case_count, sizeof(void *), compare_cases);
    return true;
}

static bool read_file(sb_records *records, const char *path, sb_error *error) {
    if (sb_is_standard_stream(path))
        return read_lines(records, stdin, "standard input", error);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return SB_FAIL_FILE(error, "read", path);
    const bool ok = read_lines(records, stream, path, error);
    fclose(stream);
    return ok;
}

bool sb_records_read(sb_records *records, const char *path, sb_error *error) {
    return read_file(records, path, error) && sb_records_sort(records, error);
}

bool sb_records_read_all(sb_records *records, char *const *paths, size_t count, sb_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!read_file(records, paths[i], error))
            return false;
    return sb_records_sort(records, error);
}

sb_repeats sb_repeats_at(const sb_records *records, size_t first) {
    sb_repeats repeats = {records->sorted + first, 1};
    while (first + repeats.count < records->case_count &&
           sb_compare_axes(&repeats.records[0]->axes, &repeats.records[repeats.count]->axes) == 0)
        repeats.count++;
    return repeats;
}

sb_repeats sb_records_find(const sb_records *records, const sb_axes *axes) {
    size_t first = 0, end = records->case_count;
    while (first < end) {
        const size_t middle = first + (end - first) / 2;
        if (sb_compare_axes(&records->sorted[middle]->axes, axes) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    if (first == records->case_count || sb_compare_axes(&records->sorted[first]->axes, axes) != 0)
        return (sb_repeats){0};
    return sb_repeats_at(records, first);
}

bool sb_records_filter(sb_records *records, bool (*keep)(const sb_case_record *, const void *),
                       const void *context, sb_error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < records->case_count; i++)
        if (keep(&records->cases[i], context))
            records->cases[kept++] = records->cases[i];
        else
            free((void *)records->cases[i].samples_ns);
    records->case_count = kept;
    return sb_records_sort(records, error);
}

void sb_records_free(sb_records *records) {
    for (size_t i = 0; i < records->run_count; i++)
        free((void *)records->runs[i]);
    for (size_t i = 0; i < records->case_count; i++)
        free((void *)records->cases[i].samples_ns);
    free(records->runs);
    free(records->cases);
    free(records->sorted);
    *records = (sb_records){0};
}
