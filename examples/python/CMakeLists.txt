find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cpp)
rackfit_own_target(_core)
target_link_libraries(_core PRIVATE cli-commands)

install(TARGETS _core LIBRARY DESTINATION rackfit)
install(TARGETS rackfit-cli RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")
