#include "harness/execute/workspace.h"

#include "base/python.h"
#include "harness/device/runtime.h"

#ifdef __SANITIZE_ADDRESS__
static const bool address_sanitizer = true;
#else
static const bool address_sanitizer = false;
#endif

bool sb_workspace_open(sb_workspace *w, const sb_device *device, bool unguarded,
                       const sb_oracle *oracle, sb_error *error) {
    static const char *const names[SB_BUFFER_COUNT] = {
        "input keys", "input values", "segment offsets", "output keys", "output values", "scratch"};
    const bool watched = address_sanitizer && !sb_target_is_gpu(device->info.target);
    *w = (sb_workspace){{device, .exact = unguarded || watched}, oracle, .unguarded = unguarded};
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        w->buffers[i] = (sb_buffer){&w->queue, names[i], .guard = (uint8_t)(0x51 + i)};
    return sb_stream_create(device, &w->queue.stream, error);
}

void sb_workspace_close(sb_workspace *w) {
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        sb_buffer_free(&w->buffers[i]);
    sb_device_free(w->queue.device, SB_PINNED_MEMORY, w->hold);
    sb_stream_destroy(w->queue.device, w->queue.stream);
    *w = (sb_workspace){0};
}

void sb_workspace_forget_input(sb_workspace *w) {
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        w->buffers[i].intact = false;
}

sb_sources sb_sources_of(const sb_oracle *oracle) {
    const sb_segments *segments = oracle->segments;
    const bool reads_values = sb_operation_of(oracle->axes.op)->reads_values;
    const sb_items items = {oracle->input.keys, reads_values ? oracle->input.values : NULL};
    return segments->counted ? (sb_sources){items, &segments->live_count, 1}
                             : (sb_sources){items, segments->begin, sb_offset_count(segments)};
}

/* ---- Which buffers a problem has, and what they hold at first ---- */

static sb_contents elements(size_t width, uint64_t count, const void *source, bool is_result) {
    return (sb_contents){width, count * width, .source = source, SB_POISON, is_result};
}

static void choose_contents(const sb_problem *p, sb_sources sources,
                            sb_contents c[SB_BUFFER_COUNT]) {
    const bool reads_values = sb_operation_of(p->op)->reads_values;
    const bool keeps = p->buffers == SB_BUFFERS_KEEP, in_place = p->buffers == SB_BUFFERS_IN_PLACE;
    const size_t key = sb_key_bytes(p->key), value = sb_value_bytes(p->value);
    const bool has_offsets = p->layout == SB_SEGMENTS || p->use_device_count;
    const uint64_t outputs = sb_output_count(p);
    c[SB_KEYS_IN] = elements(key, p->count, sources.items.keys, !keeps);
    c[SB_VALUES_IN] = elements(reads_values || p->buffers == SB_BUFFERS_DOUBLE ? value : 0,
                               p->count, sources.items.values, !keeps);
    c[SB_OFFSETS] =
        elements(has_offsets ? sizeof(int64_t) : 0, sources.offset_count, sources.offsets, false);
    c[SB_KEYS_OUT] = elements(in_place || p->indices_only ? 0 : key, outputs, NULL, true);
    c[SB_VALUES_OUT] = elements(in_place && reads_values ? 0 : value, outputs, NULL, true);
    c[SB_SCRATCH] = elements(1, p->scratch_bytes, NULL, false);
}

static void apply_conditions(const sb_conditions *conditions, unsigned alignment, unsigned index,
                             sb_contents *c) {
    static const int scratch_fills[] = {SB_POISON, 0xff, 0, SB_AS_LEFT, SB_POISON};
    size_t shift = index < SB_KEYS_OUT ? conditions->input_shift : conditions->output_shift;
    if (index == SB_VALUES_IN || index == SB_VALUES_OUT)
        shift += conditions->value_shift;
    c->alignment = index != SB_OFFSETS && alignment > c->width ? alignment : c->width;
    c->fence = conditions->fence;
    if (index == SB_SCRATCH) {
        c->alignment = SB_SCRATCH_ALIGNMENT;
        c->fill = scratch_fills[conditions->scratch];
    } else if (c->width && !c->fence) {
        c->shift = (shift * c->width + c->alignment - 1) / c->alignment * c->alignment;
    }
}

/* A sanitizer sees a read of unwritten memory, so it gets no poison where the sort must write all.
 */
static void leave_unwritten(const sb_workspace *w, const sb_problem *p,
                            sb_contents c[SB_BUFFER_COUNT]) {
    if (c[SB_SCRATCH].fill == SB_POISON)
        c[SB_SCRATCH].fill = SB_UNWRITTEN;
    if (p->buffers == SB_BUFFERS_DOUBLE || w->oracle->gaps.count > 0)
        return;
    c[SB_VALUES_OUT].fill = SB_UNWRITTEN;
    if (!sb_operation_of(p->op)->selects)
        c[SB_KEYS_OUT].fill = SB_UNWRITTEN;
}

/* Spoils the input, and queues its return behind a brief hold. Offsets are zeroed, not poisoned,
 * so that a sort which reads them too early is wrong without losing the device. */
