#include "compiler/frontend/inputs.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/xxhash.h>

#include <ctime>

#include "compiler/frontend/cccl.hpp"

namespace ferry::compiler {
namespace {

using namespace clang;

class InputRecorder final : public PPCallbacks {
 public:
  InputRecorder(Preprocessor& preprocessor, std::string& inputs)
      : preprocessor_(preprocessor), inputs_(inputs) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID, SourceLocation) override {
    const SourceManager& sources = preprocessor_.getSourceManager();
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    if (reason == LexedFileChangeReason::EnterFile && entry)
      add_file(isSystem(kind) ? "system " : "file ", entry->getName(), sources.getBufferData(file));
  }

  void EmbedDirective(SourceLocation, StringRef, bool, OptionalFileEntryRef file,
                      const LexEmbedParametersResult&) override {
    if (!file) return;
    if (const auto bytes = preprocessor_.getFileManager().getBufferForFile(*file))
      add_file("file ", file->getName(), (*bytes)->getBuffer());
  }

  void HasInclude(SourceLocation, StringRef, bool, OptionalFileEntryRef file,
                  SrcMgr::CharacteristicKind) override {
    inputs_ += file ? "fact found\n" : "fact absent\n";
  }
  void HasEmbed(SourceLocation, StringRef, bool, OptionalFileEntryRef file) override {
    inputs_ += file ? "fact found\n" : "fact absent\n";
  }

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange,
                    const MacroArgs*) override {
    if (macro.getMacroInfo()->isBuiltinMacro() &&
        llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"},
                           name.getIdentifierInfo()->getName()))
      inputs_ += "fact time " + std::to_string(std::time(nullptr)) + "\n";
  }

 private:
  void add_file(StringRef kind, StringRef path, StringRef bytes) {
    const llvm::XXH128_hash_t digest = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
    inputs_ += (kind + llvm::utohexstr(digest.high64) + "-" + llvm::utohexstr(digest.low64) + " " +
                path + "\n")
                   .str();
  }

  Preprocessor& preprocessor_;
  std::string& inputs_;
};

class SizeWatcher final : public PPCallbacks {
 public:
  SizeWatcher(const SourceManager& sources, std::function<void()> on_large)
      : sources_(sources), on_large_(std::move(on_large)) {}

  /// The source manager's offsets grow by the bytes of each file and of each expansion.
  void MacroExpands(const Token&, const MacroDefinition&, SourceRange, const MacroArgs*) override {
    constexpr unsigned large_bytes = 32U << 20;
    if (on_large_ && sources_.getNextLocalOffset() > large_bytes) std::exchange(on_large_, {})();
  }
  void LexedFileChanged(FileID, LexedFileChangeReason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    MacroExpands({}, {}, {}, nullptr);
  }

 private:
  const SourceManager& sources_;
  std::function<void()> on_large_;
};

/// Runs only the preprocessor. It is an ASTFrontendAction so that it loads a precompiled header.
class InputFinder final : public ASTFrontendAction {
 public:
  explicit InputFinder(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  std::string inputs;
  bool is_too_large = false;

 protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    record_inputs(preprocessor, inputs);
    adapt_macros_for_cccl(preprocessor);
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    std::size_t bytes = 0;
    Token token{};
    do {
      preprocessor.Lex(token);
      bytes += token.isAnnotation() ? 1 : token.getLength() + 1;
      is_too_large = bytes > most_bytes_;
    } while (token.isNot(tok::eof) && !is_too_large);
  }

 private:
  std::size_t most_bytes_;
};

}  // namespace

void record_inputs(Preprocessor& preprocessor, std::string& inputs) {
  preprocessor.addPPCallbacks(std::make_unique<InputRecorder>(preprocessor, inputs));
}

void watch_size(Preprocessor& preprocessor, std::function<void()> on_large) {
  preprocessor.addPPCallbacks(
      std::make_unique<SizeWatcher>(preprocessor.getSourceManager(), std::move(on_large)));
}

std::optional<std::string> find_inputs(Clang& clang, std::size_t most_bytes) {
  InputFinder finder(most_bytes);
  clang.instance().ExecuteAction(finder);
  return finder.is_too_large ? std::nullopt : std::optional(finder.inputs);
}

}  // namespace ferry::compiler
