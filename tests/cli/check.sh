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

# One finding a sort, unless it is to keep going.
expect_exit 1 check --algo tie-overwrites --part lengths,ties --keep-going
expect_equal "$(grep -c '^  kind: ' stdout)" 2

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
expect_exit 1 sortbench check --algo qsort --input nans.txt --key f32 --float-order less --strict

expect_exit 2 check --algo sound-network --key u8
expect_text stderr "no case could run"
expect_exit 2 check --part lenghts
expect_text stderr "'lengths'"
expect_exit 2 check --key u8 --bits 0:9
expect_exit 2 check --input nans.txt --n 3
