#!/bin/bash
# What `sortbench check` prints and writes, and how its options narrow and extend the suite.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

check() { sortbench check --backend emu --plugin "${program%/*}/libbroken.so" "$@"; }
cases() { awk -v algo="$1" '$1 == algo && $4 == "cases" {print $3}' stdout; }

# A finding is small, shown with the bits of odd floats, and saved where its command says.
expect_exit 1 check --algo pad-flt-max --value none --save "it's here"
expect_text stdout "n=3: the key inf (0x7f800000) is lost"
grep -qE '^ +at +input +expected +actual$' stdout || fail "no table"
expect_exit 1 eval "$(sed -n 's/^  repeat: //p' stdout)"
expect_exit 0 sortbench check --algo qsort --input "it's here"/*.npy

# A crash and a hang are one record each, and the sorts after them are still checked.
expect_exit 1 check --algo null-values,waits-for-ever,sound-network --timeout 1 --part lengths \
    --quick --out found.jsonl --junit report.xml
expect_text stdout "1 passed, 2 failed"
expect_equal "$(jq -c 'select(.type == "case") | [.algo, .status, .n]' found.jsonl | paste -sd' ')" \
    '["null-values","crashed",1] ["waits-for-ever","timeout",3]'
expect_equal "$(xmllint --xpath 'count(//testcase)' report.xml)" 3
expect_equal "$(xmllint --xpath 'count(//failure)' report.xml)" 2

# A command that cannot start leaves the records of an earlier one.
cp found.jsonl before.jsonl
expect_exit 2 check --algo sound-network --out found.jsonl
expect_exit 2 check --algo sound-network --out found.jsonl --force --junit nowhere/report.xml
expect_exit 5 sortbench check --backend cuda --device 999 --out found.jsonl --force
cmp found.jsonl before.jsonl

# Narrowing keeps a sort away from its fault.
expect_exit 0 check --algo pad-flt-max --key u32,i32 --quick
expect_exit 0 check --algo descending-by-reversal --order asc --quick
expect_exit 0 check --algo path-off-by-one --n 100,102
expect_exit 1 check --algo path-off-by-one --n 101
expect_exit 0 check --algo assumes-alignment --skip buffers --quick
expect_exit 1 check --algo copies-gaps --segments gaps:5 --quick
expect_exit 1 check --algo mask-overflows --bits 8:32 --quick

# One finding a sort, unless it is to keep going; and then each fault once.
expect_exit 1 check --algo two-faults --part padding,buffers --quick
expect_equal "$(grep -c '^  kind: ' stdout)" 1
expect_exit 1 check --algo two-faults --part padding,buffers --quick --keep-going
expect_equal "$(grep -c '^  kind: ' stdout)" 2
expect_exit 1 check --algo tie-overwrites --part lengths,ties --keep-going --junit twice.xml
expect_equal "$(grep -c '^  kind: ' stdout)" 1
expect_equal "$(xmllint --xpath 'count(//failure)' twice.xml)" 2

# Every operation and form of buffers is tried, unless the options leave it out.
expect_exit 0 check --algo sound-selection --part operations
expect_text stdout "covers: sort argsort topk topk-unordered; keep double in-place; array rows; u32 i32 f32;"
expect_text stdout "K up to "
expect_exit 0 check --algo k-up-to-32 --op topk:1..32 --quick
expect_exit 1 check --algo k-up-to-32 --op topk:33 --quick
expect_exit 0 check --algo wrong-buffer --buffers keep,in-place --quick
expect_text stdout "not tried: double"
expect_exit 0 sortbench check --backend emu --algo warp-topk --op topk:4,topk:17 --buffers keep,in-place --quick
expect_text stdout "not tried: --op topk:17, which it does not take"
expect_text stdout "not tried: --buffers in-place, which it does not take"
expect_exit 0 check --algo index-from-buffer --segments rows:5 --rows 1
expect_exit 1 check --algo index-from-buffer --segments rows:5 --rows 2
expect_exit 2 check --algo sound-selection --op topk:5 --buffers double
expect_exit 2 check --algo sound-selection --op topk:0
expect_exit 2 check --algo sound-selection --rows 2

# A pass says what it covers and what it leaves out.
expect_exit 0 check --algo host-control --quick --skip ties
expect_text stdout "every length up to 66;"
expect_text stdout "not tried: the parts ties"
expect_text stdout "not tried: races"
expect_text stdout "not tried: counts around 2^31, 2^32"

# A sort may decline some of what it declares, but not most.
expect_exit 0 check --algo declines --n 1..8,9
expect_text stdout "  declined: "
expect_exit 1 check --algo declines --n 1..8:+1,64..4096:pow2 --part lengths
expect_exit 1 check --algo declines --quick
expect_text stdout "0 passed, 1 failed"

# Named conditions take the place of the suite's.
expect_exit 0 check --algo reads-ahead --n 64 --conditions fence=start,runs=3 --segments none
expect_exit 1 check --algo reads-ahead --n 64 --conditions fence=end --part lengths --no-shrink
expect_text stdout " n=64: "
expect_exit 2 check --conditions fence
expect_exit 2 check --conditions fense=end
expect_text stderr "'fence'"

# A failure that its command does not bring back is called intermittent.
expect_exit 1 check --algo fails-once --quick
expect_text stdout "kind: intermittent ("
expect_text stdout "The failure is intermittent"

# The random cases find a fault by themselves, and pass a sound sort.
expect_exit 1 check --algo nan-sign-by-path --part random --budget 600
expect_exit 0 check --algo sound-split --part random --budget 1
(($(cases sound-split) > 0)) || fail "no random case ran"

expect_exit 0 check --algo sound-counting --part streams --n 9 --repeats 10000 --streams 4
expect_text stdout " 10000 runs"

# NaN under < is outside the contract: it is reported, and fails only with --strict.
printf '1\nnan\n-nan\n' >nans.txt
expect_exit 0 sortbench check --algo qsort --input nans.txt --key f32 --float-order less
expect_text stdout "qsort: undefined at f32"
expect_equal "$(grep -c '^qsort: undefined' stdout)" 1
expect_exit 1 sortbench check --algo qsort --input nans.txt --key f32 --float-order less --strict

expect_exit 2 check --algo sound-network --key u8
expect_text stderr "no case could run"
expect_exit 2 check --algo sound-network,sound-counting --key f16 --n 9
expect_text stderr "no case could run for 'sound-network'"
expect_exit 0 check --algo 'sound-*' --key f16 --n 9
expect_exit 2 check --part lenghts
expect_text stderr "'lengths'"
expect_exit 2 check --key u8 --bits 0:9
expect_exit 2 check --input nans.txt --n 3
