# The library as a host meets it: the headers, the README's program, and the two ways to link it.

# The target headers-alone compiles each header by itself, and those outside io/ without exceptions.
set(bare_flags "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-exceptions;-fno-rtti>")
set(include_root "${PROJECT_SOURCE_DIR}/include")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${include_root}" "${include_root}/*.hpp")
add_library(headers-alone OBJECT EXCLUDE_FROM_ALL)
rackfit_test_target(headers-alone)
set_target_properties(headers-alone PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(headers-alone PRIVATE rackfit::io)
set(includes "")
foreach(header IN LISTS headers)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "#include <${header}>\n")
    target_sources(headers-alone PRIVATE "${source}")
    if(NOT header MATCHES "^rackfit/io/")
        set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "${bare_flags}")
        string(APPEND includes "#include <${header}>\n")
    endif()
endforeach()

# All the headers outside io/ together, in a program that has no exceptions or RTTI.
file(CONFIGURE OUTPUT every_header.hpp CONTENT "${includes}")
add_executable(test-no-exceptions no_exceptions.cpp)
rackfit_test_target(test-no-exceptions)
target_compile_options(test-no-exceptions PRIVATE "${bare_flags}")
target_include_directories(test-no-exceptions PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(test-no-exceptions PRIVATE rackfit::rackfit)
add_test(NAME no-exceptions COMMAND test-no-exceptions)

# With the planners compiled once, the host's own file must not see them.
add_executable(test-separate every_planner.cpp)
rackfit_test_target(test-separate)
target_link_libraries(test-separate PRIVATE compiled-planners)
add_test(NAME separate COMMAND test-separate)
add_test(NAME separate-includes COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -MM "-I${include_root}"
    -DRACKFIT_SEPARATE_COMPILATION "${CMAKE_CURRENT_SOURCE_DIR}/every_planner.cpp")
set_tests_properties(separate-includes PROPERTIES
    FAIL_REGULAR_EXPRESSION "detail/(span|joint|search|bounds)/")

# A host project builds and runs the first C++ block of the README.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md")
file(READ "${PROJECT_SOURCE_DIR}/README.md" readme)
if(NOT readme MATCHES "```cpp\n([^`]*)```")
    message(FATAL_ERROR "README.md has no C++ block")
endif()
set(program "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT readme.cpp CONTENT "@program@" @ONLY)

function(add_host_test name)
    add_test(NAME ${name} COMMAND "${CMAKE_CTEST_COMMAND}"
        --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/host" "${CMAKE_CURRENT_BINARY_DIR}/${name}"
        --build-generator "${CMAKE_GENERATOR}"
        --build-options "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
            "-DPROGRAM=${CMAKE_CURRENT_BINARY_DIR}/readme.cpp" ${ARGN}
        --test-command host)
    set_tests_properties(${name} PROPERTIES LABELS package)
endfunction()

add_host_test(readme-add-subdirectory
    "-DRACKFIT_SOURCE=${PROJECT_SOURCE_DIR}" "-DRACKFIT_DOWNLOAD=${RACKFIT_DOWNLOAD}")

# An installed package does not carry the dependencies that were downloaded for this build.
if(RACKFIT_INSTALL AND range-v3_FOUND AND nlohmann_json_FOUND AND yaml-cpp_FOUND AND NOT EXISTS
        "${PROJECT_BINARY_DIR}/_deps/boost-src")
    set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
    add_test(NAME install
        COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}")
    set_tests_properties(install PROPERTIES FIXTURES_SETUP installed LABELS package)
    add_host_test(readme-find-package "-Drackfit_ROOT=${prefix}" -DWITH_IO=ON)
    set_tests_properties(readme-find-package PROPERTIES FIXTURES_REQUIRED installed)
endif()
