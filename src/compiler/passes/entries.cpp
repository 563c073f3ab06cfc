// Gives each kernel an entry, which unpacks the arguments and runs a block's threads in a loop, and
// a ferry_sim::Kernel. That takes over the kernel's symbol, so it is what a launch refers to.
//
//   define void @k.device(ptr %p)    @k.device = global {ptr @"k", ptr @ferry_entry.k, ...}
//
//                                    define void @ferry_entry.k(ptr %arguments, ptr %block) {
//                                      call void @ferry_begin_threads(...)
//                                      do  call void @k.thread(load ptr %arguments)
//                                      while (call i32 @ferry_next_thread(...))
//                                    }
//
// Each widened form of the kernel gets an entry too, whose loop is over warps.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/records.hpp"
#include "compiler/passes/shared.hpp"
#include "compiler/passes/symbols.hpp"
#include "compiler/passes/widened.hpp"

namespace ferry::compiler {
namespace {

/// The lines of inlined code survive only in a function that has debug information of its own.
DebugLoc describe_entry(Function& entry, const DISubprogram* kernel) {
  if (!kernel) return {};
  LLVMContext& context = entry.getContext();
  entry.setSubprogram(DISubprogram::getDistinct(
      context, kernel->getFile(), "ferry_run_threads", "", kernel->getFile(), 0,
      DISubroutineType::get(context, DINode::FlagZero, 0, MDTuple::get(context, {})), 0, nullptr, 0,
      0, DINode::FlagArtificial, DISubprogram::SPFlagDefinition | DISubprogram::SPFlagLocalToUnit,
      kernel->getUnit()));
  return DILocation::get(context, 0, 0, entry.getSubprogram());
}

/// Gives what to pass for a parameter. A struct goes by a pointer, from which each thread copies
/// it.
Value* unpack(IRBuilder<>& builder, const Argument& parameter, Value* packed,
              const ParameterFacts& facts) {
  if (!parameter.hasByValAttr()) {
    if (!parameter.getType()->isIntegerTy(1))
      return builder.CreateAlignedLoad(parameter.getType(), packed, Align());
    return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), packed));
  }
  AllocaInst* const aligned = builder.CreateAlloca(parameter.getParamByValType());
  aligned->setAlignment(std::max(aligned->getAlign(), Align(facts.alignment)));
  builder.CreateMemCpy(aligned, aligned->getAlign(), packed, Align(), facts.bytes);
  return aligned;
}

/// A call would cost as much as a small kernel does. So would reading blockIdx and its like for
/// each thread, which LLVM must do, since for all it knows the kernel's stores change them.
void inline_thread(CallInst& run, BasicBlock& before_loop) {
  BasicBlock* const loop = run.getParent();
  InlineFunctionInfo unused;
  InlineFunction(run, unused, true);
  DenseSet<const Value*> addresses;
  for (const char* const name : {"blockIdx", "blockDim", "gridDim"})
    addresses.insert(loop->getModule()->getNamedValue(name));
  for (Instruction& each : make_early_inc_range(*loop)) {
    const auto* const step = dyn_cast<GetElementPtrInst>(&each);
    const bool is_address =
        step ? step->hasAllConstantIndices() : intrinsic_of(each) == Intrinsic::threadlocal_address;
    if ((!is_address && !isa<LoadInst>(each)) || !addresses.contains(each.getOperand(0))) continue;
    each.moveBefore(before_loop.getTerminator()->getIterator());
    if (is_address) addresses.insert(&each);
  }
}

