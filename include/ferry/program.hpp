#pragma once

#include <ferry/detail/argument.hpp>
#include <ferry/grid.hpp>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ferry {

struct CompileOptions {
  /// Folders to search for headers, after a source file's own and before the working directory.
  std::vector<std::string> include_dirs{};
  /// Macros to define, each as "NAME" or "NAME=VALUE".
  std::vector<std::string> defines{};
  /// Passed to the device's compiler as they are.
  std::vector<std::string> flags{};
  /// Instances of template kernels, such as "scale<float, 4>", to compile with the rest of the
  /// source. Any other instance costs a compilation when it is first asked for.
  std::vector<std::string> instances{};
  /// What the compiler's messages call a source that is given as a string.
  std::string name = "source";
};

/// A kernel file that CMake's ferry_add_kernels() has built into the application, for Device::load.
struct BuiltKernels {
  std::string_view bytes;
};

/// An argument that gives each block `count` elements of shared memory. The parameter is a
/// `__local T*` in OpenCL C, or a FERRY_SHARED_ARRAY(T) in either language.
template <Element T>
detail::SharedArray shared(Size count) {
  return {detail::element_type_of<T>(), count};
}

class FERRY_API Kernel : detail::MoveOnly {
 public:
  /// Checks the grid and the arguments against the kernel, then queues it.
  template <class... Arguments>
  void launch(const Grid& grid, Arguments&&... arguments) const {
    enqueue(nullptr, grid, {detail::to_argument(arguments)...});
  }

  template <class... Arguments>
  void launch(const Queue& queue, const Grid& grid, Arguments&&... arguments) const {
    enqueue(&queue, grid, {detail::to_argument(arguments)...});
  }

  const std::string& name() const;
  /// Returns the signature as the compiler saw it: "add(const float*, const float*, float*, int)".
  std::string signature() const;
  /// The most threads that a block of this kernel can have.
  std::size_t max_block_threads() const;

 private:
  friend struct detail::Access;
  explicit Kernel(std::shared_ptr<const detail::KernelState> state,
                  std::shared_ptr<detail::DeviceState> device)
      : device_(std::move(device)), state_(std::move(state)) {}

  void enqueue(const Queue* queue, const Grid& grid,
               std::initializer_list<detail::Argument> arguments) const;

  std::shared_ptr<detail::DeviceState> device_;
  std::shared_ptr<const detail::KernelState> state_;
};

/// Compiled source. Its kernels keep what they need of it alive.
class FERRY_API Program : detail::MoveOnly {
 public:
  /// `name` is written as in the source: "add", "image::blur", "scale<float, 4>". All kernels of
  /// a program share its __device__ variables.
  Kernel kernel(std::string_view name) const;
  /// Lists the program's kernels, except for templates that were not instantiated.
  std::vector<std::string> kernel_names() const;
  /// The compiler's warnings.
  const std::string& log() const;
  /// Whether the binary came from the cache on disk.
  bool from_cache() const;

 private:
  friend struct detail::Access;
  explicit Program(std::shared_ptr<detail::ProgramState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ProgramState> state_;
};

}  // namespace ferry
