#!/bin/bash
# What a user is told of a doubtful file, and that the option which the message names settles it.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

sort_file() { sortbench sort --algo qsort --output sorted.npy --input "$@"; }

# expect_keys KEYS FILE OPTION...
expect_keys() {
    expect_exit 0 sort_file "${@:2}" --key f64
    expect_equal "$(od -An -v -j128 -tf8 sorted.npy | xargs)" "$1"
}

# refuse TEXT FILE OPTION...
refuse() {
    expect_exit 2 sort_file "${@:2}"
    expect_text stderr "$1"
}

printf 'Day,Site,1980,1981\n1,7,6.5,4\n2,7,0.5,5\n' >years.csv
refuse "give --lines 2.. if it is one" years.csv --column 3
expect_keys "0.5 6.5" years.csv --column 3 --lines 2..
expect_keys "0.5 6.5 1980" years.csv --column 3 --lines 1..
expect_keys "0.5 6.5" years.csv --column 1980

printf 'Land,1980\nfr,6.5\nde,0.5\n' >lands.csv
expect_keys "0.5 6.5 1980" lands.csv --column 2
expect_text stderr "line 1 read as data; if it is a header, give --lines 2.."

printf 'part:mass\nnut:3\nbolt:5\nTotals:8\n' >totals.txt
refuse "give --lines ..3 to leave it out" totals.txt --column mass --delimiter :
expect_keys "3 5" totals.txt --column mass --delimiter : --lines ..3

printf 'id,x,note\n1,NA,lost\n2,6.5\n3,0.5,ok\n' >missing.csv
expect_keys "0.5 6.5 nan" missing.csv --column x
expect_text stderr "1 NA read as NaN"

refuse "--lines takes rising line numbers" missing.csv --lines 3..2
refuse "the delimiter is tab, space or one character" missing.csv --delimiter ab
gzip missing.csv
refuse "is a gzip file" missing.csv.gz

sortbench gen --rows 5 --segments rows:3 --output by-rows.npy
sortbench gen --n 15 --segments rows:3 --output by-keys.npy
cmp by-rows.npy by-keys.npy
refuse "is a binary file, so --lines" by-rows.npy --lines 2..
