/* Where sorts run: a CUDA or HIP GPU, the emulator, or the host. One interface covers them all.
 * The memory of the last two is host memory, and their work is done when a call returns. */
#ifndef SB_HARNESS_DEVICE_DEVICE_H
#define SB_HARNESS_DEVICE_DEVICE_H

#include "base/error.h"

#include <sortbench/algo.h>

typedef enum sb_backend {
    SB_BACKEND_AUTO, /* the GPU if there is one, else the emulator */
    SB_BACKEND_CUDA,
    SB_BACKEND_HIP,
    SB_BACKEND_EMU,
} sb_backend;

typedef struct sb_device_choice {
    sb_backend backend;
    int index;          /* of the GPU */
    unsigned warp_size; /* of the emulator: 32 or 64, and 0 means 32 */
    int shared_kib;     /* a cap on the shared memory that our sorts give a GPU's block, or 0 */
} sb_device_choice;

/* Plain data, so a worker can send it to its parent. What does not apply is empty or 0. */
typedef struct sb_device_info {
    sb_target target;
    int index;
    char name[256];        /* with any cap, so that its records are those of another device */
    char architecture[64]; /* "sm_90", "gfx90a" */
    char driver[32];
    char toolkit[32];
    unsigned warp_size;
    unsigned multiprocessors;
    uint64_t memory_bytes;
    uint64_t cache_bytes; /* of the last level */
    int shared_kib;       /* the most that a GPU's block can have */
    int shared_cap_kib;   /* less than that, or 0 */
    char why_no_gpu[128]; /* when SB_BACKEND_AUTO chose the emulator */
} sb_device_info;

/* It owns nothing, so there is nothing to close. */
typedef struct sb_device {
    sb_device_info info;
    const struct sb_runtime *runtime;
} sb_device;

/* A GPU's runtime does not survive a fork, so only a worker opens one. */
bool sb_device_open(const sb_device_choice *choice, sb_device *device, sb_error *error);

/* The cap that a device's name shows, or 0. */
int sb_shared_cap_in_name(const char *name);

/* The device of the sorts whose target is SB_ON_HOST. */
sb_device sb_host_device(void);

/* The GPUs that this build can use; 0 with no driver. It starts the runtime, as opening does. */
int sb_gpu_count(void);

static inline bool sb_target_is_gpu(sb_target target) {
    return target == SB_ON_CUDA || target == SB_ON_HIP;
}

static inline bool sb_target_is_emulator(sb_target target) {
    return target == SB_ON_EMU32 || target == SB_ON_EMU64;
}

/* As in a record: "cpu", "cuda", "hip" or "emu". */
const char *sb_backend_name(sb_target target);

/* Every host thread but the one that opened the device calls this first. */
bool sb_device_attach_thread(const sb_device *device, sb_error *error);

typedef enum sb_memory {
    SB_DEVICE_MEMORY,
    SB_PINNED_MEMORY, /* host memory that the device copies at full speed */
} sb_memory;

/* The result is aligned to SB_SCRATCH_ALIGNMENT and never null, even for 0 bytes. */
bool sb_device_allocate(const sb_device *device, sb_memory memory, size_t bytes, void **pointer,
                        sb_error *error);

/* Takes a null pointer too. */
void sb_device_free(const sb_device *device, sb_memory memory, void *pointer);

enum { SB_HOST_FENCE_BYTES = 1 << 20 };

/* Allocates device memory between two spans of unmapped pages, and rounds `bytes` up to what lies
 * between them. On the host each span is SB_HOST_FENCE_BYTES long. */
bool sb_device_map(const sb_device *device, size_t *bytes, void **pointer, sb_error *error);
void sb_device_unmap(const sb_device *device, void *pointer, size_t bytes);

/* A null stream is the default one. Streams made here do not wait for it. */
bool sb_stream_create(const sb_device *device, void **stream, sb_error *error);
void sb_stream_destroy(const sb_device *device, void *stream);

/* These two are queued. A copy goes in any direction. */
bool sb_device_copy(const sb_device *device, void *to, const void *from, size_t bytes, void *stream,
                    sb_error *error);
bool sb_device_fill(const sb_device *device, void *to, uint8_t byte, size_t bytes, void *stream,
                    sb_error *error);

/* Waits for the stream. This is where a kernel's fault shows. */
bool sb_stream_wait(const sb_device *device, void *stream, sb_error *error);

/* Why a sort returned SB_DEVICE_ERROR, or null if the runtime cannot say. Asking clears it. */
const char *sb_device_last_fault(const sb_device *device);

/* The fault that has poisoned the context, so that only a new worker can go on; or null. */
const char *sb_device_lasting_fault(const sb_device *device);

#endif
