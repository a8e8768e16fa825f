#include "harness/check/command.h"

#include "base/python.h"
#include "harness/check/suite.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { LONGEST_OUTPUT = 1 << 16, MOST_SHIFT = 255 };

static const char *const fences[] = {"none", "end", "start"};
static const char *const scratches[] = {"poisoned", "ones", "zeroed", "used", "short"};

#define CONDITION(name, member, ...)                                                               \
    { name, offsetof(sb_conditions, member), sizeof((sb_conditions){0}.member), __VA_ARGS__ }

static const struct condition {
    const char *name;
    size_t offset;
    unsigned bytes;
    uint64_t most;             /* 1 for a flag */
    uint64_t plain;            /* which, like 0, is left unsaid */
    const char *const *values; /* for an enum */
} known[] = {
    CONDITION("input-shift", input_shift, .most = MOST_SHIFT),
    CONDITION("output-shift", output_shift, .most = MOST_SHIFT),
    CONDITION("value-shift", value_shift, .most = MOST_SHIFT),
    CONDITION("fence", fence, .most = SB_FENCE_START, .values = fences),
    CONDITION("scratch", scratch, .most = SB_SCRATCH_SHORT, .values = scratches),
    CONDITION("graph", graph, .most = 1),
    CONDITION("late-input", late_input, .most = 1),
    CONDITION("padding-values", padding_values, .most = 1),
    CONDITION("indices-only", indices_only, .most = 1),
    CONDITION("runs", runs, .most = UINT32_MAX, .plain = 1),
    CONDITION("streams", streams, .most = SB_MAX_STREAMS, .plain = 1),
    CONDITION("schedule", schedule, .most = UINT64_MAX),
};
enum { KNOWN = sizeof known / sizeof *known };

static bool parse_condition(char *text, sb_conditions *conditions, sb_error *error) {
    const char *names[KNOWN + 1] = {[KNOWN] = "plain"}, *name = strsep(&text, "=");
    for (size_t i = 0; i < KNOWN; i++)
        names[i] = known[i].name;
    size_t index = 0;
    if (!sb_find_name("condition", name, names, KNOWN + 1, &index, error))
        return false;
    const bool is_flag = index == KNOWN || known[index].most == 1;
    if (is_flag != !text)
        return SB_FAIL(error, SB_EXIT_USAGE, "the condition %s %s", name,
                       is_flag ? "takes no value" : "needs a value after =");
    if (index == KNOWN)
        return true;
    const struct condition *c = &known[index];
    uint64_t value = 1;
    if (c->values && !sb_find_name(name, text, c->values, c->most + 1, &index, error))
        return false;
    if (c->values)
        value = index;
    else if (text && !sb_parse_number(name, text, c->plain, c->most, &value, error))
        return false;
    sb_store_bits((char *)conditions + c->offset, c->bytes, 0, value);
    return true;
}

bool sb_parse_conditions(const char *list, sb_conditions *conditions, sb_error *error) {
    char *copy = strdup(list);
    bool ok = copy || SB_OUT_OF_MEMORY(error);
    for (char *rest = copy; ok && rest;)
        ok = parse_condition(strsep(&rest, ","), conditions, error);
    free(copy);
    return ok;
}

const char *sb_conditions_text(const sb_conditions *conditions) {
    sb_label text = {""};
    for (const struct condition *c = known; c < known + KNOWN; c++) {
        const uint64_t value = sb_load_bits((const char *)conditions + c->offset, c->bytes, 0);
        if (value <= c->plain)
            continue;
        sb_extend_label(&text, ",%s", c->name);
        if (c->most > 1)
            sb_extend_label(&text, "=%s",
                            c->values ? c->values[value] : sb_format("%" PRIu64, value).text);
    }
    return text.text[0] ? sb_intern(text.text + 1) : "plain";
}

const char *sb_shell_word(const char *word) {
    sb_builder text;
    sb_print_shell_word(sb_begin_text(&text), word);
    return sb_end_text(&text);
}

const char *sb_test_command(sb_tester *tester, const sb_test *test, const char *input) {
    sb_builder text;
    FILE *stream = sb_begin_text(&text);
    sb_case axes = test->axes;
    axes.file_options = input ? sb_intern_format(" --input %s", sb_shell_word(input)) : NULL;
    sb_print_repeat(stream, "sortbench check", sb_sort_for(tester, test), &axes,
                    sb_executor_device(tester->executor));
    const char *conditions = sb_conditions_text(&test->conditions);
    if (strcmp(conditions, "plain") != 0)
        fprintf(stream, " --conditions %s", conditions);
    if (!input)
        fprintf(stream, " --part %s", sb_parts[0].name);
    if (tester->request->setup.unguarded)
        fputs(" --unguarded", stream);
    return sb_end_text(&text);
}

static void print_sizes(FILE *stream, const char *option, const sb_sizes *sizes) {
    for (size_t i = 0; i < sizes->count; i++)
        fprintf(stream, "%s%s", i ? "," : option, sb_size_text(sizes->items[i].count).text);
}

static void print_narrowing(FILE *stream, const sb_check_request *request) {
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++) {
        const sb_choice_list *list = &request->axes->on[axis];
        if (list->count)
            fprintf(stream, " --%s", sb_axis_table[axis].option);
        for (size_t i = 0; i < list->count && sb_axis_table[axis].argument; i++)
            fprintf(stream, "%c%s", i ? ',' : ' ', sb_shell_word(list->items[i].text));
    }
    print_sizes(stream, " --n ", &request->axes->sizes);
    print_sizes(stream, " --rows ", &request->axes->rows);
    if (request->input)
        fputs(request->input_options, stream);
    if (request->conditions)
        fprintf(stream, " --conditions %s", sb_conditions_text(request->conditions));
    if (request->repeats)
        fprintf(stream, " --repeats %u", request->repeats);
    if (request->quick)
        fputs(" --quick", stream);
}

const char *sb_suite_command(sb_tester *tester, uint32_t parts) {
    const sb_check_request *request = tester->request;

    sb_builder text;
    FILE *stream = sb_begin_text(&text);
    fputs("sortbench check", stream);
    sb_print_sort(stream, &tester->sort);
    fprintf(stream, " --seed %" PRIu64, request->setup.seed);
    sb_print_backend(stream, &tester->sort, sb_executor_device(tester->executor));
    print_narrowing(stream, request);
    const char *separator = " --part ";
    SB_FOR_EACH(size_t, part, parts) {
        fprintf(stream, "%s%s", separator, sb_parts[part].name);
        separator = ",";
    }
    return sb_end_text(&text);
}

sb_command_result sb_run_check_command(const char *tool, const char *command, const char *options) {
    static char output[LONGEST_OUTPUT];
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return (sb_command_result){-1, "this program's own file cannot be found"};
    const char *whole = sb_intern_format("exec %s%s%s %s </dev/null 2>&1", tool,
                                         sb_python ? sb_python->command : sb_shell_word(program),
                                         strchr(command, ' '), options);
    free(program);
    /* A shell reads it, as the user's will. Every word from outside has been quoted. */
    FILE *pipe = popen(whole, "re"); // NOLINT(cert-env33-c)
    if (!pipe)
        return (sb_command_result){-1, "no shell can be started"};
    output[fread(output, 1, sizeof output - 1, pipe)] = 0;
    while (fgetc(pipe) != EOF)
        continue;
    const int status = pclose(pipe);
    return (sb_command_result){WIFEXITED(status) ? WEXITSTATUS(status) : -1, sb_intern(output)};
}
