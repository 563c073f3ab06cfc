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

# Never built: it tells the compiler's flags to what follows, and to clang-tidy.
add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL parsers.cpp)
target_link_libraries(fuzz_entry PRIVATE ferry_compiler_driver ferry_launch)

set(parsers
  backends/cuda/probe backends/program backends/cuda/signatures core/shape core/symbols
  source/directives source/encoding source/pasted source/tokens
  backends/cuda/variables compiler/driver/nvcc_flags launch/parameter_names
  ndarray/ndarray ndarray/npy ndarray/npy_header ndarray/permute_file launch/values
  ../tests/fuzz/parsers)
list(TRANSFORM parsers REPLACE ".+" "#include \"\\0.cpp\"\n")
string(JOIN "" parsers ${parsers})
file(CONFIGURE OUTPUT all.cpp CONTENT "${parsers}")

set(fuzzer ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzzer)
set(clang ${FERRY_FUZZ_COMPILER} -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_custom_command(OUTPUT all.o DEPFILE all.d COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${clang} -std=c++20 -gline-tables-only -gdwarf-4 -D_GLIBCXX_ASSERTIONS -MD -MF all.d -c all.cpp -o all.o
    "-I$<JOIN:$<TARGET_PROPERTY:fuzz_entry,INCLUDE_DIRECTORIES>,;-I>"
    "-D$<JOIN:$<TARGET_PROPERTY:fuzz_entry,COMPILE_DEFINITIONS>,;-D>"
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/all.cpp)
ferry_folders_under(folders compiler/driver launch)
list(REMOVE_ITEM folders ops)  # It has only a header.
ferry_targets_of(libraries ${folders})
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
add_custom_command(OUTPUT ${fuzzer} VERBATIM
  COMMAND ${clang} all.o -Wl,--start-group ${archives} -Wl,--end-group
    $<TARGET_FILE:Boost::context>
    $<TARGET_FILE:fmt::fmt> $<TARGET_FILE:hwy::hwy> ${FERRY_DW_LIBRARY} ${FERRY_ELF_LIBRARY}
    ${FERRY_XXHASH_LIBRARY} ${PNG_LIBRARIES} -Wl,--allow-multiple-definition -o ${fuzzer}
  DEPENDS all.o ${libraries})
add_custom_target(ferry_fuzzer ALL DEPENDS ${fuzzer})

foreach(parser npy source signatures values)
  add_test(NAME fuzz.${parser} COMMAND ${PROJECT_SOURCE_DIR}/tests/fuzz/run ${fuzzer} ${parser}
    -seed=1 -runs=3000)
  ferry_endurance_test(fuzz.${parser}.at_length
    ${PROJECT_SOURCE_DIR}/tests/fuzz/run ${fuzzer} ${parser} -max_total_time=300)
endforeach()
