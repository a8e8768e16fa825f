#!/bin/bash
# crossover on records whose truth is known.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/made_up.sh
source "$root/tests/made_up.sh"

boundaries() {
    made_up "$@" >records
    sortbench crossover records --format json | jq -sc .
}
expect_json() { jq -e "$2" <<<"$1" >/dev/null || fail "not $2: $1"; }

for truth in 300 2500 50000 700000; do
    for ladder in 0 1; do
        found=$(boundaries "t = algo == \"copy\" ? 1000 : algo == \"small\" ? 4000 + 9000 * n / $truth \
            : 12000 + 1000 * n / $truth" algos=small,large,copy largest=4194304 ladder=$ladder seed=$truth)
        expect_json "$found" "length == 1 and (.[0] | .below == \"small\" and .above == \"large\" and
            (.limit | not) and (.n / $truth - 1 | fabs) < 0.1 and .low <= $truth and $truth <= .high and
            .key == \"u32\" and .dist == \"uniform\" and .segments == \"none\")"
    done
done

# Equal sorts never cross, whether the noise shows in the samples or not.
for seed in 1 2 3 4 5; do
    for noise in noise=0.05 drift=0.003 drift=0.02; do
        expect_equal "$(boundaries 't = 20000 + n' algos=a,b,c ladder=1 $noise seed=$seed)" '[]'
    done
done
expect_exit 0 sortbench crossover <(made_up 't = 20000 + n' algos=a,b drift=0 drift_ns=0)
expect_text stdout 'ties with'

# One odd size makes no crossover, but is not hidden either.
made_up 't = algo == "a" ? 50000 : n == 4096 ? 47000 : 60000' algos=a,b >records
expect_exit 0 sortbench crossover records
expect_text stdout '32 to 2^20           a '
expect_text stdout '% behind at 4096'

# A shallow crossing has a wide range of doubt.
found=$(boundaries 't = 100000 * (algo == "a" ? (n / 8192) ^ 0.02 : 1)' algos=a,b ladder=1)
expect_json "$found" 'length == 1 and .[0].low < 6000 and .[0].high > 12000'

