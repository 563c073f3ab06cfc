# An outside project takes the last commit from its git URL, and builds all of Ferry.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

file(WRITE ${work}/examples/CMakeLists.txt [[
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(ferry GIT_REPOSITORY ${URL} GIT_TAG HEAD)
FetchContent_MakeAvailable(ferry)
add_executable(example_vector_add vector_add.cpp)
target_link_libraries(example_vector_add PRIVATE ferry::ferry)
add_executable(example_conjugate_gradient conjugate_gradient.cpp)
target_link_libraries(example_conjugate_gradient PRIVATE ferry::ferry)
ferry_add_kernels(example_conjugate_gradient solver_kernels conjugate_gradient.cu)
]])
try_outside_project(${work}/examples -DURL=file://${SOURCE_DIR})
file(REMOVE_RECURSE ${work})
