# A folder for each release that added to the interface: see docs/compatibility.md. The states,
# transcripts and flags are run by cli/compatibility_test.sh, and the hosts in C by the check `c` of
# tests/embedding.
file(GLOB consumers CONFIGURE_DEPENDS */consumer.cpp)
foreach(source IN LISTS consumers)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME release)
    add_executable(consumer-${release} "${source}")
    rackfit_own_target(consumer-${release})
    target_link_libraries(consumer-${release} PRIVATE rackfit::io)
    add_test(NAME consumer-${release}
        COMMAND consumer-${release} "${folder}/state.json" saved-by-${release}.json)
endforeach()