for status in skipped absent; do
    found=$(boundaries "t = algo == \"tile\" ? 5000 : 20000; if (algo == \"tile\" && n > 1024)
        status = \"$status\"" algos=tile,any ladder=1)
    expect_json "$found" "map([.n, .high, .limit, .cause]) ==
        [[1024, 1025, true, if \"$status\" == \"skipped\" then \"limit\" else \"unmeasured\" end]]"
done

# A sort that is wrong anywhere wins nowhere.
made_up 't = algo == "rash" ? 5000 : 9000; if (algo == "rash" && n == 64) status = "wrong"' \
    algos=rash,sound >records
expect_exit 0 sortbench crossover records
expect_text stdout '32 to 2^20           sound'
expect_text stdout 'having failed: rash'

# Host sorts race GPU sorts when transfers count, or when --algo leaves only one of those.
race='t = algo == "cpu-radix" ? 10 * n : algo == "radix" ? 30000 : 60000'
expect_json "$(boundaries "$race" algos=cpu-radix,radix,cub-radix timing=wall)" 'length == 1'
expect_json "$(boundaries "$race" algos=cpu-radix,radix,cub-radix)" 'length == 0'
expect_json "$(sortbench crossover records --algo 'c*' --format json)" '(.n / 6000 - 1 | fabs) < 0.1'
expect_exit 2 sortbench crossover records --algo radx
expect_text stderr "'radix'"

# Files merge though their sizes differ, and devices stay apart.
made_up 't = 10 * n + 2000' algos=a >one
made_up 't = 32000; if (n % 3) status = "absent"' algos=b ladder=1 >two
expect_json "$(sortbench crossover one two --format json | jq -sc 'map(select(.limit | not))')" \
    'length == 1 and (.[0].n / 3000 - 1 | fabs) < 0.1'
made_up 't = 32000' algos=b device=Other >two
expect_equal "$(sortbench crossover one two --format json)" ''

made_up 't = algo == "warp" ? 50000 + 100 * n : 120000' algos=warp,block form=rows >rows
expect_json "$(sortbench crossover rows --along length --format json)" \
    '.segments == "rows" and .keys == 16777216 and (.n / 700 - 1 | fabs) < 0.1'
expect_exit 2 sortbench crossover one --along length

# --refine really measures. The made-up times cross between 256 and 512, on this machine's name.
sortbench --algo qsort --n 1 --out here --seed 0 --backend emu --quiet 2>/dev/null
{
    head -1 here
    made_up 't = algo == "qsort" ? 100 * n : 40000' algos=qsort,cpu-radix largest=1024 | tail -n +2
} >coarse
expect_exit 0 sortbench crossover coarse --refine
expect_json "$(jq -sc 'map(select(.median_ns and .n > 256 and .n < 512))' coarse.refined)" \
    'length >= 24 and (map(.algo) | unique) == ["cpu-radix", "qsort"]'
expect_json "$(head -1 coarse.refined)" '.seed // 0 | . == 0'
expect_equal "$(grep -c 'Nothing to refine' stderr)" 0
expect_exit 0 sortbench crossover coarse --algo qsort --refine --out unneeded
expect_text stderr 'Nothing to refine'
sed -i '1s/"device":"/&Not /' coarse
expect_exit 2 sortbench crossover coarse --refine --out elsewhere
expect_text stderr 'needs one device'
made_up 't = algo == "radix" ? 40000 : 100 * n' algos=radix,block-radix largest=1024 >no_such_gpu
expect_exit 5 sortbench crossover no_such_gpu --refine --device 999
expect_text stderr "must measure on 'Made-up'"

# Nothing is claimed at sizes that were not measured.
only() { echo "if (algo == \"$1\" && ($2)) status = \"absent\""; }
expect_equal "$(boundaries "t = algo == \"b\" ? 20000 : n == 128 ? 40000 : 9000; $(only b 'n == 128')" \
    algos=a,b largest=512)" '[]'
made_up "t = algo == \"a\" ? 9000 : 5000; $(only b 'n < 512')" algos=a,b largest=1024 >records
expect_exit 0 sortbench crossover records
expect_text stdout '32 to 256            a '
expect_text stdout '512 to 1024          b '
made_up 't = algo == "a" ? 5000 : 9000; if (algo == "a" && n > 64) status = "skipped"' algos=a,b |
    jq -c '(.detail | strings) = "too slow at this size"' >records
expect_json "$(sortbench crossover records --format json)" '.cause == "unmeasured"'

# A sort and the one that it calls are one sort, though their times differ.
made_up 't = algo == "big" ? 9000 : 4000 + n + (algo == "front") * (n < 256 ? -600 : 600)' \
    algos=front,tile,big largest=65536 noise=0 drift_ns=0 |
    jq -c 'if .algo == "front" then .calls = "tile" else . end' >records
expect_equal "$(sortbench crossover records --exclude big --format json)" ''
expect_json "$(sortbench crossover records --format json)" '[.below, .above] == ["tile", "big"]'
expect_exit 0 sortbench crossover records
expect_text stdout 'only calling others of these sorts: front'
jq -c 'if .algo == "tile" then .algo = "alias" | .calls = "tile" else . end' records >aliases
expect_equal "$(sortbench crossover aliases --exclude big --format json)" ''
jq -c 'if .algo == "front" then .algo = "auto" | del(.calls) else . end' records >unsaid
expect_equal "$(sortbench crossover unsaid --exclude big --format json)" ''

# Along the length at a fixed number of rows, and along K.
made_up 't = algo == "warp" ? 50000 + 100 * n : 120000' algos=warp,block >plain
jq -c 'if .n then .segments = "rows:\(.n)" | .n *= 100 else . end' plain >rows
expect_json "$(sortbench crossover rows --along length --rows 100 --format json)" \
    '.segments == "rows" and .rows == 100 and (.n / 700 - 1 | fabs) < 0.1'
jq -c 'if .n then .op = "topk:\(.n)" | .n = 4194304 | .buffers = "keep" else . end' plain >tops
expect_json "$(sortbench crossover tops plain --along k --format json)" \
    '.op == "topk" and .along == "k" and .keys == 4194304 and (.n / 700 - 1 | fabs) < 0.1'
expect_exit 2 sortbench crossover plain --along k
jq -c 'if .algo == "block" then .buffers = "double" else . end' plain >unlike
expect_equal "$(sortbench crossover unlike --format json)" ''
expect_equal "$(sortbench crossover plain --n 32..512 --format json)" ''

# --refine along the length keeps the number of rows.
made_up 't = algo == "qsort" ? 100 * n : 40000' algos=qsort,cpu-radix largest=1024 | tail -n +2 |
    jq -c '.segments = "rows:\(.n)" | .n *= 3' | cat <(head -1 here) - >coarse_rows
expect_exit 0 sortbench crossover coarse_rows --along length --refine
expect_json "$(jq -sc 'map(select(.median_ns))' coarse_rows.refined)" \
    'length >= 24 and all(.segments == "rows:\(.n / 3)")'
