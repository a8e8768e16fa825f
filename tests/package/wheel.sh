#!/usr/bin/env bash
# Usage: wheel.sh [BUILD-FOLDER]
# Builds the wheel, installs it in a new virtual environment away from the checkout, and tests it
# there. A folder that CMake has already built saves compiling the kernels again.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
folder=${1:+$(realpath "$1")}
work=$(mktemp -d)
settings=()
clean_up() {
    # The folder must not go on needing the environment in which pip built the modules.
    if [[ -f $work/CMakeCache.txt ]]; then
        rm -f "$folder/.skbuild-info.json"
        cp "$work/CMakeCache.txt" "$folder"
    fi
    rm -rf "$work"
}
trap clean_up EXIT
if [[ $folder ]]; then
    cp "$folder/CMakeCache.txt" "$work"
    strict=$(sed -n 's/^SORTBENCH_WERROR:.*=//p' "$work/CMakeCache.txt")
    settings=(--config-settings={"build-dir=$folder","cmake.define.SORTBENCH_WERROR=$strict"})
fi
cd "$work"

python3 -m venv venv
PATH=$work/venv/bin:$PATH
export PYTHONPYCACHEPREFIX=$work/bytecode PYTHONDONTWRITEBYTECODE=
pip wheel --quiet --no-deps "${settings[@]}" "$root"
pip install --quiet --no-compile "$(echo ./sortbench-*.whl)[test]"

sortbench --algo all --n 1000 --key u32 --value none --dist uniform --out main.jsonl
for algo in auto cpu-radix numpy-sort; do
    grep -q "\"algo\":\"$algo\".*\"status\":\"ok\"" main.jsonl
done
sortbench check --plugin "$root/examples/plugins/bitonic.cu" --backend emu --quick

# The plain program hands a Python plug-in over to this one.
if [[ -x $folder/sortbench ]]; then
    "$folder/sortbench" list algos --plugin "$root/examples/python/test_my_sort.py" | grep '^ *mine'
fi
pytest --quiet -rs -p no:cacheprovider "$root/tests/python" "$root/examples/python/test_my_sort.py"
