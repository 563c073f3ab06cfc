# ferry_add_kernels(TARGET NAME FILE [INSTANCES ...] [DEFINES ...] [INCLUDE_DIRECTORIES ...]
#                   [FLAGS ...] [CUDA_ARCHITECTURES ...])
# Builds the kernels of FILE into TARGET. "NAME.ferry.hpp" declares them as the variable NAME.
function(ferry_add_kernels target name file)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "INSTANCES;DEFINES;INCLUDE_DIRECTORIES;FLAGS;CUDA_ARCHITECTURES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ferry_add_kernels does not know ${arg_UNPARSED_ARGUMENTS}")
  endif()
  list(TRANSFORM arg_INSTANCES PREPEND --instance=)
  list(TRANSFORM arg_DEFINES PREPEND -D)
  list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)
  list(TRANSFORM arg_FLAGS PREPEND --flag=)
  if(arg_CUDA_ARCHITECTURES)
    list(JOIN arg_CUDA_ARCHITECTURES , architectures)
    list(APPEND arg_FLAGS --cuda=${architectures})
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/ferry_kernels/${target})
  set(stem ${folder}/${name}.ferry)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${stem}.cpp ${stem}.hpp
    COMMAND ferry::command embed ${file} --name ${name} --out ${folder}
      ${arg_INSTANCES} ${arg_DEFINES} ${arg_INCLUDE_DIRECTORIES} ${arg_FLAGS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ferry::command ${file}
    DEPFILE ${stem}.d
    COMMENT "Building the kernels of ${file}"
    VERBATIM)
  target_sources(${target} PRIVATE ${stem}.cpp ${stem}.hpp)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
