#include "harness/catalog/plugins.h"

#include "base/names.h"
#include "base/python.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { LONGEST_NAME = 60, MOST_PATH_LIMITS = 64 };

/* Names end up in lists, globs, commands and the names of files. */
static bool is_plain_name(const char *name) {
    const size_t length = strlen(name);
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)name[i]) && (i == 0 || !strchr("-_.+", name[i])))
            return false;
    return length > 0 && length <= LONGEST_NAME && strcmp(name, "all") != 0;
}

static bool is_subset(uint32_t set, uint32_t all) {
    return set != 0 && (set & ~all) == 0;
}

static bool ends_in_time(const uint64_t *limits) {
    for (int i = 0; i <= MOST_PATH_LIMITS; i++)
        if (limits[i] == 0)
            return true;
    return false;
}

static const char *version_2_fault(const sb_algo *algo) {
    if (algo->ops && !is_subset(algo->ops, SB_ALL_OPS))
        return ".ops must be a set of operations, such as SB_BIT(SB_OP_ARGSORT)";
    if (algo->ops && !(algo->ops & SB_BIT(SB_OP_SORT)) && algo->values == SB_BIT(SB_VALUE_NONE))
        return ".values must hold the widths of the indices, such as SB_BIT(SB_VALUE_U32)";
    if (algo->buffers && !is_subset(algo->buffers, SB_ALL_BUFFERS))
        return ".buffers must be a set of forms, such as SB_BIT(SB_BUFFERS_IN_PLACE)";
    if (algo->max_k && !(algo->ops & SB_TOPK_OPS))
        return ".max_k needs a top-k in .ops, such as SB_BIT(SB_OP_TOPK)";
    if ((unsigned)algo->key_output > SB_KEYS_NEVER)
        return ".key_output is not an sb_key_output";
    if (algo->alignment & (algo->alignment - 1) || algo->alignment > SB_SCRATCH_ALIGNMENT)
        return ".alignment must be a power of two, up to 256";
    if (algo->ascending_only && algo->descending_only)
        return ".ascending_only and .descending_only leave no order";
    if (algo->tear_down && !algo->set_up)
        return ".tear_down needs a .set_up";
    return NULL;
}

/* What is wrong with a descriptor, or null. */
static const char *descriptor_fault(const sb_algo *algo) {
    if (!algo->name || !is_plain_name(algo->name))
        return ".name must be 1 to 60 letters, digits and -_.+, start with a letter or digit, and "
               "not be `all`";
    if ((unsigned)algo->target > SB_ON_EMU64)
        return ".target is not an sb_target";
    if ((unsigned)algo->role > SB_FLOOR)
        return ".role is not an sb_role";
    if (!algo->run)
        return ".run is null";
    if (!is_subset(algo->keys, SB_ALL_KEYS))
        return ".keys must be a set of key types, such as SB_BIT(SB_U32)";
    if (!is_subset(algo->values, SB_ALL_VALUES))
        return ".values must be a set of value types; keys alone are SB_BIT(SB_VALUE_NONE)";
    if (!is_subset(algo->layouts, SB_ALL_LAYOUTS))
        return ".layouts must be a set of layouts, such as SB_BIT(SB_ARRAY)";
    if ((algo->keys & SB_FLOAT_KEYS || algo->float_orders) &&
        !is_subset(algo->float_orders, SB_ALL_FLOAT_ORDERS))
        return ".float_orders must be a set of float orders, such as SB_BIT(SB_TOTAL)";
    if (algo->path_limits && !ends_in_time(algo->path_limits))
        return ".path_limits must end with 0, after at most 64 lengths";
    return version_2_fault(algo);
}

/* Reads no further than the end that `given` had in its ABI version. */
static bool copy_descriptor(const char *path, size_t index, const sb_algo *given, sb_algo *copy,
                            sb_error *error) {
    static const size_t bytes[SB_ABI_VERSION + 1] = {0, offsetof(sb_algo, ops), sizeof(sb_algo)};
    if (given->abi_version == 0)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "plug-in '%s', sort %zu: set .abi_version to SB_ABI_VERSION", path,
                       index + 1);
    if (given->abi_version > SB_ABI_VERSION)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "plug-in '%s', sort %zu: it has ABI version %u, and this sortbench knows "
                       "versions up to %d; rebuild it with this sortbench's headers",
                       path, index + 1, given->abi_version, SB_ABI_VERSION);
    memcpy(copy, given, bytes[given->abi_version]);
    const char *fault = descriptor_fault(copy);
    return !fault ||
           SB_FAIL(error, SB_EXIT_USAGE, "plug-in '%s', sort %zu: %s", path, index + 1, fault);
}

