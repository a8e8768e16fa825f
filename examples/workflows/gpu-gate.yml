# A GitHub Actions workflow for a self-hosted runner with a GPU and nvcc. Copy it to
# .github/workflows/. It times a pull request and its base on the same machine, in turn, and fails
# if the pull request is wrong or slower.
name: GPU gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    # A pull request runs its own code on the runner, so those from forks are left out.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, gpu]
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      BACKEND: cuda
      ALGOS: warp-bitonic,block-bitonic,block-radix,radix,auto
      SIZES: 2^5..2^24:pow2
    steps:
      # GitHub tests the pull request merged into its target, so the base is that merge's first
      # parent. The event's base.sha can be older, and would charge this change with others.
      - uses: actions/checkout@v4
        with:
          path: new
          fetch-depth: 2
      - id: parent
        run: echo "sha=$(git -C new rev-parse HEAD^1)" >>"$GITHUB_OUTPUT"
      - uses: actions/checkout@v4
        with:
          ref: ${{ steps.parent.outputs.sha }}
          path: base

      - name: Build both
        run: |
          base/sortbench --version
          new/sortbench --version

      # Three turns each show the gate how this machine drifts. A wrong sort (exit 1) is
      # left for the gate to report.
      - name: Measure
        run: |
          rm -f base.jsonl new.jsonl gate.md gate.xml
          for side in base new new base base new; do
            "$side/sortbench" --backend "$BACKEND" --algo "$ALGOS" --n "$SIZES" \
              --dist uniform --quiet --out - >>"$side.jsonl" || test $? -eq 1
          done

      - name: Gate
        run: new/sortbench gate base.jsonl new.jsonl --markdown gate.md --junit gate.xml

      - name: Show the verdict
        if: ${{ !cancelled() }}
        run: test ! -f gate.md || cat gate.md >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: |
            *.jsonl
            gate.xml
