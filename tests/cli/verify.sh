#!/bin/bash
# `sortbench verify` on right and wrong files.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# list FILE WORD...
list() { printf '%s\n' "${@:2}" >"$1"; }

# indices FILE PLACE...: makes a .npy of indices, by sorting keys whose argsort they are.
indices() {
    local rank=0 place
    for place in "${@:2}"; do echo "$place $((rank++))"; done | sort -n | cut -d' ' -f2 >ranks.txt
    sortbench sort --algo cpu-radix --input ranks.txt --output ranks.npy --indices "$1" 2>/dev/null
}

sortbench gen --dist specials --key f32 --n 100000 --output keys.npy
for options in "--float-order total" "--float-order nan-largest --order desc" "--segments gaps:70"; do
    read -ra words <<<"$options"
    sortbench sort --algo cpu-radix --input keys.npy --output sorted.npy --indices order.npy "${words[@]}"
    expect_exit 0 sortbench verify --input keys.npy --sorted sorted.npy --indices order.npy --stable "${words[@]}"
    expect_exit 0 sortbench verify --input keys.npy --indices order.npy "${words[@]}"
    expect_exit 1 sortbench verify --input keys.npy --sorted keys.npy "${words[@]}"
done

list in.txt 2 1 1
list out.txt 1 1 2
indices swapped.npy 2 1 0
expect_exit 0 sortbench verify --input in.txt --sorted out.txt --indices swapped.npy
expect_exit 1 sortbench verify --input in.txt --sorted out.txt --indices swapped.npy --stable
expect_text stdout "ties are out of input order"
indices unmoved.npy 0 1 2
expect_exit 1 sortbench verify --input in.txt --sorted out.txt --indices unmoved.npy
expect_text stdout "has the key 1, but the value of input 0"
expect_exit 1 sortbench verify --input in.txt --indices swapped.npy --segments rows:2
expect_text stdout "the index at output 0 is 2, which is outside its segment"
list short.txt 1 2
expect_exit 1 sortbench verify --input in.txt --sorted short.txt
expect_text stdout "2 sorted keys for 3 input keys"

list nans.txt -nan 1
list last.txt 1 -nan
expect_exit 1 sortbench verify --input nans.txt --sorted last.txt
expect_text stdout "it is right under --float-order nan-largest"
expect_exit 1 sortbench verify --input in.txt --sorted in.txt
expect_equal "$(tail -1 stdout)" "  it is right under --order desc"
expect_exit 1 sortbench verify --input in.txt --sorted out.txt --order desc --key f32 --float-order nan-largest
expect_equal "$(tail -1 stdout)" "  it is right under --order asc"
list falling.txt -nan 2 1
expect_exit 1 sortbench verify --input falling.txt --sorted falling.txt
expect_text stdout "it is right under --order desc --float-order nan-largest"
expect_exit 1 sortbench verify --input in.txt --sorted <(printf '%s\n' 1 2 1)
expect_equal "$(grep -c 'is right' stdout)" 0
expect_exit 0 sortbench verify --input nans.txt --sorted nans.txt --float-order less
expect_text stdout "undefined: "
expect_exit 1 sortbench verify --input nans.txt --sorted nans.txt --float-order less --strict

expect_exit 2 sortbench verify --input keys.npy
expect_exit 2 sortbench verify --input keys.npy --sorted missing.npy
expect_exit 2 sortbench verify --input keys.npy --sorted order.npy
expect_exit 2 sortbench verify --input keys.npy --sorted sorted.npy --bits 0:8

# --column picks in the sorted file too, but only if that has several.
list table.csv id,price 1,7 2,5
list by-price.csv id,price 2,5 1,7
list prices.txt 5 7
expect_exit 0 sortbench verify --input table.csv --column price --sorted by-price.csv
expect_exit 1 sortbench verify --input table.csv --column id --sorted by-price.csv
expect_exit 0 sortbench verify --input table.csv --column price --sorted prices.txt
expect_exit 0 sortbench sort --input table.csv --column price --output prices.npy
expect_exit 0 sortbench verify --input table.csv --column price --sorted prices.npy

