rackfit_require(doctest)
rackfit_require(rapidcheck)

add_library(test-main OBJECT support/main.cpp)
rackfit_own_target(test-main)
target_include_directories(test-main PUBLIC .)
target_compile_definitions(test-main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(test-main PUBLIC rackfit::io doctest::doctest rapidcheck)

# The files named *_test.cpp in a folder make one program, test-FOLDER.
file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    if(NOT TARGET test-${name})
        add_executable(test-${name})
        rackfit_own_target(test-${name})
        target_link_libraries(test-${name} PRIVATE test-main)
        add_test(NAME ${name} COMMAND test-${name})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
    endif()
    target_sources(test-${name} PRIVATE "${source}")
endforeach()

target_sources(test-memory PRIVATE support/allocations.cpp)
set_source_files_properties(support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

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

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME compare-runs COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/compare_test.py")

add_subdirectory(package)
add_subdirectory(compatibility)
