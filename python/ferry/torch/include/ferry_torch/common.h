// What most of the time of an extension's build would go into, and so is precompiled.
#include <ferry_sim/prelude.h>

#define TORCH_API_INCLUDE_EXTENSION_H
#include <torch/extension.h>
#undef TORCH_API_INCLUDE_EXTENSION_H

// To a source that includes only <torch/types.h>, torch::cuda is at::cuda.
namespace at::cuda {}
namespace torch::cuda {
using namespace at::cuda;
}

#pragma clang attribute ferry.pop
