/* The options that choose the sorts, where they run, and the seed. */
#include "harness/cli/options.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEED = 0x100, TIMEOUT, BACKEND, DEVICE, WARP_SIZE, ALGO, PLUGIN };
enum { LONGEST_TIMEOUT = 1000000 };

static const struct argp_option seed_options[] = {
    {"seed", SEED, "N", 0, "The same seed gives the same keys on every machine (default 1)", 0},
    {0},
};

static error_t parse_seed(int key, char *text, struct argp_state *state) {
    uint64_t *seed = state->input;
    sb_error error;
    if (key == ARGP_KEY_INIT)
        *seed = SB_DEFAULT_SEED;
    if (key != SEED)
        return ARGP_ERR_UNKNOWN;
    return sb_accept_option(state, sb_parse_number("--seed", text, 0, UINT64_MAX, seed, &error),
                            &error);
}

const struct argp sb_seed_argp = {.options = seed_options, .parser = parse_seed};

static const struct argp_option timeout_options[] = {
    {"timeout", TIMEOUT, "SECONDS", 0, "The limit for one case; 0 for none", 0},
    {0},
};

static error_t parse_timeout(int key, char *text, struct argp_state *state) {
    if (key != TIMEOUT)
        return ARGP_ERR_UNKNOWN;
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= LONGEST_TIMEOUT))
        argp_failure(state, SB_EXIT_USAGE, 0, "--timeout '%s': expected seconds, from 0 to %d",
                     text, LONGEST_TIMEOUT);
    *(double *)state->input = seconds;
    return 0;
}

const struct argp sb_timeout_argp = {.options = timeout_options, .parser = parse_timeout};

static const struct argp_option backend_options[] = {
    {"backend", BACKEND, "NAME", 0, "auto (default: the GPU, else the emulator), cuda, hip or emu",
     0},
    {"device", DEVICE, "N", 0, "Which GPU, from 0", 0},
    {"warp-size", WARP_SIZE, "32|64", 0, "Lanes in the emulator's warps; implies --backend emu", 0},
    {0},
};

static bool settle_backend(sb_device_choice *choice, sb_error *error) {
    if (choice->warp_size && choice->backend == SB_BACKEND_AUTO)
        choice->backend = SB_BACKEND_EMU;
    if (choice->warp_size && choice->backend != SB_BACKEND_EMU)
        return SB_FAIL(error, SB_EXIT_USAGE, "--warp-size is for --backend emu only");
    return true;
}

static error_t parse_backend(int key, char *text, struct argp_state *state) {
    static const char *const backends[] = {"auto", "cuda", "hip", "emu"};
    static const char *const warp_sizes[] = {"32", "64"};
    sb_device_choice *choice = state->input;
    sb_error error;
    size_t index = 0;
    uint64_t number = 0;
    bool ok = true;
    switch (key) {
    case BACKEND:
        ok = sb_find_name("backend", text, backends, SB_BACKEND_EMU + 1, &index, &error);
        choice->backend = (sb_backend)index;
        break;
    case DEVICE:
        ok = sb_parse_number("--device", text, 0, INT_MAX, &number, &error);
        choice->index = (int)number;
        break;
    case WARP_SIZE:
        ok = sb_find_name("warp size", text, warp_sizes, 2, &index, &error);
        choice->warp_size = index ? 64 : 32;
        break;
    case ARGP_KEY_END:
        ok = settle_backend(choice, &error);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return sb_accept_option(state, ok, &error);
}

const struct argp sb_backend_argp = {.options = backend_options, .parser = parse_backend};

static const struct argp_option algo_options[] = {
    {"algo", ALGO, "NAME", 0, "A name from `sortbench list algos`, or a glob (cub-*)", 0},
    {"plugin", PLUGIN, "FILE.so", 0, "Load more sorts; may be repeated", 0},
    {0},
};

static bool add_algos(sb_algo_options *algos, const char *text, sb_error *error) {
    char *joined = NULL;
    if (asprintf(&joined, "%s%s%s", algos->list ? algos->list : "", algos->list ? "," : "", text) <
        0)
        return SB_OUT_OF_MEMORY(error);
    free(algos->list);
    algos->list = joined;
    return true;
}

static bool add_plugin(sb_algo_options *algos, const char *path, sb_error *error) {
    if (algos->plugin_count == SB_MAX_PLUGINS)
        return SB_FAIL(error, SB_EXIT_USAGE, "at most %d plug-ins can be loaded", SB_MAX_PLUGINS);
    algos->plugins[algos->plugin_count++] = path;
    return true;
}

static error_t parse_algo(int key, char *text, struct argp_state *state) {
    if (key != ALGO && key != PLUGIN)
        return ARGP_ERR_UNKNOWN;
    sb_error error;
    const bool ok = (key == ALGO ? add_algos : add_plugin)(state->input, text, &error);
    return sb_accept_option(state, ok, &error);
}

const struct argp sb_algo_argp = {.options = algo_options, .parser = parse_algo};
