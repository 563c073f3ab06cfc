// ferry-compiler: CUDA C++ to an object file for the CPU. compiler/cuda_compiler.cpp is its one
// user.
//
//   ferry-compiler [--ferry-OPTION...] -- CLANG_FLAG... SOURCE
//
// It prints what the compilation depends on (see inputs.hpp) to standard output, and its messages
// to standard error. With no --ferry-object or --ferry-precompile, it only preprocesses.
#include <clang/Basic/Version.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/thread.h>
#include <llvm/TargetParser/Host.h>
#include <unistd.h>

#include <set>

#include "compiler/frontend/generate.hpp"
#include "compiler/frontend/inputs.hpp"
#include "compiler/frontend/object.hpp"
#include "compiler/frontend/pipeline.hpp"

namespace ferry::compiler {
namespace {

namespace cl = llvm::cl;
using Words = std::vector<std::string>;

cl::opt<std::string> object_path("ferry-object", cl::desc("Where to write the object"));
cl::opt<std::string> sources_path("ferry-check",
                                  cl::desc("Make a checked build that quotes these sources"));
cl::opt<std::string> stem_to_write("ferry-precompile",
                                   cl::desc("Precompile a header, into STEM.host and STEM.device"));
cl::opt<std::string> stem_to_read("ferry-precompiled", cl::desc("Start from such a header"));
cl::opt<std::string> host_triple("ferry-target", cl::desc("The host's triple"),
                                 cl::init(llvm::sys::getDefaultTargetTriple()));
cl::opt<std::string> processor_name("ferry-processor",
                                    cl::desc("The processor that kernels are for"));
cl::opt<unsigned> architecture("ferry-arch", cl::desc("__CUDA_ARCH__"), cl::init(900));
cl::opt<std::size_t> most_bytes("ferry-limit", cl::desc("The most bytes once preprocessed"),
                                cl::init(SIZE_MAX));
cl::opt<bool> is_library_module("ferry-module", cl::desc("Kernels alone, with no host side"));
cl::opt<bool> may_leave_kernels_out("ferry-partial",
                                    cl::desc("With --ferry-check, have each kernel unchecked too"));
cl::opt<bool> is_relocatable("ferry-rdc", cl::desc("As nvcc's -rdc"));
cl::opt<bool> is_for_debugger("ferry-debug", cl::desc("As nvcc's -G"));
cl::opt<bool> fuses("ferry-fmad", cl::desc("As nvcc's -fmad"), cl::init(true));
cl::opt<bool> flushes("ferry-ftz", cl::desc("As nvcc's -ftz"));
cl::opt<bool> has_fast_math("ferry-fast-math",
                            cl::desc("The functions and division of --use_fast_math"));
cl::list<std::string> pass_names("ferry-passes", cl::CommaSeparated,
                                 cl::desc("Run only these on a file of IR, and print it"));
cl::list<std::string> clang_flags(cl::Positional, cl::OneOrMore,
                                  cl::desc("-- CLANG_FLAG... SOURCE"));

/// The state of one side's compilation. Each side has its own thread, LLVM context and target.
struct Work {
  explicit Work(Side which) : side(which) {
    settings = {target.get(),
                own_folder(),
                !sources_path.empty(),
                is_library_module,
                is_relocatable,
                is_for_debugger,
                fuses,
                flushes,
                has_fast_math,
                architecture,
                may_leave_kernels_out};
  }

  Words arguments() const {
    Words words{"--target=" + host_triple, "-U__CUDA_ARCH_LIST__",
                "-D__CUDA_ARCH_LIST__=" + std::to_string(architecture)};
    if (side == Side::device)
      words.insert(words.end(),
                   {"-U__CUDA_ARCH__", "-D__CUDA_ARCH__=" + std::to_string(architecture)});
    // These flags show the checker where each variable's life begins, and what the variable is
    // called.
    if (side == Side::device && settings.is_checked)
      words.insert(words.end(), {"-ftrivial-auto-var-init=zero", "-fno-discard-value-names"});
    words.insert(words.end(), clang_flags.begin(), clang_flags.end());
    // The caller's cache has already checked the precompiled header against its inputs.
    if (!stem_to_read.empty())
      words.insert(words.begin(), {"-include-pch", precompiled_file(stem_to_read), "-Xclang",
                                   "-fno-validate-pch"});
    // CMake would parse the output of -v, in which the lines of the two sides are interleaved.
    std::erase(words, "-v");
    return words;
  }

  std::string precompiled_file(const std::string& stem) const {
    return stem + (side == Side::host ? ".host" : ".device");
  }

