#!/bin/bash
# Plug-ins: the worked example in every command, and the refusal of bad ones.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# build NAME [SED SCRIPT]: the host example, with one thing changed.
build() {
    sed "${2:-}" "$root/examples/plugins/host_sort.c" >"$1.c"
    cc -O2 -shared -fPIC -I"$root/algos/include" "$1.c" -o "$1.so"
}

expect_refusal() {
    build bad "$1"
    expect_exit 2 sortbench check --plugin bad.so
    expect_text stderr "$2"
}

build mine
expect_exit 0 sortbench check --plugin mine.so --quick
expect_text stdout "1 passed, 0 failed"
expect_exit 0 sortbench check --plugin mine.so --algo cpu-bitonic --quick
expect_text stdout "mine.so was chosen, so it is not tested"
expect_exit 0 sortbench --plugin mine.so --algo cpu-bitonic --n 9 --out other.jsonl
expect_text stderr "mine.so was chosen, so it is not tested"
expect_exit 0 sortbench list algos --plugin mine.so --plugin ./mine.so
expect_equal "$(grep -c '^my-merge ' stdout)" 1
expect_exit 0 sortbench --plugin mine.so --algo 'my-*' --n 1000 --key u32 --value none \
    --dist uniform --out mine.jsonl
expect_equal "$(jq -r 'select(.median_ns > 0) | .algo' mine.jsonl)" my-merge
sortbench gen --dist uniform --n 1000 --key u32 --output keys.npy
expect_exit 0 sortbench sort --plugin mine.so --algo my-merge --input keys.npy --output sorted.npy
expect_exit 0 sortbench verify --input keys.npy --sorted sorted.npy

build wrong 's/begin + width < n/begin + width + 1 < n/'
expect_exit 1 sortbench check --plugin wrong.so
expect_text stdout "my-merge: wrong at u32 shrunk n=2"
expect_exit 2 sortbench check --plugin mine.so --plugin wrong.so
expect_text stderr "already named 'my-merge'"

build one-way '/\.ascending_only/d'
expect_exit 1 sortbench check --plugin one-way.so
expect_text stdout "must set .ascending_only"
build signed 's/spare\[a\] <= spare\[b\]/(int32_t)spare[a] <= (int32_t)spare[b]/'
expect_exit 1 sortbench check --plugin signed.so
expect_text stdout "are signed and unsigned mixed up?"

expect_refusal 's/= SB_ABI_VERSION/= 99/' "ABI version 99"
expect_refusal '/\.abi_version/d' "set .abi_version"
expect_refusal '/\.run = /d' ".run is null"
expect_refusal '/\.keys = /d' ".keys must be"
expect_refusal 's/SB_BIT(SB_U32)/SB_BIT(SB_F32)/' ".float_orders must be"
expect_refusal 's/SB_BIT(SB_ARRAY)/SB_ARRAY/' ".layouts must be"
expect_refusal 's/"my-merge"/"..\/mine"/' ".name must be"
expect_refusal 's/"my-merge"/"radix"/' "already named 'radix'"
expect_refusal '/^SB_PLUGIN/d' "lacks sb_plugin_sorts"
expect_refusal 's/SB_PLUGIN(&my_merge)/SB_PLUGIN(NULL)/' "lists no sorts"
expect_exit 2 sortbench check --plugin missing.so
expect_text stderr "'missing.so': No such file"
expect_exit 2 sortbench check --plugin keys.npy

expect_exit 2 sortbench check --plugin mine.so --algo my-marge
expect_text stderr "'my-merge'"
expect_exit 2 sortbench check --algo 'nothing-*'
expect_text stderr "no algorithm matches 'nothing-*'"
expect_exit 2 sortbench check --backend emu --algo cub-radix
expect_text stderr "'cub-radix' "

# A sort that is named and cannot run is an error. A glob means those that can.
expect_exit 2 sortbench --backend emu --algo qsort,cub-radix,cub-merge --n 1
expect_equal "$(grep -o "'cub-[a-z]*'" stderr | xargs)" "cub-radix cub-merge"
expect_exit 0 sortbench --backend emu --algo 'qsort,cub-*' --n 1
expect_text stderr "'cub-*' "

# So is a plug-in of which nothing can run here, though `list` shows it.
build device 's/SB_ON_HOST/SB_ON_CUDA/; s/"my-merge"/"on-device"/'
for command in run check; do
    expect_exit 2 sortbench $command --backend emu --plugin mine.so --plugin device.so --n 1
    expect_text stderr "'on-device' runs on cuda"
done
expect_exit 0 sortbench list algos --backend emu --plugin device.so
expect_text stdout "on-device"
