#pragma once

#include "compiler/host_compiler.hpp"

namespace ferry::compiler {

/// Runs ferry-compiler, which makes CUDA C++ into an object for the CPU. Its C++ library and its
/// target are those of the host compiler, which links the object.
class CudaCompiler final : public Compiler {
 public:
  /// Throws Error::Kind::unavailable if Ferry was built without ferry-compiler.
  explicit CudaCompiler(const HostCompiler& host);

  /// Returns why ferry-compiler is unavailable, or an empty string if it is available.
  static std::string absence();

  std::string digest(const Translation& translation,
                     const std::filesystem::path& source) const override;
  Compiled compile(const Translation& translation, const std::filesystem::path& source,
                   const std::filesystem::path& object) const override;
  Words find_users_headers(const Translation& translation,
                           const std::filesystem::path& source) const override;

  /// Precompiles `header` with the translation's flags, or takes the result from the cache. The
  /// precompiled files go in `folder`.
  PrecompiledHeader precompile(const std::filesystem::path& header, Translation translation,
                               const std::filesystem::path& folder) const;

 private:
  struct Output {
    Words inputs;  ///< See frontend/inputs.hpp.
    std::string log;
  };

  Words clang_flags(const Translation& translation) const;
  Words options_for(const Translation& translation) const;
  Output run(const Translation& translation, const std::filesystem::path& source,
             const Words& more) const;
  std::string digest_of(const Translation& translation, const std::filesystem::path& source,
                        const Words& inputs) const;

  const HostCompiler& host_;
  Words wrappers_flags_;
  // The host compiler's GCC installation, such as /usr/lib/gcc/x86_64-linux-gnu/12. Empty if it has
  // none.
  std::filesystem::path gcc_folder_;
};

}  // namespace ferry::compiler
