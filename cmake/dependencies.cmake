# rackfit_require(NAME) provides a dependency's target: from the system if it is there, and else,
# with RACKFIT_DOWNLOAD, from a pinned release.

# Its target; its include folder, or BUILD if it must be compiled; its archive; the archive's SHA-256.
set(rackfit_pin_Boost Boost::headers .
    https://archives.boost.io/release/1.83.0/source/boost_1_83_0.tar.bz2
    6478edfe2f3305127cffe8caf73ea0176c53769f4bf1585be237eb30798c3b8e)
set(rackfit_pin_range-v3 range-v3::range-v3 include
    https://github.com/ericniebler/range-v3/archive/refs/tags/0.12.0.tar.gz
    015adb2300a98edfceaf0725beec3337f542af4915cec4d0b89fa0886f4ba9cb)
set(rackfit_pin_nlohmann_json nlohmann_json::nlohmann_json include
    https://github.com/nlohmann/json/archive/v3.11.3.tar.gz
    0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)
set(rackfit_pin_yaml-cpp yaml-cpp::yaml-cpp BUILD
    https://github.com/jbeder/yaml-cpp/archive/refs/tags/0.8.0.tar.gz
    fbe74bbdcee21d656715688706da3c8becfd946d92cd44705cc6098bb23b3a16)
set(rackfit_pin_CLI11 CLI11::CLI11 include
    https://github.com/CLIUtils/CLI11/archive/v2.4.2.tar.gz
    f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)
set(rackfit_pin_fmt fmt::fmt BUILD
    https://github.com/fmtlib/fmt/releases/download/10.2.1/fmt-10.2.1.zip
    312151a2d13c8327f5c9c586ac6cf7cddc1658e8f53edae0ec56509c8fa516c9)
set(rackfit_pin_doctest doctest::doctest .
    https://github.com/doctest/doctest/archive/refs/tags/v2.4.11.tar.gz
    632ed2c05a7f53fa961381497bf8069093f0d6628c5f26286161fbd32a560186)
set(rackfit_pin_rapidcheck rapidcheck BUILD
    https://github.com/emil-e/rapidcheck/archive/ff6af6fc683159deb51c543b065eba14dfcf329b.zip
    60951dbc4de162622f51a4a34117c269a9921833a51dddce36f4cc80a5f7cf9f)
set(rackfit_pin_benchmark benchmark::benchmark BUILD
    https://github.com/google/benchmark/archive/refs/tags/v1.9.0.tar.gz
    35a77f46cc782b16fac8d3b107fbfbb37dcd645f7c28eee19f3b8e0758b48994)

function(rackfit_download name target folder url sha256)
    include(FetchContent)
    message(STATUS "rackfit: downloading ${name}")
    # A subdirectory that does not exist keeps the dependency's own build out of this one.
    FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    FetchContent_GetProperties(${name} SOURCE_DIR source BINARY_DIR binary)
    if(folder STREQUAL "BUILD")
        set(BENCHMARK_ENABLE_TESTING OFF CACHE BOOL "")
        set(CMAKE_POLICY_VERSION_MINIMUM 3.5) # Without it CMake 4 refuses yaml-cpp 0.8.
        set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The Python module links it.
        add_subdirectory("${source}" "${binary}" EXCLUDE_FROM_ALL)
    else()
        add_library(${target} INTERFACE IMPORTED GLOBAL)
        target_include_directories(${target} INTERFACE "${source}/${folder}")
    endif()
endfunction()

# A macro, since what find_package imports is visible only in the folder that called it.
macro(rackfit_require name)
    list(GET rackfit_pin_${name} 0 rackfit_target)
    if("${name}" STREQUAL "Boost")
        include("${PROJECT_SOURCE_DIR}/cmake/find-boost-headers.cmake")
    elseif("${name}" STREQUAL "yaml-cpp")
        include("${PROJECT_SOURCE_DIR}/cmake/find-yaml-cpp.cmake")
    elseif(NOT TARGET ${rackfit_target})
        find_package(${name} CONFIG QUIET)
    endif()
    if(NOT TARGET ${rackfit_target})
        if(NOT RACKFIT_DOWNLOAD)
            message(FATAL_ERROR "rackfit needs ${name}: install it, or set RACKFIT_DOWNLOAD=ON")
        endif()
        rackfit_download(${name} ${rackfit_pin_${name}})
    endif()
endmacro()
