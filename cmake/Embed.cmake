# A file's text, in which each #include "path" is replaced by the text of that file. The path starts
# at the file's own folder, or else at src/.
function(ferry_read_with_includes result file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  cmake_path(GET file PARENT_PATH folder)
  while(text MATCHES "#include \"([^\"]+)\"")
    set(directive ${CMAKE_MATCH_0})
    unset(header)
    find_file(header ${CMAKE_MATCH_1} PATHS ${folder} ${PROJECT_SOURCE_DIR}/src
      NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    ferry_read_with_includes(included ${header})
    string(REPLACE "${directive}" "${included}" text "${text}")
  endwhile()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# ferry_embed(TARGET FILE...) gives TARGET a ferry::EmbeddedFile for each FILE: add.cu becomes
# ferry::embedded::add_cu. A build step would have to wait for every library that TARGET links, so
# this is done while configuring, which a change to the file repeats.
function(ferry_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} symbol)
    ferry_read_with_includes(text ${file})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
    file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "core/embedded.hpp"

namespace ferry::embedded {
extern const EmbeddedFile @symbol@{"@name@", R"ferry_embedded(@text@)ferry_embedded"};
}
]])
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
