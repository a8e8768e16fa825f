#include "harness/execute/buffer.h"

#include <string.h>

enum { GUARD_BYTES = 8 * SB_SCRATCH_ALIGNMENT };

static bool on_gpu(const sb_buffer *buffer) {
    return sb_target_is_gpu(buffer->queue->device.info.target);
}

void sb_buffer_free(sb_buffer *buffer) {
    sb_device_free(&buffer->queue->device, SB_DEVICE_MEMORY, buffer->block);
    sb_device_free(&buffer->queue->device, SB_PINNED_MEMORY, buffer->mirror);
    buffer->block = buffer->mirror = NULL;
    buffer->capacity = 0;
}

/* Allocating is slow on a GPU, so a growing sweep gets ahead, though never by much memory. */
static size_t with_slack(size_t bytes) {
    const size_t most = (size_t)64 << 20;
    return bytes + (bytes < most ? bytes : most);
}

static bool reserve(sb_buffer *buffer, size_t bytes, sb_error *error) {
    const sb_queue *queue = buffer->queue;
    if (!queue->exact && bytes <= buffer->capacity)
        return true;
    sb_buffer_free(buffer);
    const size_t capacity = queue->exact ? bytes : with_slack(bytes);
    const size_t mirrored = buffer->opaque ? 2 * (size_t)GUARD_BYTES : capacity;
    if (!sb_device_allocate(&queue->device, SB_DEVICE_MEMORY, capacity, (void **)&buffer->block,
                            error))
        return false;
    if (on_gpu(buffer) && !sb_device_allocate(&queue->device, SB_PINNED_MEMORY, mirrored,
                                              (void **)&buffer->mirror, error))
        return false;
    buffer->capacity = capacity;
    return true;
}

static bool fill(const sb_buffer *buffer, size_t offset, size_t bytes, uint8_t byte,
                 sb_error *error) {
    return sb_device_fill(&buffer->queue->device, buffer->block + offset, byte, bytes,
                          buffer->queue->stream, error);
}

static bool copy(const sb_buffer *buffer, void *to, const void *from, size_t bytes,
                 sb_error *error) {
    return sb_device_copy(&buffer->queue->device, to, from, bytes, buffer->queue->stream, error);
}

bool sb_buffer_place(sb_buffer *buffer, size_t bytes, size_t shift, sb_error *error) {
    buffer->after = buffer->queue->exact ? 0 : GUARD_BYTES;
    buffer->before = buffer->after + shift;
    buffer->bytes = bytes;
    return reserve(buffer, buffer->before + bytes + buffer->after, error) &&
           fill(buffer, 0, buffer->before, buffer->guard, error) &&
           fill(buffer, buffer->before + bytes, buffer->after, buffer->guard, error);
}

bool sb_buffer_fill(const sb_buffer *buffer, uint8_t byte, sb_error *error) {
    return fill(buffer, buffer->before, buffer->bytes, byte, error);
}

bool sb_buffer_upload(const sb_buffer *buffer, const void *from, sb_error *error) {
    return copy(buffer, sb_buffer_data(buffer), from, buffer->bytes, error);
}

bool sb_buffer_fetch(const sb_buffer *buffer, sb_error *error) {
    const size_t end = buffer->before + buffer->bytes;
    if (!on_gpu(buffer))
        return true;
    if (!buffer->opaque)
        return copy(buffer, buffer->mirror, buffer->block, end + buffer->after, error);
    return copy(buffer, buffer->mirror, buffer->block, buffer->before, error) &&
           copy(buffer, buffer->mirror + buffer->before, buffer->block + end, buffer->after, error);
}

void *sb_buffer_fetched(const sb_buffer *buffer) {
    return (on_gpu(buffer) ? buffer->mirror : buffer->block) + buffer->before;
}

static bool all_are(const uint8_t *bytes, size_t count, uint8_t byte) {
    return count == 0 || (bytes[0] == byte && memcmp(bytes, bytes + 1, count - 1) == 0);
}

bool sb_buffer_breach(const sb_buffer *buffer, int64_t *offset) {
    const uint8_t *start = sb_buffer_fetched(buffer);
    const uint8_t *end = start + (on_gpu(buffer) && buffer->opaque ? 0 : buffer->bytes);
    if (!all_are(end, buffer->after, buffer->guard)) {
        for (*offset = 0; end[*offset] == buffer->guard;)
            ++*offset;
        *offset += (int64_t)buffer->bytes;
        return true;
    }
    if (all_are(start - buffer->before, buffer->before, buffer->guard))
        return false;
    for (*offset = -1; start[*offset] == buffer->guard;)
        --*offset;
    return true;
}
