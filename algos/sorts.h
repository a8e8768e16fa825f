/* The built-in sorts. Each source file in a family's folder defines one, named after the file:
 *
 *     SB_SORT(odd_even) = {SB_SORT_HEADER, .name = "odd-even", ...};
 *
 * The build compiles the file once for each target and gathers the descriptors into lists. */
#ifndef SB_ALGOS_SORTS_H
#define SB_ALGOS_SORTS_H

#include <sortbench/algo.h>

#ifdef __cplusplus
#define SB_SORT_LINKAGE extern "C"
#else
#define SB_SORT_LINKAGE
#endif

/* The build defines SB_TARGET as HOST, CUDA, HIP, EMU32 or EMU64. */
#define SB_JOIN_EXPANDED(a, b) a##b
#define SB_JOIN(a, b) SB_JOIN_EXPANDED(a, b)
#define SB_SORT_SYMBOL(file) SB_JOIN(sb_##file##_on_, SB_TARGET)
#define SB_SORT(file) SB_SORT_LINKAGE const sb_algo SB_SORT_SYMBOL(file)
/* Lets one GPU sort hand a problem to another, as SB_SORT_SYMBOL(file).run(problem). */
#define SB_SORT_DECLARATION(file) SB_SORT(file)
#define SB_SORT_HEADER .abi_version = SB_ABI_VERSION, .target = SB_JOIN(SB_ON_, SB_TARGET)

#define SB_NARROW_KEYS                                                                             \
    (SB_BIT(SB_U8) | SB_BIT(SB_I8) | SB_BIT(SB_U16) | SB_BIT(SB_I16) | SB_BIT(SB_F16) |            \
     SB_BIT(SB_BF16))
#define SB_FULL_SORT_OPS (SB_BIT(SB_OP_SORT) | SB_BIT(SB_OP_ARGSORT))

/* The fields after `run`, for a sort that takes any variant of these operations. */
#define SB_TAKES_ANY(operations)                                                                   \
    .ops = (operations), .buffers = SB_ALL_BUFFERS, .key_output = SB_KEYS_OPTIONAL,                \
    .row_pitches = true, .device_counts = true

/* Likewise for a top-k, which always keeps its input. */
#define SB_TAKES_TOPK_UP_TO(largest)                                                               \
    .ops = SB_TOPK_OPS, .max_k = (largest), .key_output = SB_KEYS_OPTIONAL, .row_pitches = true,   \
    .device_counts = true

static inline bool sb_wants_keys(const sb_problem *problem) {
    return problem->op == SB_OP_SORT || !problem->indices_only;
}

/* Every run() that takes double buffers calls this, even if there are no keys. */
static inline void sb_report_result(const sb_problem *problem, bool in_input) {
    if (problem->buffers == SB_BUFFERS_DOUBLE)
        *problem->result_in_input = in_input;
}

#ifdef __cplusplus
extern "C" {
#endif

/* The GPU kernels of the library's sorts, linked as the program starts. */
typedef struct sb_kernel {
    const void *function;
    const struct sb_kernel *next;
} sb_kernel;

extern const sb_kernel *sb_kernels;

/* Each list ends with a null pointer. */
extern const sb_algo *const sb_library_sorts[];   /* ours, on the host and on the GPU */
extern const sb_algo *const sb_emulated_sorts[];  /* our GPU sorts and the floor, emulated */
extern const sb_algo *const sb_reference_sorts[]; /* other people's, and the floor */

#ifdef __cplusplus
}
#endif

/* hipcc would put an exported constant on the device too, where its functions do not exist. */
#ifdef __HIP_DEVICE_COMPILE__
#undef SB_SORT
#undef SB_SORT_DECLARATION
#define SB_SORT(file) [[maybe_unused]] static const sb_algo unused_##file
#define SB_SORT_DECLARATION(file) SB_SORT_LINKAGE const sb_algo SB_SORT_SYMBOL(file)
#endif

#endif
