# find_package(rackfit) gives rackfit::rackfit. The components io and c add rackfit::io and rackfit::c.
include(CMakeFindDependencyMacro)

include("${CMAKE_CURRENT_LIST_DIR}/find-boost-headers.cmake")
if(NOT TARGET Boost::headers)
    set(rackfit_FOUND FALSE)
    set(rackfit_NOT_FOUND_MESSAGE "rackfit needs the headers of Boost 1.74 or later")
    return()
endif()
if(NOT TARGET range-v3::range-v3)
    find_dependency(range-v3 CONFIG)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/rackfit-targets.cmake")

if("io" IN_LIST rackfit_FIND_COMPONENTS)
    find_package(nlohmann_json CONFIG QUIET)
    include("${CMAKE_CURRENT_LIST_DIR}/find-yaml-cpp.cmake")
    if(TARGET nlohmann_json::nlohmann_json AND TARGET yaml-cpp::yaml-cpp)
        include("${CMAKE_CURRENT_LIST_DIR}/rackfit-io-targets.cmake" OPTIONAL
            RESULT_VARIABLE rackfit_io_FOUND)
    endif()
    # It is linked here, since one that the build downloaded cannot be exported.
    if(rackfit_io_FOUND)
        target_link_libraries(rackfit::io INTERFACE yaml-cpp::yaml-cpp)
    endif()
endif()

if("c" IN_LIST rackfit_FIND_COMPONENTS)
    include("${CMAKE_CURRENT_LIST_DIR}/rackfit-c-targets.cmake" OPTIONAL RESULT_VARIABLE rackfit_c_FOUND)
endif()

foreach(rackfit_component IN LISTS rackfit_FIND_COMPONENTS)
    if(rackfit_FIND_REQUIRED_${rackfit_component} AND NOT rackfit_${rackfit_component}_FOUND)
        set(rackfit_FOUND FALSE)
        string(CONCAT rackfit_NOT_FOUND_MESSAGE "no component ${rackfit_component}; there are io, "
            "which needs nlohmann JSON and yaml-cpp, and c, if it was built with RACKFIT_BUILD_C")
    endif()
endforeach()
