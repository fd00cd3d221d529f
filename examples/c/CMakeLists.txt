# The C interface. It is a shared library, so that a host links it with a C compiler alone.
add_library(rackfit-c SHARED rackfit.cpp)
add_library(rackfit::c ALIAS rackfit-c)
rackfit_own_target(rackfit-c)
set_target_properties(rackfit-c PROPERTIES EXPORT_NAME c
    PUBLIC_HEADER "${CMAKE_CURRENT_SOURCE_DIR}/rackfit.h"
    VERSION ${PROJECT_VERSION} SOVERSION 2
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(rackfit-c PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_link_libraries(rackfit-c PRIVATE rackfit::rackfit)
