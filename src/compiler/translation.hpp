#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/disk_cache.hpp"

namespace ferry::compiler {

/// A program has a host side and links the CUDA runtime. A module is kernels alone, for the
/// library.
enum class Product { program, module };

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
};

struct Preprocessed {
  std::filesystem::path source;
  /// Covers every header that was found, by whatever route, the flags and the compiler. So it
  /// changes whenever the compiler's input does.
  CacheKey key;
  std::vector<std::string> headers;
  bool reads_more = false;  ///< The assembler will read a file, which the key does not cover.
};

struct Compiled {
  std::string log;
  /// False if the object depends on more than the preprocessed key covers.
  bool matches_key;
};

}  // namespace ferry::compiler
