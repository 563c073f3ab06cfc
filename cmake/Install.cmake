include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ferry)
install(TARGETS ferry EXPORT ferry INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ferry_command)
install(DIRECTORY include/ferry TYPE INCLUDE)
install(EXPORT ferry NAMESPACE ferry:: FILE ferry-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(ferry-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ferry-config-version.cmake DESTINATION ${package_dir})
