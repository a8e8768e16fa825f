#!/bin/bash
# gate's verdicts on failures, absences and counts, and its Markdown and JUnit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/made_up.sh
source "$root/tests/made_up.sh"

record() { made_up "t = 50000; $1" largest=256 "${@:2}"; }
at_64() { record "if (n == 64) status = \"$1\""; }
record '' >base

for status in wrong crashed timeout; do
    at_64 $status >failed
    expect_exit 1 sortbench gate base failed
    expect_exit 1 sortbench gate failed failed
    expect_exit 0 sortbench gate failed base
done
cat failed base >flaky
expect_exit 1 sortbench gate base flaky

for status in absent skipped undefined; do
    at_64 $status >holed
    expect_exit 4 sortbench gate base holed
    expect_text stdout "n=64: $status"
    expect_exit 4 sortbench gate failed holed
    expect_exit 0 sortbench gate holed holed
    expect_exit 0 sortbench gate holed base
done

# A lost shard, rerun, may leave a case both skipped and done.
at_64 skipped | cat - base >resumed
expect_exit 0 sortbench gate base resumed

: >empty
record '' key=f32 >other_keys
jq -c 'del(.median_ns, .samples_ns)' base >untimed
for pair in 'base empty' 'empty base' 'empty empty' 'base other_keys' 'base untimed' 'untimed untimed'; do
    expect_exit 4 sortbench gate "${pair% *}" "${pair#* }" --junit out.xml
    [[ $(xmllint --xpath 'string(//testsuite/@errors)' out.xml) -gt 0 ]] || fail "JUnit passes $pair"
done

# Wrong outranks slower, which outranks missing.
record 't *= 2; if (n == 64) status = "absent"' >slow
expect_exit 3 sortbench gate base slow
record 't *= 2; if (n == 64) status = "absent"; if (n == 32) status = "wrong"' >mixed
expect_exit 1 sortbench gate base mixed --markdown out.md --junit out.xml
expect_equal "$(xmllint --xpath 'concat(//@tests, //@failures, //@errors)' out.xml)" 431
expect_equal "$(grep '^#' out.md | tr '\n' ' ')" \
    '## sortbench gate: FAIL: 1 case is wrong ### 1 wrong ### 2 slower ### 1 missing '

name=$'<b>|*x*"&\e\n'
jq -c --arg name "$name" 'if .algo then .algo = $name | .detail = $name else . end' mixed >named
expect_exit 1 sortbench gate base named --markdown - --junit out.xml
expect_text stdout '| &#60;b&#62;\|\*x\*"&#38;?? u32 uniform n=32 | wrong |'
expect_equal "$(xmllint --xpath 'string(//testcase[failure]/@classname)' out.xml)" '<b>|*x*"&?'

# Counts are exact, and the same on any machine.
counted() {
    jq -c "if .algo then .backend = \"emu\" | .launches = 1 | .barriers = 1000 |
           .warp_exchanges = 500 else . end | $1" untimed
}
counted . >counts
while read -r code threshold change; do
    counted "$change" >changed
    expect_exit "$code" sortbench gate counts changed --threshold "$threshold"
done <<'END'
0 0 .device = "Other"
3 3 .launches += 1
0 3 .barriers += 1
3 0 .barriers += 1
3 3 .barriers = 1 | .warp_exchanges = 550
3 3 .scratch_bytes = 256
0 0 .barriers = 0
4 3 .seed = 2
4 3 del(.launches)
END

expect_exit 2 sortbench gate base
expect_exit 2 sortbench gate base base --threshold -1
expect_exit 2 sortbench gate base nowhere
expect_exit 5 sortbench gate base base --junit /dev/full
