#include "harness/catalog/catalog.h"

#include "algos/reference/absent.h"
#include "algos/sorts.h"
#include "base/names.h"
#include "base/python.h"
#include "harness/catalog/compile.h"
#include "harness/catalog/plugins.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool runs_on(const sb_algo *algo, sb_target target) {
    return algo->target == target || algo->target == SB_ON_HOST;
}

/* `count` if the sort is not among them. */
static size_t index_of(const sb_entry *entries, size_t count, const sb_algo *algo) {
    size_t index = 0;
    while (index < count && entries[index].algo != algo)
        index++;
    return index;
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

static bool learn(sb_catalog *catalog, sb_entry sort, sb_error *error) {
    if (index_of(catalog->known, catalog->known_count, sort.algo) < catalog->known_count)
        return true;
    if (sort.plugin && name_is_taken(catalog, sort.algo))
        return SB_FAIL(error, SB_EXIT_USAGE, "plug-in '%s': another sort is already named '%s'",
                       sort.plugin, sort.algo->name);
    sb_entry *grown = reallocarray(catalog->known, catalog->known_count + 1, sizeof *grown);
    if (!grown)
        return SB_OUT_OF_MEMORY(error);
    catalog->known = grown;
    catalog->known[catalog->known_count++] = sort;
    return true;
}

static bool learn_plugin(sb_catalog *catalog, const char *path, const sb_setup *setup,
                         sb_error *error) {
    const sb_compiled *compiled = NULL;
    if (sb_is_cuda_source(path) && !(compiled = sb_compile_plugin(path, setup, error)))
        return false;
    const sb_plugin *plugin = sb_load_plugin(compiled ? compiled->path : path, path, error);
    if (!plugin)
        return false;
    sb_entry sort = {.plugin = path,
                     .plugin_hash = compiled ? compiled->hash : plugin->hash,
                     .compiler_flags = compiled ? setup->compiler_flags : NULL};
    for (sort.algo = plugin->sorts; sort.algo < plugin->sorts + plugin->count; sort.algo++)
        if (!learn(catalog, sort, error))
            return false;
    return true;
}

static bool learn_all(sb_catalog *catalog, const sb_setup *setup, sb_error *error) {
    const sb_algo *const *const built_in[] = {
        sb_emulated_sorts, sb_library_sorts, sb_reference_sorts,
        sb_python ? sb_python->references(catalog->target) : NULL};
    for (size_t list = 0; list < sizeof built_in / sizeof *built_in; list++)
        for (const sb_algo *const *algo = built_in[list]; algo && *algo; algo++)
            if (!learn(catalog, (sb_entry){.algo = *algo}, error))
                return false;
    for (size_t i = 0; i < setup->plugin_count; i++)
        if (!learn_plugin(catalog, setup->plugins[i], setup, error))
            return false;
    catalog->entries = calloc(catalog->known_count + 1, sizeof *catalog->entries);
    return catalog->entries || SB_OUT_OF_MEMORY(error);
}

/* One item of a comma-separated list. No sort's name is long enough to be cut short. */
typedef struct pattern {
    char text[256];
} pattern;

/* Moves `*list` past the item, and makes it null after the last. */
static pattern next_pattern(const char **list) {
    const char *end = strchrnul(*list, ',');
    pattern item;
    snprintf(item.text, sizeof item.text, "%.*s", (int)(end - *list), *list);
    *list = *end ? end + 1 : NULL;
    return item;
}

static bool is_glob(const char *item) {
    return strcmp(item, "all") == 0 || strpbrk(item, "*?[");
}

static bool matches(const char *list, const char *name) {
    while (list) {
        const pattern item = next_pattern(&list);
        if (strcmp(item.text, "all") == 0 || fnmatch(item.text, name, 0) == 0)
            return true;
    }
    return false;
}

/* Refuses an item that matches no sort that sortbench knows of, on any target or in any build. */
static bool check_names(const sb_catalog *catalog, const char *list, sb_error *error) {
    size_t count = 1 + catalog->known_count;
    for (const sb_absent_sort *absent = sb_absent_sorts; absent->name; absent++)
        count++;
    const char *names[count];
    names[0] = "all";
    for (size_t i = 0; i + 1 < count; i++)
        names[i + 1] = i < catalog->known_count ? catalog->known[i].algo->name
                                                : sb_absent_sorts[i - catalog->known_count].name;
    while (list) {
        const pattern item = next_pattern(&list);
        size_t index = 1;
        while (index < count && !matches(item.text, names[index]))
            index++;
        const char *needs = index == count ? sb_python_reference_needs(item.text) : NULL;
        if (needs)
            return SB_FAIL(error, SB_EXIT_USAGE, "for '%s', sortbench needs %s%s", item.text,
                           sb_python ? "" : SB_NEEDS_PYTHON ", with ", needs);
        if (index == count && is_glob(item.text))
            return SB_FAIL(error, SB_EXIT_USAGE,
                           "no algorithm matches '%s'; see `sortbench list algos`", item.text);
        if (index == count && !sb_find_name("algorithm", item.text, names, count, &index, error))
            return false;
    }
    return true;
}

static bool open_catalog(sb_catalog *catalog, const sb_setup *setup, sb_target target,
                         sb_error *error) {
    *catalog = (sb_catalog){.target = target};
    return learn_all(catalog, setup, error) && check_names(catalog, setup->algos, error) &&
           check_names(catalog, setup->exclude, error);
}

bool sb_check_sorts(const sb_setup *setup, sb_error *error) {
    sb_catalog catalog;
    const bool ok = open_catalog(&catalog, setup, SB_ON_HOST, error);
    sb_catalog_close(&catalog);
    return ok;
}

static const char *place_name(sb_target target) {
    return target == SB_ON_EMU32   ? "emu with 32-lane warps"
           : target == SB_ON_EMU64 ? "emu with 64-lane warps"
                                   : sb_backend_name(target);
}

__attribute__((format(printf, 2, 3))) static void add_note(sb_catalog *catalog, const char *format,
                                                           ...) {
    size_t used = strlen(catalog->note);
    if (used > 0 && used + 1 < sizeof catalog->note)
        catalog->note[used++] = '\n';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(catalog->note + used, sizeof catalog->note - used, format, arguments);
    va_end(arguments);
}

static void note_place(sb_catalog *catalog, const char *asked, const sb_algo *algo) {
    add_note(catalog, "'%s' runs on %s, and this run is on %s", asked, place_name(algo->target),
             place_name(catalog->target));
}

/* Says why the first sort that the item matches cannot run here. */
static void note_absence(sb_catalog *catalog, const char *item) {
    const sb_entry *sort = catalog->known, *end = sort + catalog->known_count;
    while (sort < end && !matches(item, sort->algo->name))
        sort++;
    const sb_absent_sort *absent = sb_absent_sorts;
    while (absent->name && !matches(item, absent->name))
        absent++;
    if (sort < end)
        note_place(catalog, item, sort->algo);
    else
        add_note(catalog, "'%s' is not in this program: %s", item, absent->reason);
}

static void add_entry(sb_catalog *catalog, const sb_entry *sort, const char *item) {
    const size_t index = index_of(catalog->entries, catalog->count, sort->algo);
    if (index == catalog->count)
        catalog->entries[catalog->count++] = *sort;
    catalog->entries[index].named |= strcmp(sort->algo->name, item) == 0;
}

typedef enum purpose { TO_RUN, TO_RUN_PLUGINS, TO_LIST } purpose;

/* Returns whether the item matches any sort that runs here, even an excluded one. */
static bool pick(sb_catalog *catalog, const char *item, const char *exclude, purpose why) {
    bool found = false;
    for (sb_role role = SB_CONTENDER; role <= SB_FLOOR; role++) {
        for (size_t i = 0; i < catalog->known_count; i++) {
            const sb_entry *sort = &catalog->known[i];
            const bool usable =
                runs_on(sort->algo, catalog->target) || (why == TO_LIST && sort->plugin);
            if (sort->algo->role != role || !usable || !matches(item, sort->algo->name) ||
                (why == TO_RUN_PLUGINS && !sort->plugin))
                continue;
            found = true;
            if (!matches(exclude, sort->algo->name))
                add_entry(catalog, sort, item);
        }
    }
    return found;
}

/* Notes each plug-in's sort that was asked for and has no namesake here. False if that leaves a
 * plug-in with nothing to run. */
static bool note_plugins(sb_catalog *catalog, const char *list, const char *exclude) {
    bool all_run = true;
    for (const sb_entry *sort = catalog->known; sort < catalog->known + catalog->known_count;
         sort++) {
        const char *name = sort->algo->name;
        if (!sort->plugin || !matches(list, name) || matches(exclude, name))
            continue;
        bool has_namesake = false, has_sibling = false;
        for (size_t i = 0; i < catalog->count; i++) {
            has_namesake |= strcmp(catalog->entries[i].algo->name, name) == 0;
            has_sibling |= catalog->entries[i].plugin == sort->plugin;
        }
        if (!has_namesake && !strstr(catalog->note, sb_format("'%s'", name).text))
            note_place(catalog, name, sort->algo);
        all_run &= has_namesake || has_sibling;
    }
    return all_run;
}

/* The user may believe that a loaded plug-in is tested, whatever --algo names. */
static void note_idle_plugins(sb_catalog *catalog) {
    for (const sb_entry *sort = catalog->known; sort < catalog->known + catalog->known_count;
         sort++) {
        bool is_idle = sort->plugin && (sort == catalog->known || sort[-1].plugin != sort->plugin);
        for (size_t i = 0; i < catalog->count; i++)
            is_idle &= catalog->entries[i].plugin != sort->plugin;
        if (is_idle)
            add_note(catalog, "no sort of the plug-in %s was chosen, so it is not tested",
                     sort->plugin);
    }
}

/* A line for each reason why this build lacks references that the list matches. */
static void note_unbuilt(sb_catalog *catalog, const char *list, const char *exclude) {
    for (const sb_absent_sort *first = sb_absent_sorts; first->name; first++) {
        char names[SB_NOTE_BYTES / 2] = "";
        for (const sb_absent_sort *absent = first; absent->name; absent++)
            if (strcmp(absent->reason, first->reason) == 0 && matches(list, absent->name) &&
                !matches(exclude, absent->name))
                snprintf(strchr(names, 0), sizeof names - strlen(names), " %s", absent->name);
        if (names[0] && !strstr(catalog->note, first->reason))
            add_note(catalog, "Not in this program (%s):%s", first->reason, names);
    }
}

static bool choose(sb_catalog *catalog, const char *algos, const char *exclude, purpose why,
                   sb_error *error) {
    bool all_run = true;
    for (const char *list = algos ? algos : "all"; list;) {
        const pattern item = next_pattern(&list);
        if (pick(catalog, item.text, exclude, why) || !algos || matches(exclude, item.text))
            continue;
        note_absence(catalog, item.text);
        all_run &= is_glob(item.text);
    }
    all_run &= note_plugins(catalog, algos ? algos : "all", exclude);
    if (why == TO_LIST || (why == TO_RUN && sb_target_is_gpu(catalog->target)))
        note_unbuilt(catalog, algos ? algos : "all", exclude);
    if (!all_run || catalog->count == 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "%s",
                       catalog->note[0] ? catalog->note : "--exclude leaves no sort");
    if (why != TO_LIST)
        note_idle_plugins(catalog);
    return true;
}

bool sb_choose_sorts(sb_catalog *catalog, const sb_setup *setup, sb_target target,
                     sb_error *error) {
    return open_catalog(catalog, setup, target, error) &&
           choose(catalog, setup->algos, setup->exclude, TO_RUN, error);
}

bool sb_choose_own_sorts(sb_catalog *catalog, const sb_setup *setup, sb_target target,
                         sb_error *error) {
    const purpose why = !setup->algos && setup->plugin_count > 0 ? TO_RUN_PLUGINS : TO_RUN;
    return open_catalog(catalog, setup, target, error) &&
           choose(catalog, setup->algos, setup->exclude, why, error);
}

bool sb_list_sorts(sb_catalog *catalog, const sb_setup *setup, sb_target target, sb_error *error) {
    return open_catalog(catalog, setup, target, error) &&
           choose(catalog, setup->algos, setup->exclude, TO_LIST, error);
}

void sb_catalog_close(sb_catalog *catalog) {
    free(catalog->entries);
    free(catalog->known);
    *catalog = (sb_catalog){0};
}
