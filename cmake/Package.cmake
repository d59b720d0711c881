# The CMake package, the installed tree and the .deb and tarball. The tools find everything relative
# to themselves, so the layout under the prefix is fixed and the tree can be moved.

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/gpuinst)
configure_file(cmake/package/gpuinstConfig.cmake.in ${package}/gpuinstConfig.cmake @ONLY)
configure_file(cmake/package/toolchain.cmake.in ${package}/toolchain.cmake @ONLY)
configure_file(cmake/package/Gate.cmake ${package}/Gate.cmake COPYONLY)
write_basic_package_version_file(${package}/gpuinstConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)

set(programs gpuinst gpuinst-nvcc)
set(libraries gpuinst-plugin gpuinst-compat gpuinst-rt gpuinst-sim)
set_target_properties(${programs} ${libraries} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs} ${libraries} RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY ${package} DESTINATION lib/cmake)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpuinst DESTINATION lib PATTERN include EXCLUDE)
# The tools have their own copy of the headers, since -isystem /usr/include would break the C++
# library's.
install(DIRECTORY include/gpuinst DESTINATION lib/gpuinst/include
        PATTERN td EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
install(TARGETS gpuinst-trace ARCHIVE DESTINATION lib)
install(FILES include/gpuinst/gpuinst.h include/gpuinst/trace.h DESTINATION include/gpuinst)
install(FILES include/gpuinst/probe.h include/gpuinst/Buckets.h DESTINATION include/gpuinst)
install(DIRECTORY include/gpuinst/probe DESTINATION include/gpuinst)
install(FILES LICENSE README.md DESTINATION share/doc/gpuinst)
install(DIRECTORY docs DESTINATION share/doc/gpuinst)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpuinst project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Source-level instrumentation of CUDA kernels, for clang")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, clang-tools-22, libllvm22, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libomp-22-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cuda-toolkit-13-0")
include(CPack)
