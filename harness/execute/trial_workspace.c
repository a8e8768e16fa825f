#include "harness/execute/trial_workspace.h"

#include "harness/operation/parallel.h"

#include <inttypes.h>

#ifdef __SANITIZE_ADDRESS__
static const bool address_sanitizer = true;
#else
static const bool address_sanitizer = false;
#endif

static const char *const names[SB_BUFFER_COUNT] = {
    "input keys", "input values", "segment offsets", "output keys", "output values", "scratch"};

bool sb_trial_workspace_open(sb_workspace *workspace, const sb_device *device, bool unguarded,
                             const sb_oracle *oracle, sb_error *error) {
    const bool watched = address_sanitizer && !sb_target_is_gpu(device->info.target);
    *workspace = (sb_workspace){
        .queue = {.device = *device, .exact = unguarded || watched},
        .unpoisoned = unguarded,
        .oracle = oracle,
    };
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        workspace->buffers[i] = (sb_buffer){
            .queue = &workspace->queue, .guard = (uint8_t)(0x51 + i), .opaque = i == SB_SCRATCH};
    return sb_stream_create(device, &workspace->queue.stream, error);
}

void sb_trial_workspace_close(sb_workspace *workspace) {
    if (!workspace->oracle)
        return;
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        sb_buffer_free(&workspace->buffers[i]);
    sb_stream_destroy(&workspace->queue.device, workspace->queue.stream);
}

/* A buffer's elements, and for an input buffer what they hold. */
typedef struct contents {
    size_t count;
    size_t width;
    const void *data;
} contents;

static contents contents_of(const sb_oracle *oracle, unsigned buffer) {
    const sb_segments *segments = oracle->segments;
    if (buffer == SB_KEYS_IN || buffer == SB_KEYS_OUT)
        return (contents){oracle->axes.n, sb_key_bytes(oracle->axes.key), oracle->input.keys};
    if (buffer == SB_VALUES_IN || buffer == SB_VALUES_OUT)
        return (contents){oracle->axes.n, sb_value_bytes(oracle->axes.value), oracle->input.values};
    if (buffer == SB_OFFSETS && segments->layout == SB_SEGMENTS)
        return (contents){(size_t)(segments->end - segments->begin) + segments->count,
                          sizeof(int64_t), segments->begin};
    return (contents){0, buffer == SB_SCRATCH, NULL};
}

/* False for values or offsets that the problem does not have. */
static bool in_use(const sb_workspace *workspace, unsigned buffer) {
    return contents_of(workspace->oracle, buffer).width != 0;
}

static bool upload_input(sb_workspace *workspace, unsigned shift, sb_error *error) {
    if (workspace->holds_input && shift == workspace->input_shift)
        return true;
    workspace->holds_input = false;
    for (unsigned i = SB_KEYS_IN; i <= SB_OFFSETS; i++) {
        const contents c = contents_of(workspace->oracle, i);
        sb_buffer *buffer = &workspace->buffers[i];
        if (c.width && !(sb_buffer_place(buffer, c.count * c.width, shift * c.width, error) &&
                         sb_buffer_upload(buffer, c.data, error)))
            return false;
    }
    workspace->holds_input = true;
    workspace->input_shift = shift;
    return true;
}

static bool prepare_output(sb_workspace *workspace, unsigned shift, sb_error *error) {
    const bool may_have_gaps = workspace->oracle->segments->layout == SB_SEGMENTS;
    for (unsigned i = SB_KEYS_OUT; i <= SB_VALUES_OUT && in_use(workspace, i); i++) {
        const contents c = contents_of(workspace->oracle, i);
        sb_buffer *buffer = &workspace->buffers[i];
        if (!sb_buffer_place(buffer, c.count * c.width, shift * c.width, error))
            return false;
        if ((may_have_gaps || !workspace->unpoisoned) && !sb_buffer_fill(buffer, SB_POISON, error))
            return false;
    }
    return true;
}

static bool prepare_scratch(sb_workspace *workspace, sb_scratch_state state, size_t bytes,
                            sb_error *error) {
    sb_buffer *scratch = &workspace->buffers[SB_SCRATCH];
    if (state == SB_SCRATCH_USED && scratch->block && scratch->bytes == bytes)
        return true;
    const uint8_t byte = state == SB_SCRATCH_ONES     ? 0xff
                         : state == SB_SCRATCH_ZEROED ? 0
                                                      : SB_POISON;
    return sb_buffer_place(scratch, bytes, 0, error) &&
           (workspace->unpoisoned || sb_buffer_fill(scratch, byte, error));
}

bool sb_trial_workspace_prepare(sb_workspace *workspace, const sb_conditions *conditions,
                                size_t scratch_bytes, sb_error *error) {
    return upload_input(workspace, conditions->input_shift, error) &&
           prepare_output(workspace, conditions->output_shift, error) &&
           prepare_scratch(workspace, conditions->scratch, scratch_bytes, error);
}

static void *address_of(const sb_workspace *workspace, unsigned buffer) {
    return in_use(workspace, buffer) ? sb_buffer_data(&workspace->buffers[buffer]) : NULL;
}

void sb_trial_workspace_attach(const sb_workspace *workspace, sb_problem *problem) {
    const sb_segments *segments = workspace->oracle->segments;
    problem->keys_in = address_of(workspace, SB_KEYS_IN);
    problem->keys_out = address_of(workspace, SB_KEYS_OUT);
    problem->values_in = address_of(workspace, SB_VALUES_IN);
    problem->values_out = address_of(workspace, SB_VALUES_OUT);
    problem->scratch = address_of(workspace, SB_SCRATCH);
    problem->stream = workspace->queue.stream;
    if (segments->layout == SB_SEGMENTS) {
        problem->begin_offsets = address_of(workspace, SB_OFFSETS);
        problem->end_offsets = problem->begin_offsets + (segments->end - segments->begin);
    }
}

static void inspect_buffer(const sb_workspace *workspace, unsigned index, sb_verdict *verdict) {
    const sb_buffer *buffer = &workspace->buffers[index];
    const contents c = contents_of(workspace->oracle, index);
    int64_t offset = 0;
    if (c.width == 0)
        return;
    if (sb_buffer_breach(buffer, &offset)) {
        const int64_t width = (int64_t)c.width;
        sb_convict(verdict, SB_FLAW_TRESPASS, SB_NOWHERE, "it wrote %s the %s, at %s %" PRId64,
                   offset < 0 ? "before" : "past the end of", names[index],
                   index == SB_SCRATCH ? "byte" : "element",
                   (offset < 0 ? offset - width + 1 : offset) / width);
    } else if (index <= SB_OFFSETS) {
        const uint64_t at = sb_first_difference(sb_buffer_fetched(buffer), c.data, buffer->bytes);
        if (at != SB_NOWHERE)
            sb_convict(verdict, SB_FLAW_TRESPASS, SB_NOWHERE,
                       "it changed element %" PRIu64 " of the %s", at / c.width, names[index]);
    }
}

bool sb_trial_workspace_inspect(sb_workspace *workspace, sb_verdict *verdict, sb_error *error) {
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++)
        if (in_use(workspace, i) && !sb_buffer_fetch(&workspace->buffers[i], error))
            return false;
    if (!sb_stream_wait(&workspace->queue.device, workspace->queue.stream, error))
        return false;
    for (unsigned i = 0; i < SB_BUFFER_COUNT && verdict->flaw == SB_FLAW_NONE; i++)
        inspect_buffer(workspace, i, verdict);
    workspace->holds_input = verdict->flaw == SB_FLAW_NONE;
    return true;
}
