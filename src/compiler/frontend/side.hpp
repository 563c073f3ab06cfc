#pragma once

#include <clang/Frontend/CompilerInstance.h>

#include <memory>
#include <string>
#include <vector>

namespace ferry::compiler {

enum class Side { host, device };

/// One run of clang over one side of a CUDA source.
class Clang {
 public:
  /// `arguments` are for clang's driver, and name the source. Unknown -f and -m options, such as
  /// some of g++'s, are ignored. Throws a Refusal if the other arguments are invalid.
  Clang(Side side, const std::vector<std::string>& arguments);
  Clang(const Clang&) = delete;
  Clang& operator=(const Clang&) = delete;

  clang::CompilerInstance& instance() { return *instance_; }
  /// The diagnostics so far, each with its notes.
  const std::vector<std::string>& messages() const { return messages_; }
  bool has_said(unsigned diagnostic) const { return llvm::is_contained(said_, diagnostic); }

 private:
  class Collector;

  std::vector<std::string> messages_;
  std::vector<unsigned> said_;
  std::unique_ptr<clang::CompilerInstance> instance_;
};

/// The folder of this program, which also has clang's headers and the bitcode.
std::string own_folder();

}  // namespace ferry::compiler
