rackfit_require(CLI11)
rackfit_require(fmt)
find_package(Threads REQUIRED)

# The report's page and script are compiled into the program.
file(READ simulate/report.html report_html)
file(READ simulate/report.js report_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS simulate/report.html simulate/report.js)
configure_file(simulate/report_files.hpp.in report_files.hpp @ONLY)

# All but `main` is a library, which the Python module links too. The simulator is a unit of its own,
# so that two cores share the work of compiling it.
file(GLOB simulation CONFIGURE_DEPENDS simulate/*.cpp)
file(GLOB commands CONFIGURE_DEPENDS *.cpp commands/*.cpp)
list(FILTER commands EXCLUDE REGEX "/main\\.cpp$")
set_source_files_properties(${simulation} PROPERTIES UNITY_GROUP simulation)
set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
add_library(cli-commands STATIC ${commands} ${simulation})
rackfit_own_target(cli-commands)
set_target_properties(cli-commands PROPERTIES UNITY_BUILD_MODE GROUP
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(cli-commands PUBLIC . PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(cli-commands PUBLIC rackfit::io fmt::fmt Threads::Threads)

add_executable(rackfit-cli main.cpp)
rackfit_own_target(rackfit-cli)
set_target_properties(rackfit-cli PROPERTIES
    OUTPUT_NAME rackfit RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(rackfit-cli PRIVATE cli-commands CLI11::CLI11)
