# Each folder of src/ and cli/ is a library, and may include only the headers of those that it links.
# A folder can link only what was declared before it, so there is never a cycle.

if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB files ${DIRECTORY}/*.[ch]pp)
  foreach(file IN LISTS files)
    file(STRINGS ${file} includes REGEX "^#include \".+/")
    list(TRANSFORM includes REPLACE "^#include \"(.+)/[^/\"]+\".*" "\\1")
    list(REMOVE_ITEM includes ${ALLOWED})
    if(includes)
      message(SEND_ERROR "${file} includes headers of folders that its own does not use: ${includes}")
    endif()
  endforeach()
  file(TOUCH ${STAMP})
  return()
endif()

# The target of check/rules is ferry_check_rules.
function(ferry_targets_of result)
  list(TRANSFORM ARGN REPLACE "/" "_")
  list(TRANSFORM ARGN PREPEND ferry_)
  set(${result} ${ARGN} PARENT_SCOPE)
endfunction()

# Those folders, and all that they use, directly or not.
function(ferry_folders_under result)
  ferry_targets_of(targets ${ARGN})
  foreach(target IN LISTS targets)
    get_property(folders TARGET ${target} PROPERTY FERRY_FOLDERS)
    list(APPEND all ${folders})
  endforeach()
  list(REMOVE_DUPLICATES all)
  set(${result} ${all} PARENT_SCOPE)
endfunction()

# ferry_folder(FOLDER [USES FOLDER...] [LINKS LIBRARY...] [EXCEPT FILE...])
# FOLDER is as includes spell it. The library gets each .cpp file in it, but none of a subfolder.
function(ferry_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS;EXCEPT")
  set(directory ${PROJECT_SOURCE_DIR}/src/${folder})
  if(folder MATCHES "^cli")
    set(directory ${PROJECT_SOURCE_DIR}/${folder})
  endif()
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${directory}/*.[ch]pp)
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "cpp$")
  foreach(name IN LISTS arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "(^|/)${name}$")
  endforeach()

  ferry_targets_of(target ${folder})
  ferry_targets_of(used ${arg_USES})
  ferry_folders_under(allowed ${arg_USES})
  list(APPEND allowed ${folder})
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${files} COMMENT "Checking the includes of ${folder}"
    COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${directory} "-DALLOWED=${allowed}" -DSTAMP=${stamp}
      -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  add_custom_target(${target}_includes DEPENDS ${stamp})

  if(sources)
    add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(${target} PUBLIC ${used} ${arg_LINKS})
  else()
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${used} ${arg_LINKS})
  endif()
  add_dependencies(${target} ${target}_includes)
  set_property(TARGET ${target} PROPERTY FERRY_FOLDERS ${allowed})
endfunction()

# Links every object of those folders into a shared library, and not only those that it calls.
function(ferry_link_whole library)
  ferry_targets_of(targets ${ARGN})
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      target_sources(${library} PRIVATE $<TARGET_OBJECTS:${target}>)
    endif()
  endforeach()
  target_link_libraries(${library} PRIVATE ${targets})
  # nodelete: threads of Ferry's run this library's code until the process ends.
  target_link_options(${library} PRIVATE LINKER:--as-needed LINKER:-z,nodelete)
endfunction()
