/* The calls of sortbench.h: find the sort, vet the problem, and keep a message for each thread. */
#include <sortbench/sortbench.h>

#include "algos/misuse.h"
#include "algos/sorts.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#if defined(SB_HAVE_CUDA)
#include <cuda_runtime_api.h>
#define TAKE_DEVICE_ERROR() cudaGetErrorString(cudaGetLastError())
#define LOAD_KERNEL(function)                                                                      \
    (cudaFuncGetAttributes(&(struct cudaFuncAttributes){0}, function) == cudaSuccess)
#elif defined(SB_HAVE_HIP)
#include <hip/hip_runtime_api.h>
#define TAKE_DEVICE_ERROR() hipGetErrorString(hipGetLastError())
#define LOAD_KERNEL(function)                                                                      \
    (hipFuncGetAttributes(&(hipFuncAttributes){0}, function) == hipSuccess)
#else
#define TAKE_DEVICE_ERROR() "there is no device"
#define LOAD_KERNEL(function) false
#endif

const sb_kernel *sb_kernels;

static _Thread_local char last_error[512];

__attribute__((format(printf, 1, 2))) static void add_to_error(const char *format, ...) {
    const size_t used = strlen(last_error);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error + used, sizeof last_error - used, format, arguments);
    va_end(arguments);
}

#define FAIL(status, ...) (last_error[0] = '\0', add_to_error(__VA_ARGS__), (sb_status)(status))

static sb_status find_sort(const char *name, const sb_algo **found) {
    for (const sb_algo *const *algo = sb_library_sorts; *algo; algo++) {
        if (strcmp((*algo)->name, name) == 0) {
            *found = *algo;
            return SB_OK;
        }
    }
    const sb_status status = FAIL(SB_UNSUPPORTED, "no sort '%.64s' in this build, which has", name);
    for (const sb_algo *const *algo = sb_library_sorts; *algo; algo++)
        add_to_error(" %s", (*algo)->name);
    return status;
}

/* Fields that an earlier header lacks are zero. A caller built against a later header is served as
 * long as it leaves the later fields zero. */
static sb_status read_problem(const sb_problem *given, sb_problem *problem) {
    if (!given)
        return FAIL(SB_INVALID, "problem is null");
    const size_t size = given->size;
    if (size != SB_FIRST_PROBLEM_SIZE && (size < sizeof *problem || size > 16 * sizeof *problem))
        return FAIL(SB_INVALID, "size is %zu: set it to sizeof(sb_problem)", size);
    for (size_t i = sizeof *problem; i < size; i++) {
        if (((const unsigned char *)given)[i])
            return FAIL(SB_UNSUPPORTED, "the problem sets a field newer than version " SB_VERSION);
    }
    *problem = (sb_problem){0};
    memcpy(problem, given, size < sizeof *problem ? size : sizeof *problem);
    problem->size = sizeof *problem;
    return SB_OK;
}

static sb_status plan(const char *name, const sb_problem *given, sb_problem *problem,
                      const sb_algo **algo, size_t *scratch_bytes) {
    sb_reason reason;
    sb_status status = read_problem(given, problem);
    if (status != SB_OK)
        return status;
    const char *fault = sb_shape_misuse(problem, &reason);
    if (fault)
        return FAIL(SB_INVALID, "%s", fault);
    status = find_sort(name ? name : "auto", algo);
    if (status != SB_OK)
        return status;
    /* The offsets are out of reach, so one segment may hold every key. */
    if (sb_refusal(*algo, problem, problem->count, &reason))
        return FAIL(SB_UNSUPPORTED, "%s %s", (*algo)->name, reason.text);
    /* `auto` takes an array of any length, but rows only as long as its sort for them does. */
    const sb_algo *doer = (*algo)->delegate ? (*algo)->delegate(problem) : NULL;
    if (doer && problem->layout == SB_ROWS && doer->max_length &&
        sb_longest_row(problem, 0) > doer->max_length)
        return FAIL(SB_UNSUPPORTED, "%s takes at most %" PRIu64 " keys in a row", (*algo)->name,
                    doer->max_length);
    const bool needs_scratch = sb_output_count(problem) > 0 && (*algo)->scratch_bytes;
    *scratch_bytes = needs_scratch ? (*algo)->scratch_bytes(problem) : 0;
    return SB_OK;
}

sb_status sb_scratch_bytes(const char *algorithm, const sb_problem *problem, size_t *bytes) {
    const sb_algo *algo = NULL;
    sb_problem own;
    return bytes ? plan(algorithm, problem, &own, &algo, bytes) : FAIL(SB_INVALID, "bytes is null");
}

sb_status sb_sort(const char *algorithm, const sb_problem *problem) {
    const sb_algo *algo = NULL;
    sb_problem own;
    size_t needed = 0;
    sb_status status = plan(algorithm, problem, &own, &algo, &needed);
    if (status != SB_OK)
        return status;
    if (own.scratch_bytes < needed)
        return FAIL(SB_SHORT_SCRATCH, "%s needs %zu bytes of scratch, but has %zu", algo->name,
                    needed, own.scratch_bytes);
    sb_reason reason;
    const char *fault = sb_buffer_misuse(&own, needed, &reason);
    if (fault)
        return FAIL(SB_INVALID, "%s", fault);
    if (sb_output_count(&own) == 0) {
        sb_report_result(&own, false);
        return SB_OK;
    }
    status = algo->run(&own);
    if (status == SB_DEVICE_ERROR)
        return FAIL(status, "%s could not run: %s", algo->name, TAKE_DEVICE_ERROR());
    return status == SB_OK ? SB_OK : FAIL(status, "%s cannot take this problem", algo->name);
}

/* To describe a kernel, the runtime must load it. */
sb_status sb_load_kernels(void) {
    for (const sb_kernel *kernel = sb_kernels; kernel; kernel = kernel->next) {
        if (!LOAD_KERNEL(kernel->function))
            return FAIL(SB_DEVICE_ERROR, "the kernels could not be loaded: %s",
                        TAKE_DEVICE_ERROR());
    }
    return SB_OK;
}

const char *sb_last_error(void) {
    return last_error;
}

const char *sb_version(void) {
    return SB_VERSION;
}
