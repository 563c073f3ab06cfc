#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/rewrite.hpp"
#include "core/disk_cache.hpp"

namespace ferry::compiler {

/// __CUDA_ARCH__, unless a flag names an architecture.
constexpr int default_architecture = 900;

struct Translation {
  enum class Language { cuda, cpp, c };

  Language language;
  Product product;
  std::string name;
  std::string text;
  std::vector<std::string> include_dirs{};
  /// For the host compiler. They come last, and so win.
  std::vector<std::string> flags{};
  int architecture = default_architecture;
};

struct Preprocessed {
  std::filesystem::path source;
  std::string host;    ///< Empty for a module, which has no host side.
  std::string device;  ///< Empty unless the language is CUDA C++.
  std::string log;
  /// Covers these texts, the flags and the compiler. The texts show every header that was found,
  /// by whatever route, so the key changes whenever the compiler's input does.
  CacheKey key;
};

/// The machine's C++ compiler, g++ or clang++, as a compiler of CUDA C++ for the CPU. A failure
/// throws Error::Kind::compile with the log, or Error::Kind::unsupported with one line.
class HostCompiler {
 public:
  /// `name`, else FERRY_CXX, else the first of c++, g++ and clang++ on the PATH.
  explicit HostCompiler(std::string name = {}, Build build = Build::plain);

  /// Tells this compiler, this kind of build and this copy of Ferry from any other.
  std::string identity() const;

  /// Runs the preprocessor on the translation's text, which it first writes to `source`.
  Preprocessed preprocess(const Translation& translation,
                          const std::filesystem::path& source) const;

  struct Compiled {
    std::string log;
    std::vector<std::string> kernel_names;
    /// False if the object depends on more than the preprocessed text's key covers.
    bool matches_key;
  };

  /// Leaves its other files beside the source.
  Compiled compile(const Translation& translation, const Preprocessed& preprocessed,
                   const std::filesystem::path& object) const;

  /// Those that are neither the system's nor Ferry's, nor beside `source`, which it writes first.
  std::vector<std::string> find_users_headers(const Translation& translation,
                                              const std::filesystem::path& source) const;

  /// `inputs` are objects, libraries and flags, in the linker's order. Returns the warnings.
  std::string link(Product product, const std::vector<std::string>& inputs,
                   const std::filesystem::path& output) const;

 private:
  std::vector<std::string> command_for(const Translation& translation) const;

  std::string path_;
  bool is_clang_;
  Build build_;
};

}  // namespace ferry::compiler
