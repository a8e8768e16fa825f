#include "harness/execute/runner.h"

#include "algos/refusal.h"
#include "harness/device/profiler.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <xxhash.h>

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

void sb_runner_set_case(sb_runner *r, const sb_case *axes) {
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
        s->output = (sb_items){0};
    }
    r->shown = r->streams;
}

void sb_runner_close(sb_runner *r) {
    sb_runner_set_case(r, &r->axes);
    for (sb_stream *s = r->streams; s < r->streams + SB_MAX_STREAMS; s++) {
        sb_workspace_close(&s->on_gpu);
        sb_workspace_close(&s->on_host);
        sb_oracle_free(&s->oracle);
    }
    sb_timer_free(&r->timer);
}

/* ---- The input ---- */

static bool make_segments(sb_runner *r, sb_error *error) {
    if (!r->has_segments)
        r->has_segments =
            sb_generate_segments(r->axes.segments, r->axes.n, r->axes.seed, &r->segments, error);
    return r->has_segments;
}

/* Streams that sorted the same keys could share a buffer by mistake and still be right. */
static bool rotate_keys(const sb_keys *from, uint64_t places, sb_keys *to, sb_error *error) {
    if (!sb_allocate_keys(from->type, from->count, to, error))
        return false;
    const size_t bytes = from->count * sb_key_bytes(from->type);
    const size_t cut = bytes ? places * sb_key_bytes(from->type) % bytes : 0;
    memcpy(to->data, (const char *)from->data + cut, bytes - cut);
    memcpy((char *)to->data + bytes - cut, from->data, cut);
    return true;
}

static bool load(sb_runner *r, sb_stream *s, sb_error *error) {
    const sb_case *axes = &r->axes;
    if (s->loaded)
        return true;
    s->on_gpu.holds_input = s->on_host.holds_input = false;
    s->loaded =
        make_segments(r, error) &&
        (r->keys.data ||
         sb_generate_keys(axes->distribution, axes->key, axes->n, axes->seed, &r->keys, error)) &&
        (s == r->streams || rotate_keys(&r->keys, (uint64_t)(s - r->streams), &s->keys, error)) &&
        sb_oracle_load(&s->oracle, axes, s->keys.data ? &s->keys : &r->keys, &r->segments, error);
    return s->loaded;
}

/* ---- One call of a sort ---- */

/* A task on one stream. */
typedef struct call {
    sb_runner *runner;
    const sb_sent_task *sent;
    const sb_algo *algo;
    sb_stream *stream;
    sb_workspace *workspace;
    sb_problem problem;
    sb_result *result;
} call;

static call call_of(sb_runner *r, const sb_sent_task *sent, sb_stream *s, sb_result *result) {
    const bool on_gpu = sb_target_is_gpu(sent->algo.target);
    *result = (sb_result){0};
    return (call){r, sent, &sent->algo, s, on_gpu ? &s->on_gpu : &s->on_host, {0}, result};
}

static bool is_excused(const call *c) {
    return c->stream->loaded && c->algo->role != SB_FLOOR &&
           sb_outside_contract(&c->stream->oracle, c->problem.float_order);
}

static void begin_step(const call *c, bool limited) {
    sb_begin_step(c->runner->worker, c->sent->index, is_excused(c),
                  limited ? c->sent->task.seconds : 0);
}

static bool lacks(uint64_t needed, uint64_t room, const char *where, sb_result *result) {
    if (needed <= room)
        return false;
    sb_skip(&result->verdict, "needs %s of %s memory (%" PRIu64 " bytes), and %s is free",
            sb_bytes_text(needed).text, where, needed, sb_bytes_text(room).text);
    return result->lacks_memory = true;
}