/// `body` is the kernel, or one of its widened forms.
Function* add_entry(Function& kernel, Function& body, ArrayRef<ParameterFacts> parameters,
                    ArrayRef<std::uint64_t> offsets, const Settings& settings) {
  LLVMContext& context = kernel.getContext();
  IRBuilder<> builder(context);
  Function* const entry = Function::Create(
      FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getPtrTy()}, false),
      GlobalValue::InternalLinkage, "ferry_entry." + without_device_suffix(body.getName()),
      kernel.getParent());
  builder.SetInsertPoint(BasicBlock::Create(context, "", entry));
  builder.SetCurrentDebugLocation(describe_entry(*entry, kernel.getSubprogram()));
  Value* const block = entry->getArg(1);
  const bool is_for_warps = &body != &kernel;
  Value* const current = is_for_warps
                             ? builder.CreateAlloca(builder.getPtrTy())
                             : builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), 3));
  SmallVector<Value*> arguments;
  for (const auto& [parameter, facts, offset] : zip_equal(kernel.args(), parameters, offsets))
    arguments.push_back(unpack(builder, parameter,
                               builder.CreatePtrAdd(entry->getArg(0), builder.getInt64(offset)),
                               facts));
  call(builder, is_for_warps ? "ferry_begin_warps" : "ferry_begin_threads", {block, current});

  BasicBlock* const loop = BasicBlock::Create(context, "thread", entry);
  BasicBlock* const end = BasicBlock::Create(context, "end", entry);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  if (is_for_warps) arguments.push_back(builder.CreateLoad(builder.getPtrTy(), current));
  CallInst* const run = builder.CreateCall(&body, arguments);
  run->setAttributes(body.getAttributes().removeFnAttributes(context));
  Value* const goes_on = call(builder, is_for_warps ? "ferry_next_warp" : "ferry_next_thread",
                              {block, current}, builder.getInt32Ty());
  builder.CreateCondBr(builder.CreateIsNotNull(goes_on), loop, end);
  builder.SetInsertPoint(end);
  builder.CreateRetVoid();
  if (!settings.is_for_debugger && !settings.is_checked)
    inline_thread(*run, entry->getEntryBlock());
  return entry;
}

/// From __launch_bounds__.
unsigned max_threads_of(const Function& kernel) {
  const std::uint64_t bound = kernel.getFnAttributeAsParsedInteger("nvvm.maxntid");
  return bound - 1 < ferry_sim::max_block_threads ? static_cast<unsigned>(bound)
                                                  : ferry_sim::max_block_threads;
}

Constant* describe_kernel(Records& records, Function& kernel, const Settings& settings) {
  const std::vector<ParameterFacts> parameters = parameters_of(kernel);
  SmallVector<std::uint64_t> offsets;
  SmallVector<Constant*> items;
  std::uint64_t bytes = 0;
  for (const ParameterFacts& parameter : parameters) {
    offsets.push_back(alignTo(bytes, parameter.alignment));
    bytes = offsets.back() + parameter.bytes;
    items.push_back(
        Records::record({records.text(parameter.name), records.number(offsets.back()),
                         records.number(parameter.bytes), records.number(parameter.role),
                         records.element(parameter.element)}));
  }
  SmallVector<Constant*> widened;
  for (const WidenedKernel& form : widened_forms_of(kernel))
    widened.push_back(
        Records::record({add_entry(kernel, *form.function, parameters, offsets, settings),
                         records.number(form.row_lanes), records.number(form.needs_whole_warps)}));
  return Records::record(
      {records.text(without_device_suffix(kernel.getName())),
       add_entry(kernel, kernel, parameters, offsets, settings), records.table(widened),
       records.text(why_not_widened(kernel)), records.table(items), records.number(bytes),
       records.number(kernel.getFnAttributeAsParsedInteger(shared_bytes_attribute)),
       records.number(max_threads_of(kernel)), records.number(-1),
       records.number(settings.is_checked)});
}

}  // namespace

void add_entries(Module& module, const Settings& settings) {
  Records records(module);
  SmallVector<Constant*> kernels;
  for (Function* const kernel : to_vector(make_pointer_range(module))) {
    if (!is_kernel(*kernel) || kernel->isDeclaration()) continue;
    GlobalVariable* const record =
        records.stored(describe_kernel(records, *kernel, settings), false);
    kernel->replaceUsesWithIf(record, [](const Use& use) {
      const auto* const site = dyn_cast<CallBase>(use.getUser());
      return !site || !site->isCallee(&use);
    });
    record->takeName(kernel);
    take_linkage(*record, *kernel);
    kernel->setName(without_device_suffix(record->getName()) + ".thread");
    kernels.push_back(record);
  }
  set_module_field(module, settings, ModuleField::kernels, records.table(kernels));
}

}  // namespace ferry::compiler
