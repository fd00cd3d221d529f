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
    host/host
}

check_python() {
    install_packages python3
    need_program
    cp "$checkout"/examples/python/*.py .
    prints python3 scheduler.py "$RACKFIT" <<END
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
    refuses 'rackfit serve ended|Broken pipe' python3 scheduler.py false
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

# Debian starts a daemon when it is installed, and at each boot. Those that are new here do neither.
install_slurm() (
    local daemon new=() as_root=() policy=/usr/sbin/policy-rc.d
    ((EUID == 0)) || as_root=(sudo)
    for daemon in munge slurmctld slurmd; do
        is_installed "$daemon" || new+=("$daemon")
    done
    if ((${#new[@]} > 0)) && [[ ! -e $policy ]]; then
        trap '"${as_root[@]}" rm -f "$policy"' EXIT
        printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install /dev/stdin "$policy"
    fi
    install_packages slurmctld slurmd slurm-client iproute2 python3
    if ((${#new[@]} > 0)) && [[ -d /run/systemd/system ]]; then
        "${as_root[@]}" systemctl disable --quiet --now "${new[@]}"
    fi
)

check_slurm() {
    if command -v apt-get >/dev/null; then install_slurm; fi
    need_program
    "$checkout/tests/embedding/slurm/run.sh" "$RACKFIT"
}
