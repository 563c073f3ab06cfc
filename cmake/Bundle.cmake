# Gives an installation the shared libraries that Ferry needs, but for the host compiler's own.
function(ferry_bundle root libdir)
  set(bundle ${root}/${libdir}/ferry/bundled)
  file(GLOB compiler ${root}/${libdir}/ferry/compiler/ferry-compiler)
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${root}/bin/ferry ${compiler} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
  file(MAKE_DIRECTORY ${bundle})
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${bundle}/${name})
    # A library with a search path of its own, as LLVM's have, would not use its program's.
    file(RPATH_REMOVE FILE ${bundle}/${name})
  endforeach()

  # An installation has links to clang's headers and to what users' programs load.
  file(GLOB links ${root}/${libdir}/ferry/compiler/clang/* ${root}/${libdir}/ferry/sim/*.so.*)
  foreach(link IN LISTS links)
    file(REAL_PATH ${link} real)
    ferry_copy_in_place_of(${link})
    if(NOT IS_DIRECTORY ${real})
      list(APPEND libraries ${real})
    endif()
  endforeach()

  # Their licences have to go with them. On Debian, each is with its package.
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    if(EXISTS /usr/share/doc/${package}/copyright)
      file(COPY_FILE /usr/share/doc/${package}/copyright ${bundle}/${name}.copyright)
    else()
      message(WARNING "No licence was found for ${name}: add it before you pass the package on")
    endif()
  endforeach()
endfunction()

function(ferry_copy_in_place_of link)
  file(REAL_PATH ${link} real)
  file(REMOVE ${link})
  execute_process(COMMAND cp --recursive --dereference ${real} ${link} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# A wheel can hold no link.
function(ferry_replace_links root)
  execute_process(COMMAND find ${root} -type l -printf "%p;" OUTPUT_VARIABLE links)
  foreach(link ${links})
    ferry_copy_in_place_of(${link})
  endforeach()
endfunction()

# CPack runs this file for each kind of package.
if(CPACK_GENERATOR STREQUAL "TGZ")
  ferry_bundle(${CPACK_TEMPORARY_DIRECTORY} ${CPACK_FERRY_LIBDIR})
endif()
