/* Loads a plug-in, and refuses one whose descriptors make no sense. */
#ifndef SB_HARNESS_CATALOG_PLUGINS_H
#define SB_HARNESS_CATALOG_PLUGINS_H

#include "base/error.h"

#include <sortbench/algo.h>

/* Plug-ins are never unloaded, so this lasts until the process ends. */
typedef struct sb_plugin {
    const struct sb_plugin *previous;
    const void *library;
    uint64_t hash;   /* of its file, and of the libraries that loading it brought in */
    size_t count;    /* at least 1 */
    sb_algo sorts[]; /* copies, in which the fields after the plug-in's ABI version are zero */
} sb_plugin;

/* Messages call it by `path`, which may be the source of `file`. Loading one again gives the same
 * result. Null on failure. */
const sb_plugin *sb_load_plugin(const char *file, const char *path, sb_error *error);

#endif
