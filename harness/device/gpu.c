/* The CUDA and HIP backend. */
#include "harness/device/runtime.h"

#if defined(SB_HAVE_CUDA) || defined(SB_HAVE_HIP)

#include "harness/device/gpu_names.h"

#include <stdio.h>

/* Also clears the error, which the next sort would otherwise take for its own. */
static const char *failure(GPU(Error_t) code) {
    if (code == GPU(Success))
        return NULL;
    (void)GPU(GetLastError)();
    return GPU(GetErrorString)(code);
}

static const char *attach(int index) {
    return failure(GPU(SetDevice)(index));
}

static const char *allocate(sb_memory memory, size_t bytes, void **pointer) {
    return failure(memory == SB_PINNED_MEMORY ? GPU_ALLOCATE_PINNED(pointer, bytes)
                                              : GPU(Malloc)(pointer, bytes));
}

static void release(sb_memory memory, void *pointer) {
    failure(memory == SB_PINNED_MEMORY ? GPU_FREE_PINNED(pointer) : GPU(Free)(pointer));
}

static uint64_t free_bytes(void) {
    size_t available = 0;
    size_t total = 0;
    return failure(GPU(MemGetInfo)(&available, &total)) ? 0 : available;
}

static const char *create_stream(bool follows_default, void **stream) {
    const unsigned flags = follows_default ? GPU(StreamDefault) : GPU(StreamNonBlocking);
    GPU(Stream_t) made = NULL;
    const char *cause = failure(GPU(StreamCreateWithFlags)(&made, flags));
    *stream = made;
    return cause;
}

static void destroy_stream(void *stream) {
    failure(GPU(StreamDestroy)(stream));
}

static const char *copy(void *to, const void *from, size_t bytes, void *stream) {
    return failure(GPU(MemcpyAsync)(to, from, bytes, GPU(MemcpyDefault), stream));
}

static const char *fill(void *to, uint8_t byte, size_t bytes, void *stream) {
    return failure(GPU(MemsetAsync)(to, byte, bytes, stream));
}

static const char *wait_for_stream(void *stream) {
    return failure(GPU(StreamSynchronize)(stream));
}

static const char *last_fault(void) {
    return failure(GPU(GetLastError)());
}

static const char *wait_for_all(void) {
    return failure(GPU(DeviceSynchronize)());
}

static const char *create_event(void **event) {
    GPU(Event_t) made = NULL;
    const char *cause = failure(GPU(EventCreate)(&made));
    *event = made;
    return cause;
}

static void destroy_event(void *event) {
    failure(GPU(EventDestroy)(event));
}

static const char *record_event(void *event, void *stream) {
    return failure(GPU(EventRecord)(event, stream));
}

static const char *time_between(void *start, void *stop, double *nanoseconds) {
    float milliseconds = 0;
    const char *cause = failure(GPU(EventSynchronize)(stop));
    if (!cause)
        cause = failure(GPU(EventElapsedTime)(&milliseconds, start, stop));
    *nanoseconds = 1e6 * milliseconds;
    return cause;
}

static const char *hold_stream(sb_hold *hold, void *stream) {
    return failure((GPU(Error_t))sb_launch_hold(hold, stream));
}

static const char *begin_capture(void *stream) {
    return failure(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeThreadLocal)));
}

static const char *end_capture(void *stream, void **graph) {
    GPU(Graph_t) captured = NULL;
    GPU(GraphExec_t) runnable = NULL;
    const char *cause = failure(GPU(StreamEndCapture)(stream, &captured));
    if (!cause) {
        cause = failure(GPU(GraphInstantiateWithFlags)(&runnable, captured, 0));
        failure(GPU(GraphDestroy)(captured));
    }
    *graph = runnable;
    return cause;
}

static const char *launch_graph(void *graph, void *stream) {
    return failure(GPU(GraphLaunch)(graph, stream));
}

static void destroy_graph(void *graph) {
    failure(GPU(GraphExecDestroy)(graph));
}

static const sb_runtime runtime = {
    .attach = attach,
    .allocate = allocate,
    .release = release,
    .map = sb_map_on_gpu,
    .unmap = sb_unmap_on_gpu,
    .free_bytes = free_bytes,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .copy = copy,
    .fill = fill,
    .wait = wait_for_stream,
    .last_fault = last_fault,
    .wait_for_all = wait_for_all,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record_event = record_event,
    .time_between = time_between,
    .hold = hold_stream,
    .begin_capture = begin_capture,
    .end_capture = end_capture,
    .launch_graph = launch_graph,
    .destroy_graph = destroy_graph,
};

const char *sb_find_gpus(int *count) {
    int driver = 0;
    *count = 0;
    if (failure(GPU(DriverGetVersion)(&driver)) || driver == 0)
        return "no driver is installed";
    const char *cause = failure(GPU(GetDeviceCount)(count));
    return cause || *count > 0 ? cause : "the driver sees no GPU";
}

static bool describe(int index, sb_device_info *info, sb_error *error) {
    GPU_PROPERTIES properties;
    int driver = 0;
    int toolkit = 0;
    const char *action = "query the GPU";
    if (!sb_runtime_did(action, failure(GPU(GetDeviceProperties)(&properties, index)), error) ||
        !sb_runtime_did(action, failure(GPU(DriverGetVersion)(&driver)), error) ||
        !sb_runtime_did(action, failure(GPU(RuntimeGetVersion)(&toolkit)), error))
        return false;
    *info = (sb_device_info){
        .target = GPU_TARGET,
        .index = index,
        .warp_size = (unsigned)properties.warpSize,
        .multiprocessors = (unsigned)properties.multiProcessorCount,
        .memory_bytes = properties.totalGlobalMem,
        .cache_bytes = (uint64_t)properties.l2CacheSize,
        .shared_kib = (int)(GPU_SHARED_BYTES(properties) / 1024),
    };
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    snprintf(info->architecture, sizeof info->architecture, GPU_ARCHITECTURE(properties));
    snprintf(info->driver, sizeof info->driver, GPU_VERSION(driver));
    snprintf(info->toolkit, sizeof info->toolkit, GPU_VERSION(toolkit));
    return true;
}

bool sb_open_gpu(int index, sb_device *device, sb_error *error) {
    device->runtime = &runtime;
    if (!sb_runtime_did("open the GPU", attach(index), error) ||
        !describe(index, &device->info, error))
        return false;
    const char *cause = failure((GPU(Error_t))sb_load_hold());
    if (cause)
        return SB_FAIL(error, SB_EXIT_MACHINE, "this build cannot run on %s (%s): %s",
                       device->info.name, device->info.architecture, cause);
    return true;
}

#else

static const char absent[] = "this build has no GPU code";

const char *sb_find_gpus(int *count) {
    *count = 0;
    return absent;
}

bool sb_open_gpu(int index, sb_device *device, sb_error *error) {
    (void)device;
    return SB_FAIL(error, SB_EXIT_MACHINE, "cannot open GPU %d: %s", index, absent);
}

#endif
