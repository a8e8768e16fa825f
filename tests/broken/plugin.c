/* Offers the broken sorts of every target as one plug-in. */
#include <sortbench/plugin.h>

enum { MOST_SORTS = 256 };

/* Each ends with a descriptor that has no name. */
extern const sb_algo sb_broken_on_host[], sb_broken_topks_on_host[], sb_broken_on_EMU32[],
    sb_broken_on_EMU64[];
#ifdef GPU_TABLE
extern const sb_algo GPU_TABLE[];
#else
#define GPU_TABLE
#endif

const sb_algo *const *sb_plugin_sorts(void) {
    static const sb_algo *sorts[MOST_SORTS + 1];
    const sb_algo *const tables[] = {sb_broken_on_host, sb_broken_topks_on_host, sb_broken_on_EMU32,
                                     sb_broken_on_EMU64, GPU_TABLE};
    size_t count = 0;
    for (size_t i = 0; i < sizeof tables / sizeof(const sb_algo *); i++)
        for (const sb_algo *sort = tables[i]; sort->name && count < MOST_SORTS; sort++)
            sorts[count++] = sort;
    return sorts;
}
