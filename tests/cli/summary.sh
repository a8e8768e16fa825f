#!/bin/bash
# A run's summary names the winners that crossover names, and never one that only forwards.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# The records of a real run get made-up times, and --resume then sums them up.
sweep=(--algo 'cpu-radix,qsort' --key u32 --value none --dist uniform --out records --resume)
retime() {
    jq -c "if .n then .median_ns = ($1) | .samples_ns = [range(9) as \$_ | .median_ns] | $2 else . end" \
        records >retimed
    mv retimed records
}
expect_row() { tr -s " " <stdout >rows && expect_text rows "$1"; }

expect_exit 0 sortbench "${sweep[@]}" --n 64..512:pow2
retime 'if .algo == "qsort" then 100 * .n else 12800 end' .
expect_exit 0 sortbench "${sweep[@]}" --n 64..512:pow2
expect_row ' 64..512 cpu-radix 12.8 us qsort 51.2 us 0.50-4.00x'

retime .median_ns 'if .algo == "cpu-radix" and .n <= 128 then .calls = "tiny" else . end'
expect_exit 0 sortbench "${sweep[@]}" --n 64..512:pow2
expect_row ' 64..128 tiny via cpu-radix '
expect_row ' 256..512 cpu-radix '

# With both on one side, the sort that is called takes the sizes at which it is called.
retime 'if .algo == "qsort" then 13400 elif .calls then 12000 else 6400 end' \
    '.role = "contender" | (.calls | strings) = "qsort"'
expect_exit 0 sortbench "${sweep[@]}" --n 64..512:pow2
expect_row ' 64..128 qsort '
expect_exit 0 sortbench crossover records
expect_text stdout '64 to 128            qsort'

rm records
expect_exit 0 sortbench "${sweep[@]}" --rows 3 --segments rows:8..32:pow2
expect_row ' length fastest of ours'
expect_row ' 8..32 cpu-radix '
