#include "harness/check/bench.h"

#include <xxhash.h>

#define HUGE_COUNT (UINT64_C(1) << 30)

static void unload(sb_station *station) {
    sb_free_keys(&station->keys);
    sb_free_segments(&station->segments);
}

/* Streams that sorted the same keys could share a buffer by mistake and still be right. */
static void stagger(sb_keys *keys, unsigned stream) {
    const unsigned bytes = sb_key_bytes(keys->type);
    for (uint64_t i = 0; stream > 0 && i + stream < keys->count; i++) {
        const uint64_t key = sb_load_bits(keys->data, bytes, i);
        sb_store_bits(keys->data, bytes, i, sb_load_bits(keys->data, bytes, i + stream));
        sb_store_bits(keys->data, bytes, i + stream, key);
    }
}

static bool load(const sb_bench *bench, sb_station *station, const sb_probe *probe, unsigned stream,
                 sb_error *error) {
    const sb_case *axes = &probe->axes;
    unload(station);
    if (!station->trial)
        station->trial = sb_trial_create(bench->device, bench->unguarded, error);
    if (!station->trial ||
        !sb_generate_segments(axes->segments, axes->n, axes->seed, &station->segments, error) ||
        !sb_probe_keys(probe, &station->keys, error))
        return false;
    stagger(&station->keys, stream);
    return sb_trial_load(station->trial, axes, &station->keys, &station->segments, error);
}

static bool is_plain_array(const sb_case *axes) {
    return axes->segments.form == SB_FORM_NONE && !axes->bits.used && !sb_key_is_float(axes->key);
}

static bool holds_already(sb_station *station, const sb_probe *probe) {
    if (!station->keys.data)
        return false;
    const sb_case *a = &sb_trial_oracle(station->trial)->axes, *b = &probe->axes;
    return a->n == b->n && a->key == b->key && a->value == b->value && a->order == b->order &&
           a->seed == b->seed && a->distribution.kind == b->distribution.kind &&
           a->distribution.parameter == b->distribution.parameter;
}

bool sb_bench_load(sb_bench *bench, const sb_probe *probe, sb_error *error) {
    const bool huge = probe->axes.n > HUGE_COUNT && !probe->keys && probe->streams == 1 &&
                      is_plain_array(&probe->axes);
    bench->witness = huge ? &bench->huge : bench->stations;
    bench->witness->has_output = false;
    return (huge && holds_already(bench->witness, probe)) ||
           load(bench, bench->witness, probe, 0, error);
}

static uint64_t fingerprint(sb_station *station) {
    const sb_case *axes = &sb_trial_oracle(station->trial)->axes;
    const sb_items output = sb_trial_output(station->trial);
    const uint64_t of_keys = XXH3_64bits(output.keys, axes->n * sb_key_bytes(axes->key));
    return XXH3_64bits_withSeed(output.values, axes->n * sb_value_bytes(axes->value), of_keys);
}

static bool run_once(sb_station *station, const sb_algo *algo, const sb_probe *probe, unsigned run,
                     sb_error *error) {
    sb_conditions conditions = probe->conditions;
    conditions.schedule += run;
    if (conditions.scratch == SB_SCRATCH_USED && run == 0)
        conditions.scratch = SB_SCRATCH_POISONED;
    sb_verdict *verdict = &station->outcome.verdict;
    if (!sb_trial_run(station->trial, algo, &conditions, verdict, error))
        return false;
    station->has_output = verdict->status == SB_CASE_OK;
    return sb_trial_judge(station->trial, verdict, error);
}

static void note_evidence(sb_station *station) {
    sb_probe_outcome *outcome = &station->outcome;
    if (!sb_is_flawed(outcome) || !station->has_output)
        return;
    outcome->fingerprint = fingerprint(station);
    if (outcome->verdict.position != SB_NOWHERE)
        outcome->flawed_key =
            sb_load_bits(sb_trial_output(station->trial).keys, sb_key_bytes(station->keys.type),
                         outcome->verdict.position);
}

