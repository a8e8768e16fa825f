/* A case as text: its axes, their order, its labels, and the command that repeats it. */
#include "harness/case/axes.h"

#include "algos/simt/emulator.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static _Noreturn void run_out_of_memory(void) {
    fputs("sortbench: out of host memory\n", stderr);
    exit(SB_EXIT_MACHINE);
}

/* A null `text` is an allocation that has already failed. */
const char *sb_intern(const char *text) {
    static json_t *texts; /* a set: only the keys matter, and they never move */
    if (!texts)
        texts = json_object();
    void *entry = json_object_iter_at(texts, text);
    if (!entry && json_object_set_new_nocheck(texts, text, json_null()) == 0)
        entry = json_object_iter_at(texts, text);
    if (!entry)
        run_out_of_memory();
    return json_object_iter_key(entry);
}

const char *sb_intern_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept = sb_intern(length < 0 ? NULL : text);
    free(text);
    return kept;
}

FILE *sb_begin_text(sb_builder *builder) {
    if (!(builder->stream = open_memstream(&builder->text, &builder->length)))
        run_out_of_memory();
    return builder->stream;
}

const char *sb_end_text(sb_builder *builder) {
    const bool whole = !ferror(builder->stream);
    const char *kept = sb_intern(fclose(builder->stream) == 0 && whole ? builder->text : NULL);
    free(builder->text);
    return kept;
}

const char *sb_axis_default(sb_axis axis, sb_op op) {
    const char *const *defaults = sb_axis_table[axis].defaults;
    return defaults[op] ? defaults[op] : defaults[SB_OP_SORT];
}

/* Only its name counts, so that a label may speak of a top-k of any K. */
static sb_op op_of(const sb_axes *axes) {
    for (sb_op op = SB_OP_COUNT - 1; axes->op && op > SB_OP_SORT; op--)
        if (strncmp(axes->op, sb_op_name(op), strlen(sb_op_name(op))) == 0)
            return op;
    return SB_OP_SORT;
}

static bool is_default(const sb_axes *axes, sb_axis axis) {
    const char *value = sb_axis_value(axes, axis);
    return !value || sb_compare_names(value, sb_axis_default(axis, op_of(axes))) == 0;
}

const char *sb_axis_value(const sb_axes *axes, sb_axis axis) {
    const sb_field *field = &sb_axis_table[axis].field;
    if (field->type == SB_FIELD_TEXT) {
        const char *text = sb_field_text(field, axes);
        return text || field->required ? text : sb_axis_default(axis, op_of(axes));
    }
    const uint64_t number = sb_field_number(field, axes);
    if (number == 0 && !field->required)
        return NULL;
    return field->type == SB_FIELD_FLAG ? "true" : sb_intern_format("%" PRIu64, number);
}

static void set_value(sb_axes *axes, sb_axis axis, const char *text) {
    const sb_field *field = &sb_axis_table[axis].field;
    void *place = (char *)axes + field->offset;
    if (field->type == SB_FIELD_FLAG)
        *(bool *)place = text != NULL;
    else
        *(const char **)place = text;
}

void sb_drop_defaults(sb_axes *axes) {
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
        if (sb_is_workload_axis(axis) && !sb_axis_table[axis].field.required &&
            is_default(axes, axis))
            set_value(axes, axis, NULL);
}

sb_axes sb_case_axes(const sb_case *axes, const sb_algo *algo) {
    const uint64_t lanes = algo->target == SB_ON_EMU64 ? 64 : 32;
    sb_axes spelled = {
        .algo = algo->name,
        .backend = sb_backend_name(algo->target),
        .warp_size = sb_target_is_emulator(algo->target) ? lanes : 0,
        .n = axes->n,
    };
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++) {
        const sb_axis_row *row = &sb_axis_table[axis];
        if (row->print && (!row->floats_only || sb_key_is_float(axes->key)))
            set_value(&spelled, axis, row->print(axes));
    }
    sb_drop_defaults(&spelled);
    return spelled;
}

bool sb_parse_axes(const sb_axes *spelled, uint64_t seed, sb_case *axes, sb_error *error) {
    *axes = (sb_case){.n = spelled->n, .seed = seed};
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++) {
        const char *text = sb_is_workload_axis(axis) ? sb_axis_value(spelled, axis) : NULL;
        if (text && !sb_axis_table[axis].parse(sb_intern(text), axes, error))
            return false;
    }
    return sb_check_case(axes, error);
}

int sb_compare_names(const char *a, const char *b) {
    return a == b ? 0 : strverscmp(a ? a : "", b ? b : "");
}

