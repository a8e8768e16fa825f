/* A dispatch table as a C header. */
#include "harness/analysis/dispatch.h"

#include "base/names.h"
#include "base/output_file.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>

/* clang-format off */
static const char OPENING[] =
    " *\n"
    " * A row serves the lengths above the row before it, up to its own; the last row of its kind\n"
    " * also serves all that were too long to be measured. The length is that of one row of keys\n"
    " * for SB_ROWS, and otherwise the count of all keys. To map rows to your own descriptors:\n"
    " *\n"
    " *     #define SORT(key, value, layout, longest, identifier, name) &my_##identifier,\n"
    " *     static const sb_algo *const sorts[] = {SB_DISPATCH_TABLE(SORT)};\n"
    " */\n"
    "#ifndef SB_DISPATCH_TABLE_H\n"
    "#define SB_DISPATCH_TABLE_H\n\n"
    "#include <sortbench/problem.h>\n\n"
    "/* ROW(key, value, layout, longest, identifier, name), and the row's worst loss. */\n"
    "#define SB_DISPATCH_TABLE(ROW)";

static const char SORT_SEARCH[] =
    "\n\n#define SB_DISPATCH_BOUNDS(key, value, layout, longest, ...) {key, value, layout, longest},\n\n"
    "/* The index of the row that serves a problem, or -1 if its kind was not measured. */\n"
    "static inline int sb_dispatch_row(sb_key key, sb_value value, sb_layout layout, uint64_t length) {\n"
    "    static const struct {\n"
    "        sb_key key;\n"
    "        sb_value value;\n"
    "        sb_layout layout;\n"
    "        uint64_t longest;\n"
    "    } rows[] = {SB_DISPATCH_TABLE(SB_DISPATCH_BOUNDS){SB_U8, SB_VALUE_NONE, SB_ARRAY, 0}};\n"
    "    int found = -1;\n"
    "    for (int i = 0; rows[i].longest; i++) {\n"
    "        if (rows[i].key != key || rows[i].value != value || rows[i].layout != layout)\n"
    "            continue;\n"
    "        found = i;\n"
    "        if (length <= rows[i].longest)\n"
    "            break;\n"
    "    }\n"
    "    return found;\n"
    "}\n";

static const char OP_OPENING[] =
    "\n/* The table above is for a sort that keeps its input. This one is for all else:\n"
    " * ROW(op, buffers, most_k, key, value, layout, longest, identifier, name). */\n"
    "#define SB_DISPATCH_OP_TABLE(ROW)";

static const char OP_SEARCH[] =
    "\n\n#define SB_DISPATCH_OP_BOUNDS(op, buffers, most_k, key, value, layout, longest, ...) \\\n"
    "    {op, buffers, most_k, key, value, layout, longest},\n\n"
    "/* A top-k is served by the least measured K that is at least its own; others pass 0. */\n"
    "static inline int sb_dispatch_op_row(sb_op op, sb_buffers buffers, uint64_t k, sb_key key,\n"
    "                                     sb_value value, sb_layout layout, uint64_t length) {\n"
    "    static const struct {\n"
    "        sb_op op;\n"
    "        sb_buffers buffers;\n"
    "        uint64_t most_k;\n"
    "        sb_key key;\n"
    "        sb_value value;\n"
    "        sb_layout layout;\n"
    "        uint64_t longest;\n"
    "    } rows[] = {SB_DISPATCH_OP_TABLE(SB_DISPATCH_OP_BOUNDS)};\n"
    "    int found = -1;\n"
    "    for (int i = 0; i < (int)(sizeof rows / sizeof *rows); i++) {\n"
    "        if (rows[i].op != op || rows[i].buffers != buffers || rows[i].most_k < k ||\n"
    "            rows[i].key != key || rows[i].value != value || rows[i].layout != layout)\n"
    "            continue;\n"
    "        if (found >= 0 && (length <= rows[found].longest || rows[i].most_k != rows[found].most_k))\n"
    "            break;\n"
    "        found = i;\n"
    "    }\n"
    "    return found;\n"
    "}\n";
