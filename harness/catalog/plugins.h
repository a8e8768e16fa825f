/* Loads a plug-in, and refuses one whose descriptors make no sense. */
#ifndef SB_HARNESS_CATALOG_PLUGINS_H
#define SB_HARNESS_CATALOG_PLUGINS_H

#include "base/error.h"

#include <sortbench/algo.h>

/* Gives one or more whole descriptors, which last until the process ends. They are copies, in which
 * the fields that came after the plug-in's ABI version are zero. */
bool sb_load_plugin(const char *path, const sb_algo **sorts, size_t *count, sb_error *error);

#endif
