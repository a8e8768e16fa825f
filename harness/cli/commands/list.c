/* sortbench list: what exists, one a line, name first. */
#include "harness/catalog/catalog.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"
#include "harness/records/record.h"

#include <stdlib.h>

typedef enum subject { ALGOS, DISTS, DEVICES, SUBJECTS } subject;

typedef struct arguments {
    size_t subject;
    sb_algo_options algos;
    sb_device_choice device;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    static const char *const subjects[SUBJECTS] = {"algos", "dists", "devices"};
    arguments *a = state->input;
    sb_error error;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &a->algos;
        state->child_inputs[1] = &a->device;
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "say what to list: algos, dists or devices");
    } else if (key == ARGP_KEY_ARG && state->arg_num == 0) {
        const bool ok = sb_find_name("list", text, subjects, SUBJECTS, &a->subject, &error);
        return sb_accept_option(state, ok, &error);
    }
    return ARGP_ERR_UNKNOWN;
}

static void print_set(const char *label, uint32_t set, int count, const char *(*name)(int)) {
    const char *separator = "=";
    printf(" %s", label);
    for (int member = 0; member < count; member++) {
        if (set & SB_BIT(member)) {
            printf("%s%s", separator, name(member));
            separator = ",";
        }
    }
}

static const char *key_name(int key) {
    return sb_key_name((sb_key)key);
}

static const char *value_name(int value) {
    return sb_value_name((sb_value)value);
}

static const char *float_order_name(int order) {
    return sb_float_order_name((sb_float_order)order);
}

static const char *layout_name(int layout) {
    return (const char *[]){"array", "rows", "segments"}[layout];
}

static void print_algo(const sb_algo *algo) {
    printf("%-24s %-4s %-9s %-8s", algo->name, sb_backend_name(algo->target),
           sb_role_names[algo->role], algo->stable ? "stable" : "unstable");
    printf(" max-length=%s", algo->max_length ? sb_size_text(algo->max_length).text : "any");
    if (algo->max_count)
        printf(" max-count=%s", sb_size_text(algo->max_count).text);
    print_set("layouts", algo->layouts, SB_SEGMENTS + 1, layout_name);
    if (algo->keys == SB_ALL_KEYS)
        fputs(" keys=all", stdout);
    else
        print_set("keys", algo->keys, SB_KEY_COUNT, key_name);
    print_set("values", algo->values, SB_VALUE_COUNT, value_name);
    if (algo->float_orders)
        print_set("float-orders", algo->float_orders, SB_FLOAT_ORDER_COUNT, float_order_name);
    printf("%s%s%s%s%s", algo->bit_ranges ? " bit-ranges" : "",
           algo->ascending_only ? " ascending-only" : "", algo->scratch_bytes ? " scratch" : "",
           algo->synchronises ? " synchronises" : "", algo->not_native ? " not-native" : "");
    if (algo->library)
        printf(" (%s)", algo->library);
    putchar('\n');
}

static bool list_algos(const arguments *a, sb_error *error) {
    sb_device device;
    sb_catalog catalog = {0};
    const bool ok = sb_device_open(&a->device, &device, error) &&
                    sb_catalog_open(&catalog, device.info.target, a->algos.plugins,
                                    a->algos.plugin_count, error) &&
                    sb_catalog_select(&catalog, a->algos.list ? a->algos.list : "all", error);
    for (size_t i = 0; ok && i < catalog.count; i++)
        print_algo(catalog.entries[i].algo);
    sb_catalog_close(&catalog);
    return ok;
}

static bool list_dists(const arguments *a, sb_error *error) {
    (void)a;
    (void)error;
    for (size_t kind = 0; kind < sb_distribution_count(); kind++) {
        const sb_distribution distribution = sb_distribution_at(kind);
        printf("%-16s %s\n", sb_distribution_text(distribution).text,
               sb_distribution_summary(distribution));
    }
    return true;
}

static bool list_devices(const arguments *a, sb_error *error) {
    (void)a;
    const int count = sb_gpu_count();
    for (int index = 0; index < count; index++) {
        sb_device gpu;
        if (!sb_device_open(&(sb_device_choice){.index = index}, &gpu, error))
            return false;
        const sb_device_info *info = &gpu.info;
        printf("%-7s %s: %s, %u multiprocessors, %u lanes, %s, L2 %s, driver for %s\n",
               sb_format("%s:%d", sb_backend_name(info->target), index).text, info->name,
               info->architecture, info->multiprocessors, info->warp_size,
               sb_bytes_text(info->memory_bytes).text, sb_bytes_text(info->cache_bytes).text,
               info->driver);
    }
    const sb_device host = sb_host_device();
    printf("%-7s the emulator: 32 or 64 lanes; it checks GPU sorts, and never times them\n", "emu");
    printf("%-7s %s: %u threads, %s\n", "cpu", host.info.name, host.info.multiprocessors,
           sb_bytes_text(host.info.memory_bytes).text);
    return true;
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static bool (*const listers[SUBJECTS])(const arguments *, sb_error *) = {list_algos, list_dists,
                                                                             list_devices};
    static const struct argp_child children[] = {
        {&sb_algo_argp, 0, 0, 0}, {&sb_backend_argp, 0, 0, 0}, {0}};
    static const struct argp argp = {
        .parser = parse,
        .args_doc = "algos|dists|devices",
        .doc = "List what exists, one a line and name first. Sorts show what they declare.\v"
               "Examples:\n"
               "  sortbench list algos\n"
               "  sortbench list algos --plugin ./libmine.so --algo mine",
        .children = children,
    };
    arguments a = {0};
    sb_parse_arguments(&argp, argc, argv, &a);
    const bool ok = listers[a.subject](&a, error);
    free(a.algos.list);
    return ok ? SB_EXIT_OK : error->code;
}

const sb_command sb_list_command = {
    .name = "list",
    .summary = "List the sorts, the distributions or the devices",
    .run = run,
};
