#include "harness/execute/workspace.h"

#include "harness/operation/parallel.h"

#include <inttypes.h>

#ifdef __SANITIZE_ADDRESS__
static const bool address_sanitizer = true;
#else
static const bool address_sanitizer = false;
#endif

enum { GUARD_BYTES = 8 * SB_SCRATCH_ALIGNMENT };

static const char *const names[SB_BUFFER_COUNT] = {
    "input keys", "input values", "segment offsets", "output keys", "output values", "scratch"};

/* Each buffer has its own, as a sort that overruns may copy one guard to another. */
static uint8_t guard_byte(unsigned index) {
    return (uint8_t)(0x51 + index);
}

bool sb_workspace_open(sb_workspace *w, const sb_device *device, bool unguarded,
                       const sb_oracle *oracle, sb_error *error) {
    const bool watched = address_sanitizer && !sb_target_is_gpu(device->info.target);
    *w = (sb_workspace){device, oracle, .exact = unguarded || watched, .unpoisoned = unguarded};
    return sb_stream_create(device, &w->stream, error);
}

static void release(const sb_workspace *w, sb_buffer *buffer) {
    sb_device_free(w->device, SB_DEVICE_MEMORY, buffer->block);
    sb_device_free(w->device, SB_PINNED_MEMORY, buffer->mirror);
    *buffer = (sb_buffer){0};
}

void sb_workspace_close(sb_workspace *w) {
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        release(w, &w->buffers[i]);
    sb_stream_destroy(w->device, w->stream);
}

/* A buffer's elements, and for an input buffer what they hold. One that is not used has no width.
 */
typedef struct contents {
    size_t count;
    size_t width;
    const void *data;
} contents;

static contents contents_of(const sb_oracle *oracle, unsigned index) {
    const sb_segments *segments = oracle->segments;
    if (index == SB_KEYS_IN || index == SB_KEYS_OUT)
        return (contents){oracle->axes.n, sb_key_bytes(oracle->axes.key), oracle->input.keys};
    if (index == SB_VALUES_IN || index == SB_VALUES_OUT)
        return (contents){oracle->axes.n, sb_value_bytes(oracle->axes.value), oracle->input.values};
    if (index == SB_OFFSETS && segments->layout == SB_SEGMENTS)
        return (contents){sb_offset_count(segments), sizeof(int64_t), segments->begin};
    return (contents){0, index == SB_SCRATCH, NULL};
}

static bool reserve(sb_workspace *w, unsigned index, size_t bytes, sb_error *error) {
    sb_buffer *buffer = &w->buffers[index];
    if (!w->exact && bytes <= buffer->capacity)
        return true;
    release(w, buffer);
    /* Allocating is slow on a GPU, so growing sizes get ahead, though never by much memory. */
    const size_t most_slack = w->exact ? 0 : (size_t)64 << 20;
    buffer->capacity = bytes + (bytes < most_slack ? bytes : most_slack);
    const size_t mirrored = index == SB_SCRATCH ? 2 * (size_t)GUARD_BYTES : buffer->capacity;
    return sb_device_allocate(w->device, SB_DEVICE_MEMORY, buffer->capacity,
                              (void **)&buffer->block, error) &&
           (!sb_target_is_gpu(w->device->info.target) ||
            sb_device_allocate(w->device, SB_PINNED_MEMORY, mirrored, (void **)&buffer->mirror,
                               error));
}

/* Makes room for `bytes`, starting `shift` bytes past an aligned address, and arms the guards. */
static bool place(sb_workspace *w, unsigned index, size_t bytes, size_t shift, sb_error *error) {
    sb_buffer *b = &w->buffers[index];
    const size_t guard = w->exact ? 0 : GUARD_BYTES;
    if (!reserve(w, index, 2 * guard + shift + bytes, error))
        return false;
    b->before = guard + shift, b->bytes = bytes, b->after = guard;
    return sb_device_fill(w->device, b->block, guard_byte(index), b->before, w->stream, error) &&
           sb_device_fill(w->device, b->block + b->before + bytes, guard_byte(index), b->after,
                          w->stream, error);
}

static void *address_of(const sb_workspace *w, unsigned index) {
    const sb_buffer *buffer = &w->buffers[index];
    return contents_of(w->oracle, index).width ? buffer->block + buffer->before : NULL;
}

