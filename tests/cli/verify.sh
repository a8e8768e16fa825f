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
