#!/bin/bash
# A report in a real browser with no network: its summary, contents, filter and figures.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/made_up.sh
source "$root/tests/made_up.sh"

command -v chromium-headless-shell >/dev/null || skip "chromium-headless-shell is not installed"

model='t = algo == "tile" ? 4000 + 3 * n : 13000'
{
    made_up "$model" algos=tile,any dists=uniform,zipf
    made_up "$model" algos=tile,any dists=uniform key=f32
} >records
expect_exit 0 sortbench report records --out report
figures=$(find report -name '*.svg' | wc -l)
{
    cat report/index.html
    echo "<script>$(cat "$root/tests/fixtures/report_reader.js")</script>"
} >report/read.html

# Chromium's sandbox refuses to start as root, which CI is.
expect_exit 0 timeout 120 chromium-headless-shell --no-sandbox --disable-gpu --user-data-dir=profile \
    --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1200,800 --virtual-time-budget=20000 \
    --dump-dom "file://$PWD/report/read.html"

# A choice leaves this many lines of the contents, sections and maps.
expect_equal "$(sed '1,/<body>/d; /<\/body>/,$d' stdout)" "\
opening: No sort failed.
in order: true
too wide: false
dead links: 0
at first: 3 3 2
key f32: 1 1 1
dist zipf: 0 0 1
key all: 1 1 2
dist all: 3 3 2
before its link: false
after its link: true
figures: $figures of $figures"
