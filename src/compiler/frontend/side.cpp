#include "compiler/frontend/side.hpp"

#include <clang/Basic/DiagnosticDriver.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/frontend/leniency.hpp"
#include "compiler/passes/passes.hpp"
#include "source/system_headers.hpp"

namespace ferry::compiler {
namespace {

using namespace clang;
using Words = std::vector<std::string>;

Words driver_arguments(Side side, const Words& given) {
  Words words{"-resource-dir=" + own_folder() + "/clang", "-xcuda",
              // Nothing of a toolkit's is used, or even looked for.
              "-nocudainc", "-nocudalib", "--cuda-path=/dev/null", "--cuda-gpu-arch=sm_90",
              "--cuda-feature=+ptx87",
              // The SDK version decides which runtime calls a launch uses. A launch from a kernel
              // needs -fgpu-rdc.
              "-Xclang", "-target-sdk-version=12.9", "-fgpu-rdc", "-cuid=ferry",
              // Programs come to rely on what nvcc forgives: type punning, a missing return, an
              // empty loop that never ends, an argument that is never set.
              "-fno-strict-aliasing", "-fno-strict-return", "-fno-finite-loops",
              "-fno-delete-null-pointer-checks", "-Xclang", "-no-enable-noundef-analysis"};
  words.insert(words.end(), given.begin(), given.end());
  if (side == Side::host) {
    // nvcc leaves host code unoptimised, where a signed overflow wraps round.
    words.insert(words.end(), {"--cuda-host-only", "-fwrapv"});
    return words;
  }
  words.insert(words.end(),
               {"--cuda-device-only", "-O1", "-Xclang", "-disable-lifetime-markers",
                // Ferry's passes give arithmetic the GPU's results. For that, casts must saturate,
                // and math functions and printf must stay calls.
                "-fno-fast-math", "-ffp-contract=fast", "-fno-strict-float-cast-overflow",
                "-fmath-errno", "-fno-builtin-printf", "-fno-builtin-memcpy", "-fno-builtin-memset",
                "-fcomplex-arithmetic=improved", "-U_FORTIFY_SOURCE"});
  return words;
}

/// The machine's files, less those of a CUDA toolkit, which may lie among the system's headers.
class WithoutToolkit final : public llvm::vfs::ProxyFileSystem {
 public:
  WithoutToolkit() : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (file && source::is_toolkit_header(path.str())) return std::errc::no_such_file_or_directory;
    return file;
  }
};

/// Keeps the driver's errors, but for those about options of g++'s that only tune its code.
class DriverErrors final : public DiagnosticConsumer {
 public:
  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    const bool is_unknown = llvm::is_contained<unsigned>(
        {diag::err_drv_unknown_argument, diag::err_drv_unknown_argument_with_suggestion,
         diag::err_drv_unsupported_opt, diag::err_drv_unsupported_opt_for_target},
        diagnostic.getID());
    const bool only_tunes = message.str().contains("'-f") || message.str().contains("'-m");
    if (level >= DiagnosticsEngine::Error && !(is_unknown && only_tunes))
      text += "error: " + message.str().str() + "\n";
  }

  std::string text;
};

std::shared_ptr<CompilerInvocation> make_invocation(Side side, const Words& given) {
  const Words words = driver_arguments(side, given);
  // The invocation copies every argument but the program's name, which has to outlive it.
  static const std::string program = own_folder() + "/clang++";
  std::vector<const char*> pointers{program.c_str()};
  for (const std::string& word : words) pointers.push_back(word.c_str());
  DriverErrors errors;
  DiagnosticOptions unused;
  CreateInvocationOptions options;
  options.Diags =
      llvm::makeIntrusiveRefCnt<DiagnosticsEngine>(DiagnosticIDs::create(), unused, &errors, false);
  options.RecoverOnError = true;
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(pointers, options);
  if (!invocation || !errors.text.empty()) throw Refusal{errors.text};
  return invocation;
}

}  // namespace

class Clang::Collector final : public TextDiagnosticPrinter {
 public:
  Collector(Clang& owner, DiagnosticOptions& options,
            std::unique_ptr<std::string> text = std::make_unique<std::string>())
      : TextDiagnosticPrinter(*new llvm::raw_string_ostream(*text), options, true),
        owner_(owner),
        text_(std::move(text)) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    if (level != DiagnosticsEngine::Note || owner_.messages_.empty())
      owner_.messages_.emplace_back();
    owner_.messages_.back() += std::exchange(*text_, {});
    find_missing_keyword(diagnostic);
    owner_.said_.push_back(diagnostic.getID());
  }

 private:
  Clang& owner_;
  std::unique_ptr<std::string> text_;
};

Clang::Clang(Side side, const Words& arguments)
    : instance_(std::make_unique<CompilerInstance>(make_invocation(side, arguments))) {
  // Ferry's passes run before LLVM's, and the front end still needs the AST once the IR is made.
  instance_->getCodeGenOpts().DisableLLVMPasses = true;
  instance_->getCodeGenOpts().ClearASTBeforeBackend = false;
  // The precompiled header was made with the same -D flags, and already has those macros' final
  // state.
  if (PreprocessorOptions& options = instance_->getPreprocessorOpts();
      !options.ImplicitPCHInclude.empty())
    options.Macros.clear();
  instance_->getDiagnosticOpts().ShowColors = false;
  instance_->setVerboseOutputStream(llvm::nulls());
  instance_->createVirtualFileSystem(llvm::makeIntrusiveRefCnt<WithoutToolkit>());
  instance_->createDiagnostics(new Collector(*this, instance_->getDiagnosticOpts()));
  soften_diagnostics(instance_->getDiagnostics());
}

std::string own_folder() {
  return llvm::sys::path::parent_path(llvm::sys::fs::getMainExecutable(nullptr, nullptr)).str();
}

}  // namespace ferry::compiler
