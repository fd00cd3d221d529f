# A folder for each release that added to the interface: see docs/compatibility.md. Their other files
# are run by cli/compatibility_test.sh, and the hosts in C by the check `c` of tests/embedding.

# Each line of a names.txt becomes a source that includes its header and uses its names. They are
# built as one, and by the target headers-alone one by one.
add_library(released-names OBJECT)
rackfit_own_target(released-names)
set_target_properties(released-names PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(released-names PRIVATE rackfit::io)

file(GLOB consumers CONFIGURE_DEPENDS */consumer.cpp)
foreach(consumer IN LISTS consumers)
    cmake_path(GET consumer PARENT_PATH folder)
    cmake_path(GET folder FILENAME release)
    add_executable(consumer-${release} "${consumer}")
    rackfit_own_target(consumer-${release})
    target_link_libraries(consumer-${release} PRIVATE rackfit::io)
    add_test(NAME consumer-${release}
        COMMAND consumer-${release} "${folder}/state.json" saved-by-${release}.json)

    file(STRINGS "${folder}/names.txt" lines)
    foreach(line IN LISTS lines)
        string(REGEX MATCH "^([^ ]+)(.*)" line "${line}")
        set(header "${CMAKE_MATCH_1}")
        string(REGEX REPLACE " ([^ ]+)" "    using rackfit::\\1;\n" uses "${CMAKE_MATCH_2}")
        string(MAKE_C_IDENTIFIER "released ${release} ${header}" name)
        file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\nnamespace ${name} {\n${uses}}\n")
        target_sources(released-names PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
    endforeach()
endforeach()

get_target_property(sources released-names SOURCES)
target_sources(headers-alone PRIVATE ${sources})
