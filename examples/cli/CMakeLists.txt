rackfit_require(CLI11)
rackfit_require(fmt)
find_package(Threads REQUIRED)

# The report's page and script are compiled into the program.
file(READ simulate/report.html report_html)
file(READ simulate/report.js report_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS simulate/report.html simulate/report.js)
configure_file(simulate/report_files.hpp.in report_files.hpp @ONLY)

# The simulator is a unit of its own, so that two cores share the work of compiling the program.
file(GLOB simulation CONFIGURE_DEPENDS simulate/*.cpp)
add_library(cli-simulation OBJECT ${simulation})
rackfit_own_target(cli-simulation)
target_include_directories(cli-simulation PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(cli-simulation PRIVATE rackfit::io fmt::fmt Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(rackfit-cli ${sources})
rackfit_own_target(rackfit-cli)
set_target_properties(rackfit-cli PROPERTIES
    OUTPUT_NAME rackfit RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(rackfit-cli PRIVATE .)
target_link_libraries(rackfit-cli PRIVATE cli-simulation rackfit::io CLI11::CLI11 fmt::fmt)