static bool delay_input(sb_workspace *w, sb_error *error) {
    const sb_device *device = w->queue.device;
    void *stream = w->queue.stream, *hold = w->hold;
    if (!hold && !sb_device_allocate(device, SB_PINNED_MEMORY, sizeof(sb_hold), &hold, error))
        return false;
    w->hold = hold;
    for (unsigned i = 0; i < SB_KEYS_OUT; i++) {
        sb_buffer *b = &w->buffers[i];
        if (b->data && !(sb_buffer_back_up(b, error) &&
                         sb_device_fill(device, b->data, i == SB_OFFSETS ? 0 : SB_POISON,
                                        b->contents.bytes, stream, error)))
            return false;
    }
    if (!sb_stream_wait(device, stream, error))
        return false;
    *w->hold = (sb_hold){.brief = sb_python ? 8 : 1}; /* Python is slow to launch a kernel */
    bool ok = sb_runtime_did("hold a stream", device->runtime->hold(w->hold, stream), error);
    for (unsigned i = 0; ok && i < SB_BUFFER_COUNT; i++)
        ok = sb_buffer_restore(&w->buffers[i], stream, error);
    return ok;
}

bool sb_workspace_load(sb_workspace *w, const sb_problem *problem, sb_sources sources,
                       const sb_conditions *conditions, unsigned alignment, sb_error *error) {
    sb_contents contents[SB_BUFFER_COUNT];
    choose_contents(problem, sources, contents);
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        apply_conditions(conditions, alignment, i, &contents[i]);
    if (w->unguarded && !conditions->fence)
        leave_unwritten(w, problem, contents);
    w->buffers[SB_OFFSETS].name = problem->use_device_count ? "device count" : "segment offsets";
    w->buffers[SB_VALUES_OUT].name = sb_has_indices(w->oracle) ? "indices" : "output values";
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        if (!sb_buffer_load(&w->buffers[i], &contents[i], error))
            return false;
    /* Only late input may be late, or a launch on the wrong stream would fail now and then. */
    return conditions->late_input ? delay_input(w, error)
                                  : sb_stream_wait(w->queue.device, w->queue.stream, error);
}

/* In place, an output that has no buffer of its own is the input. */
static sb_items outputs_among(const sb_problem *p, sb_items in, sb_items out) {
    if (p->buffers == SB_BUFFERS_IN_PLACE)
        return (sb_items){in.keys, out.values ? out.values : in.values};
    return (sb_items){p->indices_only ? NULL : out.keys, out.values};
}

void sb_workspace_attach(const sb_workspace *w, sb_problem *p) {
    const sb_buffer *b = w->buffers;
    const sb_segments *segments = w->oracle->segments;
    const sb_items out = outputs_among(p, (sb_items){b[SB_KEYS_IN].data, b[SB_VALUES_IN].data},
                                       (sb_items){b[SB_KEYS_OUT].data, b[SB_VALUES_OUT].data});
    const int64_t *offsets = (const void *)b[SB_OFFSETS].data;
    p->keys_in = b[SB_KEYS_IN].data;
    p->values_in = b[SB_VALUES_IN].data;
    p->keys_out = out.keys;
    p->values_out = out.values;
    p->scratch = b[SB_SCRATCH].data;
    p->stream = w->queue.stream;
    p->device_count = p->use_device_count ? offsets : NULL;
    if (p->layout == SB_SEGMENTS) {
        p->begin_offsets = offsets;
        p->end_offsets = offsets + (segments->end - segments->begin);
    }
}

/* ---- Between runs, and after one ---- */

bool sb_workspace_back_up(sb_workspace *w, sb_error *error) {
    for (sb_buffer *b = w->buffers; b < w->buffers + SB_BUFFER_COUNT; b++)
        if (b->contents.is_result && !sb_buffer_back_up(b, error))
            return false;
    return sb_stream_wait(w->queue.device, w->queue.stream, error);
}

bool sb_workspace_restore(const sb_workspace *w, void *stream, sb_error *error) {
    for (const sb_buffer *b = w->buffers; b < w->buffers + SB_BUFFER_COUNT; b++)
        if (b->contents.is_result && !sb_buffer_restore(b, stream, error))
            return false;
    return true;
}

bool sb_workspace_inspect(sb_workspace *w, sb_verdict *verdict, sb_error *error) {
    bool ok = true;
    sb_workspace_forget_input(w);
    for (unsigned i = 0; ok && i < SB_BUFFER_COUNT; i++)
        ok = sb_buffer_fetch(&w->buffers[i], error);
    ok = ok && sb_stream_wait(w->queue.device, w->queue.stream, error);
    for (unsigned i = 0; ok && i < SB_BUFFER_COUNT && verdict->flaw == SB_FLAW_NONE; i++)
        ok = sb_buffer_inspect(&w->buffers[i], verdict, error);
    return ok;
}

static sb_items fetched(const sb_workspace *w, unsigned keys, unsigned values) {
    return (sb_items){sb_buffer_fetched(&w->buffers[keys]), sb_buffer_fetched(&w->buffers[values])};
}

void sb_workspace_judge_gaps(const sb_workspace *w, sb_verdict *verdict) {
    const sb_buffers buffers = w->oracle->axes.buffers;
    sb_judge_gaps(w->oracle, fetched(w, SB_KEYS_OUT, SB_VALUES_OUT), (sb_items){0}, "output",
                  verdict);
    if (buffers != SB_BUFFERS_KEEP && verdict->flaw == SB_FLAW_NONE)
        sb_judge_gaps(w->oracle, fetched(w, SB_KEYS_IN, SB_VALUES_IN),
                      sb_sources_of(w->oracle).items,
                      buffers == SB_BUFFERS_DOUBLE ? "input" : "output", verdict);
}

sb_items sb_workspace_output(const sb_workspace *w, const sb_problem *p) {
    const sb_items in = fetched(w, SB_KEYS_IN, SB_VALUES_IN);
    if (p->buffers == SB_BUFFERS_DOUBLE && *p->result_in_input)
        return in;
    return outputs_among(p, in, fetched(w, SB_KEYS_OUT, SB_VALUES_OUT));
}