static bool lacks_memory(const call *c, sb_timing timing) {
    const sb_problem *p = &c->problem;
    const uint64_t streams = c->sent->task.conditions.streams;
    const uint64_t data = p->count * (sb_key_bytes(p->key) + sb_value_bytes(p->value));
    const uint64_t buffers = 2 * data + p->scratch_bytes;
    const uint64_t oracle = 3 * data; /* the input, an answer and its spare */
    if (!sb_target_is_gpu(c->algo->target))
        return lacks(streams * (oracle + buffers), c->runner->host_room, "host", c->result);
    const uint64_t mirrors = (timing == SB_TIMING_WALL ? 4 : 2) * data;
    return lacks(streams * buffers, c->runner->device_room, "device", c->result) ||
           lacks(streams * (oracle + mirrors), c->runner->host_room, "host", c->result);
}

static bool is_refused(const call *c, uint64_t longest, sb_timing timing) {
    const sb_problem *p = &c->problem;
    sb_reason reason;
    const char *refusal = sb_refusal(c->algo, p, longest, &reason);
    if (!refusal && p->value == SB_VALUE_U32 && p->count > UINT64_C(1) << 32)
        refusal = "u32 values cannot tell more than 2^32 keys apart; use u64";
    if (!refusal && timing == SB_TIMING_GRAPH && sb_target_is_gpu(c->algo->target) &&
        c->algo->synchronises)
        refusal = "waits for the device, so no graph can hold it";
    if (refusal)
        sb_skip(&c->result->verdict, "%s", refusal);
    return refusal || lacks_memory(c, timing);
}

/* Gives the call its problem and its input, or else a `skipped` verdict. The cheapest tests come
 * first, so that nothing is made for a case that cannot run. */
static bool set_up(call *c, sb_timing timing, sb_error *error) {
    sb_runner *r = c->runner;
    const bool on_gpu = sb_target_is_gpu(c->algo->target);
    sb_problem *p = &c->problem;
    *p = sb_case_shape(&r->axes, c->algo);
    if (on_gpu && !sb_runner_open_device(r, error))
        return false;
    if (on_gpu && r->device.info.target != c->algo->target)
        return SB_FAIL(error, SB_EXIT_MACHINE, "the GPU has gone: %s", r->device.info.why_no_gpu);
    if (!r->has_segments && is_refused(c, 0, timing))
        return true;
    if (!make_segments(r, error))
        return false;
    p->layout = r->segments.layout;
    p->row_length = p->layout == SB_ROWS ? r->segments.row_length : 0;
    p->segment_count = p->layout == SB_SEGMENTS ? r->segments.count : 0;
    if (is_refused(c, c->algo->max_length ? sb_longest_range(&r->segments, p->count) : 0, timing))
        return true;

    begin_step(c, true);
    p->scratch_bytes = c->algo->scratch_bytes ? c->algo->scratch_bytes(p) : 0;
    sb_end_step(r->worker);
    c->result->scratch_bytes = p->scratch_bytes;
    if (lacks_memory(c, timing))
        return true;
    if (c->sent->task.conditions.scratch == SB_SCRATCH_SHORT)
        p->scratch_bytes /= 2;
    if (!load(r, c->stream, error))
        return false;
    if (c->sent->task.skip_undefined && is_excused(c))
        sb_skip(&c->result->verdict,
                "NaN, which is outside its contract, has crashed it; name the size to run it");
    return c->workspace->oracle ||
           sb_workspace_open(c->workspace, on_gpu ? &r->device : &r->host, r->setup->unguarded,
                             &c->stream->oracle, error);
}

