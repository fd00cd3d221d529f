rackfit_require(doctest)
rackfit_require(rapidcheck)

add_library(test-main OBJECT support/main.cpp)
rackfit_test_target(test-main)
target_include_directories(test-main PUBLIC .)
target_compile_definitions(test-main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(test-main PUBLIC rackfit::io doctest::doctest rapidcheck)

function(add_test_program name)
    add_executable(${name} ${ARGN})
    rackfit_test_target(${name})
    target_link_libraries(${name} PRIVATE test-main)
endfunction()

# The files named *_test.cpp in a folder make one test. All the folders are compiled as one unit, for
# test-all; the target test-FOLDER has one folder alone. Only test-memory replaces `operator new`.
file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
list(TRANSFORM sources REPLACE ".*/([^/]*)/[^/]*$" "\\1" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
    file(GLOB own_sources ${folder}/*_test.cpp)
    add_test_program(test-${folder} ${own_sources})
    if(folder STREQUAL "memory")
        target_sources(test-memory PRIVATE support/allocations.cpp)
        set_source_files_properties(support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
        list(REMOVE_ITEM sources ${own_sources})
        add_test(NAME memory COMMAND test-memory)
    else()
        set_target_properties(test-${folder} PROPERTIES EXCLUDE_FROM_ALL ON)
        add_test(NAME ${folder} COMMAND test-all "--source-file=*tests/${folder}/*")
    endif()
    set_tests_properties(${folder} PROPERTIES
        ENVIRONMENT RC_PARAMS=seed=1 FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

set(merge "${PROJECT_SOURCE_DIR}/cmake/merge.sh")
add_custom_command(OUTPUT all_tests.cpp DEPENDS "${merge}" ${sources}
    COMMAND bash "${merge}" ${sources} > all_tests.cpp VERBATIM)
add_test_program(test-all all_tests.cpp)
set_target_properties(test-all PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

# So does each script named cli/*_test.sh: cli/harness.sh runs its functions on the program.
if(TARGET rackfit-cli)
    file(GLOB scripts CONFIGURE_DEPENDS cli/*_test.sh)
    foreach(script IN LISTS scripts)
        string(REGEX REPLACE ".*/(.*)_test.sh" "\\1" name "${script}")
        add_test(NAME cli-${name} COMMAND
            bash "${CMAKE_CURRENT_SOURCE_DIR}/cli/harness.sh" $<TARGET_FILE:rackfit-cli> "${script}")
    endforeach()

    # The program prints the version of the headers, which must be the package's.
    add_test(NAME version COMMAND rackfit-cli --version)
    set_tests_properties(version PROPERTIES PASS_REGULAR_EXPRESSION "^rackfit ${PROJECT_VERSION}\n$")

    add_subdirectory(docs)
endif()

set(includes "$<TARGET_PROPERTY:rackfit::rackfit,INTERFACE_INCLUDE_DIRECTORIES>")
add_test(NAME host-compile-errors COMMAND_EXPAND_LISTS COMMAND
    bash "${CMAKE_CURRENT_SOURCE_DIR}/host/compile_errors.sh" "${CMAKE_CXX_COMPILER}" "-I$<JOIN:${includes},;-I>")

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME compare-runs COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/compare_test.py")

# These count as examples, so the slow build under the sanitizers does without them.
if(RACKFIT_BUILD_EXAMPLES)
    add_subdirectory(package)
endif()
add_subdirectory(compatibility)
