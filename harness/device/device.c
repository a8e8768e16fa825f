/* Chooses a backend, and turns its failures into messages. */
#include "harness/device/device.h"

#include "algos/simt/emulator.h"
#include "algos/simt/shared_cap.h"
#include "base/text.h"
#include "harness/device/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SB_HAVE_HIP
static const sb_backend built_for = SB_BACKEND_HIP;
#else
static const sb_backend built_for = SB_BACKEND_CUDA;
#endif

static sb_device emulator(unsigned warp_size) {
    const sb_device host = sb_host_device();
    const sb_device_info info = {
        .target = warp_size == 64 ? SB_ON_EMU64 : SB_ON_EMU32,
        .name = "emulator",
        .warp_size = warp_size == 64 ? 64 : 32,
        .memory_bytes = host.info.memory_bytes,
    };
    return (sb_device){info, host.runtime};
}

static const char cap_mark[] = " --shared-kib ";

static bool cap_shared_memory(int kib, sb_device_info *info, sb_error *error) {
    if (kib > info->shared_kib)
        return SB_FAIL(error, SB_EXIT_MACHINE,
                       "--shared-kib %d: a block on %s can have at most %d KiB of shared memory; "
                       "--backend emu can have more",
                       kib, info->name, info->shared_kib);
    info->shared_cap_kib = kib < info->shared_kib ? kib : 0;
    sb_shared_cap = info->shared_cap_kib * 1024;
    const size_t used = strnlen(info->name, sizeof info->name / 2);
    if (info->shared_cap_kib)
        snprintf(info->name + used, sizeof info->name - used, "%s%d", cap_mark, kib);
    return true;
}

int sb_shared_cap_in_name(const char *name) {
    const char *mark = strstr(name, cap_mark);
    const long kib = mark ? strtol(mark + strlen(cap_mark), NULL, 10) : 0;
    return kib >= SB_EMU_MIN_SHARED_KIB && kib <= SB_EMU_MAX_SHARED_KIB ? (int)kib : 0;
}

bool sb_device_open(const sb_device_choice *choice, sb_device *device, sb_error *error) {
    if (choice->backend == SB_BACKEND_EMU) {
        *device = emulator(choice->warp_size);
        return true;
    }
    const bool any = choice->backend == SB_BACKEND_AUTO;
    int count = 0;
    const char *absent =
        any || choice->backend == built_for ? sb_find_gpus(&count) : "this build is not for it";
    if (absent && any && choice->index == 0) {
        *device = emulator(choice->warp_size);
        snprintf(device->info.why_no_gpu, sizeof device->info.why_no_gpu, "%s", absent);
        return true;
    }
    if (absent)
        return SB_FAIL(error, SB_EXIT_MACHINE, "no %s device: %s; --backend emu needs no GPU",
                       (any ? built_for : choice->backend) == SB_BACKEND_HIP ? "HIP" : "CUDA",
                       absent);
    if (choice->index >= count)
        return SB_FAIL(error, SB_EXIT_MACHINE, "no device %d: the GPUs here are 0 to %d",
                       choice->index, count - 1);
    return sb_open_gpu(choice->index, device, error) &&
           cap_shared_memory(choice->shared_kib, &device->info, error);
}

int sb_gpu_count(void) {
    int count = 0;
    return sb_find_gpus(&count) ? 0 : count;
}

const char *sb_backend_name(sb_target target) {
    static const char *const names[] = {[SB_ON_HOST] = "cpu",
                                        [SB_ON_CUDA] = "cuda",
                                        [SB_ON_HIP] = "hip",
                                        [SB_ON_EMU32] = "emu",
                                        [SB_ON_EMU64] = "emu"};
    return names[target];
}

bool sb_runtime_did(const char *action, const char *failure, sb_error *error) {
    return !failure || SB_FAIL(error, SB_EXIT_MACHINE, "cannot %s: %s", action, failure);
}

bool sb_device_attach_thread(const sb_device *device, sb_error *error) {
    return sb_runtime_did("use the GPU", device->runtime->attach(device->info.index), error);
}

bool sb_device_allocate(const sb_device *device, sb_memory memory, size_t bytes, void **pointer,
                        sb_error *error) {
    const char *failure = device->runtime->allocate(memory, bytes ? bytes : 1, pointer);
    if (!failure)
        return true;
    *pointer = NULL;
    const bool on_gpu = memory == SB_DEVICE_MEMORY && sb_target_is_gpu(device->info.target);
    return SB_FAIL(error, SB_EXIT_MACHINE, "cannot allocate %s of %s memory: %s",
                   sb_bytes_text(bytes).text, on_gpu ? "device" : "host", failure);
}

void sb_device_free(const sb_device *device, sb_memory memory, void *pointer) {
    if (pointer)
        device->runtime->release(memory, pointer);
}

bool sb_device_map(const sb_device *device, size_t *bytes, void **pointer, sb_error *error) {
    return sb_runtime_did("put memory between unmapped pages", device->runtime->map(bytes, pointer),
                          error);
}

void sb_device_unmap(const sb_device *device, void *pointer, size_t bytes) {
    device->runtime->unmap(pointer, bytes);
}

bool sb_stream_create(const sb_device *device, void **stream, sb_error *error) {
    return sb_runtime_did("create a stream", device->runtime->create_stream(false, stream), error);
}

void sb_stream_destroy(const sb_device *device, void *stream) {
    if (stream)
        device->runtime->destroy_stream(stream);
}

bool sb_device_copy(const sb_device *device, void *to, const void *from, size_t bytes, void *stream,
                    sb_error *error) {
    return !bytes || sb_runtime_did("copy", device->runtime->copy(to, from, bytes, stream), error);
}

bool sb_device_fill(const sb_device *device, void *to, uint8_t byte, size_t bytes, void *stream,
                    sb_error *error) {
    return !bytes || sb_runtime_did("fill", device->runtime->fill(to, byte, bytes, stream), error);
}

bool sb_stream_wait(const sb_device *device, void *stream, sb_error *error) {
    const char *failure = device->runtime->wait(stream);
    return !failure || SB_FAIL(error, SB_EXIT_MACHINE, "%s", failure);
}

const char *sb_device_last_fault(const sb_device *device) {
    if (sb_target_is_emulator(device->info.target))
        return sb_emu_fault();
    return device->runtime->last_fault ? device->runtime->last_fault() : NULL;
}

/* An error that poisons the context comes back from every call; any other, only once. */
const char *sb_device_lasting_fault(const sb_device *device) {
    const sb_runtime *runtime = device->runtime;
    return runtime->wait_for_all && runtime->wait_for_all() ? runtime->wait_for_all() : NULL;
}
