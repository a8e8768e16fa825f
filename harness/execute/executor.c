/* Both ends of the socket: the worker's loop over requests, and the calls that make them. */
#include "harness/execute/executor.h"

#include "harness/execute/runner.h"

#include <stdlib.h>

/* A worker that is lost through no fault of a sort is replaced this often within one call. */
enum { RETRIES = 3, SECONDS_TO_CLOSE = 10, TABLE_BYTES = 1 << 13 };

typedef enum request_type { DESCRIBE, SET_INPUT, EXECUTE, PRINT, FETCH, CLOSE } request_type;

/* Arrays follow it: the parts of an input, or `count` tasks. */
typedef struct request {
    request_type type;
    sb_case axes;
    sb_segments segments;
    size_t key_bytes, offset_bytes, path_bytes; /* SB_NOWHERE if that part is not given */
    size_t count;
    sb_timing timing;
    size_t samples;
    sb_algo algo;
    uint64_t position;
} request;

/* `bytes` more follow it: samples, text, a device's description, or an sb_error if it failed. */
typedef struct reply {
    bool failed;
    bool retires; /* the worker's memory or device is in doubt */
    size_t task;
    sb_result result;
    size_t bytes;
} reply;

/* ---- In the worker ---- */

static void answer(sb_worker *worker, reply header, const void *data) {
    sb_end_step(worker);
    if (sb_send(worker, &header, sizeof header))
        sb_send(worker, data, header.bytes);
}

static void send_result(sb_runner *runner, size_t task, const sb_result *result, const double *ns,
                        size_t count) {
    answer(runner->worker, (reply){false, runner->in_doubt, task, *result, count * sizeof *ns}, ns);
}

static bool receive_array(sb_worker *worker, size_t bytes, void **data, sb_error *error) {
    *data = bytes == SB_NOWHERE ? NULL : malloc(bytes + 1);
    return bytes == SB_NOWHERE || (*data && sb_receive(worker, *data, bytes)) ||
           SB_OUT_OF_MEMORY(error);
}

static bool serve_input(sb_runner *runner, const request *r, sb_error *error) {
    sb_runner_set_case(runner, &r->axes);
    void *offsets = NULL;
    const bool ok = receive_array(runner->worker, r->key_bytes, &runner->keys.data, error) &&
                    receive_array(runner->worker, r->path_bytes, &runner->offsets_path, error) &&
                    receive_array(runner->worker, r->offset_bytes, &offsets, error);
    runner->axes.segments.path = runner->offsets_path;
    runner->has_segments = offsets != NULL;
    if (offsets) {
        runner->segments = r->segments;
        runner->segments.begin = offsets;
        runner->segments.end = runner->segments.begin + (r->segments.end - r->segments.begin);
    }
    return ok;
}

static bool serve_tasks(sb_runner *runner, const request *r, sb_error *error) {
    void *sent = NULL;
    const bool ok = receive_array(runner->worker, r->count * sizeof(sb_sent_task), &sent, error) &&
                    sb_runner_execute(runner, sent, r->count, r->timing, r->samples, error);
    free(sent);
    return ok;
}

static bool serve_table(sb_runner *runner, const request *r, sb_error *error) {
    char text[TABLE_BYTES] = "";
    FILE *stream = fmemopen(text, sizeof text - 1, "w");
    if (!stream)
        return SB_OUT_OF_MEMORY(error);
    const bool ok = sb_runner_print(stream, runner, &r->algo, r->position, error);
    fclose(stream);
    if (ok)
        answer(runner->worker, (reply){.bytes = strlen(text) + 1}, text);
    return ok;
}

static bool serve_output(sb_runner *runner, sb_error *error) {
    const sb_items output = runner->output;
    const uint64_t count = runner->shown->oracle.output_count;
    if (!sb_has_items(output))
        return SB_FAIL(error, SB_EXIT_MACHINE, "the worker was lost with the sort's output");
    answer(runner->worker,
           (reply){.bytes = output.keys ? count * sb_key_bytes(runner->axes.key) : 0}, output.keys);
    answer(runner->worker, (reply){.bytes = count * sb_value_bytes(runner->axes.value)},
           output.values);
    return true;
}

