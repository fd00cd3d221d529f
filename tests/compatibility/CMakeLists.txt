# A folder for each release: see docs/compatibility.md. Its state, script and transcript are also run
# by cli/compatibility_test.sh, and its host in C by the check `c` of tests/embedding. Its journal is
# opened by slurm/journal_test.py.

# The hosts in C++ count as examples, so the slow build under the sanitizers does without them.
if(RACKFIT_BUILD_EXAMPLES)
    file(GLOB consumers CONFIGURE_DEPENDS */consumer.cpp)
endif()
foreach(consumer IN LISTS consumers)
    cmake_path(GET consumer PARENT_PATH folder)
    cmake_path(GET folder FILENAME release)
    add_executable(consumer-${release} "${consumer}")
    rackfit_test_target(consumer-${release})
    target_link_libraries(consumer-${release} PRIVATE rackfit::io)
    add_test(NAME consumer-${release} COMMAND consumer-${release})
endforeach()

# state_test.cpp has the state compiled in, so that it runs from any folder.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS 1.0/state.json)
file(READ 1.0/state.json state)
file(CONFIGURE OUTPUT released_state.hpp @ONLY CONTENT [[
#pragma once
namespace released {
inline constexpr const char* state_1_0 = R"json(@state@)json";
}  // namespace released
]])
target_include_directories(test-main PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
