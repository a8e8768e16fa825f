#include "harness/case/case.h"

#include "base/names.h"

#include <inttypes.h>
#include <stdlib.h>

sb_float_order sb_held_float_order(const sb_case *axes, const sb_algo *algo) {
    if (axes->names_float_order)
        return axes->float_order;
    return algo->float_orders ? (sb_float_order)__builtin_ctz(algo->float_orders) : SB_TOTAL;
}

sb_problem sb_case_shape(const sb_case *axes, const sb_algo *algo) {
    const sb_layout layout = sb_segments_layout(axes->segments);
    return (sb_problem){
        .size = sizeof(sb_problem),
        .count = axes->n,
        .key = axes->key,
        .value = axes->value,
        .order = axes->order,
        .float_order = sb_held_float_order(axes, algo),
        .use_bits = axes->bits.used,
        .begin_bit = axes->bits.begin,
        .end_bit = axes->bits.end,
        .layout = layout,
        .row_length = layout == SB_ROWS ? axes->segments.length : 0,
    };
}

sb_axes sb_case_axes(const sb_case *axes, const sb_algo *algo) {
    const uint64_t lanes = algo->target == SB_ON_EMU64 ? 64 : 32;
    return (sb_axes){
        .algo = algo->name,
        .backend = sb_backend_name(algo->target),
        .key = sb_key_name(axes->key),
        .value = sb_value_name(axes->value),
        .order = sb_order_name(axes->order),
        .float_order = axes->names_float_order ? sb_float_order_name(axes->float_order) : NULL,
        .n = axes->n,
        .warp_size = sb_target_is_emulator(algo->target) ? lanes : 0,
    };
}

static void print_option(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " --%s ", name);
    sb_print_shell_word(stream, value);
}

static void print_axes(FILE *stream, const sb_case *axes) {
    print_option(stream, "key", sb_key_name(axes->key));
    print_option(stream, "value", sb_value_name(axes->value));
    if (axes->file_options) {
        fputs(axes->file_options, stream);
    } else {
        print_option(stream, "dist", sb_distribution_text(axes->distribution).text);
        fprintf(stream, " --n %s", sb_size_text(axes->n).text);
    }
    if (axes->order != SB_ASCENDING)
        print_option(stream, "order", sb_order_name(axes->order));
    if (axes->names_float_order && sb_key_is_float(axes->key))
        print_option(stream, "float-order", sb_float_order_name(axes->float_order));
    if (axes->bits.used)
        fprintf(stream, " --bits %u:%u", axes->bits.begin, axes->bits.end);
    if (axes->segments.form != SB_FORM_NONE) {
        char *segments = sb_segments_text(axes->segments);
        print_option(stream, "segments", segments ? segments : "?");
        free(segments);
    }
    fprintf(stream, " --seed %" PRIu64, axes->seed);
}

void sb_print_repeat(FILE *stream, const char *program, const sb_entry *sort, const sb_case *axes,
                     const sb_device_info *device) {
    fputs(program, stream);
    if (sort->plugin)
        print_option(stream, "plugin", sort->plugin);
    print_option(stream, "algo", sort->algo->name);
    print_axes(stream, axes);
    if (sb_target_is_emulator(sort->algo->target))
        print_option(stream, "backend", "emu");
    if (sort->algo->target == SB_ON_EMU64)
        print_option(stream, "warp-size", "64");
    if (sb_target_is_gpu(sort->algo->target) && device->index != 0)
        fprintf(stream, " --device %d", device->index);
}