/* Returns whether the sort has left an output to judge. */
static bool judge_status(const call *c, sb_status status) {
    static const char *const names[] = {"SB_OK", "SB_INVALID", "SB_UNSUPPORTED",
                                        "SB_SHORT_SCRATCH"};
    const char *name = (unsigned)status < SB_DEVICE_ERROR ? names[status] : "an unknown status";
    const char *fault = sb_target_is_emulator(c->algo->target)
                            ? sb_emu_fault()
                            : sb_device_last_fault(c->workspace->device);
    sb_verdict *verdict = &c->result->verdict;
    c->result->declined = status == SB_UNSUPPORTED;
    if (status == SB_DEVICE_ERROR)
        sb_convict(verdict, fault && strstr(fault, "deadlock") ? SB_FLAW_HANG : SB_FLAW_CRASH,
                   SB_NOWHERE, "%s", fault ? fault : "it returned SB_DEVICE_ERROR");
    else if (status == SB_UNSUPPORTED)
        sb_skip(verdict, "declines this problem, though its descriptor takes it");
    else if (status == SB_SHORT_SCRATCH && c->problem.scratch_bytes < c->result->scratch_bytes)
        return false;
    else if (status != SB_OK)
        sb_convict(verdict, SB_FLAW_STATUS, SB_NOWHERE, "it returned %s for a sound problem", name);
    else if (fault)
        sb_convict(verdict, SB_FLAW_STATUS, SB_NOWHERE, "it returned SB_OK after a failure: %s",
                   fault);
    return verdict->status == SB_CASE_OK;
}

static bool launch(const call *c, unsigned run) {
    const bool emulated = sb_target_is_emulator(c->algo->target);
    if (emulated)
        sb_emu_reset(c->runner->axes.seed + c->sent->task.conditions.schedule + run);
    begin_step(c, true);
    sb_profiler_begin(c->algo->name);
    const bool has_output = judge_status(c, c->algo->run(&c->problem));
    const char *fault = c->workspace->device->runtime->wait(c->problem.stream);
    sb_profiler_end();
    if (fault && c->result->verdict.flaw != SB_FLAW_CRASH)
        sb_convict(&c->result->verdict, SB_FLAW_CRASH, SB_NOWHERE, "%s", fault);
    if (emulated)
        c->result->counts = sb_emu_counted();
    /* The step stays open, since a sort that has spoiled the heap may bring the worker down late.
     */
    begin_step(c, c->sent->task.conditions.streams > 1);
    return has_output && !fault;
}

static sb_promise promise_of(const sb_case *axes, const sb_algo *algo) {
    return (sb_promise){sb_held_float_order(axes, algo), algo->stable};
}

/* The output must have been fetched. */
static bool judge_output(const call *c, sb_error *error) {
    sb_stream *s = c->stream;
    sb_verdict *verdict = &c->result->verdict;
    s->output = sb_workspace_output(c->workspace);
    if (verdict->status != SB_CASE_OK)
        return true;
    if (c->algo->role != SB_FLOOR)
        return sb_check_sorted(&s->oracle, promise_of(&s->oracle.axes, c->algo), s->output, verdict,
                               error);
    sb_check_copied(&s->oracle, s->output, verdict);
    return true;
}

static uint64_t fingerprint(const call *c) {
    const sb_problem *p = &c->problem;
    const uint64_t of_keys = XXH3_64bits(c->stream->output.keys, p->count * sb_key_bytes(p->key));
    return XXH3_64bits_withSeed(c->stream->output.values, p->count * sb_value_bytes(p->value),
                                of_keys);
}

static bool run_once(call *c, unsigned run, sb_error *error) {
    c->stream->output = (sb_items){0};
    if (!sb_workspace_prepare(c->workspace, &c->sent->task.conditions, &c->problem, error))
        return false;
    c->workspace->holds_input = false; /* until it has been inspected */
    const bool judged =
        !launch(c, run) ||
        (sb_workspace_inspect(c->workspace, &c->result->verdict, error) && judge_output(c, error));
    if (is_excused(c) && (c->stream->output.keys || c->result->verdict.flaw != SB_FLAW_NONE))
        sb_excuse(&c->result->verdict);
    return judged;
}

