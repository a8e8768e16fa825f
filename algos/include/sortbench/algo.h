/* The descriptor through which sortbench knows a sort, whether built in or loaded. */
#ifndef SORTBENCH_ALGO_H
#define SORTBENCH_ALGO_H

#include <sortbench/problem.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add fields at the end of sb_algo, and earlier ones keep loading. */
enum { SB_ABI_VERSION = 2 };

/* A set of sb_key, sb_value, sb_float_order, sb_layout, sb_op or sb_buffers members. */
#define SB_BIT(member) (1u << (member))
#define SB_ALL_KEYS (SB_BIT(SB_F64 + 1) - 1)
#define SB_ALL_VALUES (SB_BIT(SB_VALUE_U64 + 1) - 1)
#define SB_ALL_FLOAT_ORDERS (SB_BIT(SB_LESS + 1) - 1)
#define SB_ALL_LAYOUTS (SB_BIT(SB_SEGMENTS + 1) - 1)
#define SB_ALL_OPS (SB_BIT(SB_OP_TOPK_UNORDERED + 1) - 1)
#define SB_TOPK_OPS (SB_BIT(SB_OP_TOPK) | SB_BIT(SB_OP_TOPK_UNORDERED))
#define SB_ALL_BUFFERS (SB_BIT(SB_BUFFERS_IN_PLACE + 1) - 1)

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

/* Whether an argsort or top-k writes keys beside its indices. */
typedef enum sb_key_output {
    SB_KEYS_ALWAYS,
    SB_KEYS_OPTIONAL, /* unless the problem says `indices_only` */
    SB_KEYS_NEVER,    /* it takes only problems that say so */
} sb_key_output;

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

    /* Queues the sort of a problem within the limits above. It writes only the buffers that the
     * problem allows, and returns SB_SHORT_SCRATCH rather than overrun the scratch. */
    sb_status (*run)(const sb_problem *problem);

    /* ABI version 1 ended here. */
    uint32_t ops;     /* 0 for SB_OP_SORT alone */
    uint32_t buffers; /* 0 for SB_BUFFERS_KEEP alone */
    uint64_t max_k;   /* 0 for no limit */
    sb_key_output key_output;
    uint32_t alignment; /* that key and value buffers need, in bytes; 0 for one element's */
    bool row_pitches;
    bool device_counts;
    bool any_nan;         /* a NaN may come back as another NaN */
    bool allocates;       /* run() may allocate memory of its own, so no graph can capture it */
    bool descending_only; /* as a top-k that takes only the largest */

    /* For a sort that needs a handle or a plan; both optional. The worker calls set_up() with a
     * problem whose pointers are unset, before scratch_bytes() and outside any timed span. Later
     * calls for that shape find the result in `context`, until tear_down() gets it back. */
    sb_status (*set_up)(const struct sb_algo *algo, const sb_problem *problem, void **context);
    void (*tear_down)(void *context);
    const void *user_data; /* for set_up(), when several descriptors share it */

    /* The sort to which run() only hands this problem, or null if it does the work; optional. */
    const struct sb_algo *(*delegate)(const sb_problem *problem);
} sb_algo;

#ifdef __cplusplus
}
#endif

#endif
