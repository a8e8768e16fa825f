#!/bin/bash
# A sort that is wrong, crashes or hangs costs one case, and the record says how to repeat it.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

cc -shared -fPIC -I "$root/algos/include" "$root/tests/fixtures/unruly.c" -o unruly.so
sweep=(--backend emu --plugin ./unruly.so --algo "qsort,unruly,cpu-radix" --key f32 --value none)
statuses() { jq -r "select(.algo == \"$1\") | .status" "$2" | xargs; }

expect_exit 1 sortbench "${sweep[@]}" --dist uniform --n 2..8 --timeout 1 --out -
mv stdout out.jsonl
expect_equal "$(statuses unruly out.jsonl)" "ok wrong crashed timeout ok crashed ok"
expect_equal "$(statuses qsort out.jsonl)" "ok ok ok ok ok ok ok"
expect_equal "$(statuses cpu-radix out.jsonl)" "ok ok ok ok ok ok ok"
expect_equal "$(jq -s 'any(.status != "ok" and has("median_ns"))' out.jsonl)" false
expect_equal "$(jq -r '.libraries // empty' out.jsonl)" "libc, lib"
expect_text stderr "unruly: crashed at f32"
expect_text stderr "killed by SIGABRT"
expect_text stderr "no answer within 1 s"
expect_text stderr "chatter"

# The command in a record fails in the same way.
repeat=$(jq -r 'select(.status == "wrong") | .detail | sub(".*repeat: "; "")' out.jsonl)
expect_exit 1 eval "$repeat --out again.jsonl"
expect_equal "$(statuses unruly again.jsonl)" wrong

# Resuming does not forget a failure, and nor does --quiet hide one.
expect_exit 1 sortbench "${sweep[@]}" --dist uniform --n 2..8 --out out.jsonl --resume --quiet
expect_text stderr "unruly: wrong at f32"

# Outside the sort's contract even a crash is only undefined, unless --strict.
expect_exit 0 sortbench "${sweep[@]}" --dist nans --n 4,50 --out nans.jsonl
expect_equal "$(statuses unruly nans.jsonl)" "undefined undefined"
expect_exit 1 sortbench "${sweep[@]}" --dist nans --n 50 --strict

# Once NaN has crashed a sort, a range spares it longer inputs with NaN, and only those.
expect_exit 0 sortbench "${sweep[@]}" --dist nans --n 4..50:+46,51 --out spared.jsonl
expect_equal "$(statuses unruly spared.jsonl)" "undefined skipped undefined"
expect_exit 1 sortbench "${sweep[@]}" --dist nans,uniform --n 4..50:+46 --out mixed.jsonl
expect_equal "$(statuses unruly mixed.jsonl)" "undefined skipped crashed ok"

# A sort that fails at one size of a workload wins at none; an undefined case is no failure.
wins() { grep -cE '^  [0-9.]+ +unruly ' stdout; }
alone=(--backend emu --plugin ./unruly.so --algo "qsort,unruly" --key f32 --value none)
expect_exit 1 sortbench "${alone[@]}" --dist uniform --n 2,3,8
expect_text stdout "fastest reference"
expect_equal "$(wins)" 0
expect_exit 0 sortbench "${alone[@]}" --input <(printf '%s\n' 2 1 nan) --n 2,3
expect_text stdout "1 undefined"
expect_equal "$(wins)" 1

# A sort's own limit on ranges.
expect_exit 0 sortbench "${sweep[@]}" --dist uniform --n 64..256:pow2,256 --out slow.jsonl
expect_equal "$(statuses unruly slow.jsonl)" "ok skipped ok"

# The summary leads with the verdict, and what was not judged comes last.
expect_exit 1 sortbench "${sweep[@]}" --dist nans,uniform --n 3,50
expect_equal "$(head -n 2 stdout | cut -d : -f 1,2 | cut -c 1-13 | xargs -d '\n')" "12 cases: 9 o unruly: wrong"
expect_equal "$(tail -n 1 stdout | grep -c 'The sorts: unruly$')" 1

# A plug-in that ran no case is untested, whether it was named or not. A built-in sort may be named
# only for comparison.
for algos in qsort,unruly all; do
    expect_exit 2 sortbench --plugin ./unruly.so --backend emu --algo $algos --key u8 --n 1 --quiet
    expect_text stderr "unruly ran no case"
    expect_text stderr "does not take this key type"
done
expect_exit 0 sortbench --plugin ./unruly.so --algo 'qsort,un*' --exclude unruly --key u8 --n 1
expect_exit 0 sortbench --backend emu --algo qsort,warp-bitonic --key u8 --n 2^14 --timing none
expect_text stdout "warp-bitonic ran no case"

# A lack of memory is never laid on a sound sort. The sanitizers cannot run under such a cap.
if (ulimit -v 4000000 && sortbench --version) &>/dev/null; then
    for mebibytes in 16 24 32 48 64 96; do
        code=0
        (ulimit -v $((mebibytes << 10)) && OMP_NUM_THREADS=4 sortbench --backend emu --algo radix \
            --key u32 --value none --dist uniform --n 1000 --out - &>log) || code=$?
        [[ $code != 1 ]] || fail "under $mebibytes MiB: $(cat log)"
    done
    (
        ulimit -v 4000000
        expect_exit 1 sortbench "${sweep[@]}" --dist uniform --n 4
    )
fi

# Ctrl-C during a hang keeps the cases before it, and tells of their failures.
env --default-signal=INT "$program" "${sweep[@]}" --dist uniform --n 3,5 --out killed.jsonl 2>log &
for _ in {1..200}; do
    [[ -f killed.jsonl && $(wc -l <killed.jsonl) == 4 ]] && break
    sleep 0.05
done
kill -INT $!
expect_exit 130 wait $!
expect_text log "unruly: wrong"
expect_text log "--resume --out killed.jsonl"
expect_equal "$(jq -r '.n // empty' killed.jsonl | xargs)" "3 3 3"
