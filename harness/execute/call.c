#include "harness/execute/call.h"

#include "base/python.h"
#include "harness/device/profiler.h"
#include "harness/execute/timer.h"
#include "harness/operation/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DELEGATES = 16 };

static bool on_gpu(const sb_call *c) {
    return sb_target_is_gpu(c->algo->target);
}

sb_promise sb_promise_of(const sb_case *axes, const sb_algo *algo) {
    return (sb_promise){sb_held_float_order(axes, algo), algo->stable,
                        axes->any_nan || algo->any_nan};
}

bool sb_call_is_excused(const sb_call *c) {
    return c->oracle && c->algo->role != SB_FLOOR &&
           sb_outside_contract(c->oracle, c->problem.float_order);
}

void sb_begin_call_step(const sb_call *c) {
    sb_begin_step(c->worker, c->index, sb_call_is_excused(c), c->task->seconds);
}

/* ---- What the sort returns ---- */

/* A lack of memory is the machine's failure, whoever meets it. */
void sb_fail_call(sb_call *c, const char *fault) {
    sb_verdict *verdict = &c->result.verdict;
    c->result.lacks_memory = strstr(fault, "out of memory") || strstr(fault, "out of host memory");
    if (c->result.lacks_memory)
        sb_skip(verdict, "could not run: %s", fault);
    else
        sb_convict(verdict,
                   strncmp(fault, "race", strlen("race")) == 0 ? SB_FLAW_RACE
                   : strstr(fault, "deadlock")                 ? SB_FLAW_HANG
                                                               : SB_FLAW_CRASH,
                   SB_NOWHERE, "%s", fault);
}

static void judge_status(sb_call *c, const char *who, sb_status status) {
    static const char *const names[] = {"SB_OK", "SB_INVALID", "SB_UNSUPPORTED",
                                        "SB_SHORT_SCRATCH"};
    sb_verdict *verdict = &c->result.verdict;
    c->result.declined = status == SB_UNSUPPORTED;
    if (status == SB_UNSUPPORTED)
        sb_skip(verdict, "declines this problem, though its descriptor takes it");
    else if (status == SB_DEVICE_ERROR)
        sb_convict(verdict, SB_FLAW_CRASH, SB_NOWHERE, "%s returned SB_DEVICE_ERROR", who);
    else if (status != SB_OK)
        sb_convict(verdict, SB_FLAW_STATUS, SB_NOWHERE, "%s returned %s for a sound problem", who,
                   (unsigned)status < SB_DEVICE_ERROR ? names[status] : "an unknown status");
}

/* Returns whether run() has queued an output. The emulator's fault decides, whatever the status. */
static bool accept_run(sb_call *c, sb_status status) {
    const bool emulated = sb_target_is_emulator(c->algo->target);
    const char *fault =
        emulated ? sb_emu_fault() : sb_device_last_fault(c->workspace->queue.device);
    const char *told = sb_python ? sb_python->take_fault() : NULL;
    if (told && status == SB_INVALID)
        sb_convict(&c->result.verdict, SB_FLAW_STATUS, SB_NOWHERE, "%s", told);
    else if (told)
        sb_fail_call(c, told);
    else if (fault && (emulated || status == SB_DEVICE_ERROR))
        sb_fail_call(c, fault);
    else if (fault && status == SB_OK)
        sb_convict(&c->result.verdict, SB_FLAW_STATUS, SB_NOWHERE,
                   "it returned SB_OK after a failure: %s", fault);
    else if (status != SB_SHORT_SCRATCH || c->problem.scratch_bytes >= c->result.scratch_bytes)
        judge_status(c, "it", status);
    return status == SB_OK && sb_call_is_ok(c);
}

bool sb_call_lost_device(sb_call *c) {
    const char *fault =
        on_gpu(c) && c->workspace ? sb_device_lasting_fault(c->workspace->queue.device) : NULL;
    if (!fault)
        return false;
    c->result.declined = c->result.lacks_memory = false;
    sb_convict(&c->result.verdict, SB_FLAW_CRASH, SB_NOWHERE, "%s", fault);
    if (sb_call_is_excused(c))
        sb_excuse(&c->result.verdict);
    return c->result.lost_worker = true;
}

/* ---- Before and after the runs ---- */

void sb_set_up_call(sb_call *c) {
    const sb_algo *algo = c->algo;
    sb_problem *p = &c->problem;
    sb_begin_call_step(c);
    if (algo->set_up) {
        void *context = NULL;
        judge_status(c, "set_up()", algo->set_up(algo, p, &context));
        c->has_context = sb_call_is_ok(c);
        p->context = context;
    }
    if (sb_call_is_ok(c) && algo->scratch_bytes)
        c->result.scratch_bytes = p->scratch_bytes = algo->scratch_bytes(p);
    for (int i = 0; sb_call_is_ok(c) && i < MOST_DELEGATES && algo && algo->delegate; i++) {
        algo = algo->delegate(p);
        if (algo)
            snprintf(c->result.calls, sizeof c->result.calls, "%s", algo->name);
    }
    sb_end_step(c->worker);
}

