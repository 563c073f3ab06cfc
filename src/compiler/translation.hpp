#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ferry::compiler {

/// A program has a host side and links the CUDA runtime. A module is kernels alone, for the
/// library. An extension is like a program, but Python loads it, and shares its heap with it.
enum class Product { program, module, extension };

/// A checked build keeps its variables apart, and tells the checker of all that it does.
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
  std::filesystem::path stem;  ///< Of STEM.host and STEM.device.
  std::string digest;          ///< Of all that it was made from.
};

struct Translation {
  enum class Language { cuda, cpp, c };

  Language language;
  Product product;
  std::string name;
  std::string text;
  std::vector<std::string> include_dirs{};
  /// As for g++. They come last, and so win.
  std::vector<std::string> flags{};
  DeviceOptions device{};
  std::optional<PrecompiledHeader> precompiled{};  ///< It comes before the text.
};

struct Compiled {
  std::string log;
  /// Compiler::digest() gives this for as long as the object is up to date.
  std::string digest;
};

}  // namespace ferry::compiler
