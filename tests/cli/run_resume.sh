#!/bin/bash
# No finished case is lost: not to a second run, a cut-off file or a full disk.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

sweep=(--backend emu --algo "qsort,copy" --key u32 --value none --dist uniform --out out.jsonl)
listed() { jq -r 'select(.type == "case") | "\(.algo):\(.n):\(.status)"' out.jsonl | sort | xargs; }

# --resume starts a file that is not there, and adds only what it lacks.
expect_exit 0 sortbench "${sweep[@]}" --n 1,2 --resume
expect_exit 0 sortbench "${sweep[@]}" --n 2,3 --resume
expect_text stderr "2 of 4 cases to run"
expect_text stdout "4 cases: 4 ok"
all="copy:1:ok copy:2:ok copy:3:ok qsort:1:ok qsort:2:ok qsort:3:ok"
expect_equal "$(listed)" "$all"

# These leave the file as it is.
cp out.jsonl before.jsonl
expect_exit 0 sortbench "${sweep[@]}" --n 1..3 --resume
expect_exit 2 sortbench "${sweep[@]}" --n 4
expect_text stderr "--resume"
expect_exit 2 sortbench "${sweep[@]}" --n 4 --resume --seed 2
expect_text stderr "its seed is '1'"
expect_exit 2 sortbench "${sweep[@]}" --n 4 --force --algo no-such-sort
cmp out.jsonl before.jsonl

for field in device build; do
    jq -c "if .type == \"run\" then .$field = \"other\" else . end" before.jsonl >out.jsonl
    expect_exit 2 sortbench "${sweep[@]}" --n 4 --resume
    expect_text stderr "its $field is 'other'"
done

head -c -20 before.jsonl >out.jsonl
expect_exit 0 sortbench "${sweep[@]}" --n 1..3 --resume
expect_equal "$(listed)" "$all"

# A size that a range skipped is recorded once, and runs when it is named.
expect_exit 0 sortbench "${sweep[@]}" --n 2^15..2^15:pow2 --force
expect_exit 0 sortbench "${sweep[@]}" --n 2^15..2^15:pow2 --resume
expect_equal "$(listed)" "copy:32768:skipped qsort:32768:ok"
expect_exit 0 sortbench "${sweep[@]}" --n 2^15 --resume
expect_equal "$(listed)" "copy:32768:ok copy:32768:skipped qsort:32768:ok"

# A limit on file size stands in for a full disk.
rm out.jsonl
(
    ulimit -f 4
    expect_exit 5 sortbench "${sweep[@]}" --n 1..40:+1
)
expect_text stderr "--resume carries on"
expect_exit 0 sortbench "${sweep[@]}" --n 1..40:+1 --resume
expect_equal "$(listed | wc -w) $(listed | xargs -n 1 | uniq | wc -l)" "80 80"
