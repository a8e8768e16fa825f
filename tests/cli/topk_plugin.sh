#!/bin/bash
# The example of a top-k with a plan, which writes indices alone, and a copy of it with a fault.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

example=$root/examples/plugins/host_topk.c
cc -O2 -shared -fPIC -I"$root/algos/include" "$example" -o topk.so
cases=(--algo my-topk --op "topk:5,topk-unordered:64" --key f32 --dist "uniform,specials"
    --segments "none,rows:100" --n "0,3,1001" --samples 2 --force --out out.jsonl)
expect_exit 0 sortbench run --plugin topk.so "${cases[@]}"
expect_text stdout "24 cases: 24 ok"

printf '%s\n' 1.5 4 -2 4 >scores.txt
top_two=(--algo my-topk --op topk:2 --key f32 --input scores.txt --output top.npy --indices ids.npy)
sortbench sort --plugin topk.so "${top_two[@]}"
expect_equal "$(od -An -j128 -tf4 top.npy | xargs) / $(od -An -j128 -td8 ids.npy | xargs)" "4 4 / 1 3"

sed 's/large > small/large >= small/' "$example" >unstable.c
cc -O2 -shared -fPIC -I"$root/algos/include" unstable.c -o unstable.so
expect_exit 1 sortbench sort --plugin unstable.so "${top_two[@]}"
expect_text stderr "ties are out of input order"
