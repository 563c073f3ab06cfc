include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ferry)
install(TARGETS ferry EXPORT ferry INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ferry_command)
install(DIRECTORY include/ferry TYPE INCLUDE)
install(TARGETS ferry_cudart ferry_cnrt_both ferry_sdk_cuda_device ferry_sdk_opencl
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry/sim)
install(TARGETS ferry_cnrt_strict_4 DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry/sim/cnrt-4)
install(TARGETS ferry_cnrt_strict_6 DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry/sim/cnrt-6)
install(DIRECTORY ${sim_dir}/include DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry/sim)
install(FILES ${sim_dir}/libcudart.so ${sim_dir}/program.map DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry/sim)
install(FILES cli/completion/ferry.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ferry)
install(FILES CHANGELOG.md README.md README.zh-CN.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

install(EXPORT ferry NAMESPACE ferry:: FILE ferry-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(ferry-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ferry-config-version.cmake DESTINATION ${package_dir})

# Every path is relative to the file that holds it, so that a prefix can be moved.
file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ferry.pc.in ferry.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ferry.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Only the tarball has this folder. The older kind of path also serves what its libraries load.
function(ferry_find_bundled_from folder)
  file(RELATIVE_PATH way ${folder} ${CMAKE_INSTALL_FULL_LIBDIR}/ferry/bundled)
  set_property(TARGET ${ARGN} PROPERTY INSTALL_RPATH $ORIGIN/${way})
  set_property(TARGET ${ARGN} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
endfunction()
ferry_find_bundled_from(${CMAKE_INSTALL_FULL_BINDIR} ferry_command)
ferry_find_bundled_from(${CMAKE_INSTALL_FULL_LIBDIR} ferry)
ferry_find_bundled_from(${CMAKE_INSTALL_FULL_LIBDIR}/ferry/sim ferry_cudart ferry_cnrt_both)
ferry_find_bundled_from(${CMAKE_INSTALL_FULL_LIBDIR}/ferry/sim/cnrt ferry_cnrt_strict_4 ferry_cnrt_strict_6)
