# ferry_embed(TARGET FILE...) gives TARGET a ferry::EmbeddedFile for each FILE: add.cu becomes
# ferry::embedded::add_cu. The same file, run as a script, writes the source for one.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} text)
  cmake_path(GET INPUT FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  file(WRITE ${OUTPUT} "#include \"core/embedded.hpp\"

namespace ferry::embedded {
extern const EmbeddedFile ${symbol}{\"${name}\", R\"ferry_embedded(${text})ferry_embedded\"};
}
")
  return()
endif()

function(ferry_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${name}"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
