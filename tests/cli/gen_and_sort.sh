#!/bin/bash
# gen and sort from end to end, judged by od and coreutils' sort rather than by our own code.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# column FILE.npy OD_TYPE: one element a line.
column() { od -An -v -j128 -t"$2" -w"${2:1}" "$1" | tr -d ' '; }
row() { column "$@" | paste -sd' '; }
header() { head -c128 "$1" | tail -c+11; }

# Keys and stable indices, by the default sort and by an emulated GPU sort.
expect_exit 0 sortbench gen --dist duplicates --key i32 --n 2^9+1 --output keys.npy
column keys.npy d4 | nl -v0 -w1 -s' ' | sort -s -k2,2nr >expected
for choice in "" "--algo radix --backend emu"; do
    # shellcheck disable=SC2086 # several words, or none
    expect_exit 0 sortbench sort $choice --input keys.npy --order desc --output s.npy --indices i.npy
    expect_equal "$(paste -d' ' <(column i.npy d8) <(column s.npy d4))" "$(cat expected)"
done
expect_text <(header i.npy) "{'descr': '<i8', 'fortran_order': False, 'shape': (513,), }"

# Every type survives the trip, through pipes too, and so does an empty array.
for key in u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f32 f64; do
    sortbench gen --dist sorted --key $key --n 100 --output sorted.npy
    sortbench sort --input - --shuffle --algo qsort --output - < <(cat sorted.npy) | cmp - sorted.npy
done
sortbench gen --n 0 --output empty.npy
sortbench sort --input empty.npy --output s.npy --indices i.npy
cmp empty.npy s.npy

# Rows are sorted apart, and their indices count from the row's start.
sortbench gen --dist reversed --n 6 --segments rows:3 --output rows.npy
expect_exit 0 sortbench sort --input rows.npy --output s.npy --indices i.npy
expect_equal "$(row i.npy d8)" "2 1 0 2 1 0"
expect_text <(header s.npy) "'shape': (2, 3)"
expect_exit 2 sortbench sort --input rows.npy --segments fixed:2 --output s.npy

# Keys outside every segment stay where they were.
printf '%s\n' 9 8 7 6 5 4 >six.txt
printf '%s\n' 1 3 5 >offsets.txt
expect_exit 0 sortbench sort --input six.txt --segments file:offsets.txt --output s.npy --indices i.npy
expect_equal "$(row s.npy d8) / $(row i.npy d8)" "9 7 8 5 6 4 / 0 2 1 4 3 5"
sortbench gen --n 5 --segments fixed:2 --output keys5.npy --offsets offsets.npy
expect_equal "$(row offsets.npy d8)" "0 2 4 5"

# A top-k has K to a row, and an argsort's indices count from the start of their segment.
for choice in "" "--backend emu"; do
    read -ra words <<<"$choice"
    sortbench sort "${words[@]}" --op topk:20 --input keys.npy --output s.npy --indices i.npy
    expect_equal "$(paste -d' ' <(column i.npy d8) <(column s.npy d4))" "$(head -20 expected)"
done
expect_text <(header i.npy) "'shape': (20,)"
sortbench sort --op topk:3 --order asc --input six.txt --segments fixed:4 --output s.npy --indices i.npy
expect_equal "$(row s.npy d8) / $(row i.npy d8)" "6 7 8 4 5 0 / 3 2 1 1 0 -1"
expect_text <(header s.npy) "'shape': (2, 3)"
for buffers in keep double in-place; do
    sortbench sort --op argsort --buffers $buffers --input six.txt --segments file:offsets.txt --indices i.npy
    expect_equal "$(row i.npy d8)" "-1 1 0 1 0 -1"
done
expect_exit 2 sortbench sort --op topk:0 --input six.txt --output s.npy
expect_exit 2 sortbench sort --op topk:2 --buffers double --input six.txt --output s.npy
expect_text stderr "always keeps its input"

# The float orders, as docs/float-orders.md shows them.
printf '%s\n' nan 0 1 -0 -nan inf >floats.txt
for expected in "total: 4 3 1 2 5 0" "zeros-equal: 4 1 3 2 5 0" "nan-largest: 1 3 2 5 0 4"; do
    sortbench sort --input floats.txt --key f32 --float-order "${expected%:*}" --output s.npy --indices i.npy
    expect_equal "$(row i.npy d8)" "${expected#*: }"
