/* Makes a plug-in of a CUDA source file: with nvcc for a GPU, with the host compiler for the
 * emulator. The results are kept in the user's cache folder. */
#ifndef SB_HARNESS_CATALOG_COMPILE_H
#define SB_HARNESS_CATALOG_COMPILE_H

#include "harness/catalog/catalog.h"

typedef struct sb_compiled {
    const struct sb_compiled *previous;
    const char *source;
    uint64_t hash; /* of all that went into it */
    char path[];   /* of the shared object */
} sb_compiled;

bool sb_is_cuda_source(const char *path);

/* For the device that `setup` chooses. The compiler's messages go to standard error. The result
 * lasts until the process ends, and a second call returns it again. Null on failure. */
const sb_compiled *sb_compile_plugin(const char *source, const sb_setup *setup, sb_error *error);

typedef struct sb_header {
    const char *path, *text;
} sb_header;

extern const sb_header sb_public_headers[]; /* made by the build; ends with a null path */

#endif
