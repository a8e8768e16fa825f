#!/bin/bash
# The GNU parallel recipe runs each case once, and a second call finishes a lost shard.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

export SORTBENCH=$program PARALLEL_HOME=$work
folder="two words {} \$x"
sweep=(--backend emu --algo 'cop?,qsort' --n 1..64 --dist uniform --timing none)
spread() { "$root/scripts/cluster/parallel-gpus" 0,1,2 "$folder" "${sweep[@]}" "$@"; }
cases() { jq -c 'select(.type == "case") | [.algo, .key, .value, .n, .status]' "$1" | sort; }

expect_exit 0 sortbench "${sweep[@]}" --out whole
expect_exit 0 spread
expect_equal "$(cases "$folder/all.jsonl")" "$(cases whole)"

rm "$folder/shard-0-of-3.jsonl"
truncate --size=-300 "$folder/shard-1-of-3.jsonl"
cp "$folder/shard-2-of-3.jsonl" finished
expect_exit 0 spread
expect_equal "$(cases "$folder/all.jsonl")" "$(cases whole)"
cmp finished "$folder/shard-2-of-3.jsonl"

expect_exit 2 spread --key u33
[[ ! -e $folder/all.jsonl ]] || fail "unfinished shards were merged"
