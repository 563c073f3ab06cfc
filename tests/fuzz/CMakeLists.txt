# libFuzzer needs clang, whatever compiles the rest. So clang builds the parsers once more, with its
# sanitizers, and those objects win over the library's own.
find_program(FERRY_FUZZ_COMPILER clang++-16)
if(NOT FERRY_FUZZ_COMPILER)
  message(STATUS "No clang++-16, so no fuzz tests")
  return()
endif()
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)

# ferry_fuzzer(NAME ENTRY FILE INSTRUMENTS FILE... USES FOLDER... LINKS LIBRARY... PARSERS NAME...)
# The instrumented files are those of src/, with no extension. Each parser has a folder of seeds.
function(ferry_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ENTRY "INSTRUMENTS;USES;LINKS;PARSERS")
  # Never built: it tells the compiler's flags to what follows, and to clang-tidy.
  add_library(${name}_entry OBJECT EXCLUDE_FROM_ALL ${arg_ENTRY})
  ferry_targets_of(used ${arg_USES})
  target_link_libraries(${name}_entry PRIVATE ${used})

  list(TRANSFORM arg_INSTRUMENTS REPLACE ".+" "#include \"\\0.cpp\"\n")
  string(JOIN "" includes ${arg_INSTRUMENTS} "#include \"../tests/fuzz/${arg_ENTRY}\"\n")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${includes}")

  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  set(clang ${FERRY_FUZZ_COMPILER} -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_custom_command(OUTPUT ${name}.o DEPFILE ${name}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${clang} -std=c++20 -gline-tables-only -gdwarf-4 -D_GLIBCXX_ASSERTIONS -MD -MF ${name}.d
      -c ${name}.cpp -o ${name}.o
      "-I$<JOIN:$<TARGET_PROPERTY:${name}_entry,INCLUDE_DIRECTORIES>,;-I>"
      "-D$<JOIN:$<TARGET_PROPERTY:${name}_entry,COMPILE_DEFINITIONS>,;-D>"
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  ferry_folders_under(folders ${arg_USES})
  list(REMOVE_ITEM folders ops)  # It has only a header.
  ferry_targets_of(libraries ${folders})
  list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  add_custom_command(OUTPUT ${program} VERBATIM
    COMMAND ${clang} ${name}.o -Wl,--start-group ${archives} -Wl,--end-group ${arg_LINKS}
      $<TARGET_FILE:Boost::context> $<TARGET_FILE:fmt::fmt> $<TARGET_FILE:hwy::hwy> ${FERRY_XXHASH_LIBRARY}
      -Wl,--allow-multiple-definition -o ${program}
    DEPENDS ${name}.o ${libraries})
  add_custom_target(ferry_${name} ALL DEPENDS ${program})

  foreach(parser IN LISTS arg_PARSERS)
    set(run ${PROJECT_SOURCE_DIR}/tests/fuzz/run ${program} ${parser})
    add_test(NAME fuzz.${parser} COMMAND ${run} -seed=1 -runs=3000)
    ferry_endurance_test(fuzz.${parser}.at_length ${run} -max_total_time=300)
  endforeach()
endfunction()

ferry_fuzzer(fuzzer ENTRY parsers.cpp
  INSTRUMENTS
    backends/cuda/probe backends/cuda/signatures backends/cuda/variables backends/opencl/log backends/program
    check/oclgrind/entries check/oclgrind/log check/options check/selection
    compiler/driver/nvcc_flags compiler/driver/option_files compiler/out_of_scope
    core/shape core/symbols executor/gpu executor/printf launch/parameter_names launch/values
    ndarray/ndarray ndarray/npy ndarray/npy_header ndarray/permute_file
    source/directives source/encoding source/host_code source/pasted source/structs source/system_headers source/tokens
  USES check/oclgrind compiler/driver launch
  LINKS ${FERRY_DW_LIBRARY} ${FERRY_ELF_LIBRARY} ${PNG_LIBRARIES}
  PARSERS declarations format logs npy options signatures source values)

# A program of its own, since only the compiler links LLVM.
if(TARGET ferry_compiler_program)
  file(GLOB lowering CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/compiler/ptx/*.cpp)
  list(TRANSFORM lowering REPLACE "[.]cpp$" "")
  ferry_fuzzer(ptx_fuzzer ENTRY ptx.cpp INSTRUMENTS ${lowering} USES compiler/ptx LINKS ${FERRY_LLVM_LIBRARY} PARSERS ptx)
  target_include_directories(ptx_fuzzer_entry SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/src/sdk/cuda/include)
  target_compile_definitions(ptx_fuzzer_entry PRIVATE BITCODE_FOLDER="$<TARGET_FILE_DIR:ferry_compiler_program>")
  add_dependencies(ferry_ptx_fuzzer ferry_bitcode)
endif()
