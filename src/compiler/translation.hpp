#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ferry::compiler {

/// What a build makes. A program has a host side and links the CUDA runtime. A module has only
/// kernels, for the library to load. An extension is like a program, but Python loads it, and the
/// two share a heap.
enum class Product { program, module, extension };

/// A checked build leaves gaps between its variables, and reports what it does to the checker.
enum class Build { plain, checked };

/// What nvcc's flags say of device code.
struct DeviceOptions {
  int architecture = 900;        ///< __CUDA_ARCH__
  bool is_relocatable = false;   ///< -rdc
  bool is_for_debugger = false;  ///< -G
  bool has_fast_math = false;
  std::optional<bool> fuses{};    ///< -fmad
  std::optional<bool> flushes{};  ///< -ftz
};

/// A header that has been parsed already, for each side of a CUDA source.
struct PrecompiledHeader {
  std::filesystem::path stem;  ///< The files are STEM.host and STEM.device.
  std::string digest;          ///< A digest of all the header's inputs.
};

struct Translation {
  enum class Language { cuda, cpp, c };

  Language language;
  Product product;
  std::string name;
  std::string text;
  std::vector<std::string> include_dirs{};
  /// Flags in g++'s syntax. They come after Ferry's own, and so override them.
  std::vector<std::string> flags{};
  DeviceOptions device{};
  std::optional<PrecompiledHeader> precompiled{};  ///< It is included before `text`.
};

struct Compiled {
  std::string log;
  /// Compiler::digest() returns this value for as long as the object is up to date.
  std::string digest;
};

}  // namespace ferry::compiler
