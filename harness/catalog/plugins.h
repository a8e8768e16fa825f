/* Loads a plug-in, and refuses one whose descriptors make no sense. */
#ifndef SB_HARNESS_CATALOG_PLUGINS_H
#define SB_HARNESS_CATALOG_PLUGINS_H

#include "base/error.h"

#include <sortbench/algo.h>

/* The list is not empty, ends with a null pointer, and lasts until the process ends. */
bool sb_load_plugin(const char *path, const sb_algo *const **sorts, sb_error *error);

#endif
