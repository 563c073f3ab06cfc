# Also builds alone, against an installed Ferry: cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
if(NOT TARGET ferry::ferry)
  project(ferry_examples LANGUAGES CXX)
  find_package(ferry REQUIRED)
endif()

foreach(example blur camera copy nested_struct scalar_add transpose vector_add)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE ferry::ferry)
  target_compile_definitions(example_${example} PRIVATE EXAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()

# Building kernels ahead runs Ferry's compiler, which a Ferry for a board lacks.
if(NOT CMAKE_CROSSCOMPILING AND (PROJECT_NAME STREQUAL ferry_examples OR TARGET ferry_compiler_program))
  add_executable(example_conjugate_gradient conjugate_gradient.cpp)
  target_link_libraries(example_conjugate_gradient PRIVATE ferry::ferry)
  ferry_add_kernels(example_conjugate_gradient solver_kernels conjugate_gradient.cu)
endif()