done
sortbench sort --input floats.txt --float-order nan-largest --order desc --output s.npy --indices i.npy
expect_equal "$(row i.npy d8)" "0 4 5 2 1 3"

# A file's name or first bytes give its format, and doubt is refused.
printf '\3\0\1\0\2\0' >keys.bin
sortbench sort --input keys.bin --key u16 --output s.npy
expect_equal "$(row s.npy u2)" "1 2 3"
printf '\2\0\0\0\0\0\0\0\7\0\0\0\5\0\0\0' | tee books >books.bin
sortbench sort --input books --output s.npy
expect_equal "$(row s.npy u4)" "5 7"
expect_exit 2 sortbench sort --input books.bin --key u32 --output s.npy
expect_text stderr "--input-format sosd"
sortbench sort --input books.bin --key u32 --input-format raw --output s.npy
expect_equal "$(row s.npy u4)" "0 2 5 7"

# Shuffling follows the seed; empty cells are counted aloud.
seq 50 >fifty.txt
for seed in 1 2; do
    sortbench sort --input fifty.txt --shuffle --seed $seed --output s.npy --indices "i$seed.npy"
    expect_equal "$(column s.npy d8)" "$(seq 50)"
done
expect_exit 1 cmp i1.npy i2.npy
expect_exit 0 sortbench sort --input <(printf 'a,b\n1,\n2,3\n') --column b --output s.npy
expect_text stderr "1 empty cell read as NaN"
expect_exit 0 sortbench sort --input <(printf 'O5\n3\n') --output s.npy
expect_text stderr "'O5' read as a header"

# Standard input is read from where the shell left it.
{ read -r && sortbench sort --input - --output s.npy; } <six.txt
expect_equal "$(row s.npy d8)" "4 5 6 7 8"

# A failure leaves what was there, and nothing else.
mkdir out
echo precious >out/s.npy
head -c 200 keys.npy >cut.npy
refused() {
    expect_exit 2 sortbench sort --output out/s.npy "${@:2}"
    expect_text stderr "$1"
}
refused "truncated" --input cut.npy
refused "cannot read 'missing.npy'" --input missing.npy
refused "if it is compressed, unpack it" --input <(gzip <six.txt)
refused "is a folder" --input out
refused "holds i32 keys, not f32" --input keys.npy --key f32
refused "i32 has no bit 32" --input keys.npy --bits 0:33
refused "did you mean 'qsort'" --input keys.npy --algo qsrot
refused "name one" --input keys.npy --algo 'cpu-*'
refused "does not sort" --input keys.npy --algo copy
refused "takes at most" --input <(seq 5000) --algo warp-bitonic
refused "passes the end" --input <(seq 4) --segments file:offsets.txt
refused "cannot write 'nowhere/i.npy'" --input keys.npy --indices nowhere/i.npy
expect_exit 5 sortbench sort --input keys.npy --output out/s.npy --indices /dev/full
cc -shared -fPIC -I"$root/algos/include" "$root/tests/fixtures/unruly.c" -o unruly.so
unruly=(--plugin ./unruly.so --algo unruly --key f32 --timeout 0.5)
for outcome in 3:wrong 4:crashed 5:timeout; do
    expect_exit 1 sortbench sort "${unruly[@]}" --input <(seq "${outcome%:*}") --output out/s.npy
    expect_text stderr "unruly: ${outcome#*:}"
done
refused "NaN is outside its contract" "${unruly[@]}" --input floats.txt
with_small_disk() (
    trap '' XFSZ
    ulimit -f 1
    "$@"
)
expect_exit 5 with_small_disk sortbench gen --n 1e5 --output out/s.npy
expect_equal "$(ls out) $(cat out/s.npy)" "s.npy precious"

# The manual lists every distribution.
for name in $(sortbench list dists | grep -o '^[a-z-]*'); do
    expect_text "$root/docs/inputs.md" "\`$name"
done

# An output that is a link is written through, and keeps its mode.
chmod 600 out/s.npy
ln -s out/s.npy link.npy
sortbench gen --n 0 --output link.npy
cmp empty.npy out/s.npy
expect_equal "$(stat -c%a out/s.npy)" 600

expect_exit 2 sortbench gen --n 5 --key double --output double.npy
expect_text stderr "did you mean 'f64'?"
