#include "harness/execute/graph.h"

/* A descriptor's run() takes no context. */
static _Thread_local struct {
    const sb_device *device;
    const sb_algo *inner;
    sb_algo outer;
    const char *capture_failure;
} wrapped;

static sb_status run_as_graph(const sb_problem *problem) {
    const sb_runtime *runtime = wrapped.device->runtime;
    void *graph = NULL;
    wrapped.capture_failure = sb_capture_graph(wrapped.device, wrapped.inner, problem, &graph);
    if (wrapped.capture_failure)
        return SB_DEVICE_ERROR;
    const bool failed =
        runtime->launch_graph(graph, problem->stream) || runtime->wait(problem->stream);
    runtime->destroy_graph(graph);
    return failed ? SB_DEVICE_ERROR : SB_OK;
}

const sb_algo *sb_through_graph(const sb_device *device, const sb_algo *algo) {
    wrapped.device = device;
    wrapped.inner = algo;
    wrapped.capture_failure = NULL;
    wrapped.outer = *algo;
    wrapped.outer.run = run_as_graph;
    return &wrapped.outer;
}

const char *sb_capture_failure(void) {
    return wrapped.capture_failure;
}