/* The loader lists after a library those that it has just brought in. */
static bool hash_code(void *library, uint64_t *hash, sb_error *error) {
    const struct link_map *map = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return SB_FAIL(error, SB_EXIT_MACHINE, "%s", dlerror());
    for (; map; map = map->l_next) {
        FILE *file = fopen(map->l_name, "re");
        if (!file)
            return SB_FAIL_FILE(error, "read", map->l_name);
        char block[1 << 16];
        for (size_t bytes; (bytes = fread(block, 1, sizeof block, file)) > 0;)
            *hash = XXH3_64bits_withSeed(block, bytes, *hash);
        fclose(file);
    }
    return true;
}

static sb_plugin *copy_sorts(const char *path, const sb_algo *const *given, sb_error *error) {
    size_t count = 0;
    while (given && given[count])
        count++;
    sb_plugin *plugin = calloc(1, sizeof *plugin + count * sizeof(sb_algo));
    bool ok = plugin || SB_OUT_OF_MEMORY(error);
    if (count == 0)
        ok = SB_FAIL(error, SB_EXIT_USAGE, "plug-in '%s' lists no sorts", path);
    for (size_t i = 0; ok && i < count; i++)
        ok = copy_descriptor(path, i, given[i], &plugin->sorts[i], error);
    if (!ok) {
        free(plugin);
        return NULL;
    }
    plugin->count = count;
    return plugin;
}

static sb_plugin *read_sorts(const char *path, void *library, sb_error *error) {
    const sb_algo *const *(*list_sorts)(void) = dlsym(library, "sb_plugin_sorts");
    if (!list_sorts) {
        sb_set_error(error, SB_EXIT_USAGE,
                     "'%s' is no plug-in: it lacks sb_plugin_sorts(), which SB_PLUGIN() in "
                     "<sortbench/plugin.h> defines",
                     path);
        return NULL;
    }
    uint64_t hash = 0;
    sb_plugin *plugin =
        hash_code(library, &hash, error) ? copy_sorts(path, list_sorts(), error) : NULL;
    if (plugin)
        plugin->library = library, plugin->hash = hash;
    return plugin;
}

/* A Python file's `library` is its real path. */
static const sb_plugin *load_python(const char *path, const char *resolved, sb_error *error) {
    static const sb_plugin *last_loaded;
    for (const sb_plugin *loaded = last_loaded; loaded; loaded = loaded->previous)
        if (strcmp(loaded->library, resolved) == 0)
            return loaded;
    if (!sb_python) {
        sb_set_error(error, SB_EXIT_USAGE,
                     "cannot load plug-in '%s': sortbench needs " SB_NEEDS_PYTHON, path);
        return NULL;
    }
    uint64_t hash = 0;
    const sb_algo *const *given = sb_python->load_plugin(path, &hash, error);
    sb_plugin *plugin = given ? copy_sorts(path, given, error) : NULL;
    if (!plugin || !((plugin->library = strdup(resolved)) || SB_OUT_OF_MEMORY(error))) {
        free(plugin);
        return NULL;
    }
    plugin->hash = hash;
    plugin->previous = last_loaded;
    return last_loaded = plugin;
}

const sb_plugin *sb_load_plugin(const char *file, const char *path, sb_error *error) {
    static const sb_plugin *last_loaded;
    char resolved[PATH_MAX]; /* given a bare name, dlopen would search the system's folders */
    const bool exists = realpath(file, resolved);
    if (exists && sb_python_loads(path))
        return load_python(path, resolved, error);
    void *library = exists ? dlopen(resolved, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library) {
        sb_set_error(error, SB_EXIT_USAGE, "cannot load plug-in '%s': %s", path,
                     exists ? dlerror() : strerror(errno));
        return NULL;
    }
    for (const sb_plugin *loaded = last_loaded; loaded; loaded = loaded->previous)
        if (loaded->library == library)
            return loaded;
    sb_plugin *plugin = read_sorts(path, library, error);
    if (plugin) {
        plugin->previous = last_loaded;
        last_loaded = plugin;
    }
    return plugin;
}
