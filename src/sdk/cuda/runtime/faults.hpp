#pragma once

namespace ferry::cudart {

/// Makes a signal in a kernel that kernel's fault, and explains the host's touch of device memory
/// before the signal takes its usual course.
void catch_faults();

/// Takes a pointer to the host's ordinary memory to an address where nothing is, so that a kernel
/// that follows it faults as on a GPU. Any other comes back as it is.
const void* disarm_host_pointer(const void* pointer);

}  // namespace ferry::cudart