# --input-format holds for the sorted file too, unless that is a .npy.
printf '\3\1\2' >bare
printf '\1\2\3' >bare-sorted
raw=(--input bare --input-format raw --key u8)
sortbench sort "${raw[@]}" --output bare.npy
expect_exit 0 sortbench verify "${raw[@]}" --sorted bare-sorted
expect_exit 0 sortbench verify "${raw[@]}" --sorted bare.npy

# It says how many keys it judged, and a NaN excuses no missing key.
seq 1000 >thousand.txt
list two.txt 0 2
expect_exit 0 sortbench verify --input thousand.txt --sorted thousand.txt --segments file:two.txt
expect_text stdout "ok: 2 i64 keys are sorted"
expect_text stdout "the other 998 of the 1000 keys lie in gaps, and were not judged"
expect_exit 2 sortbench verify --input thousand.txt --sorted thousand.txt --segments counted:0
list one.txt 1
expect_exit 1 sortbench verify --input nans.txt --sorted one.txt --float-order less
list other-nan.txt 1 nan
expect_exit 1 sortbench verify --input nans.txt --sorted other-nan.txt --float-order nan-largest
expect_exit 0 sortbench verify --input nans.txt --sorted other-nan.txt --float-order nan-largest --any-nan

# An argsort and a top-k, from their keys, their indices or both.
for options in "--op argsort --segments gaps:70" "--op topk:50" "--op topk-unordered:9 --segments pareto:8"; do
    read -ra words <<<"$options"
    sortbench sort --input keys.npy --output sorted.npy --indices order.npy "${words[@]}"
    expect_exit 0 sortbench verify --input keys.npy --sorted sorted.npy --indices order.npy --stable "${words[@]}"
    expect_exit 0 sortbench verify --input keys.npy --indices order.npy "${words[@]}"
    [[ $options == *argsort* ]] || expect_exit 0 sortbench verify --input keys.npy --sorted sorted.npy --stable "${words[@]}"
done
expect_exit 2 sortbench verify --op argsort --input in.txt --sorted out.txt

list scores.txt 5 9 7 7 1
# top OP OPTION INDEX...: judges indices into those scores. The option may be empty.
top() {
    list picks.txt "${@:3}"
    sortbench verify --input scores.txt --op "$1" --indices picks.txt ${2:+"$2"}
}
expect_exit 0 top topk:2 "" 1 3
expect_text stdout "ok: these are the first 2 of 5 i64 keys (desc, with their indices)"
expect_exit 1 top topk:2 --stable 1 3
expect_text stdout "it left out index 2, whose key is 7"
expect_exit 1 top topk:2 "" 2 1
expect_text stdout "7 comes before 9"
expect_exit 0 top topk-unordered:2 --stable 2 1
expect_exit 1 top topk:3 "" 1 2 2
expect_text stdout "output 2 repeats index 2"
expect_exit 1 top topk:2 "" 4 0
expect_equal "$(tail -1 stdout)" "  it is right under --order asc"
expect_exit 0 top topk:6 "" 1 2 3 0 4 -1
expect_exit 1 top topk:6 "" 1 2 3 0 4 4
expect_text stdout "must be -1"
expect_exit 1 top topk:3 "" 1 2
expect_text stdout "there are 2 indices"
expect_exit 0 sortbench verify --input scores.txt --op topk:3 --sorted <(printf '%s\n' 9 7 7)
expect_exit 1 sortbench verify --input scores.txt --op topk:3 --sorted <(printf '%s\n' 9 9 7)
expect_text stdout "output 1 holds an extra 9"
expect_exit 1 sortbench verify --input scores.txt --op topk:3 --sorted <(printf '%s\n' 9 7 5)

# A lack of memory is never the fault of the output.
for kibibytes in 16384 24576 32768 65536; do
    status=0
    (ulimit -v $kibibytes && sortbench verify --input keys.npy --sorted keys.npy --segments fixed:1) &>capped || status=$?
    [[ $status != 1 ]] || grep -q Sanitizer capped || fail "exit 1 under $kibibytes KiB: $(cat capped)"
done
