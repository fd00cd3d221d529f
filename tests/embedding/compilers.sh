# shellcheck shell=bash disable=SC2154 # run.sh sets the variables.
# The checks that compile C++ hosts by hand, with other compilers and sanitizers.

strictly=(-O0 -Wall -Wextra -Wconversion -Wpedantic -Werror)

check_hosts() {
    install_packages clang-19 libclang-rt-19-dev
    local name sanitizer
    for name in host_table host_graph custom_policy planner_threads; do
        sanitizer=()
        [[ $name != planner_threads ]] || sanitizer=(-fsanitize=thread -gline-tables-only)
        quietly clang++-19 -std=c++20 "${strictly[@]}" "${sanitizer[@]}" -pthread \
            "-I$checkout/include" "$checkout/examples/$name.cpp" -o "$name"
        quietly "./$name"
    done
    for _ in {1..20}; do quietly ./planner_threads; done
}

# answers NAME HEADERS COMPILER FLAG... leaves the answers in the file NAME.
answers() {
    echo "$1"
    quietly "${@:3}" "${strictly[@]}" "-I$checkout/include" -include "$2" \
        "$checkout/tests/embedding/answers.cpp" -o program
    ./program >"$1" || fail "the program of $1 failed"
}

# Every header is compiled each time, though the program uses only some.
list_headers() {
    (cd "$checkout/include" && find rackfit -name '*.hpp' -printf '#include <%p>\n') | sort >all.hpp
    grep -v rackfit/io/ all.hpp >core.hpp
}

# is_stopped COMPILER FLAG...
is_stopped() {
    refuses 'rackfit needs GCC 11 or clang 16' "$@" -fsyntax-only "-I$checkout/include" \
        "$checkout/examples/host_table.cpp"
    [[ $(grep -c ' error: ' output.log) == 2 ]] || fail "$* went on: $(<output.log)"
}

check_oldest() {
    install_packages g++-11 clang-15 clang-16
    is_stopped clang++-15 -std=c++20
    is_stopped g++-11 -std=c++17
    list_headers
    answers gcc11 all.hpp g++-11 -std=c++20
    answers clang16 all.hpp clang++-16 -std=c++20
    grep -q '^defrag ok.* move' gcc11 || fail "there is no plan among the answers"
    quietly diff gcc11 clang16
}

check_compilers() {
    install_packages g++-12 clang-19 libc++-19-dev libc++abi-19-dev
    local newest standard question other
    newest=$(conda_environment newest gxx libboost-headers range-v3 nlohmann_json yaml-cpp)
    list_headers

    for standard in 20 23; do
        answers "gcc12-c++$standard" all.hpp g++-12 "-std=c++$standard"
        # Without the macro, Boost 1.74 needs what libc++ has removed.
        answers "libc++19-c++$standard" all.hpp clang++-19 "-std=c++$standard" -stdlib=libc++ \
            -DBOOST_NO_CXX98_FUNCTION_BASE
        answers "gcc$("$newest/bin/g++" -dumpversion)-c++$standard" all.hpp "$newest/bin/g++" \
            "-std=c++$standard" -isystem "$newest/include" "-Wl,-rpath,$newest/lib"
    done
    answers no-exceptions core.hpp g++-12 -std=c++20 -fno-exceptions -fno-rtti

    for question in 'place ok' 'place blocked' 'defrag ok.* move' 'repair ok' 'pack ok' '.*"jobs"'; do
        grep -q "^$question" gcc12-c++20 || fail "no answer is like: $question"
    done
    for other in *-c++2?; do
        quietly diff gcc12-c++20 "$other"
    done
    quietly diff <(sed '/^saved$/q' gcc12-c++20) no-exceptions
}