/* clang-format on */

/* Turns all but letters, digits and `allowed` into underscores. */
static sb_label tame(const char *text, const char *allowed) {
    sb_label label = {""};
    sb_extend_label(&label, "%s", text);
    for (char *c = label.text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(allowed, *c))
            *c = '_';
    return label;
}

/* With no asterisk, backslash or question mark, no text can end a comment or splice a line. */
static sb_label comment_text(const char *text) {
    return tame(text, " -+.,:=/^()@");
}

static sb_text enum_name(const char *text) {
    sb_text upper = sb_format("%s", text);
    for (char *c = upper.text; *c; c++)
        *c = *c == '-' ? '_' : (char)toupper(*c);
    return upper;
}

static void print_string(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(stream, isalnum(*c) || strchr("-_.", *c) ? "%c" : "\\%03o", *c);
    fputc('"', stream);
}

static bool is_plain_sort(const sb_dispatch_choice *choice) {
    return choice->shape.op == SB_OP_SORT && choice->shape.buffers == SB_BUFFERS_KEEP;
}

static void print_row(FILE *stream, const sb_dispatch_choice *choice) {
    static const char *const layouts[] = {"SB_ARRAY", "SB_ROWS", "SB_SEGMENTS"};
    fputs(" \\\n    ROW(", stream);
    if (!is_plain_sort(choice))
        fprintf(stream, "SB_OP_%s, SB_BUFFERS_%s, %" PRIu64 ", ",
                enum_name(sb_op_name(choice->shape.op)).text,
                enum_name(sb_buffers_name(choice->shape.buffers)).text, choice->shape.k);
    fprintf(stream, "SB_%s, SB_VALUE_%s, %s, %" PRIu64 ", %s, ",
            enum_name(sb_key_name(choice->shape.key)).text,
            enum_name(sb_value_name(choice->shape.value)).text, layouts[choice->shape.layout],
            choice->longest, tame(choice->algo, "").text);
    print_string(stream, choice->algo);
    fprintf(stream, ") /* %.1f%% */", 100 * choice->loss);
}

void sb_print_dispatch_losses(FILE *stream, const sb_dispatch *table, const char *margin) {
    fprintf(stream, "%sThe table's worst loss to the best choice, on each distribution:\n", margin);
    for (size_t i = 0; i < table->dists.count; i++) {
        const sb_dispatch_loss *worst = &table->losses[i];
        fprintf(stream, "%s  %-14s %5.1f%%%s%s\n", margin, comment_text(table->dists.names[i]).text,
                100 * worst->loss, worst->loss > 0 ? "  " : "",
                comment_text(worst->where.text).text);
    }
}

bool sb_write_dispatch_header(const char *path, const sb_dispatch *table, sb_error *error) {
    sb_output_file file;
    if (!sb_open_output(path, &file, error))
        return false;
    fprintf(
        file.stream,
        "/* clang-format off */\n"
        "/* Which sort to call on %s, by %s timing.\n"
        " * Generated by `sortbench crossover --header`: measure again rather than edit it.\n *\n",
        comment_text(table->source->run->device).text,
        comment_text(table->source->axes.timing).text);
    sb_print_dispatch_losses(file.stream, table, " * ");
    fputs(OPENING, file.stream);
    const sb_dispatch_choice *next = table->choices, *end = next + table->count;
    while (next < end && is_plain_sort(next))
        print_row(file.stream, next++);
    fputs(SORT_SEARCH, file.stream);
    if (next < end) {
        fputs(OP_OPENING, file.stream);
        while (next < end)
            print_row(file.stream, next++);
        fputs(OP_SEARCH, file.stream);
    }
    fputs("\n#endif\n", file.stream);
    return sb_commit_output(&file, error);
}