/* Runs and judges until a run is not `ok`, or there have been enough. */
static bool repeat(call *c, sb_error *error) {
    sb_result *result = c->result;
    sb_verdict *verdict = &result->verdict;
    const unsigned runs = c->sent->task.conditions.runs;
    const bool may_vary = runs > 1 && !c->algo->stable; /* else one output alone is right */
    uint64_t first = 0;
    for (unsigned run = 0; run < runs && verdict->status == SB_CASE_OK; run++) {
        if (!run_once(c, run, error))
            return false;
        if (may_vary && verdict->status == SB_CASE_OK && c->stream->output.keys) {
            const uint64_t latest = fingerprint(c);
            first = run ? first : latest;
            if (latest != first)
                sb_convict(verdict, SB_FLAW_VARIES, SB_NOWHERE,
                           "run %u put ties in another order than the first run did", run + 1);
        }
        result->passed_runs += verdict->status == SB_CASE_OK;
    }
    if (verdict->flaw != SB_FLAW_NONE && c->stream->output.keys) {
        result->fingerprint = fingerprint(c);
        if (verdict->position != SB_NOWHERE)
            result->flawed_key = sb_load_bits(c->stream->output.keys, sb_key_bytes(c->problem.key),
                                              verdict->position);
    }
    return true;
}

/* Runs `first`, which is set up, and the same task on the other streams, all at once. */
static bool repeat_on_streams(call *first, sb_error *error) {
    sb_runner *r = first->runner;
    const unsigned count = first->sent->task.conditions.streams;
    call calls[SB_MAX_STREAMS] = {*first};
    bool ok = true;
    for (unsigned i = 1; ok && i < count; i++) {
        calls[i] = call_of(r, first->sent, &r->streams[i], &r->streams[i].result);
        ok = set_up(&calls[i], SB_TIMING_NONE, error);
    }
    if (!ok)
        return false;
#pragma omp parallel for num_threads(count)
    for (unsigned i = 0; i < count; i++) {
        sb_error own;
        if (!sb_device_attach_thread(first->workspace->device, &own) || !repeat(&calls[i], &own)) {
#pragma omp critical(sb_error)
            *error = own, ok = false;
        }
    }
    *first = calls[0];
    for (unsigned i = 1; i < count && first->result->verdict.flaw == SB_FLAW_NONE; i++) {
        if (calls[i].result->verdict.flaw != SB_FLAW_NONE) {
            *first->result = *calls[i].result;
            r->shown = calls[i].stream;
        }
    }
    return ok;
}

/* Asked after every task, so that a fault on another stream is not laid on the next sort. */
static bool has_lost_device(const call *c) {
    if (!sb_target_is_gpu(c->algo->target) || !c->runner->device.runtime)
        return false;
    const char *fault = sb_device_lasting_fault(&c->runner->device);
    if (!fault)
        return false;
    sb_convict(&c->result->verdict, SB_FLAW_CRASH, SB_NOWHERE, "%s", fault);
    if (is_excused(c))
        sb_excuse(&c->result->verdict);
    return c->result->lost_worker = c->runner->in_doubt = true;
}

static bool check(call *c, sb_timing timing, sb_error *error) {
    c->runner->shown = c->stream;
    c->stream->output = (sb_items){0};
    if (!set_up(c, timing, error))
        return false;
    if (c->result->verdict.status != SB_CASE_OK)
        return true;
    const bool ok =
        c->sent->task.conditions.streams > 1 ? repeat_on_streams(c, error) : repeat(c, error);
    begin_step(c, true);
    return has_lost_device(c) || ok;
}

static void deliver(const call *c, const sb_series *series) {
    double ns[SB_MAX_SAMPLES];
    const bool timed = series && c->result->verdict.status == SB_CASE_OK;
    if (c->result->verdict.flaw == SB_FLAW_TRESPASS && !sb_target_is_gpu(c->algo->target))
        c->runner->in_doubt = true;
    c->runner->deliver(c->runner, c->sent->index, c->result, ns,
                       timed ? sb_series_times(series, ns) : 0);
}

/* ---- Timing ---- */

/* The sorts of one side that were right, and wait to be timed in one workspace. */
typedef struct batch {
    call *calls;
    sb_subject *subjects;
    size_t count;
    sb_timing timing;
    size_t samples;
    const call *lost_device;
} batch;

