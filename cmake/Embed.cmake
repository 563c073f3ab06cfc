# ferry_embed(TARGET FILE...) gives TARGET a ferry::EmbeddedFile for each FILE: add.cu becomes
# ferry::embedded::add_cu. A build step would have to wait for every library that TARGET links, so
# this is done while configuring, which a change to the file repeats.
function(ferry_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} symbol)
    file(READ ${file} text)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
    file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "core/embedded.hpp"

namespace ferry::embedded {
extern const EmbeddedFile @symbol@{"@name@", R"ferry_embedded(@text@)ferry_embedded"};
}
]])
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