void sb_tear_down_call(sb_call *c) {
    if (!c->has_context || !c->algo->tear_down)
        return;
    c->has_context = false;
    sb_begin_call_step(c);
    c->algo->tear_down(c->problem.context);
}

/* ---- One run ---- */

void sb_attach_call(sb_call *c) {
    sb_workspace_attach(c->workspace, &c->problem);
    if (!c->graph)
        c->result_in_input = SB_POISON;
    if (c->problem.buffers == SB_BUFFERS_DOUBLE)
        c->problem.result_in_input = (bool *)&c->result_in_input;
}

/* On the host, a fault's address can be traced to a buffer. */
static void publish_fences(const sb_call *c) {
    const sb_conditions *conditions = &c->task->conditions;
    if (!conditions->fence || on_gpu(c) || conditions->streams > 1)
        return;
    for (unsigned i = 0; i < SB_BUFFER_COUNT; i++) {
        const sb_buffer *b = &c->workspace->buffers[i];
        sb_publish_buffer(c->worker, i, b->name, b->data, b->contents.bytes);
    }
}

static bool capture(sb_call *c) {
    sb_status status = SB_OK;
    const char *failure =
        sb_capture_graph(c->workspace->queue.device, c->algo, &c->problem, &c->graph, &status);
    if (failure && status != SB_UNSUPPORTED)
        sb_convict(&c->result.verdict, SB_FLAW_STATUS, SB_NOWHERE, SB_NO_CAPTURE "%s", failure);
    c->workspace->queue.captured = c->graph != NULL;
    return sb_call_is_ok(c) && accept_run(c, status);
}

/* Loads the buffers, runs the sort and waits. */
static bool run(sb_call *c, sb_sources sources, unsigned number, bool *has_output,
                sb_error *error) {
    const sb_conditions *conditions = &c->task->conditions;
    const sb_runtime *runtime = c->workspace->queue.device->runtime;
    const bool emulated = sb_target_is_emulator(c->algo->target);
    c->output = (sb_items){0};
    if (!sb_workspace_load(c->workspace, &c->problem, sources, conditions, c->algo->alignment,
                           error))
        return false;
    sb_attach_call(c);
    publish_fences(c);
    if (emulated)
        sb_emu_reset(c->oracle->axes.seed + conditions->schedule + number);
    sb_begin_call_step(c);
    sb_profiler_begin(c->algo->name);
    const char *fault = NULL;
    if (!conditions->graph || !on_gpu(c))
        *has_output = accept_run(c, c->algo->run(&c->problem));
    else if ((*has_output = c->graph || capture(c)))
        fault = runtime->launch_graph(c->graph, c->problem.stream);
    fault = fault ? fault : runtime->wait(c->problem.stream);
    sb_profiler_end();
    if (fault && c->result.verdict.flaw != SB_FLAW_CRASH)
        sb_fail_call(c, fault);
    *has_output &= !fault;
    if (emulated)
        c->result.counts = sb_emu_counted();
    return true;
}

/* Sets the call's output, unless it convicts a sort that does not say where that is. */
static bool fetch(sb_call *c, sb_error *error) {
    sb_verdict *verdict = &c->result.verdict;
    /* The step stays open, since a sort that has spoiled the heap may bring the worker down late.
     * It loses its limit, unless another stream's sort may still be running. */
    sb_begin_step(c->worker, c->index, sb_call_is_excused(c),
                  c->task->conditions.streams > 1 ? c->task->seconds : 0);
    c->output = (sb_items){0};
    if (!sb_workspace_inspect(c->workspace, verdict, error))
        return false;
    if (c->problem.buffers == SB_BUFFERS_DOUBLE && c->result_in_input > 1)
        sb_convict(verdict, SB_FLAW_STATUS, SB_NOWHERE, "it did not set *result_in_input");
    else
        c->output = sb_workspace_output(c->workspace, &c->problem);
    return true;
}

static bool judge(sb_call *c, bool roughly, sb_error *error) {
    sb_verdict *verdict = &c->result.verdict;
    if (sb_call_is_ok(c) && c->algo->role == SB_FLOOR) {
        sb_judge_copy(c->oracle, c->output, verdict);
        return true;
    }
    if (sb_call_is_ok(c))
        sb_workspace_judge_gaps(c->workspace, verdict);
    return !sb_call_is_ok(c) ||
           (roughly ? sb_judge_roughly : sb_judge)(
               c->oracle, sb_promise_of(&c->oracle->axes, c->algo), c->output, verdict, error);
}

static bool run_and_judge(sb_call *c, unsigned number, sb_error *error) {
    bool has_output = false;
    const bool ok = run(c, sb_sources_of(c->oracle), number, &has_output, error) &&
                    (!has_output || (fetch(c, error) && judge(c, false, error)));
    if (sb_call_is_excused(c) && (has_output || c->result.verdict.flaw != SB_FLAW_NONE))
        sb_excuse(&c->result.verdict);
    return ok;
}

static size_t bytes_of(const sb_call *c, const void *array, unsigned width) {
    return array ? c->oracle->output_count * width : 0;
}

