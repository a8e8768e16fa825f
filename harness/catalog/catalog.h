/* The sorts that a command can use on one target: the built-in ones and those of plug-ins. */
#ifndef SB_HARNESS_CATALOG_CATALOG_H
#define SB_HARNESS_CATALOG_CATALOG_H

#include "harness/device/device.h"

/* What every command that runs sorts is told: which, where, and how. */
typedef struct sb_setup {
    const char *algos;   /* names, globs and `all`, between commas; null for all */
    const char *exclude; /* likewise; null for none */
    const char *const *plugins;
    size_t plugin_count;
    const char *const *compiler_flags; /* for plug-ins' source files; then a null */
    size_t compiler_flag_count;
    sb_device_choice device;
    uint64_t seed;
    double timeout; /* seconds; 0 for none */
    bool unguarded;
} sb_setup;

typedef struct sb_entry {
    const sb_algo *algo;
    const char *plugin;                /* the path that loaded it; null for a built-in sort */
    uint64_t plugin_hash;              /* of the plug-in's code */
    const char *const *compiler_flags; /* null unless the plug-in is a source file */
    bool named;                        /* outright, rather than by a glob or `all` */
} sb_entry;

enum { SB_NOTE_BYTES = 2048 };

typedef struct sb_catalog {
    sb_target target;
    sb_entry *entries; /* owned; the sorts that were chosen */
    size_t count;
    sb_entry *known; /* owned; the sorts of every target */
    size_t known_count;
    char note[SB_NOTE_BYTES]; /* what was asked for and cannot run here; always show it */
} sb_catalog;

/* Loads the plug-ins, and refuses bad ones and unknown names, before the target is known. Plug-ins
 * stay loaded until the process ends. */
bool sb_check_sorts(const sb_setup *setup, sb_error *error);

/* Chooses, among the sorts that run on `target` or on the host, those of `algos` that `exclude`
 * does not match: once each, in the list's order, and within a glob contenders first, then
 * references, then the floor. It does not touch the device. Close the catalog whether or not it
 * succeeds.
 *
 * What the user asked for must run. So it refuses a name that cannot run here, a glob or `all` that
 * asks for a plug-in of which nothing can, and a choice of nothing. */
bool sb_choose_sorts(sb_catalog *catalog, const sb_setup *setup, sb_target target, sb_error *error);

/* Likewise, but with no `algos` it chooses only the plug-ins' sorts, if there are plug-ins. */
bool sb_choose_own_sorts(sb_catalog *catalog, const sb_setup *setup, sb_target target,
                         sb_error *error);

/* Chooses every sort that could run on `target`, and the plug-ins' sorts of any target. */
bool sb_list_sorts(sb_catalog *catalog, const sb_setup *setup, sb_target target, sb_error *error);

void sb_catalog_close(sb_catalog *catalog);

#endif
