#!/bin/bash
# No output replaces another or an input, and an interrupted command leaves no file behind.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

mkdir data
ln -s data alias
seq 3 >data/keys.txt
printf '%s\n' 0 3 >data/offsets.txt
cp "$root/tests/fixtures/format-1.jsonl" data/run.jsonl
cc -shared -fPIC -I"$root/algos/include" "$root/tests/fixtures/unruly.c" -o data/unruly.so
ln -s data/keys.txt link.txt
before=$(cksum data/*)

# refuse TEXT ARGUMENTS...
refuse() {
    expect_exit 2 sortbench "${@:2}"
    expect_text stderr "$1"
    expect_equal "$(cksum data/*)" "$before"
}

host=(--backend emu --algo cpu-radix --input data/keys.txt)
for other in data/new ./data/new "$PWD/data/new" alias/new data/../data//new; do
    refuse "are the same file" sort "${host[@]}" --output data/new --indices "$other"
done
refuse "are the same file" sort "${host[@]}" --output - --indices -
refuse "are the same file" sort "${host[@]}" --output - --indices stdout
refuse "are the same file" gen --n 4 --segments fixed:2 --output new --offsets ./new
refuse "are the same file" check "${host[@]}" --out data/new --junit alias/new
refuse "are the same file" gate data/run.jsonl data/run.jsonl --markdown data/new --junit alias/new
refuse "are the same file" crossover data/run.jsonl --refine --out data/new --header alias/new

for output in data/keys.txt alias/keys.txt link.txt; do
    refuse "the output '$output' would replace the input 'data/keys.txt'" sort "${host[@]}" --output "$output"
done
refuse "would replace" sort --input - --output link.txt <data/keys.txt
refuse "would replace" sort "${host[@]}" --segments file:data/offsets.txt --output new --indices alias/offsets.txt
refuse "would replace" gen --n 3 --segments file:data/offsets.txt --output alias/offsets.txt --offsets new
refuse "would replace" run "${host[@]}" --out link.txt --force
refuse "would replace" check "${host[@]}" --junit link.txt
refuse "would replace" check --plugin data/unruly.so --junit alias/unruly.so
refuse "would replace" gate data/run.jsonl data/run.jsonl --markdown alias/run.jsonl
refuse "would replace" crossover data/run.jsonl --header alias/run.jsonl

for name in data/new.{csv,TXT,bin,sosd,npy.gz}; do
    refuse "always NumPy's .npy, but '$name'" sort "${host[@]}" --output "$name"
    refuse "always NumPy's .npy" sort "${host[@]}" --output data/new.npy --indices "$name"
    refuse "always NumPy's .npy" gen --n 4 --output "$name"
    refuse "always NumPy's .npy" gen --n 4 --segments fixed:2 --output data/new.npy --offsets "$name"
done

expect_exit 0 sortbench sort "${host[@]}" --output /dev/null --indices /dev/null
mkdir out
expect_exit 0 sortbench sort "${host[@]}" --output out/new --indices new

# The keys are staged first, and then `sort` waits for ever for a reader of the indices.
echo precious >out/new
mkfifo unread
for signal in INT TERM HUP PIPE; do
    env --default-signal "$program" sort "${host[@]}" --output out/new --indices unread &
    for _ in {1..1000}; do
        compgen -G 'out/new.*' >staged && break
        sleep 0.02
    done
    kill -s $signal $!
    expect_exit $((128 + $(kill -l $signal))) wait $!
    expect_text staged out/new.
    expect_equal "$(ls out) $(cat out/new)" "new precious"
done
