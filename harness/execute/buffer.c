#include "harness/execute/buffer.h"

#include "harness/operation/parallel.h"

#include <inttypes.h>
#include <string.h>

enum {
    GUARD_BYTES = 8 * SB_SCRATCH_ALIGNMENT,
    SMALL_BYTES = 64 << 10,  /* up to this, a call of the runtime costs more than the bytes do */
    WINDOW_BYTES = 64 << 20, /* a longer input is compared a part at a time */
    LEAST_SLACK = 256 << 10,
    MOST_SLACK = 64 << 20,
};

static bool on_gpu(const sb_buffer *b) {
    return sb_target_is_gpu(b->queue->device->info.target);
}

static sb_memory memory_of(const sb_buffer *b, const sb_allocation *allocation) {
    return allocation == &b->mirror ? SB_PINNED_MEMORY : SB_DEVICE_MEMORY;
}

static void release(sb_buffer *b, sb_allocation *allocation) {
    if (allocation->start && allocation == &b->fenced)
        sb_device_unmap(b->queue->device, allocation->start, allocation->bytes);
    else if (allocation->start)
        sb_device_free(b->queue->device, memory_of(b, allocation), allocation->start);
    *allocation = (sb_allocation){0};
}

void sb_buffer_free(sb_buffer *b) {
    release(b, &b->plain);
    release(b, &b->fenced);
    release(b, &b->mirror);
    release(b, &b->backup);
    b->data = NULL;
    b->intact = false;
}

/* Allocating is slow on a GPU, so growing sizes get ahead, though never by much memory. */
static bool reserve(sb_buffer *b, sb_allocation *allocation, size_t bytes, sb_error *error) {
    if (allocation->start && bytes <= allocation->bytes)
        return true;
    release(b, allocation);
    if (!b->queue->exact || allocation != &b->plain)
        bytes += sb_least(bytes + LEAST_SLACK, MOST_SLACK);
    void *start = NULL;
    if (allocation == &b->fenced
            ? !sb_device_map(b->queue->device, &bytes, &start, error)
            : !sb_device_allocate(b->queue->device, memory_of(b, allocation), bytes, &start, error))
        return false;
    *allocation = (sb_allocation){start, bytes};
    return true;
}

static bool fill(const sb_buffer *b, uint8_t *to, int byte, size_t bytes, sb_error *error) {
    return sb_device_fill(b->queue->device, to, (uint8_t)byte, bytes, b->queue->stream, error);
}

static bool copy(const sb_buffer *b, void *to, const void *from, size_t bytes, sb_error *error) {
    return sb_device_copy(b->queue->device, to, from, bytes, b->queue->stream, error);
}

/* Sets `data` and the guards' sizes. No run has left anything in new memory, so that is poisoned.
 */
static bool place(sb_buffer *b, sb_error *error) {
    sb_contents *c = &b->contents;
    sb_allocation *memory = c->fence ? &b->fenced : &b->plain;
    sb_allocation *other = c->fence ? &b->plain : &b->fenced;
    const bool exact = b->queue->exact && !c->fence;
    const size_t guard = exact ? 0 : GUARD_BYTES;
    b->before = c->fence == SB_FENCE_START ? 0 : guard + c->shift;
    b->after = c->fence == SB_FENCE_END ? -c->bytes % c->alignment : guard;
    const size_t bytes = b->before + c->bytes + b->after;
    if (other->bytes > MOST_SLACK)
        release(b, other);
    if (exact && !b->queue->captured && (c->fill != SB_AS_LEFT || bytes != memory->bytes))
        release(b, memory);
    if (c->fill == SB_AS_LEFT && (!memory->start || bytes > memory->bytes))
        c->fill = SB_POISON;
    if (!reserve(b, memory, bytes, error))
        return false;
    b->data = memory->start + b->before + (c->fence == SB_FENCE_END ? memory->bytes - bytes : 0);

    const bool is_small = c->bytes <= SMALL_BYTES && !exact;
    b->window = c->is_result || is_small ? c->bytes
                : c->source              ? sb_least(c->bytes, WINDOW_BYTES)
                                         : 0;
    return !on_gpu(b) || reserve(b, &b->mirror, b->before + b->window + b->after, error);
}

/* A small buffer is put together on the host, and goes to the GPU in one copy. */
static bool upload_whole(const sb_buffer *b, sb_error *error) {
    const sb_contents *c = &b->contents;
    uint8_t *image = b->mirror.start;
    memset(image, b->guard, b->before);
    if (c->source)
        memcpy(image + b->before, c->source, c->bytes);
    else
        memset(image + b->before, c->fill, c->bytes);
    memset(image + b->before + c->bytes, b->guard, b->after);
    return copy(b, b->data - b->before, image, b->before + c->bytes + b->after, error);
}

