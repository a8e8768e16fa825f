/* The sorts that a command can use on one target: the built-in ones and those of plug-ins. */
#ifndef SB_HARNESS_CATALOG_CATALOG_H
#define SB_HARNESS_CATALOG_CATALOG_H

#include "base/error.h"

#include <sortbench/algo.h>

enum { SB_NOTE_BYTES = 2048 };

typedef struct sb_entry {
    const sb_algo *algo;
    const char *plugin; /* the path that loaded it; null for a built-in sort */
} sb_entry;

typedef struct sb_catalog {
    sb_target target;
    sb_entry *entries; /* owned; contenders first, then references, then the floor */
    size_t count;
    sb_entry *known; /* owned; the sorts of every target */
    size_t known_count;
    char note[SB_NOTE_BYTES]; /* why a selection left out sorts that it named, a line each */
} sb_catalog;

/* Gathers the sorts that run on `target` or on the host. It does not touch the device.
 * Plug-ins stay loaded until the process ends, and their paths must outlive the catalog. */
bool sb_catalog_open(sb_catalog *catalog, sb_target target, const char *const *plugins,
                     size_t plugin_count, sb_error *error);

/* Keeps the sorts that a comma-separated list of names, globs and `all` picks, once each and in
 * the list's order. An unknown name is an error. A sort that cannot run here earns a note, and an
 * error if nothing else was picked. */
bool sb_catalog_select(sb_catalog *catalog, const char *list, sb_error *error);

/* Refuses bad plug-ins and unknown names, before the target is known. */
bool sb_catalog_check_names(const char *list, const char *const *plugins, size_t plugin_count,
                            sb_error *error);

void sb_catalog_close(sb_catalog *catalog);

#endif
