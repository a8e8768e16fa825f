#!/bin/bash
# The header that crossover writes compiles, chooses well and owns up to its losses.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/made_up.sh
source "$root/tests/made_up.sh"

# Above the tile's limit, "moody" is best on uniform keys but twice as slow as "auto" on zipf.
# Neither a host sort, the floor nor a sort that was ever wrong may be chosen.
model='t = algo == "tile" ? 50000 : algo == "auto" ? 100000 : algo != "moody" ? 1000 : \
           dist == "zipf" ? 200000 : 80000
       if (algo == "tile" && n > 1024) status = "skipped"
       if (algo == "rash" && form == "rows" && n == 32) status = "wrong"'
exact=(drift=0 drift_ns=0 noise=0 ladder=1 'algos=tile,auto,moody,rash,copy,cpu-radix')
{
    made_up "$model" "${exact[@]}" dists=uniform,zipf
    made_up "$model" "${exact[@]}" form=rows key=f64 value=u32
} >records
expect_exit 0 sortbench crossover records --header table.h
expect_text stdout 'uniform         25.0%  auto to moody'
expect_text table.h 'zipf             0.0%'
expect_equal "$(grep -c '^    ROW' table.h)" 4

cat >user.c <<'END'
#include "table.h"
#include <stdio.h>
#define SORT(key, value, layout, longest, identifier, name) my_##identifier,
static const char my_tile[] = "T", my_auto[] = "A", my_moody[] = "M";
static const char *const sorts[] = {SB_DISPATCH_TABLE(SORT)};
int main(void) {
    const uint64_t lengths[] = {0, 1024, 1025, UINT64_MAX};
    for (int i = 0; i < 4; i++)
        printf("%s%s ", sorts[sb_dispatch_row(SB_U32, SB_VALUE_NONE, SB_ARRAY, lengths[i])],
               sorts[sb_dispatch_row(SB_F64, SB_VALUE_U32, SB_ROWS, lengths[i])]);
    printf("%d\n", sb_dispatch_row(SB_U8, SB_VALUE_NONE, SB_ARRAY, 1));
}
END
strict=(-Wall -Wextra -Wconversion -pedantic -Werror -I "$root/algos/include")
for compiler in 'cc -std=c11' 'c++ -x c++ -std=c++17'; do
    $compiler "${strict[@]}" user.c -o user
    expect_equal "$(./user)" 'TT TT AM AM -1'
done

# Names stay names.
jq -c --arg name $'*/ "??/\\\n#error' \
    'if .device then .device = $name elif .algo == "auto" then .algo = $name else . end' \
    records >named
expect_exit 0 sortbench crossover named --header named.h
cc -std=c11 "${strict[@]}" -fsyntax-only -include named.h -x c /dev/null

made_up 't = 9000' device=Other >other
expect_exit 2 sortbench crossover records other --header table.h
expect_text stderr 'one device'
made_up 't = 9000' algos=lonely dists=normal >lonely
expect_exit 2 sortbench crossover records lonely --header table.h
expect_text stderr 'measure the same algorithms'

# Other operations and buffers get a second table, and leave the first as it was.
made_up 't = algo == "tile" ? 100 * n : 50000' algos=tile,auto largest=4096 >plain
for edit in '.op = "topk:8"' '.op = "topk:64" | select(.algo == "auto")' \
    '.buffers = "double" | select(.algo == "tile")'; do
    jq -c "if .n then $edit else . end" plain
done | cat records - >ops
expect_exit 0 sortbench crossover ops --header table.h
cat >op_user.c <<'END'
#include "table.h"
#include <stdio.h>
#define NAME(op, buffers, most_k, key, value, layout, longest, identifier, name) name,
static const char *const names[] = {SB_DISPATCH_OP_TABLE(NAME)};
static void show(sb_op op, sb_buffers buffers, uint64_t k, uint64_t length) {
    const int row = sb_dispatch_op_row(op, buffers, k, SB_U32, SB_VALUE_NONE, SB_ARRAY, length);
    printf("%s ", row < 0 ? "none" : names[row]);
}
int main(void) {
    show(SB_OP_TOPK, SB_BUFFERS_KEEP, 5, 100);
    show(SB_OP_TOPK, SB_BUFFERS_KEEP, 8, 1000000);
    show(SB_OP_TOPK, SB_BUFFERS_KEEP, 9, 100);
    show(SB_OP_TOPK, SB_BUFFERS_KEEP, 65, 100);
    show(SB_OP_SORT, SB_BUFFERS_DOUBLE, 0, 4000);
    show(SB_OP_ARGSORT, SB_BUFFERS_KEEP, 0, 100);
}
END
cc -std=c11 "${strict[@]}" op_user.c -o op_user
expect_equal "$(./op_user)" 'tile auto auto none tile none '
cc -std=c11 "${strict[@]}" user.c -o user
expect_equal "$(./user)" 'TT TT AM AM -1'
