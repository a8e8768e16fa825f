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

# A record is reused only for the same code. That holds for a rebuilt library behind a plug-in too.
build() { cc -shared -fPIC -I "$root/algos/include" "$root/tests/fixtures/unruly.c" "$@"; }
mine=(--backend emu --plugin ./mine.so --algo unruly --key f32 --value none --out mine.jsonl --resume)
build -o libunruly.so
cc -shared -x c /dev/null -Wl,--no-as-needed -L. -lunruly -Wl,-rpath,"$PWD" -o mine.so
expect_exit 0 sortbench "${mine[@]}" --dist uniform --n 2
expect_exit 0 sortbench "${mine[@]}" --dist uniform --n 2
expect_text stderr "0 of 1 cases"
build -O1 -o libunruly.so
expect_exit 2 sortbench "${mine[@]}" --dist uniform --n 2
expect_text stderr "from other code"
rm mine.jsonl
build -o mine.so
expect_exit 0 sortbench "${mine[@]}" --dist uniform --n 2
build -O1 -o mine.so
expect_exit 2 sortbench "${mine[@]}" --dist uniform --n 8
expect_text stderr "from other code"

# And only for the same keys and offsets.
files=(--algo qsort --input keys.txt --segments file:offsets.txt --out files.jsonl --resume)
seq 4 >keys.txt
printf '%s\n' 0 1 4 >offsets.txt
expect_exit 0 sortbench "${files[@]}" --algo cpu-radix
expect_exit 0 sortbench "${files[@]}" --algo cpu-radix
printf '%s\n' 0 2 4 >offsets.txt
expect_exit 2 sortbench "${files[@]}"
expect_text stderr "has changed"
printf '%s\n' 0 1 4 >offsets.txt
seq 4 -1 1 >keys.txt
expect_exit 2 sortbench "${files[@]}"
expect_text stderr "has changed"

# No later record hides a failure, and one outside the sweep is still mentioned.
rm mine.jsonl
expect_exit 1 sortbench "${mine[@]}" --dist uniform --n 3
sed 's/"wrong"/"ok"/' mine.jsonl >passed.jsonl
cat passed.jsonl >>mine.jsonl
expect_exit 1 sortbench "${mine[@]}" --dist uniform --n 3
expect_exit 0 sortbench "${mine[@]}" --dist uniform --n 2 --quiet
expect_text stderr "also holds 1 failure"

# While one run hangs, no other may write its file.
"$program" "${mine[@]}" --dist uniform --n 1,5 &>log &
for _ in {1..200}; do
    grep -q '"n":1,' mine.jsonl && break
    sleep 0.05
done
cp mine.jsonl before.jsonl
for mode in --resume --force; do
    expect_exit 2 sortbench --algo qsort --n 1 --out mine.jsonl $mode
    expect_text stderr "another run is writing"
done
kill $!
expect_exit 143 wait $!
cmp mine.jsonl before.jsonl