static int compare_through(sb_axis_rank last, const sb_axes *a, const sb_axes *b) {
    int order = 0;
    sb_axis_rank open = last + 1; /* only an axis of an earlier rank can still decide */
    for (const sb_axis_row *row = sb_axis_table; row < sb_axis_table + SB_AXIS_COUNT; row++) {
        if (row->rank >= open)
            continue;
        const sb_field *field = &row->field;
        const int here = field->type == SB_FIELD_TEXT
                             ? sb_compare_names(sb_field_text(field, a), sb_field_text(field, b))
                             : SB_COMPARE(sb_field_number(field, a), sb_field_number(field, b));
        if (here) {
            order = here;
            open = row->rank;
        }
    }
    return order;
}

int sb_compare_workloads(const sb_axes *a, const sb_axes *b) {
    return compare_through(SB_BY_SIZE - 1, a, b);
}

int sb_compare_axes(const sb_axes *a, const sb_axes *b) {
    return compare_through(SB_BY_SORT, a, b);
}

void sb_extend_label(sb_label *label, const char *format, ...) {
    char *end = strchr(label->text, 0);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, sizeof label->text - (size_t)(end - label->text), format, arguments);
    va_end(arguments);
    for (; *end; end++)
        if ((unsigned char)*end < ' ')
            *end = '?';
}

sb_label sb_workload_label(const sb_axes *axes) {
    sb_label label = {""};
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++) {
        const sb_axis_row *row = &sb_axis_table[axis];
        const char *value = sb_is_workload_axis(axis) ? sb_axis_value(axes, axis) : NULL;
        if (value && *value && !is_default(axes, axis))
            sb_extend_label(&label, "%s%s", row->label ? row->label : " ",
                            row->argument ? value : row->option);
    }
    return label;
}

sb_label sb_case_label(const sb_axes *axes) {
    sb_label label = {""};
    sb_extend_label(&label, "%s %s n=%" PRIu64, axes->algo, sb_workload_label(axes).text, axes->n);
    if (!sb_ran_on_host(axes) && strcmp(axes->backend, "cuda") != 0)
        sb_extend_label(&label, " on %s", axes->backend);
    if (axes->warp_size)
        sb_extend_label(&label, "/%" PRIu64, axes->warp_size);
    return label;
}

static void print_option(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " --%s%s", name, value ? " " : "");
    if (value)
        sb_print_shell_word(stream, value);
}

/* A default is spelled out where a sweep would take more than that. */
static void print_axis(FILE *stream, const sb_case *axes, const sb_axes *spelled, sb_axis axis) {
    const sb_axis_row *row = &sb_axis_table[axis];
    if (axes->file_options && (axis == SB_AXIS_DIST || axis == SB_AXIS_N))
        fputs(axis == SB_AXIS_DIST ? axes->file_options : "", stream);
    else if (axis == SB_AXIS_N)
        print_option(stream, row->option, sb_size_text(axes->n).text);
    else if (sb_is_workload_axis(axis) && (row->sweep || !is_default(spelled, axis)))
        print_option(stream, row->option, row->argument ? sb_axis_value(spelled, axis) : NULL);
}

void sb_print_sort(FILE *stream, const sb_entry *sort) {
    if (sort->plugin)
        print_option(stream, "plugin", sort->plugin);
    for (const char *const *flag = sort->compiler_flags; flag && *flag; flag++) {
        fputc(' ', stream);
        sb_print_shell_word(stream, *flag);
    }
    print_option(stream, "algo", sort->algo->name);
}

void sb_print_backend(FILE *stream, const sb_entry *sort, const sb_device_info *device) {
    if (sb_target_is_emulator(sort->algo->target))
        fprintf(stream, " --backend emu%s", sb_emu_gpu_options());
    if (sort->algo->target == SB_ON_EMU64)
        print_option(stream, "warp-size", "64");
    if (sb_target_is_gpu(sort->algo->target) && device->index != 0)
        fprintf(stream, " --device %d", device->index);
    if (sb_target_is_gpu(sort->algo->target) && device->shared_cap_kib)
        fprintf(stream, " --shared-kib %d", device->shared_cap_kib);
}

void sb_print_repeat(FILE *stream, const char *program, const sb_entry *sort, const sb_case *axes,
                     const sb_device_info *device) {
    const sb_axes spelled = sb_case_axes(axes, sort->algo);
    fputs(program, stream);
    sb_print_sort(stream, sort);
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
        print_axis(stream, axes, &spelled, axis);
    fprintf(stream, " --seed %" PRIu64, axes->seed);
    sb_print_backend(stream, sort, device);
}
