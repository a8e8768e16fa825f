# shellcheck shell=bash
# Sourced, after harness.sh, by the tests that run `sortbench check` on the broken sorts.

# expect_caught PLACES OPTION...: each broken sort whose place matches the regular expression must
# fail the default suite with its kind named, and fail again by the command that it is given.
expect_caught() {
    local places=$1 name place kind
    shift
    local check=(sortbench check --plugin "${program%/*}/libbroken.so" "$@")
    while read -r name place kind; do
        [[ $place =~ ^($places)$ ]] || continue
        local limit=()
        [[ $name == waits-for-ever ]] && limit=(--timeout 1)
        [[ $place == gpu ]] && limit=(--part huge)
        expect_exit 1 "${check[@]}" --algo "$name" "${limit[@]}"
        expect_text stdout "  kind: $kind ("
        ! grep -q 'is intermittent' stdout || fail "its command did not fail: $(cat stdout)"
        expect_exit 1 eval "$(sed -n 's/^  repeat: //p' stdout)"
    done <"${root:?}/tests/broken/expected.txt"
    expect_exit 0 "${check[@]}" --algo 'sound-*' --skip many,huge
}