static void prepare_sample(void *context, size_t index) {
    begin_step(&((batch *)context)->calls[index], true);
}

static void conclude_samples(void *context, size_t index) {
    batch *b = context;
    const call *c = &b->calls[index];
    const sb_subject *subject = &b->subjects[index];
    if (!subject->failure || b->lost_device)
        return;
    if (has_lost_device(c))
        b->lost_device = c;
    else if (b->timing == SB_TIMING_GRAPH && sb_target_is_gpu(c->algo->target) && !subject->graph)
        sb_convict(&c->result->verdict, SB_FLAW_STATUS, SB_NOWHERE,
                   "no graph can capture it, though it does not declare `synchronises`: %s",
                   subject->failure);
    else
        sb_convict(&c->result->verdict, SB_FLAW_CRASH, SB_NOWHERE,
                   "it was right once, but failed while it was timed: %s", subject->failure);
}

static bool time_batch(batch *b, sb_error *error) {
    sb_runner *r = b->calls->runner;
    sb_workspace *workspace = b->calls->workspace;
    sb_problem shared = b->calls->problem;
    for (size_t i = 0; i < b->count; i++)
        if (b->calls[i].problem.scratch_bytes > shared.scratch_bytes)
            shared.scratch_bytes = b->calls[i].problem.scratch_bytes;
    if (!sb_workspace_prepare(workspace, &(sb_conditions){0}, &shared, error) ||
        !sb_stream_wait(workspace->device, shared.stream, error))
        return false;
    for (size_t i = 0; i < b->count; i++) {
        sb_workspace_attach(workspace, &b->calls[i].problem);
        b->subjects[i].algo = b->calls[i].algo;
        b->subjects[i].problem = b->calls[i].problem;
    }
    const sb_measurement measurement = {b->timing, b->samples, prepare_sample, conclude_samples, b};
    if (!sb_time_sorts(&r->timer, &measurement, b->subjects, b->count, error))
        return false;
    if (b->lost_device)
        deliver(b->lost_device, NULL);
    for (size_t i = 0; i < b->count && !r->in_doubt; i++)
        deliver(&b->calls[i], &b->subjects[i].series);
    return true;
}

/* The device's sorts and the host's go apart, so that the GPU does not idle between samples. */
bool sb_runner_execute(sb_runner *r, sb_sent_task *tasks, size_t count, sb_timing timing,
                       size_t samples, sb_error *error) {
    call *calls = malloc(count * sizeof *calls);
    sb_result *results = malloc(count * sizeof *results);
    sb_subject *subjects = malloc(count * sizeof *subjects);
    bool ok = (calls && results && subjects) || SB_OUT_OF_MEMORY(error);
    for (int on_host = 0; on_host < 2; on_host++) {
        batch b = {calls, subjects, 0, timing, samples, NULL};
        for (sb_sent_task *t = tasks; ok && !r->in_doubt && t < tasks + count; t++) {
            if ((t->algo.target == SB_ON_HOST) != on_host)
                continue;
            t->task.conditions.runs += t->task.conditions.runs == 0;
            t->task.conditions.streams += t->task.conditions.streams == 0;
            call *c = &calls[b.count];
            *c = call_of(r, t, r->streams, &results[b.count]);
            ok = check(c, timing, error);
            if (ok && c->result->verdict.status == SB_CASE_OK && timing != SB_TIMING_NONE &&
                !sb_target_is_emulator(t->algo.target))
                b.count++;
            else if (ok)
                deliver(c, NULL);
            sb_end_step(r->worker);
        }
        ok = ok && (b.count == 0 || r->in_doubt || time_batch(&b, error));
    }
    free(calls);
    free(results);
    free(subjects);
    return ok;
}

bool sb_runner_print(FILE *stream, sb_runner *r, const sb_algo *algo, uint64_t position,
                     sb_error *error) {
    return load(r, r->shown, error) &&
           sb_print_table(stream, &r->shown->oracle, promise_of(&r->axes, algo), r->shown->output,
                          position, error);
}
