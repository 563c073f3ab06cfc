include(${CMAKE_CURRENT_LIST_DIR}/ferry-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake)