static bool serve_request(sb_runner *runner, const request *r, sb_error *error) {
    switch (r->type) {
    case SET_INPUT:
        return serve_input(runner, r, error);
    case EXECUTE:
        return serve_tasks(runner, r, error);
    case PRINT:
        return serve_table(runner, r, error);
    case FETCH:
        return serve_output(runner, error);
    default:
        if (!sb_runner_open_device(runner, error))
            return false;
        answer(runner->worker, (reply){.bytes = sizeof(sb_device_info)}, &runner->device.info);
        return true;
    }
}

static void serve(sb_worker *worker, void *setup) {
    static sb_runner runner;
    sb_runner_open(&runner, setup, worker, send_result);
    for (request r; sb_receive(worker, &r, sizeof r) && r.type != CLOSE;) {
        sb_error error;
        if (serve_request(&runner, &r, &error))
            continue;
        const bool retires = error.code != SB_EXIT_USAGE;
        answer(worker, (reply){.failed = true, .retires = retires, .bytes = sizeof error}, &error);
        if (retires)
            break;
    }
    sb_begin_step(worker, 0, false, SECONDS_TO_CLOSE);
    sb_runner_close(&runner);
}

/* ---- In the parent ---- */

struct sb_executor {
    sb_executor_setup setup;
    sb_device_info device;
    sb_worker worker;
    bool retired; /* the worker can still show its last output, but must run no more sorts */

    sb_case axes;
    const void *keys;
    const sb_segments *segments;
    bool worker_has_input;
};

void sb_set_input(sb_executor *executor, const sb_case *axes, const void *keys,
                  const sb_segments *segments) {
    executor->axes = *axes;
    executor->keys = keys;
    executor->segments = segments;
    executor->worker_has_input = false;
}

static bool send_input(sb_executor *e) {
    const char *path = e->axes.segments.path;
    const request r = {
        .type = SET_INPUT,
        .axes = e->axes,
        .segments = e->segments ? *e->segments : (sb_segments){0},
        .key_bytes = e->keys ? e->axes.n * sb_key_bytes(e->axes.key) : SB_NOWHERE,
        .path_bytes = path ? strlen(path) + 1 : SB_NOWHERE,
        .offset_bytes = e->segments ? sb_offset_count(e->segments) * sizeof(int64_t) : SB_NOWHERE,
    };
    e->worker_has_input = true;
    return sb_send(&e->worker, &r, sizeof r) &&
           (!e->keys || sb_send(&e->worker, e->keys, r.key_bytes)) &&
           (!path || sb_send(&e->worker, path, r.path_bytes)) &&
           (!e->segments || sb_send(&e->worker, e->segments->begin, r.offset_bytes));
}

/* A request that a dead worker misses shows as a reply that never comes. */
static bool ask(sb_executor *e, const request *r, sb_error *error) {
    if (e->retired && r->type == EXECUTE)
        sb_stop_worker(&e->worker);
    if (e->worker.pid == 0) {
        e->retired = e->worker_has_input = false;
        if (!sb_start_worker(&e->worker, serve, &e->setup, error))
            return false;
    }
    if (r->type == DESCRIBE || e->worker_has_input || send_input(e))
        sb_send(&e->worker, r, sizeof *r);
    return true;
}

/* False if the worker is lost. A failure's error takes the place of the data. */
static bool hear(sb_executor *e, reply *header, void *data, sb_error *error) {
    if (!sb_receive(&e->worker, header, sizeof *header) ||
        !sb_receive(&e->worker, header->failed ? error : data, header->bytes))
        return false;
    e->retired |= header->retires;
    return true;
}

/* Clears away a lost worker. False if the call must end instead of going on with another. */
static bool recover(sb_executor *e, sb_loss *loss, unsigned *retries, sb_error *error) {
    *loss = sb_stop_worker(&e->worker);
    if (e->worker.interruption.code != SB_EXIT_OK) {
        *error = e->worker.interruption;
        return false;
    }
    return loss->blamed || ++*retries <= RETRIES ||
           SB_FAIL(
               error, SB_EXIT_MACHINE,
               "%u workers were lost through no fault of a sort, perhaps for lack of memory: %s",
               *retries, loss->verdict.detail);
}

/* For the requests that run no sort. */
static bool call(sb_executor *e, const request *r, void *data, sb_error *error) {
    sb_loss loss;
    reply header;
    for (unsigned retries = 0; ask(e, r, error);) {
        if (hear(e, &header, data, error))
            return !header.failed;
        if (!recover(e, &loss, &retries, error))
            break;
    }
    return false;
}

