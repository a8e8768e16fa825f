#!/bin/bash
# gate never passes data that is cut short or at odds with itself, and says what it lets through.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/made_up.sh
source "$root/tests/made_up.sh"

# runs SCALE...: one run for each.
seed=0
runs() {
    for scale; do
        made_up "t = 50000 * $scale" algos=a,b largest=64 noise=0.002 seed=$((++seed))
    done
}
expect_doubt() {
    expect_exit 4 sortbench gate "$@" --junit out.xml
    expect_text stdout 'CANNOT TELL'
    [[ $(xmllint --xpath 'string(//testsuite/@errors)' out.xml) -gt 0 ]] || fail "JUnit passes $*"
}
runs 1 1 1 >base
runs 1 1 1 >same
expect_exit 0 sortbench gate base same

for scales in '1.1 1.1 1.5' '2 2 6' '1 1 1.5' '0.5 1.5'; do
    # shellcheck disable=SC2086
    runs $scales >uneven
    expect_doubt base uneven
    expect_text stdout 'the runs disagree'
done
runs 1 1 4 >uneven
runs 1.5 1.5 1.5 >slow
expect_doubt uneven slow
expect_exit 0 sortbench gate uneven same

# The lost record may be a failure, though other runs have its case.
head -c -30 same >short
expect_doubt base short
expect_text stdout 'NEW is cut off'
expect_doubt short same
head -c -30 slow >short
expect_exit 3 sortbench gate base short

jq -c 'if .n then .samples_ns[] *= 2 else . end' same >belied
expect_doubt base belied
expect_text stdout 'not that of its samples'

# One failure among BASE's runs leaves the others to compare with.
made_up 'status = "timeout"' algos=a,b largest=64 | cat base - >flaky
expect_exit 3 sortbench gate flaky slow
expect_exit 0 sortbench gate flaky same
made_up 't = 1' algos=a,b largest=64 | jq -c 'del(.median_ns, .samples_ns)' >untimed
expect_doubt flaky untimed

made_up 't = 4000' largest=32 drift_ns=0 noise=0 >small
made_up 't = 4600' largest=32 drift_ns=0 noise=0 seed=2 >slow
expect_exit 0 sortbench gate small slow
expect_text stdout 'the floor of 800 ns hides a slowdown in 1 case'
expect_exit 0 sortbench gate small small
expect_text stdout 'PASS: nothing is wrong or slower'

# A coarse timer turns a few nanoseconds into a whole step.
coarse() { made_up "t = (5000 + 137 * log(n) ^ 2) * $1" ladder=1 noise=0.002 step=1024 seed="$2"; }
coarse 1 1 >before
for seed in 2 3 4 5; do
    coarse 1 $seed >after
    expect_exit 0 sortbench gate before after
done
expect_text stdout "the timer's step is 1024 ns"
coarse 1.3 2 >after
expect_exit 3 sortbench gate before after

# A slowdown at every other size looks like drift, but there is a limit to that.
made_up 't = 90000' >before
made_up 't = 90000 * (int(log(n) / log(2) + 0.5) % 2 ? 1.3 : 1)' seed=2 >after
expect_exit 3 sortbench gate before after

with() { jq -c "if .n then $1 else . end" "$2"; }
with '.scratch_bytes = 1048576' base >lean
with '.scratch_bytes = 10485760' same >hungry
expect_exit 0 sortbench gate lean hungry
expect_text stdout 'using more scratch: 4'
expect_text stdout 'scratch has grown'
expect_exit 0 sortbench gate hungry lean
expect_equal "$(grep -c scratch stdout)" 0

# Operations and buffers make cases of their own, and filters narrow both files.
runs 1.5 >slow
with '.op = "topk:8"' base | cat base - >both
with '.op = "topk:8"' slow | cat same - >one_slow
expect_exit 3 sortbench gate both one_slow
expect_text stdout 'topk:8 n=32'
expect_exit 0 sortbench gate both one_slow --op sort
expect_exit 3 sortbench gate both one_slow --op 'topk:*' --exclude a --n 64
expect_text stdout 'FAIL: 1 case is slower'
with '.buffers = "double"' same >double
expect_doubt base double
expect_doubt both same --op topk:8
expect_exit 2 sortbench gate base same --key f64
