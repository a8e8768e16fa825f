# shellcheck shell=bash
# Records whose truth is known, for the tests of the commands that read records.
#
# made_up MODEL [NAME=VALUE...] prints one run. MODEL is awk that sets `t`, a case's true time in
# nanoseconds, or `status`, from `algo`, `dist` and `n`; "absent" leaves the case out. Like a GPU's,
# the samples scatter, tie in steps of `step` ns, and drift as a whole from the truth.
made_up() {
    local model=$1 setting settings=()
    shift
    for setting in algos=radix dists=uniform key=u32 value=none backend=cuda timing=cold \
        device=Made-up form=none smallest=32 largest=1048576 ladder=0 \
        samples=9 noise=0.005 drift=0.003 drift_ns=50 step=32 seed=1 "$@"; do
        settings+=(-v "$setting")
    done
    awk "${settings[@]}" '
    function uniform() { state = state * 48271 % 2147483647; return state / 2147483647 }
    function normal() { return sqrt(-2 * log(uniform())) * cos(6.2831853 * uniform()) }
    function model() { '"$model"' }
    function times(    centre, i, j, x, sorted, list) {
        centre = t * (1 + drift * normal()) + drift_ns * normal()
        for (i = 1; i <= samples; i++) {
            x = step * int(centre * (1 + noise * normal()) / step + 0.5)
            list = list sprintf("%s%.0f", i > 1 ? "," : "", x)
            for (j = i; j > 1 && sorted[j - 1] > x; j--) sorted[j] = sorted[j - 1]
            sorted[j] = x
        }
        return sprintf(",\"median_ns\":%.0f,\"samples_ns\":[%s]", sorted[int((samples + 1) / 2)], list)
    }
    function emit(size) {
        n = size; status = "ok"
        if (n < smallest || n > largest) return
        model()
        if (status == "absent") return
        printf "{\"type\":\"case\",\"algo\":\"%s\",\"backend\":\"%s\",\"key\":\"%s\",\"value\":\"%s\",", \
            algo, algo ~ /^(cpu-|qsort)/ ? "cpu" : backend, key, value
        printf "\"dist\":\"%s\",\"order\":\"asc\",\"n\":%d,\"segments\":\"%s\",\"timing\":\"%s\",", \
            dist, form == "none" ? n : 2 ^ 24, form == "none" ? form : form ":" n, timing
        printf "\"status\":\"%s\"%s}\n", status, status == "ok" ? times() : ",\"detail\":\"made up\""
    }
    BEGIN {
        state = seed * 7919 + 104729
        printf "{\"type\":\"run\",\"format\":1,\"device\":\"%s\"}\n", device
        algo_count = split(algos, algo_names, ","); dist_count = split(dists, dist_names, ",")
        for (d = 1; d <= dist_count; d++) for (a = 1; a <= algo_count; a++) {
            dist = dist_names[d]; algo = algo_names[a]
            for (power = 1; power <= largest; power *= 2) {
                if (ladder && power > 4) emit(power - 1)
                emit(power)
                if (ladder && power > 2) emit(power + 1)
                if (ladder && power > 1) emit(power * 3 / 2)
            }
        }
    }'
}
