# Also builds alone, against an installed Ferry: cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
if(NOT TARGET ferry::ferry)
  project(ferry_examples LANGUAGES CXX)
  find_package(ferry REQUIRED)
endif()

foreach(example blur copy nested_struct scalar_add transpose vector_add)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE ferry::ferry)
  target_compile_definitions(example_${example} PRIVATE EXAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()
