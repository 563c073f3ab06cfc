#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/translation.hpp"

namespace ferry::compiler {

/// A large library's headers, which are worth parsing only once.
struct CommonHeader {
  /// It starts with <ferry_sim/prelude.h>, and ends as that asks.
  std::string path;
  /// A source that includes from one of these starts with it, and is CUDA C++ for that reason.
  std::vector<std::string> folders;
};

/// What an nvcc command line asks for.
struct BuildRequest {
  enum class Goal { link, compile, device_link, archive, dependencies };

  /// A source, or else something for the linker, whose order matters.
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

/// Refuses an option that it does not know, and a file that it cannot place. Options that only tune
/// a GPU's code, and CUDA's own headers and libraries, are passed over. It also reads the files of
/// options that the arguments name, and NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
BuildRequest parse_nvcc_flags(const std::vector<std::string>& given);

/// Takes out of `flags` those of nvcc's that say how device code calculates, such as -ftz=true.
DeviceOptions take_device_options(std::vector<std::string>& flags);

}  // namespace ferry::compiler
