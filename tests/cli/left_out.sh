#!/bin/bash
# A reference on which the compiler fails does not stop the build, and the program's lists say why
# it is absent. C files stand in for the references.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

includes=(-I"$root" -I"$root/algos/include")
printf '#include <sortbench/algo.h>\nconst sb_algo sb_good_on_CUDA = {.name = "good"};\n' >good.cu
echo 'not a program' >very_bad.cu
for stem in good very_bad; do
    expect_exit 0 "$root/scripts/cmake/compile-or-leave-out" cc \
        cc "${includes[@]}" -x c -c $stem.cu -o $stem.o
    mv stderr $stem.log
done
expect_equal "$(cat good.log)" ""
expect_text very_bad.log error
expect_text very_bad.log "leaving out very-bad"

ar rc adapters.a good.o very_bad.o
cat >settings.cmake <<'END'
set(OUTPUT lists.c)
set(NM nm)
set(SYMBOLS sb_good_on_CUDA sb_very_bad_on_CUDA)
set(REASON "it failed")
END
cmake -DSETTINGS=settings.cmake -DARCHIVES=adapters.a -P "$root/scripts/cmake/WriteReferences.cmake"
cat >>lists.c <<'END'
#include <stdio.h>
int main(void) {
    for (const sb_algo *const *sort = sb_reference_sorts; *sort; sort++)
        puts((*sort)->name);
    for (const sb_absent_sort *sort = sb_absent_sorts; sort->name; sort++)
        printf("%s: %s\n", sort->name, sort->reason);
}
END
cc "${includes[@]}" lists.c adapters.a -o lists
expect_equal "$(./lists)" $'good\nvery-bad: it failed'
