/* A plug-in is a shared object that hands sortbench the descriptors of its sorts:
 *
 *     static const sb_algo mine = {.abi_version = SB_ABI_VERSION, .target = SB_ON_CUDA, ...};
 *     SB_PLUGIN(&mine)
 *
 * It links nothing of sortbench. `--plugin libmine.so` loads it in any command. */
#ifndef SORTBENCH_PLUGIN_H
#define SORTBENCH_PLUGIN_H

#include <sortbench/algo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The one symbol that sortbench looks up. The list ends with a null pointer, and lives as long as
 * the plug-in. Sorts run in a child process, so neither this function nor a static initialiser
 * may start the GPU runtime or threads. */
__attribute__((visibility("default"))) const sb_algo *const *sb_plugin_sorts(void);

#ifdef __cplusplus
}
#endif

/* Defines sb_plugin_sorts() from the addresses of one or more descriptors. */
#define SB_PLUGIN(...)                                                                             \
    const sb_algo *const *sb_plugin_sorts(void) {                                                  \
        static const sb_algo *const sorts[] = {__VA_ARGS__, NULL};                                 \
        return sorts;                                                                              \
    }

#endif
