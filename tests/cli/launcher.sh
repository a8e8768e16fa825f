#!/bin/bash
# The launcher builds when a source or an option has changed, and only then. Its project here is a
# stand-in, whose program prints an option and its arguments.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

mkdir algos base datasets harness scripts
cp "$root/sortbench" .
cp "$root/scripts/setup.sh" scripts
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
configure_file(harness/program sortbench @ONLY USE_SOURCE_PERMISSIONS)
add_custom_target(products COMMAND test ! -e ../algos/faulty)
END
printf '#!/bin/sh\necho @WORD@ "$@"\n' >harness/program
chmod +x harness/program

# launches OUTPUT: the launcher builds and prints OUTPUT, and a second time only prints it.
launches() {
    expect_exit 0 ./sortbench an argument
    expect_equal "$(cat stdout)" "$1"
    [[ -s stderr ]] || fail "nothing was built"
    expect_exit 0 ./sortbench an argument
    expect_equal "$(cat stdout stderr)" "$1"
}

cmake -B build -G Ninja -DWORD=one >/dev/null
launches "one an argument"
cmake -B build -DWORD=two >/dev/null
launches "two an argument"
echo 'echo edited' >>harness/program
launches $'two an argument\nedited'

touch algos/faulty
for _ in first again; do
    expect_exit 5 ./sortbench
    expect_text stderr "the build failed"
done

# With a CUDA compiler, a first command builds the references only if it may want one.
rm -r algos/faulty build
mkdir -p algos/reference/cub
touch algos/reference/cub/cub_radix.cu
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
add_custom_target(products COMMAND cp ../harness/whole sortbench)
add_custom_target(sortbench-quick-gpu COMMAND cp ../harness/quick sortbench-quick-gpu)
add_custom_target(sortbench-quick-emu COMMAND cp ../harness/emulated sortbench-quick-emu)
END
for name in whole quick emulated; do
    printf '#!/bin/sh\necho %s\n' "$name" >"harness/$name"
    chmod +x "harness/$name"
done
cmake -B build -G Ninja >/dev/null

# runs PROGRAM ARGUMENT...
runs() {
    expect_exit 0 env CUDACXX=sh ./sortbench "${@:2}"
    expect_equal "$(cat stdout): ${*:2}" "$1: ${*:2}"
}
first_runs() {
    rm -f build/sortbench
    runs "$@"
}

if ! command -v nvidia-smi >/dev/null && [[ ! -e /dev/nvidiactl && ! -e /dev/dxg ]]; then
    first_runs emulated check --algo radix --warp-size 64
    first_runs whole --algo all
fi
mkdir driver
ln -s /bin/true driver/nvidia-smi
PATH+=:$PWD/driver

first_runs quick
first_runs quick run --help
first_runs quick check --plugin libmine.so
first_runs quick --algo 'radix,*-bitonic' --n 1..9
first_runs quick run --algo=all --exclude='cub-*'
first_runs quick sort --input keys.txt
first_runs quick list dists
first_runs quick gate base.jsonl new.jsonl
first_runs quick crossover new.jsonl --along k --algo 'cub-*'
first_runs whole crossover new.jsonl --refine
first_runs whole --version
first_runs whole --n 9
first_runs whole --plugin libmine.so
first_runs whole check
first_runs whole check --plugin libmine.so --algo all
first_runs whole --algo '*radix' --algo rank
first_runs whole sort --algo=cub-radix
first_runs whole sort --alg cub-radix
first_runs whole check --algo radix --warp-size 64
first_runs whole list algos
first_runs whole crossover out.jsonl --refine
# Once there is a whole program, it must not go stale behind the quick one.
runs whole --algo radix
