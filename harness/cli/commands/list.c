/* sortbench list: what exists, one a line, name first. */
#include "algos/refusal.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"

#include <inttypes.h>

typedef enum subject { ALGOS, DISTS, DEVICES, SUBJECTS } subject;

static error_t parse(int key, char *text, struct argp_state *state) {
    static const char *const subjects[SUBJECTS] = {"algos", "dists", "devices"};
    sb_error error;
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "say what to list: algos, dists or devices");
    if (key != ARGP_KEY_ARG || state->arg_num > 0)
        return ARGP_ERR_UNKNOWN;
    const bool ok = sb_find_name("list", text, subjects, SUBJECTS, state->input, &error);
    return sb_accept_option(state, ok, &error);
}

static void print_set(const char *label, uint32_t set, const char *(*name)(size_t)) {
    printf(" %s", label);
    for (const char *separator = "="; set; set &= set - 1, separator = ",")
        printf("%s%s", separator, name((size_t)__builtin_ctz(set)));
}

static const char *op_name(size_t op) {
    return sb_op_name((sb_op)op);
}

static const char *layout_name(size_t layout) {
    return (const char *[]){"array", "rows", "segments"}[layout];
}

static void print_traits(const sb_algo *algo) {
    const struct {
        bool holds;
        const char *word;
    } traits[] = {
        {algo->bit_ranges, "bit-ranges"},
        {algo->row_pitches, "row-pitches"},
        {algo->device_counts, "device-counts"},
        {algo->key_output == SB_KEYS_OPTIONAL, "keys-optional"},
        {algo->key_output == SB_KEYS_NEVER, "indices-only"},
        {algo->ascending_only, "ascending-only"},
        {algo->descending_only, "descending-only"},
        {algo->any_nan, "any-nan"},
        {algo->scratch_bytes, "scratch"},
        {algo->set_up, "set-up"},
        {algo->allocates, "allocates"},
        {algo->synchronises, "synchronises"},
        {algo->not_native, "not-native"},
    };
    for (size_t i = 0; i < sizeof traits / sizeof *traits; i++)
        if (traits[i].holds)
            printf(" %s", traits[i].word);
}

static void print_algo(const sb_algo *algo) {
    printf("%-24s %-4s %-9s %-8s", algo->name, sb_backend_name(algo->target),
           sb_role_names[algo->role], algo->stable ? "stable" : "unstable");
    printf(" max-length=%s", algo->max_length ? sb_size_text(algo->max_length).text : "any");
    if (algo->max_count)
        printf(" max-count=%s", sb_size_text(algo->max_count).text);
    print_set("layouts", algo->layouts, layout_name);
    if (algo->keys == SB_ALL_KEYS)
        fputs(" keys=all", stdout);
    else
        print_set("keys", algo->keys, sb_axis_table[SB_AXIS_KEY].member);
    print_set("values", algo->values, sb_axis_table[SB_AXIS_VALUE].member);
    if (algo->float_orders)
        print_set("float-orders", algo->float_orders, sb_axis_table[SB_AXIS_FLOAT_ORDER].member);
    print_set("ops", sb_ops_of(algo), op_name);
    if (algo->max_k)
        printf(" max-k=%s", sb_size_text(algo->max_k).text);
    print_set("buffers", sb_buffers_of(algo), sb_axis_table[SB_AXIS_BUFFERS].member);
    if (algo->alignment)
        printf(" alignment=%" PRIu32, algo->alignment);
    print_traits(algo);
    if (algo->library)
        printf(" (%s)", algo->library);
    putchar('\n');
}

static bool list_algos(const sb_setup *setup, sb_error *error) {
    sb_device device;
    sb_catalog catalog = {0};
    const bool ok = sb_check_sorts(setup, error) &&
                    sb_device_open(&setup->device, &device, error) &&
                    sb_list_sorts(&catalog, setup, device.info.target, error);
    for (size_t i = 0; ok && i < catalog.count; i++)
        print_algo(catalog.entries[i].algo);
    if (ok && catalog.note[0])
        fprintf(stderr, "%s\n", catalog.note);
    sb_catalog_close(&catalog);
    return ok;
}

static bool list_dists(const sb_setup *setup, sb_error *error) {
    (void)setup;
    (void)error;
    for (size_t kind = 0; kind < sb_distribution_count(); kind++) {
        const sb_distribution distribution = sb_distribution_at(kind);
        printf("%-16s %s\n", sb_distribution_text(distribution).text,
               sb_distribution_summary(distribution));
    }
    return true;
}

static bool list_devices(const sb_setup *setup, sb_error *error) {
    (void)setup;
    const int count = sb_gpu_count();
    for (int index = 0; index < count; index++) {
        sb_device gpu;
        if (!sb_device_open(&(sb_device_choice){.index = index}, &gpu, error))
            return false;
        const sb_device_info *info = &gpu.info;
        printf("%-7s %s: %s, %u multiprocessors, %u lanes, %s, L2 %s, %d KiB shared a block, "
               "driver for %s\n",
               sb_format("%s:%d", sb_backend_name(info->target), index).text, info->name,
               info->architecture, info->multiprocessors, info->warp_size,
               sb_bytes_text(info->memory_bytes).text, sb_bytes_text(info->cache_bytes).text,
               info->shared_kib, info->driver);
    }
    const sb_device host = sb_host_device();
    printf("%-7s the emulator: 32 or 64 lanes; it checks GPU sorts, and never times them\n", "emu");
    printf("%-7s %s: %u threads, %s\n", "cpu", host.info.name, host.info.multiprocessors,
           sb_bytes_text(host.info.memory_bytes).text);
    return true;
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static bool (*const listers[SUBJECTS])(const sb_setup *, sb_error *) = {list_algos, list_dists,
                                                                            list_devices};
    static const struct argp argp = {
        .parser = parse,
        .args_doc = "algos|dists|devices",
        .doc = "List what exists, one a line and name first. Sorts show what they declare.\v"
               "Examples:\n"
               "  sortbench list algos\n"
               "  sortbench list algos --plugin ./libmine.so --algo mine",
    };
    size_t chosen = 0;
    sb_options options = {0};
    sb_parse_command(&(sb_usage){.own = &argp, .takes = SB_TAKES_SORTS | SB_TAKES_BACKEND}, argc,
                     argv, &chosen, &options);
    return listers[chosen](&options.setup, error) ? SB_EXIT_OK : error->code;
}

const sb_command sb_list_command = {
    .name = "list",
    .summary = "List the sorts, the distributions or the devices",
    .run = run,
};
