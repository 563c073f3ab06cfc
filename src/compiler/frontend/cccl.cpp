#include "compiler/frontend/cccl.hpp"

#include <clang/Lex/Preprocessor.h>

#include <array>

#include "compiler/passes/passes.hpp"

namespace ferry::compiler {
namespace {

using namespace clang;

class MacroSwitch final : public PPCallbacks {
 public:
  explicit MacroSwitch(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    const OptionalFileEntryRef entry = preprocessor_.getSourceManager().getFileEntryRefForID(file);
    const bool is_inside = entry && is_cccl_header(entry->getName());
    if (std::exchange(is_inside_, is_inside) == is_inside) return;
    const SourceLocation place = preprocessor_.getSourceManager().getLocForStartOfFile(file);
    for (auto& [name, outside] : macros_) {
      IdentifierInfo* const identifier = preprocessor_.getIdentifierInfo(name);
      if (is_inside) outside = preprocessor_.getMacroInfo(identifier);
      // __CUDA_ARCH_LIST__ stays lowered outside CCCL. It is part of the names of CCCL's
      // namespaces, which a program may open through a macro.
      if (!outside || (!is_inside && name == "__CUDA_ARCH_LIST__")) continue;
      if (MacroInfo* const macro = is_inside ? for_cccl(*outside, place) : outside) {
        preprocessor_.appendDefMacroDirective(identifier, macro, place);
      } else {
        auto* const room = preprocessor_.getPreprocessorAllocator().Allocate<UndefMacroDirective>();
        preprocessor_.appendMacroDirective(identifier, std::construct_at(room, place));
      }
    }
  }

  /// Defines _CCCL_HOST as empty. CCCL puts it on deduction guides, where clang allows no __host__,
  /// and a function is a host function by default anyway.
  void MacroDefined(const Token& name, const MacroDirective*) override {
    if (name.getIdentifierInfo()->getName() == "_CCCL_HOST")
      preprocessor_.appendDefMacroDirective(name.getIdentifierInfo(),
                                            preprocessor_.AllocateMacroInfo(name.getLocation()));
  }

 private:
  /// Returns the definition that CCCL should see, or null to undefine the macro. That hides
  /// __NVCC__, which is recognised by its value, 1.
  MacroInfo* for_cccl(MacroInfo& macro, SourceLocation place) {
    unsigned number = 0;
    if (macro.getNumTokens() != 1 ||
        StringRef(preprocessor_.getSpelling(macro.tokens()[0])).getAsInteger(10, number) ||
        number == 1)
      return nullptr;
    if (number <= newest_for_cccl) return &macro;
    Token token = macro.tokens()[0];
    preprocessor_.CreateString(std::to_string(newest_for_cccl), token);
    MacroInfo* const lowered = preprocessor_.AllocateMacroInfo(place);
    lowered->setTokens(token, preprocessor_.getPreprocessorAllocator());
    lowered->setDefinitionEndLoc(place);
    return lowered;
  }

  Preprocessor& preprocessor_;
  std::array<std::pair<StringRef, MacroInfo*>, 3> macros_{
      {{"__NVCC__", {}}, {"__CUDA_ARCH__", {}}, {"__CUDA_ARCH_LIST__", {}}}};
  bool is_inside_ = false;
};

}  // namespace

bool is_cccl_header(StringRef path) {
  const StringRef name = path.rsplit("/ferry/sim/include/").second;
  return llvm::is_contained({"cub", "cuda", "nv", "thrust"}, name.split('/').first);
}

void adapt_macros_for_cccl(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<MacroSwitch>(preprocessor));
}

}  // namespace ferry::compiler
