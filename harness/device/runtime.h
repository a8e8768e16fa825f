/* What a backend implements. Each call that can fail returns null, or else the cause. */
#ifndef SB_HARNESS_DEVICE_RUNTIME_H
#define SB_HARNESS_DEVICE_RUNTIME_H

#include "harness/device/device.h"
#include "harness/device/hold.h"

typedef struct sb_runtime {
    const char *(*attach)(int index);
    const char *(*allocate)(sb_memory memory, size_t bytes, void **pointer);
    void (*release)(sb_memory memory, void *pointer);
    const char *(*map)(size_t *bytes, void **pointer);
    void (*unmap)(void *pointer, size_t bytes);
    uint64_t (*free_bytes)(void);
    const char *(*create_stream)(bool follows_default, void **stream);
    void (*destroy_stream)(void *stream);
    const char *(*copy)(void *to, const void *from, size_t bytes, void *stream);
    const char *(*fill)(void *to, uint8_t byte, size_t bytes, void *stream);
    const char *(*wait)(void *stream);

    /* Only a GPU has the rest. */
    const char *(*last_fault)(void);
    const char *(*wait_for_all)(void);

    const char *(*create_event)(void **event);
    void (*destroy_event)(void *event);
    const char *(*record_event)(void *event, void *stream);
    const char *(*time_between)(void *start, void *stop, double *nanoseconds); /* waits */
    const char *(*hold)(sb_hold *hold, void *stream);

    const char *(*begin_capture)(void *stream);
    const char *(*end_capture)(void *stream, void **graph);
    const char *(*launch_graph)(void *graph, void *stream);
    void (*destroy_graph)(void *graph);
} sb_runtime;

/* Turns a call's result into a status and the message "cannot ACTION: CAUSE". */
bool sb_runtime_did(const char *action, const char *failure, sb_error *error);

/* A GPU's `map` and `unmap`, for the calling thread's device. */
const char *sb_map_on_gpu(size_t *bytes, void **pointer);
void sb_unmap_on_gpu(void *pointer, size_t bytes);

/* Sets the number of GPUs, or returns why there is none. */
const char *sb_find_gpus(int *count);

/* `index` is below that number. */
bool sb_open_gpu(int index, sb_device *device, sb_error *error);

#endif
