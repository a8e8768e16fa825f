# A GitHub Actions workflow that checks a CUDA sort on an ordinary runner, with no GPU and no nvcc.
# Copy it to .github/workflows/, and set the three variables.
name: Check the sort

on: [push, pull_request]

permissions:
  contents: read

env:
  SORT: src/my_sort.cu
  SORTBENCH_REPOSITORY: OWNER/sortbench # where you keep sortbench
  SORTBENCH_COMMIT: main # better a commit's hash, which also keeps the cache fresh

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4

      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/sortbench
          key: sortbench-ubuntu-24.04-${{ env.SORTBENCH_COMMIT }}

      - uses: actions/checkout@v4
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          repository: ${{ env.SORTBENCH_REPOSITORY }}
          ref: ${{ env.SORTBENCH_COMMIT }}
          path: sortbench-source

      - name: Build sortbench
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          sudo apt-get update
          sudo apt-get install -y ninja-build libjansson-dev libcsv-dev libxxhash-dev librandom123-dev
          cmake -S sortbench-source -B sortbench-build -G Ninja \
            -DSORTBENCH_CUDA=OFF -DSORTBENCH_WERROR=OFF
          cmake --build sortbench-build --target products
          cmake --install sortbench-build --prefix ~/sortbench

      - name: Check
        run: ~/sortbench/bin/sortbench check --backend emu --plugin "$SORT" --junit check.xml

      # The smallest failing inputs, for the repeat commands in the log.
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: failures
          path: |
            check.xml
            results/failures
