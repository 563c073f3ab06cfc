#pragma once

namespace ferry::cudart {

/// Installs signal handlers. A signal in a kernel becomes that kernel's fault. The host's access to
/// device memory is explained, and the signal then takes its usual course.
void catch_faults();

/// Moves a pointer to the host's ordinary memory to an unmapped address, so that a kernel that
/// follows it faults as on a GPU. Any other pointer is returned unchanged.
const void* disarm_host_pointer(const void* pointer);

}  // namespace ferry::cudart
