#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/translation.hpp"

namespace ferry::compiler {

/// A large library's headers, which are worth parsing only once.
struct CommonHeader {
  /// The header must start by including <ferry_sim/prelude.h>, and end as that file requires.
  std::string path;
  /// A source that includes a header from one of these folders is compiled as CUDA C++, with the
  /// common header included first.
  std::vector<std::string> folders;
};

/// What an nvcc command line asks for.
struct BuildRequest {
  enum class Goal { link, compile, device_link, archive, dependencies };

  /// A source if `language` is set, and otherwise a file or flag for the linker. Order matters.
  struct Input {
    std::string text;
    std::optional<Translation::Language> language{};
  };

  Goal goal = Goal::link;
  std::vector<Input> inputs;
  std::string output;
  std::string object_folder;
  bool runs = false;
  bool is_verbose = false;
  Build build = Build::plain;
  std::string compiler;
  std::vector<std::string> include_dirs;
  std::vector<std::string> defines;
  std::vector<std::string> host_flags;
  std::string standard;
  DeviceOptions device;
  bool links_opencl = false;
  bool links_cnrt = false;
  Product product = Product::program;
  CommonHeader common_header;

  bool writes_dependencies = false;
  bool has_phony_headers = false;
  std::string dependency_file;
  std::string dependency_target;
};

/// Parses an nvcc command line, with its option files, NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
/// Throws on an unknown option or kind of file. Ignores options that only tune a GPU's code, and
/// CUDA's own headers and libraries.
BuildRequest parse_nvcc_flags(const std::vector<std::string>& given);

/// Removes from `flags` nvcc's options for device arithmetic, such as -ftz=true, and returns them.
DeviceOptions take_device_options(std::vector<std::string>& flags);

}  // namespace ferry::compiler