static uint64_t fingerprint(const sb_call *c) {
    const sb_items out = c->output;
    return sb_hash(out.keys, bytes_of(c, out.keys, sb_key_bytes(c->problem.key))) +
           3 * sb_hash(out.values, bytes_of(c, out.values, sb_value_bytes(c->problem.value)));
}

/* ---- After timing ---- */

bool sb_judge_last_sample(sb_call *c, sb_error *error) {
    if (!fetch(c, error))
        return false;
    c->last_sample = fingerprint(c);
    return judge(c, false, error);
}

static bool is_unwritten(const sb_call *c) {
    const sb_items out = c->output;
    const size_t bytes = out.keys ? bytes_of(c, out.keys, sb_key_bytes(c->problem.key))
                                  : bytes_of(c, out.values, sb_value_bytes(c->problem.value));
    return sb_first_other_byte(out.keys ? out.keys : out.values, bytes, SB_POISON) == SB_NOWHERE;
}

/* The result is about the input that was timed, so a sort that works on this one and gets it wrong,
 * or declines it, keeps its time. */
bool sb_call_on_changed_key(sb_call *c, sb_error *error) {
    const sb_result timed = c->result;
    bool has_output = false;
    if (!run(c, sb_sources_of(c->oracle), 0, &has_output, error) ||
        (has_output && !fetch(c, error)))
        return false;
    if (c->result.verdict.status == SB_CASE_SKIPPED)
        c->result = timed;
    return !has_output || (fingerprint(c) != c->last_sample && !is_unwritten(c)) ||
           judge(c, true, error);
}

/* ---- All the runs of a task ---- */

/* The run that a graph is captured on has the keys in another order and every offset halved. That
 * might take in a NaN from a gap, so a sort that cannot bear one gets poison for keys. */
static bool run_on_other_input(sb_call *c, sb_error *error) {
    const sb_oracle *oracle = c->oracle;
    sb_sources sources = sb_sources_of(oracle);
    sb_keys keys = {0};
    int64_t *offsets = malloc(sources.offset_count * sizeof *offsets + 1);
    const sb_keys own = {oracle->axes.key, oracle->axes.n, oracle->input.keys};
    bool has_output = false;
    bool ok =
        offsets ? sb_rotate_keys(&own, own.count / 3 + 1, &keys, error) : SB_OUT_OF_MEMORY(error);
    if (ok && c->problem.float_order == SB_LESS && oracle->gaps.count > 0)
        memset(keys.data, SB_POISON, keys.count * sb_key_bytes(keys.type));
    for (size_t i = 0; ok && i < sources.offset_count; i++)
        offsets[i] = sources.offsets[i] / 2;
    sources.items.keys = keys.data;
    sources.offsets = offsets;
    ok = ok && run(c, sources, 0, &has_output, error);
    if (sb_call_is_excused(c) && c->result.verdict.flaw != SB_FLAW_NONE)
        sb_excuse(&c->result.verdict);
    sb_free_keys(&keys);
    free(offsets);
    return ok;
}

bool sb_repeat_call(sb_call *c, sb_error *error) {
    const sb_conditions *conditions = &c->task->conditions;
    sb_result *result = &c->result;
    /* A stable sort has only one right output, and a top-k promises no choice among ties. */
    const bool compares = conditions->runs > 1 && !c->algo->stable && !sb_op_is_topk(c->problem.op);
    bool ok = !conditions->graph || run_on_other_input(c, error);
    uint64_t first = 0;
    for (unsigned run = 0; ok && run < conditions->runs && sb_call_is_ok(c); run++) {
        ok = run_and_judge(c, run, error);
        if (ok && compares && sb_call_is_ok(c) && sb_has_items(c->output)) {
            const uint64_t latest = fingerprint(c);
            first = run ? first : latest;
            if (latest != first)
                sb_convict(&result->verdict, SB_FLAW_VARIES, SB_NOWHERE,
                           "run %u put ties in another order than the first run did", run + 1);
        }
        result->passed_runs += sb_call_is_ok(c);
    }
    if (ok && result->verdict.flaw != SB_FLAW_NONE && sb_has_items(c->output)) {
        result->fingerprint = fingerprint(c);
        if (result->verdict.position != SB_NOWHERE && c->output.keys)
            result->flawed_key = sb_load_bits(c->output.keys, sb_key_bytes(c->problem.key),
                                              result->verdict.position);
    }
    if (c->graph)
        c->workspace->queue.device->runtime->destroy_graph(c->graph);
    c->graph = NULL;
    c->workspace->queue.captured = false;
    return ok;
}

bool sb_rotate_keys(const sb_keys *from, uint64_t places, sb_keys *to, sb_error *error) {
    if (!sb_allocate_keys(from->type, from->count, to, error))
        return false;
    const size_t bytes = from->count * sb_key_bytes(from->type);
    const size_t cut = bytes ? places * sb_key_bytes(from->type) % bytes : 0;
    memcpy(to->data, (const char *)from->data + cut, bytes - cut);
    memcpy((char *)to->data + bytes - cut, from->data, cut);
    return true;
}
