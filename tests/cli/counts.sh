#!/bin/bash
# No GPU sort does more work on the emulator than the committed baseline records.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

SORTBENCH=$program "$root/scripts/gate-counts"
