# The package is a whole installation of Ferry, with the module and the Python files at its top. In the
# build folder, python/ferry is the same, made of links.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/ferry)
file(GLOB bindings CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bindings/*.cpp)
nanobind_add_module(ferry_python NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${bindings})
target_compile_options(nanobind-static PRIVATE -w)
target_include_directories(ferry_python PRIVATE .)
target_link_libraries(ferry_python PRIVATE ferry_launch ferry_ops_reduce)
target_link_options(ferry_python PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete LINKER:--disable-new-dtags)
set_target_properties(ferry_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/lib/ferry/bundled)
add_dependencies(ferry_python ferry_command)

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS ferry/*)
foreach(file IN LISTS files ITEMS ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS ferry_python DESTINATION .)
endif()
