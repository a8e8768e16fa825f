# shellcheck shell=bash
# Sourced by every test in cli/, whose one argument is the program. A test runs in an empty
# folder of its own and stops at its first failed expectation.
set -euo pipefail

program=$(realpath "$1")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
export program root
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

sortbench() { "$program" "$@"; }

fail() {
    echo "FAILED at ${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# expect_exit CODE COMMAND...: leaves the command's output in the files stdout and stderr.
expect_exit() {
    local expected=$1 actual=0
    shift
    "$@" >stdout 2>stderr || actual=$?
    [[ $actual == "$expected" ]] || fail "exit $actual, not $expected: $*"$'\n'"$(cat stdout stderr)"
}

# expect_text FILE TEXT
expect_text() {
    grep -qF -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(cat "$1")"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}
