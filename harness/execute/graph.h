/* Sorts captured in a GPU graph. */
#ifndef SB_HARNESS_EXECUTE_GRAPH_H
#define SB_HARNESS_EXECUTE_GRAPH_H

#include "harness/device/runtime.h"

/* Returns null, or why the sort could not be captured. */
const char *sb_capture_graph(const sb_device *device, const sb_algo *algo,
                             const sb_problem *problem, void **graph);

/* The same sort, but captured and replayed on each run, so that what the graph mode times can be
 * checked. It holds until the thread's next call. */
const sb_algo *sb_through_graph(const sb_device *device, const sb_algo *algo);

/* Why that sort's last run could not be captured, or null. */
const char *sb_capture_failure(void);

#endif