sb_executor *sb_executor_open(const sb_executor_setup *setup, sb_error *error) {
    sb_executor *e = malloc(sizeof *e);
    if (!e) {
        (void)SB_OUT_OF_MEMORY(error);
        return NULL;
    }
    *e = (sb_executor){.setup = *setup, .worker.carry_on = setup->carry_on};
    if (call(e, &(request){.type = DESCRIBE}, &e->device, error))
        return e;
    sb_executor_close(e);
    return NULL;
}

/* A sound worker gets to free its memory, for the sake of the tools that look for leaks. */
void sb_executor_close(sb_executor *e) {
    if (!e)
        return;
    if (e->worker.pid && !e->retired &&
        sb_send(&e->worker, &(request){.type = CLOSE}, sizeof(request))) {
        sb_receive(&e->worker, &(char){0}, 1);
        sb_stop_worker(&e->worker);
#ifdef __SANITIZE_ADDRESS__
        if (WIFEXITED(e->worker.status) && WEXITSTATUS(e->worker.status) != 0)
            abort(); /* it has reported one */
#endif
    }
    sb_stop_worker(&e->worker);
    free(e);
}

const sb_device_info *sb_executor_device(const sb_executor *executor) {
    return &executor->device;
}

void sb_executor_restart(sb_executor *executor) {
    executor->retired = true;
}

/* Takes results until none is pending or the worker ends, and strikes each from those sent. */
static bool collect(sb_executor *e, sb_sent_task *sent, size_t *pending, const sb_timed_run *run,
                    unsigned *retries, sb_error *error) {
    while (*pending > 0 && e->worker.pid && !e->retired) {
        reply header;
        double ns[SB_MAX_SAMPLES];
        sb_loss loss;
        if (!hear(e, &header, ns, error)) {
            if (!recover(e, &loss, retries, error))
                return false;
            if (!loss.blamed)
                return true;
            header = (reply){.task = loss.task, .result = {loss.verdict, .lost_worker = true}};
        }
        if (header.failed) {
            *pending = 0;
            return false;
        }
        size_t at = 0;
        while (at + 1 < *pending && sent[at].index != header.task)
            at++;
        const size_t task = sent[at].index;
        memmove(sent + at, sent + at + 1, (--*pending - at) * sizeof *sent);
        if (!run->deliver(run->context, task, &header.result, ns, header.bytes / sizeof *ns, error))
            return false;
    }
    return true;
}

bool sb_execute_timed(sb_executor *e, const sb_task *tasks, size_t count, const sb_timed_run *run,
                      sb_error *error) {
    sb_sent_task *sent = calloc(count + 1, sizeof *sent);
    bool ok = sent || SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; ok && i < count; i++)
        sent[i] = (sb_sent_task){i, tasks[i], *tasks[i].algo};
    for (unsigned retries = 0; ok && count > 0;) {
        const request r = {
            .type = EXECUTE, .count = count, .timing = run->timing, .samples = run->samples};
        ok = ask(e, &r, error);
        if (ok)
            sb_send(&e->worker, sent, count * sizeof *sent);
        ok = ok && collect(e, sent, &count, run, &retries, error);
    }
    e->retired |= count > 0; /* it may still be at work */
    free(sent);
    return ok;
}

static bool keep_result(void *to, size_t task, const sb_result *result, const double *ns,
                        size_t count, sb_error *error) {
    (void)task, (void)ns, (void)count, (void)error;
    *(sb_result *)to = *result;
    return true;
}

bool sb_execute(sb_executor *executor, const sb_task *task, sb_result *result, sb_error *error) {
    const sb_timed_run untimed = {SB_TIMING_NONE, 0, keep_result, result};
    return sb_execute_timed(executor, task, 1, &untimed, error);
}

bool sb_print_output(FILE *stream, sb_executor *executor, const sb_algo *algo, uint64_t position,
                     sb_error *error) {
    char text[TABLE_BYTES];
    const request r = {.type = PRINT, .algo = *algo, .position = position};
    if (!call(executor, &r, text, error))
        return false;
    fputs(text, stream);
    return true;
}

bool sb_fetch_output(sb_executor *e, sb_items to, sb_error *error) {
    return call(e, &(request){.type = FETCH}, to.keys, error) &&
           (hear(e, &(reply){0}, to.values, error) ||
            SB_FAIL(error, SB_EXIT_MACHINE, "the worker was lost with the sort's output"));
}