bool sb_buffer_load(sb_buffer *b, const sb_contents *contents, sb_error *error) {
    const sb_contents *c = &b->contents;
    if (b->intact && c->source == contents->source && c->bytes == contents->bytes &&
        c->shift == contents->shift && c->fence == contents->fence &&
        c->alignment == contents->alignment) {
        b->intact = false; /* until it has been inspected again */
        return true;
    }
    b->contents = *contents;
    b->intact = false;
    b->data = NULL;
    if (c->width == 0 || !place(b, error))
        return c->width == 0;
    const bool is_set = c->source || c->fill >= 0;
    if (on_gpu(b) && is_set && c->bytes <= SMALL_BYTES && b->window == c->bytes)
        return upload_whole(b, error);
    return fill(b, b->data - b->before, b->guard, b->before, error) &&
           fill(b, b->data + c->bytes, b->guard, b->after, error) &&
           (!is_set || (c->source ? copy(b, b->data, c->source, c->bytes, error)
                                  : fill(b, b->data, c->fill, c->bytes, error)));
}

bool sb_buffer_back_up(sb_buffer *b, sb_error *error) {
    return !b->data || !b->contents.source || !on_gpu(b) ||
           (reserve(b, &b->backup, b->contents.bytes, error) &&
            copy(b, b->backup.start, b->data, b->contents.bytes, error));
}

bool sb_buffer_restore(const sb_buffer *b, void *stream, sb_error *error) {
    const sb_contents *c = &b->contents;
    const sb_device *device = b->queue->device;
    if (b->data && c->source)
        return sb_device_copy(device, b->data, on_gpu(b) ? b->backup.start : c->source, c->bytes,
                              stream, error);
    return !b->data || c->fill < 0 ||
           sb_device_fill(device, b->data, (uint8_t)c->fill, c->bytes, stream, error);
}

bool sb_buffer_fetch(const sb_buffer *b, sb_error *error) {
    if (!b->data || !on_gpu(b))
        return true;
    const size_t front = b->before + b->window;
    if (b->window == b->contents.bytes)
        return copy(b, b->mirror.start, b->data - b->before, front + b->after, error);
    return copy(b, b->mirror.start, b->data - b->before, front, error) &&
           copy(b, b->mirror.start + front, b->data + b->contents.bytes, b->after, error);
}

void *sb_buffer_fetched(const sb_buffer *b) {
    return b->data && on_gpu(b) ? b->mirror.start + b->before : b->data;
}

static bool compare_with_source(sb_buffer *b, sb_verdict *verdict, sb_error *error) {
    const sb_contents *c = &b->contents;
    const size_t step = on_gpu(b) ? b->window : c->bytes;
    uint8_t *fetched = sb_buffer_fetched(b);
    for (size_t done = 0; done < c->bytes; done += step) {
        const size_t bytes = sb_least(step, c->bytes - done);
        if (done > 0 && !(copy(b, fetched, b->data + done, bytes, error) &&
                          sb_stream_wait(b->queue->device, b->queue->stream, error)))
            return false;
        const uint64_t at = sb_first_difference(fetched, (const char *)c->source + done, bytes);
        if (at != SB_NOWHERE) {
            sb_convict(verdict, SB_FLAW_TRESPASS, SB_NOWHERE,
                       "it changed element %" PRIu64 " of the %s", (done + at) / c->width, b->name);
            return true;
        }
    }
    b->intact = true;
    return true;
}

bool sb_buffer_inspect(sb_buffer *b, sb_verdict *verdict, sb_error *error) {
    const sb_contents *c = &b->contents;
    if (!b->data)
        return true;
    const uint8_t *start = sb_buffer_fetched(b);
    const char *unit = c->source || c->is_result ? "element" : "byte";
    const uint64_t past =
        sb_first_other_byte(start + (on_gpu(b) ? b->window : c->bytes), b->after, b->guard);
    if (past != SB_NOWHERE) {
        sb_convict(verdict, SB_FLAW_TRESPASS, SB_NOWHERE,
                   "it wrote past the end of the %s, at %s %" PRIu64, b->name, unit,
                   (c->bytes + past) / c->width);
    } else if (sb_first_other_byte(start - b->before, b->before, b->guard) != SB_NOWHERE) {
        size_t intact = 0;
        while (*(start - 1 - intact) == b->guard)
            intact++;
        sb_convict(verdict, SB_FLAW_TRESPASS, SB_NOWHERE, "it wrote before the %s, at %s -%zu",
                   b->name, unit, intact / c->width + 1);
    } else if (c->source && !c->is_result) {
        return compare_with_source(b, verdict, error);
    }
    return true;
}
