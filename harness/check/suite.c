/* The job that the supervisor runs: workers examine one sort after another. */
#include "harness/check/suite.h"

#include "harness/check/parts.h"
#include "harness/check/report.h"
#include "harness/check/suspect.h"

#include <string.h>

typedef struct job {
    const sb_check_request *request;
    sb_check_report report;
    size_t sorts_done;
    sb_history history; /* of the next sort */
} job;

/* Returns whether the sort failed the part. */
static bool run_part(sb_agenda *agenda, size_t part) {
    sb_examiner *examiner = agenda->examiner;
    sb_agenda_begin_part(agenda, part);
    sb_parts[part].run(agenda);
    if (sb_is_flawed(&agenda->outcome))
        sb_investigate(examiner, &agenda->culprit, &agenda->outcome);
    sb_tell(examiner, &(sb_check_message){.type = SB_MESSAGE_PART_DONE, .tally = agenda->tally});
    return sb_case_failed(agenda->outcome.verdict.status);
}

static bool examine(sb_examiner *examiner) {
    const sb_check_request *request = examiner->request;
    sb_agenda agenda;
    if (!sb_agenda_open(&agenda, examiner))
        return false;
    bool go_on = agenda.keys && agenda.values && agenda.orders;
    for (size_t part = 0; go_on && part < SB_PART_COUNT; part++)
        if (request->parts & SB_BIT(part))
            go_on = !run_part(&agenda, part) || request->keep_going;
    sb_agenda_close(&agenda);
    sb_worker_end(examiner->worker);
    sb_tell(examiner,
            &(sb_check_message){.type = SB_MESSAGE_SORT_DONE, .tally.algo = examiner->sort.algo});
    /* What it wrote past a guard could be held against the next sort. */
    if (examiner->trespassed && !examiner->failed)
        sb_worker_retire(examiner->worker);
    return !examiner->failed;
}

static sb_entry twin_of(const sb_catalog *catalog, const sb_algo *algo) {
    for (size_t i = 0; i < catalog->known_count; i++) {
        const sb_algo *other = catalog->known[i].algo;
        if (other != algo && sb_target_is_emulator(other->target) &&
            strcmp(other->name, algo->name) == 0)
            return catalog->known[i];
    }
    return (sb_entry){0};
}

static bool choose_sorts(const sb_check_request *request, sb_catalog *catalog, sb_error *error) {
    if (request->setup.algos)
        return sb_catalog_select(catalog, request->setup.algos, error);
    size_t kept = 0;
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->entries[i].plugin || request->setup.plugin_count == 0)
            catalog->entries[kept++] = catalog->entries[i];
    catalog->count = kept;
    return kept > 0 || SB_FAIL(error, SB_EXIT_USAGE, "the plug-ins have no sort that runs on %s",
                               sb_backend_name(catalog->target));
}

/* Half of what is free, since the machine may not be ours alone. */
static sb_footprint room_on(const sb_device *device) {
    const sb_device host = sb_host_device();
    return (sb_footprint){.device_bytes = sb_device_free_bytes(device) / 2,
                          .host_bytes = sb_device_free_bytes(&host) / 2};
}

static bool examine_all(const job *j, const sb_catalog *catalog, const sb_device *device,
                        sb_worker *worker, sb_error *error) {
    const sb_check_request *request = j->request;
    sb_bench bench = {
        .device = device, .unguarded = request->setup.unguarded, .room = room_on(device)};
    bool ok = true;
    for (size_t i = j->sorts_done; ok && i < catalog->count; i++) {
        const sb_entry sort = catalog->entries[i];
        ok = examine(&(sb_examiner){
            .request = request,
            .effort = sb_effort_for(sort.algo->target, request->quick),
            .worker = worker,
            .bench = &bench,
            .sort = sort,
            .twin = twin_of(catalog, sort.algo),
            .timeout = request->setup.timeout,
            .budget = request->budget / (double)catalog->count,
            .history = i == j->sorts_done ? j->history : (sb_history){0},
            .error = error,
        });
    }
    sb_bench_free(&bench);
    return ok;
}

static bool work(void *context, sb_worker *worker, sb_error *error) {
    const job *j = context;
    const sb_check_request *request = j->request;
    sb_device device;
    sb_catalog catalog;
    if (!sb_device_open(&request->setup.device, &device, error) ||
        !sb_catalog_open(&catalog, device.info.target, request->setup.plugins,
                         request->setup.plugin_count, error))
        return false;
    bool ok = choose_sorts(request, &catalog, error);
    if (ok && j->sorts_done == 0 && j->history.steps == 0) {
        sb_check_message message = {.type = SB_MESSAGE_OPENING,
                                    .opening = {device.info, catalog.count, ""}};
        memcpy(message.opening.note, catalog.note, sizeof catalog.note);
        sb_worker_send(worker, &message, sizeof message);
    }
    ok = ok && examine_all(j, &catalog, &device, worker, error);
    sb_catalog_close(&catalog);
    return ok;
}

static bool receive(void *context, const void *data, size_t bytes, sb_error *error) {
    (void)bytes;
    job *j = context;
    const sb_check_message *message = data;
    if (message->type == SB_MESSAGE_OUTCOME)
        return sb_history_add(&j->history, &message->entry, error);
    if (message->type == SB_MESSAGE_SORT_DONE) {
        sb_history_clear(&j->history);
        j->sorts_done++;
    }
    return sb_check_report_take(&j->report, message, error);
}

static bool lose(void *context, const sb_loss *loss, sb_error *error) {
    return sb_history_add_loss(&((job *)context)->history, loss, error);
}

sb_exit sb_check(const sb_check_request *request, sb_error *error) {
    job j = {.request = request};
    if (!sb_catalog_check_names(request->setup.algos ? request->setup.algos : "all",
                                request->setup.plugins, request->setup.plugin_count, error) ||
        !sb_check_report_open(&j.report, request, error))
        return error->code;
    const bool finished = sb_supervise(
        &(sb_job){.context = &j, .work = work, .receive = receive, .lose = lose}, error);
    sb_history_clear(&j.history);
    return sb_check_report_close(&j.report, finished, error);
}
