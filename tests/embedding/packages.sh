# shellcheck shell=bash disable=SC2154 # run.sh sets the variables.
# The checks of the packages. Each builds and runs tests/package/host.

configure_host() {
    rm -rf host
    cmake -S "$checkout/tests/package/host" -B host -G Ninja "$@"
}

run_host() {
    quietly configure_host "$@"
    quietly cmake --build host
    host/host || fail "the host got a wrong placement"
}

# refuses_host TEXT OPTION...
refuses_host() {
    if configure_host "${@:2}" >output.log 2>&1; then fail "the host was configured with ${*:2}"; fi
    tr -s '\n ' ' ' <output.log | grep -qF -- "$1" || fail "no '$1' in $(<output.log)"
}

configure_rackfit() {
    quietly cmake -S "$checkout" -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
        -DRACKFIT_BUILD_EXAMPLES=OFF -DRACKFIT_BUILD_BENCHMARKS=OFF -DRACKFIT_DOWNLOAD=OFF "$@"
}

check_installed() {
    install_packages pkgconf
    quietly cmake -S "$checkout" -B build
    quietly cmake --install build --prefix "$PWD/first"
    mv first prefix
    rm -r build
    if grep -rlF -e "$checkout/" -e "$PWD" prefix; then fail "those files name the build"; fi

    local root=-Drackfit_ROOT=$PWD/prefix no_yaml=-DCMAKE_DISABLE_FIND_PACKAGE_yaml-cpp=ON flags
    run_host "$root" -DWITH_IO=ON -DRACKFIT_VERSION=2.0
    quietly configure_host "$root" -DRACKFIT_VERSION=1.0 # Most programs of 1.0 need no change.
    quietly configure_host "$root" "$no_yaml" -DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON
    refuses_host "no component io" "$root" "$no_yaml" -DWITH_IO=ON
    refuses_host "compatible with requested version" "$root" -DRACKFIT_VERSION=99

    read -ra flags < <(PKG_CONFIG_PATH=prefix/share/pkgconfig \
        pkg-config --cflags --libs "rackfit-io = $(project_version "$checkout")")
    quietly c++ -std=c++20 "$checkout"/tests/package/host/{main,io}.cpp "${flags[@]}" -o by-hand
    ./by-hand || fail "the host got a wrong placement"
}

# It fetches the last commit, and not the files as they are now.
check_git() {
    local unwanted=(-DCMAKE_DISABLE_FIND_PACKAGE_{nlohmann_json,yaml-cpp,CLI11,fmt,benchmark,doctest}"=ON")
    run_host "-DRACKFIT_URL=file://$checkout" "-DRACKFIT_COMMIT=$(git -C "$checkout" rev-parse HEAD)" \
        "${unwanted[@]}"
    quietly cmake --install host --prefix "$PWD/prefix"
    [[ ! -e prefix && ! -e host/CPackConfig.cmake ]] || fail "rackfit has joined the host's package"
    quietly configure_host "-DRACKFIT_SOURCE=$checkout" "${unwanted[@]}"
}

check_archives() {
    install_packages dpkg-dev file
    need_program
    configure_rackfit -DRACKFIT_BUILD_CLI=ON
    cp "$RACKFIT" build/rackfit # Building it again would take minutes.
    quietly cpack --config build/CPackConfig.cmake
    mkdir archive
    tar -xf rackfit-*.tar.gz -C archive --strip-components=1
    dpkg-deb --extract rackfit_*.deb debian
    diff -r archive debian/usr || fail "the archive and the Debian package differ"
    [[ $(dpkg-deb --field rackfit_*.deb Depends) == *libyaml-cpp* ]] || fail "it lacks dependencies"
    quietly apt-get install --simulate ./rackfit_*.deb

    quietly ls archive/share/{bash-completion/completions/rackfit,doc/rackfit/LICENSE} \
        archive/share/{zsh/vendor-completions/_rackfit,fish/vendor_completions.d/rackfit.fish}
    quietly archive/bin/rackfit place "$checkout/examples/topology.conf" --nodes 16 --slice 16
    run_host "-Drackfit_ROOT=$PWD/debian/usr"
}

# Each shell is typed at through a terminal.
check_completion() {
    install_packages zsh fish python3 python3-pexpect
    need_program
    /usr/bin/python3 "$checkout/tests/embedding/completion_test.py" "$RACKFIT"
}

# Neither port's check uses the network, so the system's libraries stand in for their dependencies.
check_conan() {
    local tools each with_io
    tools=$(conda_environment ports conan vcpkg)
    local -x CONAN_HOME=$PWD/home
    quietly "$tools/bin/conan" profile detect
    printf '%s\n' 'include(default)' '[settings]' compiler.cppstd=20 build_type=Debug \
        '[conf]' "tools.cmake.cmake_layout:test_folder=$PWD/test" >profile
    cp "$checkout/tests/embedding/conan_stand_in.py" conanfile.py
    for each in boost/1.74.0 range-v3/0.12.0 nlohmann_json/3.11.2 yaml-cpp/0.7.0; do
        quietly "$tools/bin/conan" export-pkg . --no-remote --name "${each%/*}" --version "${each#*/}"
    done
    for with_io in False True; do
        quietly "$tools/bin/conan" create "$checkout/cmake/ports/conan" --no-remote \
            --profile ./profile --options "rackfit/*:with_io=$with_io"
        grep -qF "(test package): RUN:" output.log || fail "Conan did not run the test package"
    done
}

check_vcpkg() {
    install_packages curl zip unzip pkgconf
    local tools name port=$checkout/cmake/ports/vcpkg
    tools=$(conda_environment ports conan vcpkg)
    [[ $(jq -r .version "$port/rackfit/vcpkg.json") == "$(project_version "$checkout")" ]] ||
        fail "the port has another version than the project"
    for name in $(jq -r '.. | .dependencies? // empty | .[] | strings' "$port/rackfit/vcpkg.json"); do
        [[ -d $tools/share/vcpkg/ports/$name ]] || fail "vcpkg has no port $name"
        mkdir -p "empty/$name"
        jq -n --arg name "$name" '{name: $name, version: "0"}' >"empty/$name/vcpkg.json"
        echo 'set(VCPKG_POLICY_EMPTY_PACKAGE enabled)' >"empty/$name/portfile.cmake"
    done
    local -x VCPKG_ROOT=$tools/share/vcpkg VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_DISABLE_METRICS=1
    quietly "$tools/bin/vcpkg" install 'rackfit[io]' --no-downloads --binarysource=clear \
        --enforce-port-checks "--overlay-ports=$port" --overlay-ports=empty \
        --downloads-root=downloads --x-buildtrees-root=trees --x-packages-root=packages \
        --x-install-root=vcpkg
    run_host -DWITH_IO=ON "-DVCPKG_INSTALLED_DIR=$PWD/vcpkg" \
        --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake"
    grep -q "^rackfit_DIR:PATH=$PWD/vcpkg/" host/CMakeCache.txt || fail "the host found another rackfit"
}
