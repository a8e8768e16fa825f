/* A GPU for the executor, made of host memory. A program that includes this gets it in place of the
 * real one. As on a real one, the host cannot read its memory, work on a stream runs only when
 * somebody waits for it, and work on the null stream waits for no other. */
#ifndef SB_TESTS_UNIT_PRETEND_GPU_H
#define SB_TESTS_UNIT_PRETEND_GPU_H

#include "harness/device/runtime.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_QUEUED = 64, PRETEND_NS = 20000 };

typedef struct pretend_work {
    void (*kernel)(const sb_problem *problem); /* else a copy, or with no source a fill */
    sb_problem problem;
    void *to;
    const void *from;
    uint8_t byte;
    size_t bytes;
} pretend_work;

/* A graph is a stream that is never emptied. */
typedef struct pretend_stream {
    pretend_work work[MOST_QUEUED];
    size_t count;
    bool is_captured, is_spoiled;
} pretend_stream;

static const uintptr_t device_tag = (uintptr_t)1 << 55;

static void *retag(const void *pointer, uintptr_t tag) {
    return (void *)(((uintptr_t)pointer & ~device_tag) | tag); // NOLINT(performance-no-int-to-ptr)
}

/* What a kernel sees at a device pointer. */
static void *in_kernel(const void *pointer) {
    return retag(pointer, 0);
}

static void perform(const pretend_work *work) {
    if (work->kernel)
        work->kernel(&work->problem);
    else if (work->from)
        memcpy(in_kernel(work->to), in_kernel(work->from), work->bytes);
    else
        memset(in_kernel(work->to), work->byte, work->bytes);
}

static const char *pretend_queue(pretend_stream *stream, pretend_work work) {
    if (!stream)
        perform(&work);
    else if (stream->count < MOST_QUEUED)
        stream->work[stream->count++] = work;
    else
        return "the queue is full";
    return NULL;
}

static const char *pretend_wait(void *handle) {
    pretend_stream *stream = handle;
    if (!stream)
        return NULL;
    stream->is_spoiled = stream->is_captured;
    if (stream->is_spoiled)
        return "a stream that is being captured cannot be waited for";
    for (size_t i = 0; i < stream->count; i++)
        perform(&stream->work[i]);
    stream->count = 0;
    return NULL;
}

static const char *pretend_copy(void *to, const void *from, size_t bytes, void *stream) {
    return pretend_queue(stream, (pretend_work){.to = to, .from = from, .bytes = bytes});
}

static const char *pretend_fill(void *to, uint8_t byte, size_t bytes, void *stream) {
    return pretend_queue(stream, (pretend_work){.to = to, .byte = byte, .bytes = bytes});
}

static const sb_runtime *host_runtime;

static const char *pretend_allocate(sb_memory memory, size_t bytes, void **pointer) {
    const char *failure = host_runtime->allocate(memory, bytes, pointer);
    *pointer = retag(*pointer, memory == SB_DEVICE_MEMORY ? device_tag : 0);
    return failure;
}

static void pretend_release(sb_memory memory, void *pointer) {
    host_runtime->release(memory, in_kernel(pointer));
}

static const char *pretend_map(size_t *bytes, void **pointer) {
    const char *failure = host_runtime->map(bytes, pointer);
    *pointer = retag(*pointer, device_tag);
    return failure;
}

static void pretend_unmap(void *pointer, size_t bytes) {
    host_runtime->unmap(in_kernel(pointer), bytes);
}

/* An event is the stream on which it was last recorded. */
static const char *pretend_create_event(void **event) {
    return (*event = calloc(1, sizeof(void *))) ? NULL : "out of memory";
}

static const char *pretend_record_event(void *event, void *stream) {
    *(void **)event = stream;
    return NULL;
}

static const char *pretend_time_between(void *start, void *stop, double *ns) {
    (void)start;
    *ns = PRETEND_NS;
    return pretend_wait(*(void **)stop);
}

static const char *pretend_hold(sb_hold *hold, void *stream) {
    (void)hold, (void)stream;
    return NULL;
}

static const char *pretend_create_stream(bool follows_default, void **stream) {
    (void)follows_default;
    return (*stream = calloc(1, sizeof(pretend_stream))) ? NULL : "out of memory";
}

static const char *pretend_begin_capture(void *stream) {
    const char *failure = pretend_wait(stream);
    ((pretend_stream *)stream)->is_captured = true;
    return failure;
}

static const char *pretend_end_capture(void *handle, void **graph) {
    pretend_stream *stream = handle;
    *graph = stream->is_spoiled ? NULL : malloc(sizeof *stream);
    if (*graph)
        memcpy(*graph, stream, sizeof *stream);
    stream->count = 0;
    stream->is_captured = stream->is_spoiled = false;
    return *graph ? NULL : "the capture was invalidated";
}

static const char *pretend_launch_graph(void *handle, void *stream) {
    const pretend_stream *graph = handle;
    const char *failure = NULL;
    for (size_t i = 0; i < graph->count && !failure; i++)
        failure = pretend_queue(stream, graph->work[i]);
    return failure;
}

const char *sb_find_gpus(int *count) {
    *count = 1;
    return NULL;
}

bool sb_open_gpu(int index, sb_device *device, sb_error *error) {
    (void)index, (void)error;
    static sb_runtime runtime;
    host_runtime = sb_host_device().runtime;
    runtime = (sb_runtime){.attach = host_runtime->attach,
                           .allocate = pretend_allocate,
                           .release = pretend_release,
                           .map = pretend_map,
                           .unmap = pretend_unmap,
                           .free_bytes = host_runtime->free_bytes,
                           .create_stream = pretend_create_stream,
                           .destroy_stream = free,
                           .copy = pretend_copy,
                           .fill = pretend_fill,
                           .wait = pretend_wait,
                           .create_event = pretend_create_event,
                           .destroy_event = free,
                           .record_event = pretend_record_event,
                           .time_between = pretend_time_between,
                           .hold = pretend_hold,
                           .begin_capture = pretend_begin_capture,
                           .end_capture = pretend_end_capture,
                           .launch_graph = pretend_launch_graph,
                           .destroy_graph = free};
    *device = (sb_device){
        {.target = SB_ON_CUDA, .name = "Pretend", .cache_bytes = 64, .shared_kib = 227}, &runtime};
    return true;
}

#endif
