# shellcheck shell=bash
# Sourced by the project's scripts: installs what they need, and builds and tests a preset.

library_packages=(g++ cmake ninja-build libboost-dev librange-v3-dev nlohmann-json3-dev
    libyaml-cpp-dev libcli11-dev libfmt-dev libbenchmark-dev)
# shellcheck disable=SC2034 # The scripts use it.
test_packages=(doctest-dev librapidcheck-dev jq strace python3 python3-markdown-it)

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs those of the Debian packages that are missing. Without apt it does nothing, and CMake
# downloads the libraries that it cannot find.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "${library_packages[@]}" "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# project_version CHECKOUT
project_version() {
    sed -nE 's/^project\(rackfit VERSION ([0-9.]+).*/\1/p' "$1/CMakeLists.txt"
}

cores() {
    getconf _NPROCESSORS_ONLN
}

# With relative paths, a clone in another folder shares the cache.
use_ccache() {
    command -v ccache >/dev/null || return 0
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
}

# configure PRESET configures build/PRESET, with Ninja and ccache where they are installed.
configure() {
    if ! command -v cmake >/dev/null; then
        echo "rackfit needs CMake 3.24 or later, and a C++20 compiler" >&2
        return 1
    fi
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=Ninja; fi
    use_ccache
    cmake --preset "$1" --log-level=WARNING >/dev/null
}

# build PRESET [TARGET...] builds in build/PRESET.
build() {
    local preset=$1
    shift
    configure "$preset"
    cmake --build "build/$preset" --parallel "$(cores)" --target "${@:-all}"
}

# run_tests PRESET [CTEST_ARGUMENT...]
run_tests() {
    ctest --test-dir "build/$1" --parallel "$(cores)" --output-on-failure --no-tests=error "${@:2}"
}

# conda_environment NAME PACKAGE... [FLAG] prints the folder of those packages from conda-forge, which
# are installed the first time.
conda_environment() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/rackfit/$1 wanted=${*:2}
    if [[ ! -e $folder/.packages || $(<"$folder/.packages") != "$wanted" ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "Install micromamba: this needs ${wanted% --*}, from conda-forge" >&2
            return 1
        fi
        echo "Installing ${wanted% --*}" >&2
        rm -rf "$folder"
        micromamba create --quiet --yes --prefix "$folder" --override-channels \
            --channel conda-forge "${@:2}" >&2 || return
        echo "$wanted" >"$folder/.packages"
    fi
    echo "$folder"
}

# conda_program NAME VERSION prints the path of a program that Debian lacks: the one on PATH, or else
# conda-forge's. It must be one that needs no other package.
conda_program() {
    local folder
    command -v "$1" && return
    folder=$(conda_environment "$1" "$1=$2" --no-deps) || return
    echo "$folder/bin/$1"
}

# python_tools prints the folder of a virtual environment that can build and test the package.
python_tools() (
    local folder=$PWD/build/venv
    mkdir -p build
    exec 9>build/venv.lock
    flock 9
    if [[ ! -x $folder/bin/mypy ]]; then
        install_packages python3-dev python3-venv >&2 && python3 -m venv "$folder" &&
            "$folder/bin/pip" install --quiet --disable-pip-version-check \
                nanobind scikit-build-core pytest mypy markdown-it-py >&2 || return
    fi
    echo "$folder"
)

# python_environment prints that folder, once it has this checkout's package too. RACKFIT_VENV names
# one that is ready.
python_environment() (
    local folder=${RACKFIT_VENV-}
    if [[ -z $folder ]]; then
        folder=$(python_tools) || return
        echo "Installing the Python package. The first time, it compiles in silence for" \
            "five minutes on two cores, in 6 GB of memory." >&2
        use_ccache
        # The compiler's name and the folder's depth are a preset's, so that ccache has the program.
        CXX=${CXX:-c++} CMAKE_BUILD_PARALLEL_LEVEL=$(cores) "$folder/bin/pip" install --quiet \
            --disable-pip-version-check --no-build-isolation --config-settings build-dir=build/wheel . >&2 ||
            return
    fi
    echo "$folder"
)
