/* The worker's input, and the decision whether a task can run on it. */
#include "harness/execute/runner.h"

#include "algos/refusal.h"

#include <malloc.h>
#include <stdlib.h>

void sb_runner_open(sb_runner *r, const sb_executor_setup *setup, sb_worker *worker,
                    sb_result_sink *deliver) {
    *r = (sb_runner){.setup = setup, .worker = worker, .deliver = deliver, .shown = r->streams};
    r->host = sb_host_device();
    r->host_room = (uint64_t)(setup->memory_share * (double)r->host.runtime->free_bytes());
    r->timer.device = &r->device;
    /* Touching fresh pages costs as much as making keys, so the heap keeps those that are freed. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

bool sb_runner_open_device(sb_runner *r, sb_error *error) {
    if (r->device.runtime)
        return true;
    if (!sb_device_open(&r->setup->device, &r->device, error))
        return false;
    r->device_room = (uint64_t)(r->setup->memory_share * (double)r->device.runtime->free_bytes());
    return true;
}

static void free_buffers(sb_runner *r) {
    for (sb_stream *s = r->streams; s < r->streams + SB_MAX_STREAMS; s++) {
        sb_workspace_close(&s->on_gpu);
        sb_workspace_close(&s->on_host);
        sb_oracle_free(&s->oracle);
    }
    sb_timer_free(&r->timer);
    r->is_crowded = false;
}

/* Buffers are kept from input to input. Those of a very large one would crowd out the next, unless
 * it needs the same ones. */
void sb_runner_set_case(sb_runner *r, const sb_case *axes) {
    const sb_case last = r->axes;
    const bool is_crowded = r->is_crowded;
    sb_free_keys(&r->keys);
    sb_free_segments(&r->segments);
    free(r->offsets_path);
    r->offsets_path = NULL;
    r->has_segments = false;
    r->axes = *axes;
    r->keys = (sb_keys){axes->key, axes->n, NULL};
    for (sb_stream *s = r->streams; s < r->streams + SB_MAX_STREAMS; s++) {
        sb_free_keys(&s->keys);
        s->loaded = false;
    }
    r->shown = r->streams;
    r->output = (sb_items){0};
    if (is_crowded &&
        (sb_key_bytes(last.key) != sb_key_bytes(axes->key) || last.value != axes->value ||
         last.op != axes->op || last.buffers != axes->buffers || axes->n < last.n / 2))
        free_buffers(r);
    if (is_crowded)
        malloc_trim(0);
}

void sb_runner_close(sb_runner *r) {
    sb_runner_set_case(r, &r->axes);
    free_buffers(r);
}

/* ---- The input ---- */

static bool make_segments(sb_runner *r, sb_error *error) {
    if (!r->has_segments)
        r->has_segments =
            sb_generate_segments(r->axes.segments, r->axes.n, r->axes.seed, &r->segments, error);
    return r->has_segments;
}

/* Streams that sorted the same keys could share a buffer by mistake and still be right. */
static bool load(sb_runner *r, sb_stream *s, bool padding_values, sb_error *error) {
    const sb_case *axes = &r->axes;
    const sb_numbering numbering = !sb_operation_of(axes->op)->reads_values ? SB_INDEX_IN_ROW
                                   : padding_values                         ? SB_LIKE_PADDING
                                                                            : SB_SCRAMBLED;
    if (s->loaded && s->oracle.numbering == numbering)
        return true;
    sb_workspace_forget_input(&s->on_gpu);
    sb_workspace_forget_input(&s->on_host);
    s->loaded = make_segments(r, error) &&
                (r->keys.data || sb_generate_keys(axes->distribution, axes->key, axes->n,
                                                  axes->seed, &r->keys, error)) &&
                (s == r->streams || s->keys.data ||
                 sb_rotate_keys(&r->keys, (uint64_t)(s - r->streams), &s->keys, error)) &&
                sb_oracle_load(&s->oracle, axes, s->keys.data ? &s->keys : &r->keys, &r->segments,
                               numbering, error);
    return s->loaded;
}

bool sb_runner_print(FILE *stream, sb_runner *r, const sb_algo *algo, uint64_t position,
                     sb_error *error) {
    return (r->shown->loaded || load(r, r->shown, false, error)) &&
           sb_print_table(stream, &r->shown->oracle, sb_promise_of(&r->axes, algo), r->output,
                          position, error);
}

/* ---- Whether a task can run ---- */

static bool lacks(sb_runner *r, double needed, uint64_t room, const char *where, sb_call *c) {
    r->is_crowded |= needed <= (double)room && needed > (double)room / 8;
    if (needed <= (double)room)
        return false;
    const uint64_t bytes = needed < 0x1p63 ? (uint64_t)needed : UINT64_C(1) << 63;
    sb_skip(&c->result.verdict, "needs %s of %s memory (%.0f bytes), and %s is free",
            sb_bytes_text(bytes).text, where, needed, sb_bytes_text(room).text);
    return c->result.lacks_memory = true;
}

/* In doubles, since rows times K may pass 2^64. */
static bool lacks_memory(sb_runner *r, sb_call *c, sb_timing timing) {
    const sb_problem *p = &c->problem;
    const sb_conditions *conditions = &c->task->conditions;
    const sb_operation *operation = sb_operation_of(p->op);
    const double n = (double)p->count, rows = (double)sb_row_count(p);
    const double key = sb_key_bytes(p->key), value = sb_value_bytes(p->value);
    const bool keeps = p->buffers == SB_BUFFERS_KEEP, in_place = p->buffers == SB_BUFFERS_IN_PLACE;

    const double input = n * (key + (operation->reads_values || !keeps ? value : 0));
    const double answer = (operation->selects ? rows * (double)p->k : n) * (key + value);
    const double offsets = p->layout == SB_SEGMENTS || p->row_pitch ? 16 * rows : 0;
    const double results = (keeps ? 0 : input) + (in_place ? 0 : answer);
    const double buffers = (keeps ? input : 0) + results + offsets + (double)p->scratch_bytes;
    const double oracle = n * (key + (operation->selects ? 1 : value)) + 2 * answer + 2 * offsets +
                          (conditions->graph || p->indices_only ? n * key : 0);
    const double streams = conditions->streams;
    if (!sb_target_is_gpu(c->algo->target))
        return lacks(r, streams * (oracle + buffers), r->host_room, "host", c);
    const double backup =
        conditions->late_input || (!keeps && timing != SB_TIMING_NONE) ? input : 0;
    const double mirrors = results + (timing == SB_TIMING_WALL ? input + answer : 0);
    return lacks(r, streams * (buffers + backup), r->device_room, "device", c) ||
           lacks(r, streams * (oracle + mirrors), r->host_room, "host", c);
}

static const char *why_no_fences(sb_runner *r) {
    size_t bytes = 0;
    void *pointer = NULL;
    if (!r->tried_fences && sb_device_map(&r->device, &bytes, &pointer, &r->why_no_fences))
        sb_device_unmap(&r->device, pointer, bytes);
    r->tried_fences = true;
    return r->why_no_fences.code == SB_EXIT_OK ? NULL : r->why_no_fences.message;
}

/* What stands against a task whose problem the sort's descriptor takes. */
static const char *objection(sb_runner *r, const sb_call *c, uint64_t longest, sb_timing timing) {
    const sb_problem *p = &c->problem;
    const sb_conditions *conditions = &c->task->conditions;
    const bool on_gpu = sb_target_is_gpu(c->algo->target);
    const bool in_graph = on_gpu && (conditions->graph || timing == SB_TIMING_GRAPH);
    const bool has_indices = !sb_operation_of(p->op)->reads_values;
    if (p->indices_only && (!has_indices || p->buffers != SB_BUFFERS_KEEP))
        return "writes indices alone only in an argsort or top-k that keeps its input";
    if (p->value == SB_VALUE_U32 && (has_indices ? longest : p->count) > UINT64_C(1) << 32)
        return "u32 values cannot tell more than 2^32 keys apart; use u64";
    if (in_graph && c->algo->synchronises)
        return "waits for the device, so no graph can hold it";
    if (in_graph && c->algo->allocates)
        return "allocates memory, so no graph can hold it";
    if (conditions->late_input && !on_gpu)
        return "has no stream on which its input could be late";
    return conditions->fence && on_gpu ? why_no_fences(r) : NULL;
}

static bool is_refused(sb_runner *r, sb_call *c, uint64_t longest, sb_timing timing) {
    const sb_problem *p = &c->problem;
    sb_reason reason;
    const char *refusal = sb_refusal(c->algo, p, longest, &reason);
    refusal = refusal ? refusal : objection(r, c, longest, timing);
    if (refusal)
        sb_skip(&c->result.verdict, "%s", refusal);
    return refusal || lacks_memory(r, c, timing);
}

/* The cheapest tests come first, so that nothing is made for a case that cannot run. */
bool sb_runner_admit(sb_runner *r, sb_call *c, sb_stream *s, sb_timing timing, sb_error *error) {
    const sb_conditions *conditions = &c->task->conditions;
    const bool on_gpu = sb_target_is_gpu(c->algo->target);
    sb_problem *p = &c->problem;
    *p = sb_case_shape(&r->axes, c->algo);
    p->size = c->algo->abi_version == 1 ? SB_FIRST_PROBLEM_SIZE : sizeof *p;
    p->indices_only |= conditions->indices_only;
    if (on_gpu && !sb_runner_open_device(r, error))
        return false;
    if (on_gpu && r->device.info.target != c->algo->target)
        return SB_FAIL(error, SB_EXIT_MACHINE, "the GPU has gone: %s", r->device.info.why_no_gpu);
    if (!r->has_segments && is_refused(r, c, 0, timing))
        return true;
    if (!make_segments(r, error))
        return false;
    const sb_segments *segments = &r->segments;
    p->layout = segments->layout;
    p->row_length = p->layout == SB_ROWS ? segments->row_length : 0;
    p->row_pitch = p->layout == SB_ROWS ? segments->row_pitch : 0;
    p->segment_count = p->layout == SB_SEGMENTS ? segments->count : 0;
    p->use_device_count = segments->counted;
    if (is_refused(r, c, sb_longest_range(segments, p->count), timing))
        return true;

    sb_workspace *workspace = on_gpu ? &s->on_gpu : &s->on_host;
    if (!workspace->oracle && !sb_workspace_open(workspace, on_gpu ? &r->device : &r->host,
                                                 r->setup->unguarded, &s->oracle, error))
        return false;
    c->workspace = workspace;
    sb_set_up_call(c);
    if (!sb_call_is_ok(c) || lacks_memory(r, c, timing))
        return true;
    if (conditions->scratch == SB_SCRATCH_SHORT)
        p->scratch_bytes /= 2;
    if (!load(r, s, conditions->padding_values, error))
        return false;
    c->oracle = &s->oracle;
    if (c->task->skip_undefined && sb_call_is_excused(c))
        sb_skip(&c->result.verdict,
                "NaN, which is outside its contract, has crashed it; name the size to run it");
    return true;
}
