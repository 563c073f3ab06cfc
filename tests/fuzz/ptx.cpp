// libFuzzer's way into inline PTX. Any text must either be refused or become valid IR.
#include "compiler/ptx/ptx.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Verifier.h>

#include <cstdlib>

namespace {

/// As clang hands it to LLVM. Only %0 to %9 are operands, since clang refuses one that is not
/// there.
std::string as_template(llvm::StringRef text) {
  std::string spelled;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 1 < text.size() && std::isdigit(text.bytes_begin()[at + 1])) {
      spelled += {'$', '{', text[++at], '}'};
    } else {
      spelled.append(text[at] == '$' ? 2 : 1, text[at]);
    }
  }
  return spelled;
}

/// A function that is one asm statement. %0 to %4 are its outputs, and %5 to %9 its inputs.
void add_function(llvm::Module& module, llvm::StringRef text) {
  llvm::IRBuilder<> builder(module.getContext());
  const std::vector<llvm::Type*> types{builder.getInt32Ty(), builder.getInt64Ty(),
                                       builder.getInt16Ty(), builder.getFloatTy(),
                                       builder.getDoubleTy()};
  auto* const type =
      llvm::FunctionType::get(llvm::StructType::get(module.getContext(), types), types, false);
  auto* const function =
      llvm::Function::Create(type, llvm::Function::ExternalLinkage, "statement", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  builder.CreateRet(builder.CreateCall(
      llvm::InlineAsm::get(type, as_template(text), "=r,=l,=h,=f,=d,r,l,h,f,d", true),
      llvm::SmallVector<llvm::Value*>(llvm::make_pointer_range(function->args()))));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ferry::compiler;
  llvm::LLVMContext context;
  llvm::Module module("input", context);

  add_function(module, {reinterpret_cast<const char*>(data), size});
  try {
    lower_ptx(module, {.bitcode_folder = BITCODE_FOLDER});
  } catch (const Refusal&) {
    return 0;
  }
  if (llvm::verifyModule(module, &llvm::errs())) std::abort();
  return 0;
}