  Side side;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> target =
      make_target(host_triple, processor_name,
                  (sources_path.empty() || may_leave_kernels_out) && !is_for_debugger);
  Settings settings;
  Generated generated;
  std::string refusal;
};

void preprocess(Work& work) {
  work.generated.clang = std::make_unique<Clang>(work.side, work.arguments());
  work.generated.inputs =
      find_inputs(*work.generated.clang, most_bytes).value_or("fact too large\n");
}

/// Exits if the preprocessed source is over the limit. A separate run of the preprocessor finds
/// that out far sooner than the parser would.
void end_if_too_large(const Work& work) {
  Clang clang(work.side, work.arguments());
  if (find_inputs(clang, most_bytes)) return;
  std::puts("\nfact too large");
  std::fflush(stdout);
  _exit(1);
}

void compile(Work& work) {
  work.generated =
      generate(work.side, work.arguments(), work.context, [&] { end_if_too_large(work); });
  llvm::Module* const module = work.generated.module.get();
  if (!module) return;
  if (work.side == Side::device) return compile_device_side(*module, work.settings);
  connect_host(*module, work.settings);
  optimize_host_side(work.generated);
}

/// Prints each diagnostic once, since both sides often give the same. Returns whether both
/// succeeded.
bool report(const std::vector<Work*>& sides) {
  std::set<std::string> said;
  for (const Work* const work : sides) {
    const std::unique_ptr<Clang>& clang = work->generated.clang;
    for (const std::string& message : clang ? clang->messages() : Words()) {
      if (said.insert(message).second) llvm::errs() << message;
    }
    llvm::errs() << work->refusal;
    if (!work->refusal.empty() || clang->instance().getDiagnostics().hasErrorOccurred())
      return false;
  }
  return true;
}

void finish(Work& device, Work& host) {
  llvm::Module& module = *(is_library_module ? device : host).generated.module;
  llvm::Module& kernels = *device.generated.module;
  // Give the device's side the host's PIE level, so that both can go into a shared library or
  // neither.
  const llvm::PIELevel::Level level =
      is_library_module ? llvm::PIELevel::Default : module.getPIELevel();
  kernels.setModuleFlag(llvm::Module::Max, "PIE Level", static_cast<std::uint32_t>(level));
  // A frame that is larger than a stack's guard would otherwise step over it.
  for (llvm::Function& function : kernels) {
    function.addFnAttr("probe-stack", "inline-asm");
    function.addFnAttr("stack-probe-size", std::to_string(ferry_sim::stack_guard_bytes / 2));
  }
  if (!is_library_module) link_into(module, kernels);
  hide_local_symbols(module, device.settings);
  if (!sources_path.empty()) embed_sources(module, sources_path);
  if (has_assembler_includes(module)) llvm::outs() << "fact the assembler reads files\n";
  write_object(module, *device.target, object_path);
}

void run_passes(Work& work) {
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseIRFile(clang_flags.front(), problem, work.context);
  if (!module)
    throw Refusal{"line " + std::to_string(problem.getLineNo()) + ": " +
                  problem.getMessage().str() + "\n"};
  for (const std::string& name : pass_names) {
    Pass* const pass = pass_named(name);
    if (!pass) throw Refusal{"there is no pass " + name + "\n"};
    pass(*module, work.settings);
  }
  if (llvm::verifyModule(*module, &llvm::errs()))
    throw Refusal{"the passes have made invalid code\n"};
  llvm::outs() << *module;
}

bool run(Work& device, Work& host) {
  if (!pass_names.empty()) return run_passes(device), true;
  const std::vector<Work*> sides =
      is_library_module ? std::vector{&device} : std::vector{&device, &host};
  std::vector<llvm::thread> threads;
  for (Work* const work : sides) {
    // Deep templates and long expressions need a deep stack.
    threads.emplace_back(std::optional(256U << 20), [work] {
      try {
        if (!stem_to_write.empty()) {
          work->generated =
              precompile(work->side, work->arguments(), work->precompiled_file(stem_to_write));
        } else {
          object_path.empty() ? preprocess(*work) : compile(*work);
        }
      } catch (const Refusal& refusal) {
        work->refusal = refusal.message;
      }
    });
  }
  for (llvm::thread& thread : threads) thread.join();
  llvm::outs() << "fact " << clang::getClangFullVersion() << " for "
               << device.target->getTargetCPU() << "\n";
  for (const Work* const work : sides) llvm::outs() << work->generated.inputs;
  if (!report(sides)) return false;
  if (!object_path.empty()) finish(device, host);
  return true;
}

}  // namespace
}  // namespace ferry::compiler

int main(int count, char** words) {
  using namespace ferry::compiler;
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  // The SLP vectoriser packs a shift beside another operation, with counts out of range in the
  // lanes that it drops. LLVM 22's x86 backend then lets those lanes into the result.
  cl::getRegisteredOptions()["vectorize-slp"]->addOccurrence(0, "vectorize-slp", "false");
  cl::ParseCommandLineOptions(count, words);
  // Exit without running destructors, since freeing clang's and LLVM's data would only cost time.
  const auto end = [](bool has_succeeded) {
    llvm::outs().flush();
    _exit(has_succeeded ? 0 : 1);
  };
  try {
    Work device(Side::device);
    Work host(Side::host);
    end(run(device, host));
  } catch (const Refusal& refusal) {
    llvm::errs() << refusal.message;
    end(false);
  }
}
