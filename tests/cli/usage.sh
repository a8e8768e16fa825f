#!/bin/bash
# Help, the lists, and the refusal of bad usage.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

expect_exit 0 sortbench --help
expect_text stdout "sortbench --algo all --n 1..2^24"
mapfile -t commands < <(sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p' stdout)
[[ " ${commands[*]} " == *" run "* ]] || fail "the help lists no run command"
for command in "${commands[@]}"; do
    expect_exit 0 sortbench "$command" --help
    expect_text stdout "Usage: sortbench $command"
    mapfile -t options < <(sed -nE 's/^ {6}(--[a-z-]+)(=| {2}).*/\1/p' stdout)
    for option in "${options[@]}"; do
        grep -qE -- "\`${option}[ \`]" "$root/docs/commands.md" || fail "$command $option is not in the docs"
    done
done
expect_exit 0 sortbench --version
grep -qE '^sortbench [0-9]+\.[0-9]+\.[0-9]+ ' stdout || fail "no version in: $(cat stdout)"

expect_exit 0 sortbench list algos --backend emu
grep -qE '^cpu-radix +cpu +contender +stable .*keys=all' stdout || fail "$(cat stdout)"
grep -qE '^copy +emu +floor' stdout || fail "$(cat stdout)"
expect_exit 0 sortbench list dists
expect_exit 0 sortbench --backend emu --algo cpu-radix --n 5 --out - \
    --dist "$(cut -d ' ' -f 1 stdout | paste -sd ,)"
expect_exit 0 sortbench list devices
expect_text stdout "emu "

# refuse TEXT ARGUMENTS...
refuse() {
    expect_exit 2 sortbench "${@:2}"
    expect_text stderr "$1"
}

seq 3 >three.txt
refuse "Usage"
refuse "did you mean 'run'" rnu
refuse "did you mean 'algos'" list algo
refuse "did you mean 'cpu-radix'" --algo cpu-radx
refuse "did you mean 'uniform'" --dist sorted,unifrom
refuse "did you mean 'warm'" --timing cold,wram
refuse "did you mean 'cuda'" --backend cude
refuse "u33" --key u33
refuse "5..2" --n 5..2
refuse "2^99" --n 2^99
refuse "''" --order asc,
refuse "0:40" --key u64,u32 --bits 0:40
refuse "f32" --key f32 --bits 0:8
refuse "'0'" --segments rows:0
refuse "K" --op topk:0
refuse "as in topk:50" --op topk
refuse "K" --op topk:0..8
refuse "did you mean 'argsort'" --op argsrot
refuse "did you mean 'in-place'" --buffers inplace
refuse "width of the indices" --op argsort --value none
refuse "not both" --segments rows:8 --rows 2 --n 16
refuse "--rows" --rows 2
refuse "did you mean 'qsort'" --exclude qsrot
refuse "leaves no sort" --algo qsort --exclude 'q*'
# With no python3 to take over, a Python reference names what it needs.
for asked in torch-topk:PyTorch 'torch-*:PyTorch' numpy-sort:NumPy cupy-sort:CuPy; do
    expect_exit 2 env PATH=/nonexistent "$program" --algo "qsort,${asked%:*}"
    expect_text stderr "its Python package (\`pip install .\` in its source), with ${asked#*:}"
done
refuse "'2/2'" --shard 2/2
refuse "'1'" --shard 1
refuse "'nan'" --timeout nan
refuse "--warp-size" --backend cuda --warp-size 64
refuse "--out" --resume
refuse "not both" --out x --resume --force
refuse "not both" --input three.txt --dist uniform
refuse "missing.npy" --input missing.npy
refuse "the 3 keys" --input three.txt --n 4
refuse "unexpected 'qsort'" --algo cpu-radix qsort
for command in run check sort verify; do
    refuse "--input" "$command" three.txt
    expect_text stderr "unexpected 'three.txt'"
done
refuse "as in --output FILE" gen --n 3 three.npy
refuse "narrow them" --n 1..2^20:+1 --key all --dist all
[[ ! -e results ]] || fail "a refused run left a file"
refuse "no case could run" --backend emu --algo qsort --n 2^44

expect_exit 5 sortbench --algo qsort --n 1 --device 9999
expect_exit 5 sortbench --backend emu --algo qsort --n 1 --out /dev/full
