#pragma once

#include "compiler/steps.hpp"
#include "core/disk_cache.hpp"

namespace ferry::compiler {

/// Compiles sources to object files. A failure throws Error::Kind::compile with the log, or
/// Error::Kind::unsupported with a one-line message.
class Compiler {
 public:
  virtual ~Compiler() = default;

  // Each of these first writes the translation's text to `source`.

  /// Runs the preprocessor, and returns a digest of the flags, the compiler and every header that
  /// was read, however it was found. So the digest changes whenever the compiler's input does.
  virtual std::string digest(const Translation& translation,
                             const std::filesystem::path& source) const = 0;
  /// Writes the object to `object`, and leaves any intermediate files beside `source`.
  virtual Compiled compile(const Translation& translation, const std::filesystem::path& source,
                           const std::filesystem::path& object) const = 0;
  /// Returns the included headers, except the system's, Ferry's and those in the folder of
  /// `source`.
  virtual Words find_users_headers(const Translation& translation,
                                   const std::filesystem::path& source) const = 0;
};

/// The machine's g++ or clang++, which compiles plain C and C++, and links.
class HostCompiler final : public Compiler {
 public:
  /// Uses the compiler `name`, else FERRY_CXX, else the first of c++, g++ and clang++ on the PATH.
  explicit HostCompiler(std::string name = {}, Build build = Build::plain);

  const std::string& path() const { return path_; }
  Build build() const { return build_; }
  /// Returns a string for cache keys that identifies this compiler, kind of build and copy of
  /// Ferry.
  std::string identity() const;
  /// If the compiler is a wrapper such as mpicxx, returns the flags by which it finds MPI's
  /// headers.
  Words wrappers_flags() const;
  /// Returns a description of the tools that a link would run, for use in a cache key.
  std::string describe_toolchain() const;

  std::string digest(const Translation& translation,
                     const std::filesystem::path& source) const override;
  Compiled compile(const Translation& translation, const std::filesystem::path& source,
                   const std::filesystem::path& object) const override;
  Words find_users_headers(const Translation& translation,
                           const std::filesystem::path& source) const override;
  /// The preprocessor's output.
  std::string expand(const Translation& translation, const std::filesystem::path& source) const;

  /// Returns a copy of a checked object whose calls to the C library go to the checker's hooks.
  /// This is for an object that will be linked without wrap_flag().
  std::string with_calls_hooked(std::string_view object) const;
  /// `inputs` are objects, libraries and flags, in the linker's order. Returns the warnings.
  std::string link(Product product, const Words& inputs, const std::filesystem::path& output) const;

 private:
  struct Preprocessed {
    std::string digest;
    Words headers;
    bool reads_more;  ///< The assembler will read a file, which the digest does not cover.
  };

  Preprocessed preprocess(const Translation& translation,
                          const std::filesystem::path& source) const;
  Words command_for(const Translation& translation) const;

  std::string path_;
  bool is_clang_;
  Build build_;
};

}  // namespace ferry::compiler
