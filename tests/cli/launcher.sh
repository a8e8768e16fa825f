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
