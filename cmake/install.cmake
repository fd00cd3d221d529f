include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/rackfit")

# Installs NAME.pc in FOLDER/pkgconfig. It finds the prefix from where it lies, so the files may move.
function(rackfit_install_pkg_config name folder description)
    cmake_parse_arguments(PARSE_ARGV 3 pc "" "REQUIRES;LIBS" "")
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE here)
    file(RELATIVE_PATH to_headers "${here}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    configure_file("${PROJECT_SOURCE_DIR}/cmake/rackfit.pc.in" ${name}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${folder}/pkgconfig")
endfunction()

install(DIRECTORY include/rackfit TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS rackfit EXPORT rackfit-targets)
install(EXPORT rackfit-targets NAMESPACE rackfit:: DESTINATION "${package_dir}")
rackfit_install_pkg_config(rackfit "${CMAKE_INSTALL_DATADIR}" "${PROJECT_DESCRIPTION}")
if(TARGET rackfit-io)
    install(TARGETS rackfit-io EXPORT rackfit-io-targets)
    install(EXPORT rackfit-io-targets NAMESPACE rackfit:: DESTINATION "${package_dir}")
    rackfit_install_pkg_config(rackfit-io "${CMAKE_INSTALL_DATADIR}" "The readers and writers of rackfit"
        REQUIRES "rackfit = ${PROJECT_VERSION}, nlohmann_json, yaml-cpp")
endif()
if(TARGET rackfit-c)
    install(TARGETS rackfit-c EXPORT rackfit-c-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(EXPORT rackfit-c-targets NAMESPACE rackfit:: DESTINATION "${package_dir}")
    rackfit_install_pkg_config(rackfit-c "${CMAKE_INSTALL_LIBDIR}" "The C interface of rackfit"
        LIBS "-L\${pcfiledir}/.. -lrackfit-c")
endif()
if(TARGET rackfit-cli)
    install(TARGETS rackfit-cli OPTIONAL) # The headers install with no build.
    install(FILES examples/completion/rackfit.bash RENAME rackfit
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
    install(FILES examples/completion/rackfit.fish
        DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
    install(FILES examples/completion/rackfit.zsh RENAME _rackfit
        DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
endif()

write_basic_package_version_file(rackfit-config-version.cmake
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES
    cmake/rackfit-config.cmake
    cmake/find-boost-headers.cmake
    cmake/find-yaml-cpp.cmake
    "${PROJECT_BINARY_DIR}/rackfit-config-version.cmake"
    DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/archives.cmake)
endif()
