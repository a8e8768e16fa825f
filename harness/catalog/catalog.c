#include "harness/catalog/catalog.h"

#include "algos/reference/absent.h"
#include "algos/sorts.h"
#include "base/names.h"
#include "harness/catalog/plugins.h"
#include "harness/device/device.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool runs_on(const sb_algo *algo, sb_target target) {
    return algo->target == target || algo->target == SB_ON_HOST;
}

static bool lists(const sb_entry *entries, size_t count, const sb_algo *algo) {
    for (size_t i = 0; i < count; i++)
        if (entries[i].algo == algo)
            return true;
    return false;
}

static bool name_is_taken(const sb_catalog *catalog, const sb_algo *algo) {
    for (size_t i = 0; i < catalog->known_count; i++) {
        const sb_algo *other = catalog->known[i].algo;
        if (strcmp(other->name, algo->name) == 0 &&
            (!catalog->known[i].plugin || runs_on(other, algo->target) ||
             runs_on(algo, other->target)))
            return true;
    }
    return false;
}

static bool learn(sb_catalog *catalog, const sb_algo *algo, const char *plugin, sb_error *error) {
    if (lists(catalog->known, catalog->known_count, algo))
        return true;
    if (plugin && name_is_taken(catalog, algo))
        return SB_FAIL(error, SB_EXIT_USAGE, "plug-in '%s': another sort is already named '%s'",
                       plugin, algo->name);
    sb_entry *grown = reallocarray(catalog->known, catalog->known_count + 1, sizeof *grown);
    if (!grown)
        return SB_OUT_OF_MEMORY(error);
    catalog->known = grown;
    catalog->known[catalog->known_count++] = (sb_entry){algo, plugin};
    return true;
}

static bool learn_all(sb_catalog *catalog, const char *const *plugins, size_t plugin_count,
                      sb_error *error) {
    const sb_algo *const *const built_in[] = {sb_emulated_sorts, sb_library_sorts,
                                              sb_reference_sorts};
    for (size_t list = 0; list < sizeof built_in / sizeof *built_in; list++)
        for (const sb_algo *const *algo = built_in[list]; *algo; algo++)
            if (!learn(catalog, *algo, NULL, error))
                return false;
    for (size_t i = 0; i < plugin_count; i++) {
        const sb_algo *sorts = NULL;
        size_t count = 0;
        if (!sb_load_plugin(plugins[i], &sorts, &count, error))
            return false;
        for (size_t j = 0; j < count; j++)
            if (!learn(catalog, &sorts[j], plugins[i], error))
                return false;
    }
    catalog->entries = calloc(catalog->known_count + 1, sizeof *catalog->entries);
    return catalog->entries || SB_OUT_OF_MEMORY(error);
}

static bool matches(const char *pattern, const char *name) {
    return strcmp(pattern, "all") == 0 || fnmatch(pattern, name, 0) == 0;
}

/* Returns whether the pattern matches any sort that runs here. */
static bool pick(sb_catalog *catalog, const char *pattern) {
    bool found = false;
    for (sb_role role = SB_CONTENDER; role <= SB_FLOOR; role++) {
        for (size_t i = 0; i < catalog->known_count; i++) {
            const sb_algo *algo = catalog->known[i].algo;
            if (algo->role != role || !runs_on(algo, catalog->target) ||
                !matches(pattern, algo->name))
                continue;
            found = true;
            if (!lists(catalog->entries, catalog->count, algo))
                catalog->entries[catalog->count++] = catalog->known[i];
        }
    }
    return found;
}

bool sb_catalog_open(sb_catalog *catalog, sb_target target, const char *const *plugins,
                     size_t plugin_count, sb_error *error) {
    *catalog = (sb_catalog){.target = target};
    if (!learn_all(catalog, plugins, plugin_count, error)) {
        sb_catalog_close(catalog);
        return false;
    }
    pick(catalog, "all");
    return true;
}

static const char *place_name(sb_target target) {
    return target == SB_ON_EMU32   ? "emu with 32-lane warps"
           : target == SB_ON_EMU64 ? "emu with 64-lane warps"
                                   : sb_backend_name(target);
}

/* Returns false if no sort that sortbench knows of matches the pattern. */
static bool note_absence(sb_catalog *catalog, const char *pattern) {
    const size_t used = strlen(catalog->note), room = sizeof catalog->note - used;
    const char *separator = used ? "\n" : "";
    for (size_t i = 0; i < catalog->known_count; i++) {
        const sb_algo *algo = catalog->known[i].algo;
        if (matches(pattern, algo->name)) {
            snprintf(catalog->note + used, room, "%s'%s' runs on %s, and this run is on %s",
                     separator, pattern, place_name(algo->target), place_name(catalog->target));
            return true;
        }
    }
    for (const sb_absent_sort *absent = sb_absent_sorts; absent->name; absent++) {
        if (matches(pattern, absent->name)) {
            snprintf(catalog->note + used, room, "%s'%s' is not in this program: %s", separator,
                     pattern, absent->reason);
            return true;
        }
    }
    return false;
}

static bool refuse_name(const sb_catalog *catalog, const char *name, sb_error *error) {
    if (strpbrk(name, "*?["))
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "no algorithm matches '%s'; see `sortbench list algos`", name);
    size_t absent_count = 0;
    while (sb_absent_sorts[absent_count].name)
        absent_count++;
    const char **names = calloc(1 + catalog->known_count + absent_count, sizeof *names);
    if (!names)
        return SB_OUT_OF_MEMORY(error);
    size_t count = 0;
    names[count++] = "all";
    for (size_t i = 0; i < catalog->known_count; i++)
        names[count++] = catalog->known[i].algo->name;
    for (size_t i = 0; i < absent_count; i++)
        names[count++] = sb_absent_sorts[i].name;
    size_t index = 0;
    sb_find_name("algorithm", name, names, count, &index, error);
    free(names);
    return false;
}

static bool pick_list(sb_catalog *catalog, const char *list, sb_error *error) {
    char *copy = strdup(list);
    if (!copy)
        return SB_OUT_OF_MEMORY(error);
    catalog->count = 0;
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        const char *item = strsep(&rest, ",");
        ok =
            pick(catalog, item) || note_absence(catalog, item) || refuse_name(catalog, item, error);
    }
    free(copy);
    return ok;
}

bool sb_catalog_select(sb_catalog *catalog, const char *list, sb_error *error) {
    return pick_list(catalog, list, error) &&
           (catalog->count > 0 || SB_FAIL(error, SB_EXIT_USAGE, "%s", catalog->note));
}

bool sb_catalog_check_names(const char *list, const char *const *plugins, size_t plugin_count,
                            sb_error *error) {
    sb_catalog catalog;
    const bool ok = sb_catalog_open(&catalog, SB_ON_HOST, plugins, plugin_count, error) &&
                    pick_list(&catalog, list, error);
    sb_catalog_close(&catalog);
    return ok;
}

void sb_catalog_close(sb_catalog *catalog) {
    free(catalog->entries);
    free(catalog->known);
    *catalog = (sb_catalog){0};
}
