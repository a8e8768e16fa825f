/* The host as a device. The emulator shares its runtime. */
#include "harness/device/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PARALLEL_CHUNK = 1 << 20, MOST_FOR_ONE_THREAD = 4 * PARALLEL_CHUNK };

/* Copies what follows the first line of a file that starts with `label`; else leaves `text`. */
static void read_labelled(const char *path, const char *label, char *text, size_t size) {
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            const char *value = line + strlen(label);
            value += strspn(value, " \t:");
            snprintf(text, size, "%.*s", (int)strcspn(value, "\n"), value);
            break;
        }
    }
    fclose(file);
}

/* 0 if there is none. */
static uint64_t read_number(const char *path, const char *label) {
    char text[32] = "";
    read_labelled(path, label, text, sizeof text);
    return strtoull(text, NULL, 10);
}

/* A container is killed at its own limit, however much the machine has. */
static uint64_t free_bytes(void) {
    const uint64_t available = 1024 * read_number("/proc/meminfo", "MemAvailable");
    const uint64_t limit = read_number("/sys/fs/cgroup/memory.max", "");
    if (limit == 0)
        return available;
    const uint64_t used = read_number("/sys/fs/cgroup/memory.stat", "anon ");
    const uint64_t allowed = limit > used ? limit - used : 0;
    return allowed < available ? allowed : available;
}

static const char *attach(int index) {
    (void)index;
    return NULL;
}

static const char *allocate(sb_memory memory, size_t bytes, void **pointer) {
    (void)memory;
    return posix_memalign(pointer, SB_SCRATCH_ALIGNMENT, bytes) ? "out of memory" : NULL;
}

static void release(sb_memory memory, void *pointer) {
    (void)memory;
    free(pointer);
}

static void unmap(void *pointer, size_t bytes) {
    munmap((char *)pointer - SB_HOST_FENCE_BYTES, bytes + 2 * (size_t)SB_HOST_FENCE_BYTES);
}

static const char *map(size_t *bytes, void **pointer) {
    const size_t page = (size_t)getpagesize();
    *bytes = (*bytes / page + 1) * page;
    char *span = mmap(NULL, *bytes + 2 * (size_t)SB_HOST_FENCE_BYTES, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (span == MAP_FAILED)
        return "out of memory";
    *pointer = span + SB_HOST_FENCE_BYTES;
    if (mprotect(*pointer, *bytes, PROT_READ | PROT_WRITE) == 0)
        return NULL;
    unmap(*pointer, *bytes);
    return "out of memory";
}

static const char *create_stream(bool follows_default, void **stream) {
    (void)follows_default;
    *stream = NULL;
    return NULL;
}

static void destroy_stream(void *stream) {
    (void)stream;
}

static size_t chunk_bytes(size_t begin, size_t bytes) {
    return bytes - begin < PARALLEL_CHUNK ? bytes - begin : PARALLEL_CHUNK;
}

static const char *copy(void *to, const void *from, size_t bytes, void *stream) {
    (void)stream;
    if (bytes <= MOST_FOR_ONE_THREAD) {
        memcpy(to, from, bytes);
        return NULL;
    }
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += PARALLEL_CHUNK)
        memcpy((char *)to + at, (const char *)from + at, chunk_bytes(at, bytes));
    return NULL;
}

static const char *fill(void *to, uint8_t byte, size_t bytes, void *stream) {
    (void)stream;
    if (bytes <= MOST_FOR_ONE_THREAD) {
        memset(to, byte, bytes);
        return NULL;
    }
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += PARALLEL_CHUNK)
        memset((char *)to + at, byte, chunk_bytes(at, bytes));
    return NULL;
}

static const char *wait_for_stream(void *stream) {
    (void)stream;
    return NULL;
}

static const sb_runtime runtime = {
    .attach = attach,
    .allocate = allocate,
    .release = release,
    .map = map,
    .unmap = unmap,
    .free_bytes = free_bytes,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .copy = copy,
    .fill = fill,
    .wait = wait_for_stream,
};

sb_device sb_host_device(void) {
    sb_device device = {.info = {.target = SB_ON_HOST, .name = "unknown CPU"}, .runtime = &runtime};
    read_labelled("/proc/cpuinfo", "model name", device.info.name, sizeof device.info.name);
    device.info.multiprocessors = (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
    device.info.memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    return device;
}
