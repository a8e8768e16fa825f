/* The descriptor through which sortbench knows a sort, whether built in or loaded. */
#ifndef SORTBENCH_ALGO_H
#define SORTBENCH_ALGO_H

#include <sortbench/problem.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add fields at the end of sb_algo, and earlier ones keep loading. */
enum { SB_ABI_VERSION = 1 };

/* A set of sb_key, sb_value, sb_float_order or sb_layout members. */
#define SB_BIT(member) (1u << (member))
#define SB_ALL_KEYS (SB_BIT(SB_F64 + 1) - 1)
#define SB_ALL_VALUES (SB_BIT(SB_VALUE_U64 + 1) - 1)
#define SB_ALL_FLOAT_ORDERS (SB_BIT(SB_LESS + 1) - 1)
#define SB_ALL_LAYOUTS (SB_BIT(SB_SEGMENTS + 1) - 1)

/* Where a sort runs, and so which memory its problem's pointers address. */
typedef enum sb_target {
    SB_ON_HOST,
    SB_ON_CUDA,
    SB_ON_HIP,
    SB_ON_EMU32, /* the emulator, with 32-lane warps */
    SB_ON_EMU64,
} sb_target;

typedef enum sb_role {
    SB_CONTENDER, /* a sort under test: ours, or a plug-in's */
    SB_REFERENCE, /* somebody else's sort, to measure against */
    SB_FLOOR,     /* copies its input unsorted: the least that a sort could cost */
} sb_role;

typedef struct sb_algo {
    uint32_t abi_version; /* SB_ABI_VERSION */
    sb_target target;
    const char *name;
    const char *summary; /* one line; optional */
    sb_role role;
    const char *library; /* the name and version of the code behind it; optional */
    bool not_native;     /* runs through a compatibility layer, so its times flatter its rivals */

    uint32_t keys;
    uint32_t values;
    uint32_t float_orders; /* the lowest member is its order when the user names none */
    uint32_t layouts;
    uint64_t max_length; /* of one array, row or segment; 0 for no limit */
    uint64_t max_count;  /* of all keys together; 0 for no limit */
    uint64_t slow_above; /* a range of sizes leaves out counts above this; 0 for none */
    bool stable;
    bool bit_ranges;
    bool ascending_only;
    bool synchronises; /* run() may wait for the device, so no graph can capture it */

    /* The longest length that each code path takes, ending with 0; optional. `sortbench check`
     * tries the lengths on both sides of each. */
    const uint64_t *path_limits;

    /* May depend on the current device, never on the pointers. Null if the sort needs none. */
    size_t (*scratch_bytes)(const sb_problem *problem);

    /* Queues the sort of a problem within the limits above. It allocates nothing, leaves the
     * input alone, and returns SB_SHORT_SCRATCH rather than overrun the scratch. */
    sb_status (*run)(const sb_problem *problem);
} sb_algo;

#ifdef __cplusplus
}
#endif

#endif