static bool prepare(sb_workspace *w, unsigned index, const sb_conditions *conditions,
                    size_t scratch_bytes, sb_error *error) {
    static const uint8_t fills[] = {SB_POISON, 0xff, 0, SB_POISON, SB_POISON};
    const contents c = contents_of(w->oracle, index);
    const sb_buffer *buffer = &w->buffers[index];
    const size_t bytes = index == SB_SCRATCH ? scratch_bytes : c.count * c.width;
    const size_t shift = c.width * (index <= SB_OFFSETS  ? conditions->input_shift
                                    : index < SB_SCRATCH ? conditions->output_shift
                                                         : 0);
    const bool is_kept = index == SB_SCRATCH ? conditions->scratch == SB_SCRATCH_USED
                                             : index <= SB_OFFSETS && w->holds_input;
    if (c.width == 0 || (is_kept && buffer->block && buffer->bytes == bytes &&
                         buffer->before == buffer->after + shift))
        return true;
    if (!place(w, index, bytes, shift, error))
        return false;
    if (index <= SB_OFFSETS)
        return sb_device_copy(w->device, address_of(w, index), c.data, bytes, w->stream, error);
    const bool has_gaps = index != SB_SCRATCH && w->oracle->segments->layout == SB_SEGMENTS;
    return (w->unpoisoned && !has_gaps) ||
           sb_device_fill(w->device, address_of(w, index),
                          fills[index == SB_SCRATCH ? conditions->scratch : 0], bytes, w->stream,
                          error);
}

bool sb_workspace_prepare(sb_workspace *w, const sb_conditions *conditions, sb_problem *problem,
                          sb_error *error) {
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        if (!prepare(w, i, conditions, problem->scratch_bytes, error))
            return false;
    w->holds_input = true;
    sb_workspace_attach(w, problem);
    return true;
}

void sb_workspace_attach(const sb_workspace *w, sb_problem *problem) {
    const sb_segments *segments = w->oracle->segments;
    problem->keys_in = address_of(w, SB_KEYS_IN);
    problem->keys_out = address_of(w, SB_KEYS_OUT);
    problem->values_in = address_of(w, SB_VALUES_IN);
    problem->values_out = address_of(w, SB_VALUES_OUT);
    problem->scratch = address_of(w, SB_SCRATCH);
    problem->stream = w->stream;
    if (segments->layout == SB_SEGMENTS) {
        problem->begin_offsets = address_of(w, SB_OFFSETS);
        problem->end_offsets = problem->begin_offsets + (segments->end - segments->begin);
    }
}

/* Of the scratch, only the guards are fetched. */
static bool fetch(const sb_workspace *w, unsigned index, sb_error *error) {
    const sb_buffer *b = &w->buffers[index];
    const size_t end = b->before + b->bytes;
    if (!b->mirror || !address_of(w, index))
        return true;
    if (index != SB_SCRATCH)
        return sb_device_copy(w->device, b->mirror, b->block, end + b->after, w->stream, error);
    return sb_device_copy(w->device, b->mirror, b->block, b->before, w->stream, error) &&
           sb_device_copy(w->device, b->mirror + b->before, b->block + end, b->after, w->stream,
                          error);
}

static uint8_t *fetched(const sb_workspace *w, unsigned index) {
    const sb_buffer *b = &w->buffers[index];
    return address_of(w, index) ? (b->mirror ? b->mirror : b->block) + b->before : NULL;
}

static bool all_are(const uint8_t *bytes, size_t count, uint8_t byte) {
    return count == 0 || (bytes[0] == byte && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static void inspect(const sb_workspace *w, unsigned index, sb_verdict *verdict) {
    const sb_buffer *b = &w->buffers[index];
    const contents c = contents_of(w->oracle, index);
    const uint8_t guard = guard_byte(index), *start = fetched(w, index);
    const uint8_t *end = start + (b->mirror && index == SB_SCRATCH ? 0 : b->bytes);
    const char *unit = index == SB_SCRATCH ? "byte" : "element";
    size_t intact = 0;
    if (!all_are(end, b->after, guard)) {
        while (end[intact] == guard)
            intact++;
        sb_convict(verdict, SB_FLAW_TRESPASS, SB_NOWHERE,
                   "it wrote past the end of the %s, at %s %zu", names[index], unit,
                   (b->bytes + intact) / c.width);
    } else if (!all_are(start - b->before, b->before, guard)) {
        while (*(start - 1 - intact) == guard)
            intact++;
        sb_convict(verdict, SB_FLAW_TRESPASS, SB_NOWHERE, "it wrote before the %s, at %s -%zu",
                   names[index], unit, intact / c.width + 1);
    } else if (index <= SB_OFFSETS) {
        const uint64_t at = sb_first_difference(start, c.data, b->bytes);
        if (at != SB_NOWHERE)
            sb_convict(verdict, SB_FLAW_TRESPASS, SB_NOWHERE,
                       "it changed element %" PRIu64 " of the %s", at / c.width, names[index]);
    }
}

bool sb_workspace_inspect(sb_workspace *w, sb_verdict *verdict, sb_error *error) {
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        if (!fetch(w, i, error))
            return false;
    if (!sb_stream_wait(w->device, w->stream, error))
        return false;
    for (unsigned i = 0; i < SB_BUFFER_COUNT && verdict->flaw == SB_FLAW_NONE; i++)
        if (address_of(w, i))
            inspect(w, i, verdict);
    w->holds_input = verdict->flaw == SB_FLAW_NONE;
    return true;
}

sb_items sb_workspace_output(const sb_workspace *w) {
    return (sb_items){fetched(w, SB_KEYS_OUT), fetched(w, SB_VALUES_OUT)};
}
