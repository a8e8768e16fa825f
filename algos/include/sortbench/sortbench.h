/* The sort library: ask how much scratch a problem needs, then sort on your own stream.
 *
 *     sb_problem problem = {.size = sizeof problem, .count = n, .key = SB_F32,
 *                           .keys_in = in, .keys_out = out, .stream = stream};
 *     sb_scratch_bytes("auto", &problem, &problem.scratch_bytes);
 *     cudaMalloc(&problem.scratch, problem.scratch_bytes);
 *     if (sb_sort("auto", &problem) != SB_OK)
 *         puts(sb_last_error());
 *
 * problem.h describes each field. `algorithm` is the name of one of sortbench's own sorts, as
 * `sortbench list algos` shows them; null means "auto", which is stable and takes every operation,
 * key type, value type, order and layout. A library built with no GPU code has the host sorts
 * alone.
 *
 * A GPU sort works on the calling thread's current device, where every pointer in the problem must
 * be valid. It only queues work on the problem's stream: it allocates nothing and, once its kernels
 * are loaded, never waits for the device, so a graph can capture it. The buffers must live until
 * that work is done, but the sb_problem itself need not. A host sort ("cpu-...") takes host
 * pointers and is done on return.
 *
 * A null stream is the legacy default stream, even in a program built with per-thread default
 * streams. Such a program passes cudaStreamPerThread.
 *
 * The input is written only if `buffers` allows it. Whatever is written must overlap nothing else
 * in the problem. The library cannot see offsets that lie on a device, so the caller vouches that
 * every segment has 0 <= begin <= end <= count, that no two overlap, and that none is longer than
 * the sort takes: for "auto", 4,000,000,000 keys.
 *
 * A problem has at most 2^48 keys, and a buffer with no elements may be null. Fields that its
 * operation, value type, layout and `use_bits` do not call for are ignored. A later version's
 * larger sb_problem is served as long as the fields that this version lacks are zero.
 *
 * Any number of threads may call at once, each with outputs and scratch of its own. After any
 * status but SB_OK and SB_DEVICE_ERROR, nothing has been queued or written. */
#ifndef SORTBENCH_SORTBENCH_H
#define SORTBENCH_SORTBENCH_H

#include <sortbench/problem.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Stores the bytes of scratch that sb_sort() needs for this problem, which may be 0. The answer
 * depends on the current device and on the problem, but not on its pointers, which may be unset. */
sb_status sb_scratch_bytes(const char *algorithm, const sb_problem *problem, size_t *bytes);

sb_status sb_sort(const char *algorithm, const sb_problem *problem);

/* Loads the kernels of every sort onto the current device. Otherwise the runtime loads each at its
 * first launch, and may wait for running kernels to do so. Call it once for each device, before any
 * work that a sort must not wait for. */
sb_status sb_load_kernels(void);

/* Why the calling thread's latest failed call failed, or "". Its next failure overwrites it. */
const char *sb_last_error(void);

/* The library's version, as in "0.1.0". */
const char *sb_version(void);

#ifdef __cplusplus
}
#endif

#endif
