// link_libc and link_threads bring in what a module uses of the bitcode in
// sdk/cuda/device/bitcode/. With fast math, a function that has a fast form becomes that.
//
//   call float @sinf.device(float %x)    call float @ferry_libc_sinf(float %x)
//                                        call float @ferry_libc___sinf(float %x)    ; fast
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/passes/ir.hpp"
#include "compiler/passes/symbols.hpp"

namespace ferry::compiler {
namespace {

std::unique_ptr<Module> open_library(const Module& user, const Settings& settings,
                                     const char* name) {
  const std::string path = settings.bitcode_folder + "/" + name;
  SMDiagnostic problem;
  std::unique_ptr<Module> library = getLazyIRFileModule(path, problem, user.getContext());
  if (!library) throw Refusal{path + ": error: " + problem.getMessage().str() + "\n"};
  library->setTargetTriple(user.getTargetTriple());
  return library;
}

void link_library(Module& module, std::unique_ptr<Module> library) {
  Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded,
                      [](Module& linked, const StringSet<>& names) {
                        for (const auto& name : names) {
                          auto* const symbol =
                              cast<GlobalObject>(linked.getNamedValue(name.first()));
                          symbol->setLinkage(GlobalValue::InternalLinkage);
                          symbol->setComdat(nullptr);
                        }
                      });
}

/// A `long double` is a double on a GPU, so each call of sinl, say, becomes sin with conversions.
void call_in_double(Function& wide, Function& narrow) {
  for (CallInst* const site : calls_of(*wide.getParent(), wide.getName())) {
    IRBuilder<> builder(site);
    const auto convert = [&](Value* value, Type* type) {
      return type->isFloatingPointTy() ? builder.CreateFPCast(value, type) : value;
    };
    SmallVector<Value*> arguments;
    for (const Argument& parameter : narrow.args())
      arguments.push_back(convert(site->getArgOperand(parameter.getArgNo()), parameter.getType()));
    replace(*site, convert(builder.CreateCall(&narrow, arguments), site->getType()));
  }
}

}  // namespace

void link_libc(Module& module, const Settings& settings) {
  std::unique_ptr<Module> library = open_library(module, settings, "libc.bc");
  const auto declare = [&](const Twine& name) -> Function* {
    const Function* const defined = library->getFunction(("ferry_libc_" + name).str());
    if (!defined) return nullptr;
    return cast<Function>(
        module.getOrInsertFunction(defined->getName(), defined->getFunctionType()).getCallee());
  };
  for (Function* const function : to_vector(make_pointer_range(module))) {
    if (!function->isDeclaration() || is_ferrys(*function)) continue;
    const StringRef name = without_device_suffix(function->getName());
    Function* found = settings.has_fast_math ? declare("__" + name) : nullptr;
    if (!found) found = declare(name);
    if (found) {
      replace(*function, *found);
    } else if (name.ends_with("l") && function->getReturnType()->isFloatingPointTy()) {
      if (Function* const narrow = declare(name.drop_back())) call_in_double(*function, *narrow);
    }
  }
  link_library(module, std::move(library));
}

void link_bitcode(Module& module, const Settings& settings, const char* name) {
  link_library(module, open_library(module, settings, name));
}

void link_threads(Module& module, const Settings& settings) {
  link_bitcode(module, settings, "threads.bc");
}

}  // namespace ferry::compiler
