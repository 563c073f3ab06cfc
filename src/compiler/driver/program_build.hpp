#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "compiler/cuda_compiler.hpp"
#include "compiler/driver/nvcc_flags.hpp"
#include "source/unit.hpp"

namespace ferry::compiler {

/// Reads a request's sources once, and compiles and links them. Results are cached, and the
/// compilers' warnings go to standard error.
class ProgramBuild {
 public:
  struct Source {
    source::Unit unit;
    Translation::Language language;
  };

  explicit ProgramBuild(BuildRequest request);
  ProgramBuild(const ProgramBuild&) = delete;
  ProgramBuild& operator=(const ProgramBuild&) = delete;

  const std::deque<Source>& sources() const { return sources_; }
  const std::string& linker() const { return compiler_.path(); }
  bool links_opencl() const { return request_.links_opencl; }

  /// Returns the headers that the source may include, except the system's, for a Makefile's rules.
  std::vector<std::string> headers_of(const Source& source) const;

  /// Gives the bytes of an object that any linker can take.
  std::string object_of(const Source& source) const;
  /// Gives the bytes of the program.
  std::string link() const;

 private:
  struct Object {
    std::string bytes;
    std::string digest;
  };

  CacheKey key_of(const Source& source, const Translation& translation) const;
  Object compile(const Source& source) const;
  bool has_common_header(const Source& source) const;
  const Compiler& compiler_for(const Source& source) const;
  std::vector<Object> compile_all() const;
  std::vector<std::string> flags_for(Translation::Language language) const;
  Translation translation_of(const Source& source, const TemporaryFolder& scratch) const;
  std::optional<CacheKey> program_key(const std::vector<Object>& objects) const;
  std::string link_afresh(const std::vector<Object>& objects) const;

  BuildRequest request_;
  HostCompiler compiler_;
  std::optional<CudaCompiler> cuda_compiler_;
  std::optional<TemporaryFolder> precompiled_folder_;
  std::optional<PrecompiledHeader> precompiled_;
  DiskCache cache_{"programs"};
  std::deque<Source> sources_;
};

/// Writes the program atomically, with the permissions that a linker would give it.
void write_program(const std::filesystem::path& path, std::string_view bytes);

}  // namespace ferry::compiler
