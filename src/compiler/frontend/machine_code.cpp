#include "compiler/frontend/machine_code.hpp"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>

namespace ferry::compiler {
namespace {

/// In a shared library, threadIdx and shared memory are found by a call of __tls_get_addr. LLVM 22
/// assumes that the call preserves the registers that AVX-512 added, and keeps arguments there. But
/// a thread's first such call runs malloc and memset, which use those registers. This pass makes it
/// clobber the same registers as any other call.
class ClobberAroundTlsCalls final : public llvm::MachineFunctionPass {
 public:
  ClobberAroundTlsCalls() : MachineFunctionPass(id) {}

 protected:
  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    const llvm::TargetSubtargetInfo& processor = function.getSubtarget();
    bool has_changed = false;
    for (llvm::MachineBasicBlock& block : function) {
      for (llvm::MachineInstr& instruction : block) {
        const llvm::StringRef name = processor.getInstrInfo()->getName(instruction.getOpcode());
        if (name != "TLS_addr64" && name != "TLS_base_addr64") continue;
        instruction.addOperand(llvm::MachineOperand::CreateRegMask(
            processor.getRegisterInfo()->getCallPreservedMask(function, llvm::CallingConv::C)));
        has_changed = true;
      }
    }
    return has_changed;
  }

 private:
  static inline char id = 0;
};

}  // namespace

void generate_machine_code(llvm::Module& module, llvm::TargetMachine& target,
                           llvm::raw_pwrite_stream& file) {
  // These are the steps of addPassesToEmitFile, which has no place for another pass.
  llvm::legacy::PassManager passes;
  llvm::TargetPassConfig* const steps = target.createPassConfig(passes);
  auto* const machine = new llvm::MachineModuleInfoWrapperPass(&target);
  steps->setDisableVerify(true);
  steps->insertPass(&llvm::FinalizeISelID, new ClobberAroundTlsCalls);
  passes.add(steps);
  passes.add(machine);
  steps->addISelPasses();
  steps->addMachinePasses();
  steps->setInitialized();
  target.addAsmPrinter(passes, file, nullptr, llvm::CodeGenFileType::ObjectFile,
                       machine->getMMI().getContext());
  passes.add(llvm::createFreeMachineFunctionPass());
  passes.run(module);
}

}  // namespace ferry::compiler
