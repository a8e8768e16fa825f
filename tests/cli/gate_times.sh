#!/bin/bash
# gate on times whose truth is known: it finds what is slower, and nothing else.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/made_up.sh
source "$root/tests/made_up.sh"

# 400 cases, from 4 us to 2 ms. `change` is awk that alters the truth.
record() {
    local change=$1
    shift
    made_up "t = 4000 + n * length(algo) / 4; $change" algos=radix,block,odd-even,cub-radix \
        dists=uniform,zipf ladder=1 smallest=200 "$@"
}
total() { sed -n "s/^$1: //p" stdout; }
record '' >base

for seed in 2 3 4 5 6 7 8 9 10 11; do
    record "t *= 1 + ($seed - 6) * 0.004" seed=$seed >same
    expect_exit 0 sortbench gate base same
done

# Drift that the samples do not show, far beyond a quiet GPU's, on top of a shift.
for seed in 2 3 4 5 6; do
    record '' drift=0.012 drift_ns=150 seed=1$seed >restless
    record 't *= 1.015' drift=0.012 drift_ns=150 seed=$seed >same
    expect_exit 0 sortbench gate restless same
done

# Five percent in one sort is found in its cases of 20 us or more, and blamed on no other.
long_cases=$(jq -s 'map(select(.algo == "odd-even" and .median_ns >= 20000)) | length' base)
for seed in 2 3 4; do
    record 'if (algo == "odd-even" && t >= 20000) t *= 1.05' seed=$seed >slow
    expect_exit 3 sortbench gate base slow --rows 1000
    (($(total slower) * 100 >= long_cases * 95)) || fail "only $(total slower) of $long_cases"
    expect_equal "$(grep -c '% .* odd-even ' stdout)" "$(grep -c '% to ' stdout)"
done
expect_exit 0 sortbench gate base slow --threshold 8%
expect_exit 0 sortbench gate slow base
(($(total faster) > 0)) || fail "no speed-up was reported"

# A slowdown of everything is not taken for drift, nor that of every fourth size for noise.
record 't *= 1.05' seed=2 >slow
expect_exit 3 sortbench gate base slow
record 'if (n % 4 == 1) t *= 1.3' seed=2 >slow
expect_exit 3 sortbench gate base slow
expect_equal "$(total slower)" "$(jq -s 'map(select(.n and .n % 4 == 1)) | length' base)"

# A slowdown that steps from one size to the next is not taken for noise.
stepped='t = (30000 + n) * (seed == 1 ? 1 : dist == "zipf" ? 1.06 : n > 1024 ? 1.1 : 1.17)'
for seed in 1 2; do
    made_up "$stepped" dists=uniform,zipf ladder=1 smallest=256 largest=2048 noise=0.002 seed=$seed >stepped$seed
done
expect_exit 3 sortbench gate stepped1 stepped2
expect_equal "$(total slower)" 26

# A jittery sort that wanders by microseconds, unevenly over sizes, raises no alarm; a steady one
# that does the same is slower.
wander='t = 50000 + (seed > 1) * (n < 2000 ? 1000 : n < 50000 ? 2000 : 3200)'
for noise in 0.008:0 0.002:3; do
    made_up "$wander" ladder=1 noise="${noise%:*}" >before
    made_up "$wander" ladder=1 noise="${noise%:*}" seed=2 >after
    expect_exit "${noise#*:}" sortbench gate before after
done

# One case among hundreds, worst first, though another sort became much faster.
record 'if (algo == "block") t /= 2; else if (n == 65536 && dist == "zipf")
        t *= algo == "radix" ? 1.2 : algo == "odd-even" ? 1.07 : 1' seed=2 >slow
expect_exit 3 sortbench gate base slow
expect_equal "$(total slower)" 2
grep -A2 '^slower' stdout | tail -1 >worst
expect_text worst 'radix u32 zipf n=65536'

# The floor: 10% of 3 us is no slowdown unless asked for.
made_up 't = 3000' drift_ns=10 >small
made_up 't = 3300' drift_ns=10 seed=2 >slow
expect_exit 0 sortbench gate small slow
expect_exit 3 sortbench gate small slow --floor 100

one_case() {
    made_up 't = 1' largest=32 | jq -c --argjson samples "$1" \
        'if .n then .samples_ns = $samples | .median_ns = ($samples | sort[length / 2 | floor]) else . end'
}
one_case '[32000,32000,32000,32000,32000,32000,99000]' >tied
one_case '[33600,33600,33600]' >slow
expect_exit 3 sortbench gate tied slow
one_case '[26000,29000,31000,33600,36000,39000,43000]' >noisy
expect_exit 0 sortbench gate tied noisy
expect_equal "$(total unclear)" 1

# Repeats that disagree with each other widen the interval; repeats that agree do not.
{ one_case '[29000,29000,29000]' && one_case '[35000,35000,35000]'; } >wandering
expect_exit 0 sortbench gate wandering slow
cat tied tied >steady
expect_exit 3 sortbench gate steady slow

# On other hardware only ratios can be compared.
record 't *= 1.7' device=Other seed=2 >other
expect_exit 4 sortbench gate base other
expect_text stdout 'other hardware'
expect_exit 0 sortbench gate base other --relative-to cub-radix
record 't *= algo == "radix" ? 0.55 : 0.5' device=Other seed=2 >other
expect_exit 3 sortbench gate base other --relative-to cub-radix
record 'if (algo == "cub-radix" && n == 1024) status = "skipped"' >holed
expect_exit 4 sortbench gate holed base --relative-to cub-radix
expect_exit 2 sortbench gate base other --relative-to cub-radx
expect_text stderr "'cub-radix'"

# A slowdown on the host's clock comes with a warning, and one on the GPU's does not.
made_up 't = 9000' algos=radix,cpu-radix >before
made_up 't = algo == "radix" ? 9000 : 90000' algos=radix,cpu-radix seed=2 >after
expect_exit 3 sortbench gate before after --markdown gate.md
expect_text stdout "The host's clock timed 16 of the slower cases"
expect_text gate.md "The host's clock timed 16 of the slower cases"
made_up 't = algo == "radix" ? 90000 : 9000' algos=radix,cpu-radix seed=2 >after
expect_exit 3 sortbench gate before after
expect_equal "$(grep -c "host's clock" stdout)" 0
