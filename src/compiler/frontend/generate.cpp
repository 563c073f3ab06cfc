#include "compiler/frontend/generate.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "compiler/frontend/cast_alignment.hpp"
#include "compiler/frontend/cccl.hpp"
#include "compiler/frontend/describe.hpp"
#include "compiler/frontend/inputs.hpp"
#include "compiler/frontend/leniency.hpp"
#include "compiler/frontend/menders.hpp"

namespace ferry::compiler {
namespace {

using namespace clang;

/// Gives access to the protected flag with which clang lets a target have 16-byte floats.
struct WideFloats : TargetInfo {
  static constexpr bool TargetInfo::*switch_on = &WideFloats::HasFloat128;
};

/// One of clang's actions, which reads the source as nvcc would.
template <class Action>
class AsNvcc : public Action {
 public:
  explicit AsNvcc(Generated& generated, auto... more) : Action(more...), result(generated) {}

 protected:
  bool BeginInvocation(CompilerInstance& instance) override {
    if (!instance.getLangOpts().CUDAIsDevice) {
      instance.getFrontendOpts().SkipFunctionBodies = true;
      // The host's side skips the bodies of device code, so only the device's side can tell what is
      // unused.
      instance.getDiagnostics().setSeverityForGroup(diag::Flavor::WarningOrError, "unused",
                                                    diag::Severity::Ignored);
      return true;
    }
    // Clang would give the device a long double of 8 bytes, and so other layouts than the host's.
    const TargetInfo& host = *instance.getAuxTarget();
    TargetInfo& device = instance.getTarget();
    device.LongDoubleWidth = host.LongDoubleWidth;
    device.LongDoubleAlign = host.LongDoubleAlign;
    device.LongDoubleFormat = host.LongDoubleFormat;
    device.*WideFloats::switch_on = true;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& instance,
                                                 StringRef file) override {
    record_inputs(instance.getPreprocessor(), result.inputs);
    adapt_macros_for_cccl(instance.getPreprocessor());
    ignore_unroll_pragmas(instance.getPreprocessor());
    if (instance.getLangOpts().CUDAIsDevice) accept_names_in_ptx(instance.getPreprocessor());
    auto consumers = make_menders(instance.getLangOpts().CUDAIsDevice ? Side::device : Side::host);
    // A checked build needs the aligner on its device side, which is recognised by its zero-filled
    // variables.
    if (instance.getLangOpts().CUDAIsDevice &&
        instance.getLangOpts().getTrivialAutoVarInit() == LangOptions::TrivialAutoVarInitKind::Zero)
      consumers.push_back(make_cast_aligner());
    consumers.push_back(Action::CreateASTConsumer(instance, file));
    if (!consumers.back()) return nullptr;
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  Generated& result;
};

class GenerateAction final : public AsNvcc<EmitLLVMOnlyAction> {
 public:
  GenerateAction(Generated& generated, llvm::LLVMContext& context, std::function<void()> on_large)
      : AsNvcc(generated, &context), on_large_(std::move(on_large)) {}

 protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& instance,
                                                 StringRef file) override {
    watch_size(instance.getPreprocessor(), on_large_);
    return AsNvcc::CreateASTConsumer(instance, file);
  }

  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred()) return;
    result.module = takeModule();
    if (!result.module) return;
    describe_declarations(*result.module, *getCodeGenerator());
    if (second_try.shows_device_functions && !getCompilerInstance().getLangOpts().CUDAIsDevice &&
        uses_device_functions(*result.module, *getCodeGenerator()))
      result.module.reset();
  }

 private:
  std::function<void()> on_large_;
};

/// Gives device code the same debug information as host code. Clang's driver reduces it for a GPU.
void choose_debug_info(CodeGenOptions& options, const std::vector<std::string>& arguments) {
  const bool is_full = llvm::any_of(arguments, [](StringRef flag) {
    return llvm::is_contained({"-g", "-g2", "-g3"}, flag) || flag.starts_with("-ggdb");
  });
  options.setDebugInfo(is_full ? llvm::codegenoptions::DebugInfoConstructor
                               : llvm::codegenoptions::DebugLineTablesOnly);
  options.DwarfVersion = 5;
}

Generated generate_once(Side side, const std::vector<std::string>& arguments,
                        llvm::LLVMContext& context, std::function<void()> on_large = {}) {
  Generated result{std::make_unique<Clang>(side, arguments), nullptr, ""};
  CompilerInstance& instance = result.clang->instance();
  if (side == Side::device) choose_debug_info(instance.getCodeGenOpts(), arguments);
  for (const auto& [name, file] : second_try.edited_files) {
    instance.getPreprocessorOpts().addRemappedFile(
        name, llvm::MemoryBuffer::getMemBufferCopy(file.result(), name).release());
  }
  if (second_try.zeroes_locals)
    instance.getLangOpts().setTrivialAutoVarInit(LangOptions::TrivialAutoVarInitKind::Zero);
  GenerateAction action(result, context, std::move(on_large));
  instance.ExecuteAction(action);
  return result;
}

}  // namespace

Generated generate(Side side, const std::vector<std::string>& arguments, llvm::LLVMContext& context,
                   const std::function<void()>& on_large) {
  Generated first = generate_once(side, arguments, context, on_large);
  if (first.module) return first;
  second_try.has_begun = true;
  second_try.inlines_two_sided_functions = first.clang->has_said(diag::err_ref_bad_target);
  if (second_try.inlines_two_sided_functions || !second_try.edited_files.empty()) {
    first = generate_once(side, arguments, context);
    if (first.module) return first;
  }
  second_try.shows_device_functions = true;
  std::vector<std::string> lenient = arguments;
  // This is clang's only way to let a cast cut a pointer down to an int.
  if (first.clang->has_said(diag::err_bad_reinterpret_cast_small_int))
    lenient.insert(lenient.end(), {"-Xclang", "-fms-extensions"});
  // nvcc may not read the body of a template that is never used, and libraries have typos in those.
  if (first.clang->has_said(diag::err_undeclared_var_use) ||
      first.clang->has_said(diag::err_undeclared_var_use_suggest))
    lenient.insert(lenient.end(), {"-Xclang", "-fdelayed-template-parsing"});
  Generated last = generate_once(side, lenient, context);
  const auto errors_of = [](const Generated& each) {
    return each.clang->instance().getDiagnostics().getNumErrors();
  };
  const bool has_fewer_errors = errors_of(last) != 0 && errors_of(last) < errors_of(first);
  return std::move(last.module || has_fewer_errors ? last : first);
}

Generated precompile(Side side, const std::vector<std::string>& arguments,
                     const std::string& file) {
  Generated result{std::make_unique<Clang>(side, arguments), nullptr, ""};
  CompilerInstance& instance = result.clang->instance();
  instance.getFrontendOpts().OutputFile = file;
  instance.getLangOpts().PCHInstantiateTemplates = true;
  // If an -include were applied here, clang would skip it in the runs that use this header.
  instance.getPreprocessorOpts().Includes.clear();
  AsNvcc<GeneratePCHAction> action(result);
  instance.ExecuteAction(action);
  return result;
}

void optimize_host_side(Generated& host) {
  CompilerInstance& instance = host.clang->instance();
  CodeGenOptions& options = instance.getCodeGenOpts();
  options.DisableLLVMPasses = false;
  emitBackendOutput(instance, options, instance.getTarget().getDataLayoutString(),
                    host.module.get(), Backend_EmitNothing, instance.getVirtualFileSystemPtr(),
                    nullptr);
}

}  // namespace ferry::compiler
