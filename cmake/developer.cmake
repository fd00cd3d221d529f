# Settings for the project's own programs. None of them reaches the exported targets.
option(RACKFIT_UNITY "Compile each program's sources together, which is several times quicker" ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Warnings are errors where the environment has RACKFIT_WERROR=1, as it does in CI. A newer compiler
# must not break a user's build with a new warning.
function(rackfit_own_target target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${RACKFIT_UNITY} UNITY_BUILD_BATCH_SIZE 0
        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wpedantic
            "$<$<BOOL:$ENV{RACKFIT_WERROR}>:-Werror>" "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
    endif()
endfunction()

# rackfit_test_target(TARGET) is for a program that only the tests run. In a Release build it
# keeps its assertions, and is not optimised: that would take longer than it saves.
function(rackfit_test_target target)
    rackfit_own_target(${target})
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O0;-UNDEBUG>")
    endif()
endfunction()

# The planners, compiled once as docs/embedding.md says, for the small programs that the tests run.
if(RACKFIT_BUILD_TESTS)
    file(CONFIGURE OUTPUT rackfit.cpp CONTENT "#include <rackfit/compiled.hpp>")
    add_library(compiled-planners STATIC EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/rackfit.cpp")
    rackfit_test_target(compiled-planners)
    target_compile_definitions(compiled-planners PUBLIC RACKFIT_SEPARATE_COMPILATION)
    target_link_libraries(compiled-planners PUBLIC rackfit::rackfit)
endif()
