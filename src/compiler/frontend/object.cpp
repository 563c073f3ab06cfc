#include "compiler/frontend/object.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/frontend/machine_code.hpp"
#include "compiler/passes/passes.hpp"

namespace ferry::compiler {
namespace {

/// Returns the best instruction level for this machine. Kernels give the same results at each
/// level.
std::string default_processor(const llvm::Triple& triple) {
  if (!triple.isX86()) return "generic";
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  const auto has_all = [&](std::initializer_list<const char*> names) {
    return llvm::all_of(names, [&](const char* name) { return features.lookup(name); });
  };
  if (!has_all({"avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "movbe"})) return "x86-64";
  return has_all({"avx512bw", "avx512cd", "avx512dq", "avx512vl"}) ? "x86-64-v4" : "x86-64-v3";
}

/// Gathers the errors that LLVM reports while this lives, such as those of the assembler.
class LlvmErrors {
 public:
  explicit LlvmErrors(llvm::LLVMContext& context) : context_(context) {
    context.setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo* info, void* text) {
          if (info->getSeverity() != llvm::DS_Error) return;
          llvm::raw_string_ostream stream(*static_cast<std::string*>(text));
          llvm::DiagnosticPrinterRawOStream printer(stream << "error: ");
          info->print(printer);
          stream << "\n";
        },
        &text_);
  }
  LlvmErrors(const LlvmErrors&) = delete;
  LlvmErrors& operator=(const LlvmErrors&) = delete;
  ~LlvmErrors() { context_.setDiagnosticHandlerCallBack(nullptr); }

  void throw_any() const {
    if (!text_.empty()) throw Refusal{text_};
  }

 private:
  llvm::LLVMContext& context_;
  std::string text_;
};

}  // namespace

std::unique_ptr<llvm::TargetMachine> make_target(const std::string& triple, std::string processor,
                                                 bool optimizes) {
  const llvm::Triple parsed(llvm::Triple::normalize(triple));
  std::string problem;
  const llvm::Target* const target = llvm::TargetRegistry::lookupTarget(parsed, problem);
  if (!target) throw Refusal{"error: " + problem + "\n"};
  if (processor.empty()) processor = default_processor(parsed);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  // A short loop that lies across two lines of the cache takes twice as long to fetch.
  options.LoopAlignment = 32;
  // Code that should be unreachable must not run on into the next function.
  options.TrapUnreachable = true;
  // Without fast-gather, LLVM would split each gather into a branch for every lane.
  std::string tuning = processor == "x86-64-v3" ? "+fast-gather" : "";
  // 16-byte atomics need cx16, which the higher levels include.
  if (processor == "x86-64") tuning = "+cx16";
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      parsed, processor, tuning, options, llvm::Reloc::PIC_, {},
      optimizes ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None));
}

void link_into(llvm::Module& module, const llvm::Module& other) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(other, stream);
  const LlvmErrors errors(module.getContext());
  llvm::Linker::linkModules(
      module, llvm::cantFail(llvm::parseBitcodeFile({bitcode, "device"}, module.getContext())));
  errors.throw_any();
}

void embed_sources(llvm::Module& module, const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw Refusal{path + ": error: " + file.getError().message() + "\n"};
  llvm::Constant* const bytes =
      llvm::ConstantDataArray::getString(module.getContext(), (*file)->getBuffer(), false);
  auto* const sources = new llvm::GlobalVariable(
      module, bytes->getType(), true, llvm::GlobalValue::PrivateLinkage, bytes, "ferry.sources");
  sources->setSection(".ferry_sources");
  sources->setAlignment(llvm::Align());
  llvm::appendToCompilerUsed(module, {sources});
}

bool has_assembler_includes(const llvm::Module& module) {
  std::string text = module.getModuleInlineAsm();
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const auto* const site = llvm::dyn_cast<llvm::CallBase>(&instruction);
          site && site->isInlineAsm())
        text += llvm::cast<llvm::InlineAsm>(site->getCalledOperand())->getAsmString();
    }
  }
  return llvm::StringRef(text).contains_insensitive(".inc");
}

void write_object(llvm::Module& module, llvm::TargetMachine& target, const std::string& path) {
  std::string faults = "error: Ferry's compiler has made invalid code:\n";
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(module, &stream))
    throw Refusal{faults};
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  const LlvmErrors errors(module.getContext());
  if (!error) {
    generate_machine_code(module, target, file);
    file.close();
    error = file.error();
    file.clear_error();
  }
  errors.throw_any();
  if (error) throw Refusal{path + ": error: " + error.message() + "\n"};
}

}  // namespace ferry::compiler
