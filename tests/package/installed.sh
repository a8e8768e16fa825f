#!/usr/bin/env bash
# An installed sortbench, given as PREFIX/bin/sortbench, works away from the checkout: the program,
# its man page and completion, and the library by find_package and by pkg-config.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
prefix=$(dirname "$(dirname "$program")")
sorted='-inf -0 0 1 2.5 nan'

expect_exit 0 sortbench --algo all --n 1..2^6 --dist specials --out main.jsonl
expect_exit 0 sortbench report main.jsonl --out report
expect_text report/index.html cpu-radix

expect_exit 0 env MANWIDTH=100 man --warnings -M "$prefix/share/man" sortbench
expect_equal "$(cat stderr)" ""
expect_text stdout "--algo all --n 1..2^24"
expect_text stdout "Usage: sortbench gate"

# shellcheck source=scripts/packaging/completion.bash
source "$prefix/share/bash-completion/completions/sortbench"
completes() {
    COMP_WORDS=("$program" "$@") COMP_CWORD=$# COMPREPLY=()
    _sortbench "$program" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}
expect_equal "$(completes cro)" crossover
expect_equal "$(completes gate --thr)" --threshold
expect_equal "$(completes --algo qsort,cpu-r)" qsort,cpu-radix
expect_equal "$(completes check --dist organ)" organ-pipe
expect_equal "$(completes list dev)" devices

cmake -S "$root/examples/library" -B found -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build found
expect_equal "$(found/sort_on_host)" "$sorted"

if command -v nvcc >/dev/null; then
    cmake -S "$root/examples/device" -B kernels -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build kernels
fi

PKG_CONFIG_PATH=$(dirname "$(find "$prefix"/lib* -maxdepth 3 -name sortbench.pc -print -quit)")
export PKG_CONFIG_PATH
libraries=$(pkg-config --variable=libdir sortbench)
read -ra headers <<<"$(pkg-config --cflags sortbench)"
read -ra static <<<"$(pkg-config --static --libs sortbench)"
cc "$root/examples/library/sort_on_host.c" "${headers[@]}" \
    "${static[@]/#-lsortbench/-l:libsortbench.a}" -o static
expect_equal "$(./static)" "$sorted"

for header in "$prefix"/include/sortbench/*.h; do
    strict=(-Wall -Wextra -Wpedantic -Werror -fsyntax-only "${headers[@]}" -include "$header")
    cc -std=c11 "${strict[@]}" -x c /dev/null
    c++ -std=c++17 "${strict[@]}" -x c++ /dev/null
done

exports=$(nm -D --defined-only --without-symbol-versions "$libraries/libsortbench.so")
expect_equal "$(awk '$2 != "A" { print $3 }' <<<"$exports" | xargs)" \
    "sb_last_error sb_load_kernels sb_scratch_bytes sb_sort sb_version"
expect_equal "$(nm -C "$libraries/libsortbench.a" | grep -cE '(cub|thrust|rocprim)::')" 0

# Plain CUDA is checked with no nvcc, from a project that has only the CMake function.
mkdir -p mine/include
cp "$root/examples/plugins/bitonic.cu" mine/include/
sed '/the step is done/d' mine/include/bitonic.cu >mine/include/racy.cu
echo '#include SORT' >mine/chosen.cu
cat >mine/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(mine C)
find_package(sortbench REQUIRED)
enable_testing()
add_library(folders INTERFACE)
target_include_directories(folders INTERFACE . include)
add_library(macros INTERFACE)
target_compile_definitions(macros INTERFACE UNUSED SORT="racy.cu")
sortbench_add_check(sound SOURCES include/bitonic.cu OPTIONS --backend emu --quick)
sortbench_add_check(racy SOURCES chosen.cu LIBRARIES folders macros OPTIONS --backend emu --quick)
END
cmake -S mine -B mine/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
export XDG_CACHE_HOME=$work/cache CUDACXX=/nonexistent
expect_exit 0 ctest --test-dir mine/build --no-tests=error -R sound
expect_exit 8 ctest --test-dir mine/build --output-on-failure -R racy
expect_text stdout "race on shared memory"
