#!/bin/bash
# A client and a plug-in compiled against the headers of release 0.1.0 work with today's library and
# program.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
fixtures=$root/tests/fixtures
build=$(dirname "$program")

# A client that was linked then asks for this file, and for these symbols at this version.
library=$build/libsortbench.so.0
nm -D --defined-only "$library" >symbols
for name in sb_last_error sb_scratch_bytes sb_sort sb_version; do
    expect_text symbols " $name@@SORTBENCH_0"
done

flags=(-I"$fixtures/release-0.1.0")
if [[ $(ldd "$library") == *libasan* ]]; then
    flags+=(-fsanitize=address)
fi
cc "${flags[@]}" "$fixtures/released_client.c" "$library" -Wl,-rpath,"$build" -o client
expect_exit 0 ./client
expect_equal "$(xargs <stdout)" "310524 201453 104253 keys_out overlaps keys_in"

cc "${flags[0]}" -O2 -shared -fPIC "$fixtures/released_plugin.c" -o released.so
expect_exit 0 sortbench check --plugin released.so --quick
expect_text stdout "1 passed, 0 failed"
expect_exit 0 sortbench --plugin released.so --algo released --n 100 --key u32 --value none \
    --dist uniform --segments none,rows:7,rows:7:9 --buffers keep,double --out run.jsonl
expect_equal "$(jq -r 'select(.median_ns > 0) | .segments' run.jsonl | sort | xargs)" "none rows:7"
expect_equal "$(jq -s 'map(select(.status == "skipped")) | length' run.jsonl)" 4
