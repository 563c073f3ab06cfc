# Libraries that stand for drivers and compilers. Each file says at its head what it does.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fakes)
set(CMAKE_CXX_VISIBILITY_PRESET default)

add_library(fake_cuda SHARED)
ferry_add_folders(fake_cuda cuda)
target_include_directories(fake_cuda PUBLIC ..)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

add_library(fake_nvrtc MODULE nvrtc.cpp)
target_link_libraries(fake_nvrtc PRIVATE ${CMAKE_DL_LIBS})

add_library(faulty_opencl MODULE faulty_opencl.cpp)
target_include_directories(faulty_opencl SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
target_compile_definitions(faulty_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(faulty_opencl PRIVATE -Wl,--no-as-needed -l:libOpenCL.so.1)

add_library(mali_profile MODULE mali_profile.cpp)
set_target_properties(mali_profile PROPERTIES
  OUTPUT_NAME mali SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mali)
target_include_directories(mali_profile SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
target_compile_definitions(mali_profile PRIVATE CL_TARGET_OPENCL_VERSION=200)
target_link_libraries(mali_profile PRIVATE -Wl,--no-as-needed -l:libOpenCL.so.1)
add_library(no_protection_keys MODULE no_protection_keys.cpp)