static bool repeat(sb_station *station, const sb_algo *algo, const sb_probe *probe, sb_pulse pulse,
                   sb_error *error) {
    const bool outside_contract = sb_trial_excuses(station->trial, algo);
    const bool may_vary = probe->runs > 1 && !algo->stable; /* else one output alone is right */
    sb_probe_outcome *outcome = &station->outcome;
    *outcome = (sb_probe_outcome){0};
    for (uint64_t first = 0; outcome->passed_runs < probe->runs; outcome->passed_runs++) {
#pragma omp critical(sb_pulse)
        pulse.beat(pulse.context, outside_contract);
        if (!run_once(station, algo, probe, outcome->passed_runs, error))
            return false;
        if (outcome->verdict.status == SB_CASE_OK && may_vary) {
            const uint64_t latest = fingerprint(station);
            first = outcome->passed_runs ? first : latest;
            if (latest != first)
                sb_convict(&outcome->verdict, SB_FLAW_VARIES, SB_NOWHERE,
                           "run %u put ties in another order than the first run did",
                           outcome->passed_runs + 1);
        }
        if (outcome->verdict.status != SB_CASE_OK)
            break;
    }
    note_evidence(station);
    return true;
}

static bool repeat_on_streams(sb_bench *bench, const sb_algo *algo, const sb_probe *probe,
                              sb_pulse pulse, sb_error *error) {
    for (unsigned stream = 1; stream < probe->streams; stream++)
        if (!load(bench, &bench->stations[stream], probe, stream, error))
            return false;
    bool ok = true;
#pragma omp parallel for num_threads(probe->streams)
    for (unsigned stream = 0; stream < probe->streams; stream++) {
        sb_error own = {0};
        if (!sb_device_attach_thread(bench->device, &own) ||
            !repeat(&bench->stations[stream], algo, probe, pulse, &own)) {
#pragma omp critical(sb_error)
            *error = own, ok = false;
        }
    }
    for (unsigned stream = probe->streams; stream-- > 0;)
        if (sb_is_flawed(&bench->stations[stream].outcome))
            bench->witness = &bench->stations[stream];
    return ok;
}

static bool fits(const sb_bench *bench, const sb_algo *algo, const sb_probe *probe) {
    const sb_footprint need = sb_trial_footprint(&probe->axes, algo);
    return need.device_bytes <= bench->room.device_bytes / probe->streams &&
           need.host_bytes <= bench->room.host_bytes / probe->streams;
}

static bool is_too_slow(const sb_algo *algo, const sb_probe *probe,
                        const sb_probe_outcome *outcome) {
    const sb_emu_counts counts = sb_emu_counted();
    return probe->most_waits && sb_target_is_emulator(algo->target) && !sb_is_flawed(outcome) &&
           counts.barriers + counts.warp_exchanges > probe->most_waits;
}

bool sb_bench_run(sb_bench *bench, const sb_algo *algo, const sb_probe *probe, sb_pulse pulse,
                  sb_probe_outcome *outcome, sb_error *error) {
    pulse.beat(pulse.context, false);
    *outcome = (sb_probe_outcome){0};
    if (!fits(bench, algo, probe)) {
        sb_skip(&outcome->verdict, "%s keys do not fit in memory",
                sb_size_text(probe->axes.n).text);
        return true;
    }
    sb_error cause = {0};
    if (!sb_bench_load(bench, probe, &cause)) {
        sb_skip(&outcome->verdict, "%s", cause.message);
        return cause.code == SB_EXIT_USAGE || SB_FAIL(error, cause.code, "%s", cause.message);
    }
    const bool ok = probe->streams > 1 ? repeat_on_streams(bench, algo, probe, pulse, error)
                                       : repeat(bench->witness, algo, probe, pulse, error);
    *outcome = bench->witness->outcome;
    if (is_too_slow(algo, probe, outcome))
        sb_skip(&outcome->verdict, "too slow on the emulator");
    return ok;
}

static void free_station(sb_station *station) {
    unload(station);
    sb_trial_destroy(station->trial);
}

void sb_bench_free(sb_bench *bench) {
    for (unsigned stream = 0; stream < SB_MAX_STREAMS; stream++)
        free_station(&bench->stations[stream]);
    free_station(&bench->huge);
}
