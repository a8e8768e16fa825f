#include "harness/catalog/plugins.h"

#include "base/names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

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

/* What is wrong with a descriptor of this ABI version, or null. */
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
    return NULL;
}

static bool vet(const char *path, size_t index, const sb_algo *algo, sb_error *error) {
    if (algo->abi_version == 0)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "plug-in '%s', sort %zu: set .abi_version to SB_ABI_VERSION", path,
                       index + 1);
    if (algo->abi_version > SB_ABI_VERSION)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "plug-in '%s', sort %zu: it has ABI version %u, and this sortbench knows "
                       "versions up to %d; rebuild it with this sortbench's headers",
                       path, index + 1, algo->abi_version, SB_ABI_VERSION);
    const char *fault = descriptor_fault(algo);
    return !fault ||
           SB_FAIL(error, SB_EXIT_USAGE, "plug-in '%s', sort %zu: %s", path, index + 1, fault);
}

bool sb_load_plugin(const char *path, const sb_algo *const **sorts, sb_error *error) {
    char resolved[PATH_MAX]; /* given a bare name, dlopen would search the system's folders */
    if (!realpath(path, resolved))
        return SB_FAIL(error, SB_EXIT_USAGE, "cannot load plug-in '%s': %s", path, strerror(errno));
    void *library = dlopen(resolved, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return SB_FAIL(error, SB_EXIT_USAGE, "cannot load plug-in '%s': %s", path, dlerror());
    const sb_algo *const *(*list_sorts)(void) = dlsym(library, "sb_plugin_sorts");
    if (!list_sorts)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "'%s' is no plug-in: it lacks sb_plugin_sorts(), which SB_PLUGIN() in "
                       "<sortbench/plugin.h> defines",
                       path);
    *sorts = list_sorts();
    if (!*sorts || !(*sorts)[0])
        return SB_FAIL(error, SB_EXIT_USAGE, "plug-in '%s' lists no sorts", path);
    for (size_t i = 0; (*sorts)[i]; i++)
        if (!vet(path, i, (*sorts)[i], error))
            return false;
    return true;
}
