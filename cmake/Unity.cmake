# A target's sources are compiled a folder at a time, since most of the work is in their headers.
# -DCMAKE_UNITY_BUILD=OFF compiles each file alone, which editors prefer.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

function(ferry_unite_folders directory)
  get_property(targets DIRECTORY ${directory} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_property(TARGET ${target} PROPERTY UNITY_BUILD_MODE GROUP)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    list(FILTER sources INCLUDE REGEX "^[^/].*\\.cpp$")
    foreach(source IN LISTS sources)
      # Highway includes such a file in itself, once for each instruction set.
      file(STRINGS ${directory}/${source} is_simd REGEX "foreach_target.h" LIMIT_COUNT 1)
      get_property(chosen SOURCE ${directory}/${source} DIRECTORY ${directory} PROPERTY UNITY_GROUP)
      if(NOT is_simd AND NOT chosen)
        # Clang's analyzer looks into the included files only under this name.
        cmake_path(GET source PARENT_PATH folder)
        string(MAKE_C_IDENTIFIER "UnifiedSource/${folder}" group)
        set_property(SOURCE ${directory}/${source} DIRECTORY ${directory} PROPERTY UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()
  get_property(children DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    ferry_unite_folders(${child})
  endforeach()
endfunction()

# ferry_add_folders(TARGET FOLDER...) gives a target each .cpp file in those folders.
function(ferry_add_folders target)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  target_sources(${target} PRIVATE ${sources})
endfunction()
