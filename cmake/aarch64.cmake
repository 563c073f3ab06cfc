# Builds for AArch64 against what scripts/fetch-aarch64 unpacks, and runs tests under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

set(CMAKE_FIND_ROOT_PATH ${CMAKE_CURRENT_LIST_DIR}/../build/aarch64/root)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# Where the linker and the loader find what those libraries need in turn.
set(unpacked_libraries
  "${CMAKE_FIND_ROOT_PATH}/lib/aarch64-linux-gnu:${CMAKE_FIND_ROOT_PATH}/usr/lib/aarch64-linux-gnu")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath-link,${unpacked_libraries}")
# 39 bits of addresses, as on many boards. qemu pays for each page that the checker reserves.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a72 -R 512G -L /usr/aarch64-linux-gnu
  -E LD_LIBRARY_PATH=${unpacked_libraries})
