# shellcheck shell=bash disable=SC2154 # run.sh sets the variables.
# The checks of the examples in other languages. Each runs a copy of its folder.

# prints COMMAND... checks that it succeeds, and prints each line of the input, in that order.
prints() {
    cat >wanted
    quietly "$@"
    diff wanted <(grep -xFf wanted output.log) || fail "$* printed $(<output.log)"
}

# refuses TEXT COMMAND...
refuses() {
    if "${@:2}" >output.log 2>&1; then fail "${*:2} succeeded"; fi
    grep -qE -- "$1" output.log || fail "no '$1' in $(<output.log)"
}

# The example is linked by pkg-config, and the test by CMake; both by a C compiler.
check_c() {
    install_packages pkgconf
    local consumer flags warnings=(-std=c11 -Wall -Wextra -Wconversion -Wpedantic -Werror)
    configure_rackfit -DRACKFIT_BUILD_C=ON -DRACKFIT_BUILD_CLI=OFF -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_INSTALL_LIBDIR=lib
    quietly cmake --build build
    quietly cmake --install build --prefix "$PWD/prefix"

    cp "$checkout/examples/c/scheduler.c" "$checkout/tests/embedding/c_interface.c" .
    read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs rackfit-c)
    quietly cc "${warnings[@]}" scheduler.c "${flags[@]}" -o scheduler
    LD_LIBRARY_PATH=prefix/lib prints ./scheduler <<END
restart job 1: b3 b4
start job 3: a1 a2 a3 a4
END
    for consumer in "$checkout"/tests/compatibility/*/consumer.c; do
        quietly cc "${warnings[@]}" "$consumer" "${flags[@]}" -o consumer
        LD_LIBRARY_PATH=prefix/lib ./consumer
    done
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.24)
project(host LANGUAGES C)
find_package(rackfit REQUIRED COMPONENTS c)
add_executable(host c_interface.c)
target_link_libraries(host PRIVATE rackfit::c)
END
    quietly cmake -B host -G Ninja "-Drackfit_ROOT=$PWD/prefix" "-DCMAKE_C_FLAGS=${warnings[*]}"
    quietly cmake --build host
    prints host/host <<<"rackfit $(project_version "$checkout")"
}

# Each build is in a folder of its own. With paths relative to that, ccache compiles only once.
with_compiler_cache() {
    quietly env "CMAKE_CXX_COMPILER_LAUNCHER=$PWD/launcher" SKBUILD_BUILD_DIR=build/wheel "$@"
}

# installs_and_runs REQUIREMENT installs the package in a new environment, and uses it.
installs_and_runs() {
    rm -rf used
    python3 -m venv used
    with_compiler_cache used/bin/pip install "$1"
    prints used/bin/python first.py <<<impossible
    prints used/bin/rackfit --version <<<"rackfit $(project_version "$checkout")"
    quietly used/bin/rackfit-controller --help
    quietly ls used/lib/python*/site-packages/rackfit/{py.typed,_core.pyi}
    prints used/bin/python scheduler.py <<END
move eval to b3 b4 (failed)
move eval to c2 c3 (done)
start train on a1 a2 a3 a4
mend eval on c4 c3
down: c2
added: d1 d2 d3 d4 e1 e2 e3 e4
start serve on e1 e2
start serve on e3
saved: cache database eval serve train
END
}

# It installs the last commit, and not the files as they are now.
check_python() {
    install_packages python3-dev python3-venv ccache
    # shellcheck disable=SC2016 # The launcher runs in the folder build/wheel.
    printf '#!/bin/sh\nCCACHE_BASEDIR=${PWD%%/build/wheel} CCACHE_NOHASHDIR=1 exec ccache "$@"\n' >launcher
    chmod +x launcher
    cp "$checkout/examples/python/scheduler.py" .
    cat >first.py <<END
import rackfit
cluster = rackfit.Cluster(rackfit.nvl72(128))
placed = rackfit.place(cluster, nodes=128, slice=16, spares=1)
cluster.commit("train", placed)
assert len(placed.nodes) == 128
assert not rackfit.place(cluster, nodes=4096)
print(rackfit.place(cluster, nodes=4096).status)
END
    quietly git clone "$checkout" clone
    python3 -m venv tools
    quietly tools/bin/pip install build
    with_compiler_cache tools/bin/python -m build --sdist --wheel --outdir dist clone
    rm -rf clone
    installs_and_runs dist/rackfit-*.whl
    installs_and_runs dist/rackfit-*.tar.gz
    installs_and_runs "git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)"
}

check_go() {
    install_packages golang-go
    need_program
    cp "$checkout"/examples/go/* .
    CGO_ENABLED=0 GOPROXY=off quietly go build -buildvcs=false -o scheduler
    prints ./scheduler "$RACKFIT" <<END
move eval to b3 b4
start train on a1 a2 a3 a4
END
    refuses '(writing to|reading from) rackfit serve' ./scheduler false
}
