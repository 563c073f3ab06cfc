# Run by CPack. Gives the tarball the shared libraries that Ferry needs, but for the compiler's own.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()

set(root ${CPACK_TEMPORARY_DIRECTORY})
set(bundle ${root}/${CPACK_FERRY_LIBDIR}/ferry/bundled)
file(GLOB compiler ${root}/${CPACK_FERRY_LIBDIR}/ferry/compiler/ferry-compiler)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${root}/bin/ferry ${compiler} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
file(COPY ${libraries} DESTINATION ${bundle} FOLLOW_SYMLINK_CHAIN)

# An installation has links to clang's headers and to what users' programs load. These become copies.
file(GLOB links ${root}/${CPACK_FERRY_LIBDIR}/ferry/compiler/clang/* ${root}/${CPACK_FERRY_LIBDIR}/ferry/sim/*.so.*)
foreach(link IN LISTS links)
  file(REAL_PATH ${link} real)
  file(REMOVE ${link})
  if(IS_DIRECTORY ${real})
    file(COPY ${real}/ DESTINATION ${link})
  else()
    file(COPY_FILE ${real} ${link})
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
    message(WARNING "No licence was found for ${name}: add it before you pass the tarball on")
  endif()
endforeach()
