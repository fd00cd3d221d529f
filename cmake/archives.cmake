# `cpack` makes an archive of all that is installed and, where there is dpkg, a Debian package.
set(CPACK_GENERATOR TGZ)
find_program(RACKFIT_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(RACKFIT_SHLIBDEPS)
if(RACKFIT_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The rackfit authors")
set(CPACK_PACKAGE_FILE_NAME "rackfit-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION "A header-only C++20 library for schedulers, and the rackfit program.")
set(CPACK_SOURCE_IGNORE_FILES "/[.]git(/|$)" "/build[^/]*/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A machine that only runs the program can do without these.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libboost-dev (>= 1.74), librange-v3-dev, nlohmann-json3-dev, libyaml-cpp-dev")
include(CPack)
