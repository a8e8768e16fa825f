# shellcheck shell=bash
# Sourced by the launcher and the scripts: installs what is missing, configures and builds.
# Everything that it prints goes to standard error.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
PATH+=:/usr/local/cuda/bin # NVIDIA's installers leave it off the path

# What shows that each Debian package, or its like, is there: a command or a header.
declare -A evidence=(
    [gcc]=cc [g++]=c++ [cmake]=cmake [ninja-build]=ninja [gnuplot-nox]=gnuplot
    [libjansson-dev]=jansson.h [libcsv-dev]=csv.h [libxxhash-dev]=xxhash.h
    [librandom123-dev]=Random123/philox.h [librocprim-dev]=rocprim/rocprim_version.hpp
    [libcmocka-dev]=cmocka.h [jq]=jq [parallel]=parallel [libxml2-utils]=xmllint
    [clang-format]=clang-format [clang-tidy]=clang-tidy [shellcheck]=shellcheck [git]=git
    [chromium-headless-shell]=chromium-headless-shell
)
build_packages=(gcc g++ cmake ninja-build libjansson-dev libcsv-dev libxxhash-dev librandom123-dev)

say() { echo "sortbench: $*" >&2; }

has_command() { command -v "$1" >/dev/null; }

has_package() {
    local sign=${evidence[$1]}
    case $sign in
    *.h | *.hpp) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$sign" | cc -E - &>/dev/null ;;
    *) has_command "$sign" ;;
    esac
}

# require PACKAGE...: fails, naming them, if some are missing and cannot or may not be installed.
require() {
    local package answer missing=() sudo=()
    for package; do
        has_package "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ! has_command apt-get; then
        say "install your system's equivalents of these Debian packages: ${missing[*]}"
        return 5
    fi
    if ((EUID != 0)); then
        sudo=(sudo)
        [[ -t 0 ]] && read -rp "sortbench: install ${missing[*]} with sudo apt-get? [y/N] " answer
        if [[ ${answer:-} != [yY]* ]]; then
            say "missing packages; to get them: sudo apt-get install ${missing[*]}"
            return 5
        fi
    fi
    say "installing ${missing[*]}"
    "${sudo[@]}" apt-get update -qq </dev/null >&2 || say "trying with the old package lists"
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2 ||
        { say "could not install ${missing[*]}" && return 5; }
}

# Offers what the program can do without, and says what is lost without a CUDA compiler.
offer_extras() {
    require gnuplot-nox || say "carrying on; 'sortbench report' will need gnuplot"
    if has_command "${CUDACXX:-nvcc}"; then
        if [[ $(apt-cache show --no-all-versions librocprim-dev 2>&1) == *"Version: 5.3."* ]]; then
            require librocprim-dev || say "carrying on without rocPRIM"
        fi
    elif has_command nvidia-smi; then
        say "there is an NVIDIA driver but no nvcc, so the GPU sorts will only be emulated."
        say "get the CUDA Toolkit from https://developer.nvidia.com/cuda-downloads, or with"
        say "  conda install -c conda-forge cuda-version=13.0 cuda-nvcc cuda-cccl cuda-cudart-dev"
    fi
}

# configure FOLDER [CMAKE-OPTION...]: options that were given to a folder earlier are kept.
configure() {
    local folder=$root/$1 options=("${@:2}")
    [[ -f $folder/CMakeCache.txt ]] || options=(-G Ninja -DSORTBENCH_WERROR=OFF "${options[@]}")
    [[ -z ${CUDAARCHS:-} ]] || options+=("-DCMAKE_CUDA_ARCHITECTURES=$CUDAARCHS")
    cmake -S "$root" -B "$folder" --log-level=NOTICE --no-warn-unused-cli "${options[@]}" >/dev/null
}

# build FOLDER [TARGET]
build() {
    cmake --build "$root/$1" --target "${2:-all}" \
        --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" </dev/null >&2
}

# Installs what the program needs and configures build/.
set_up() {
    require "${build_packages[@]}" || return
    [[ -f $root/build/CMakeCache.txt ]] || offer_extras
    configure build
}
