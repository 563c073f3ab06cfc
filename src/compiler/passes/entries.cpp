// Gives each kernel an entry function, which unpacks the arguments and runs a block's threads in a
// loop, and a ferry_sim::Kernel record. The record takes over the kernel's symbol, so a launch
// refers to the record.
//
//   define void @k.device(ptr %p)    @k.device = global {ptr @"k", ptr @ferry_entry.k, ...}
//
//                                    define void @ferry_entry.k(ptr %arguments, ptr %block) {
//                                      call void @ferry_begin_threads(...)
//                                      do  call void @k.thread(load ptr %arguments)
//                                      while (call i32 @ferry_next_thread(...))
//                                    }
//
// Each widened form of the kernel gets an entry too. take_turns will add its loop, over warps.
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

/// Returns the value to pass for a parameter. A struct is passed as a pointer, from which each
/// thread makes its own copy.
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

/// Moves the loads of blockIdx, blockDim and gridDim out of the loop over threads. LLVM would not,
/// since for all it knows the kernel's stores change them.
void hoist_block_indices(BasicBlock& loop, BasicBlock& before_loop) {
  DenseSet<const Value*> addresses;
  for (const char* const name : {"blockIdx", "blockDim", "gridDim"})
    addresses.insert(loop.getModule()->getNamedValue(name));
  for (Instruction& each : make_early_inc_range(loop)) {
    const auto* const step = dyn_cast<GetElementPtrInst>(&each);
    const bool is_address =
        step ? step->hasAllConstantIndices() : intrinsic_of(each) == Intrinsic::threadlocal_address;
    if ((!is_address && !isa<LoadInst>(each)) || !addresses.contains(each.getOperand(0))) continue;
    each.moveBefore(before_loop.getTerminator()->getIterator());
    if (is_address) addresses.insert(&each);
  }
}

/// An entry function under construction. The constructor emits the code that unpacks the arguments.
struct Entry {
  Entry(Function& kernel, StringRef name, ArrayRef<ParameterFacts> parameters,
        ArrayRef<std::uint64_t> offsets)
      : builder(kernel.getContext()),
        function(Function::Create(
            FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getPtrTy()}, false),
            GlobalValue::InternalLinkage, "ferry_entry." + name, kernel.getParent())),
        block(function->getArg(1)) {
    builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", function));
    builder.SetCurrentDebugLocation(describe_entry(*function, kernel.getSubprogram()));
    for (const auto& [parameter, facts, offset] : zip_equal(kernel.args(), parameters, offsets))
      arguments.push_back(
          unpack(builder, parameter,
                 builder.CreatePtrAdd(function->getArg(0), builder.getInt64(offset)), facts));
  }

  IRBuilder<> builder;
  Function* function;
  Value* block;
  SmallVector<Value*> arguments;
};

Function* run_threads(Entry&& entry, Function& kernel, const Settings& settings) {
  LLVMContext& context = kernel.getContext();
  IRBuilder<>& builder = entry.builder;
  Value* const thread = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), 3));
  call(builder, "ferry_begin_threads", {entry.block, thread});
  BasicBlock* const loop = BasicBlock::Create(context, "thread", entry.function);
  BasicBlock* const end = BasicBlock::Create(context, "end", entry.function);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  CallInst* const run = builder.CreateCall(&kernel, entry.arguments);
  run->setAttributes(kernel.getAttributes().removeFnAttributes(context));
  Value* const goes_on =
      call(builder, settings.is_checked ? "ferry_next_checked_thread" : "ferry_next_thread",
           {entry.block, thread}, builder.getInt32Ty());
  builder.CreateCondBr(builder.CreateIsNotNull(goes_on), loop, end);
  builder.SetInsertPoint(end);
  builder.CreateRetVoid();
  if (settings.is_for_debugger) return entry.function;
  // A call would cost as much as a small kernel does.
  InlineFunctionInfo unused;
  InlineFunction(*run, unused, true);
  // A checked kernel's loop may go on into another block.
  if (!settings.is_checked) hoist_block_indices(*loop, entry.function->getEntryBlock());
  return entry.function;
}

Function* run_warps(Entry&& entry, Function& widened) {
  IRBuilder<>& builder = entry.builder;
  entry.arguments.push_back(call(builder, "ferry_begin_warps", {entry.block}, builder.getPtrTy()));
  CallInst* const run = builder.CreateCall(&widened, entry.arguments);
  builder.CreateRetVoid();
  InlineFunctionInfo unused;
  InlineFunction(*run, unused, true, nullptr, false);
  return entry.function;
}

/// Returns the most threads that a block may have, which __launch_bounds__ can lower.
unsigned max_threads_of(const Function& kernel) {
  const std::uint64_t bound = kernel.getFnAttributeAsParsedInteger("nvvm.maxntid");
  return bound - 1 < ferry_sim::max_block_threads ? static_cast<unsigned>(bound)
                                                  : ferry_sim::max_block_threads;
}

/// CCCL's kernels report the architecture that their headers saw. CUB queries one of its own
/// kernels for it, to choose the tuning that its kernels were compiled with.
unsigned architecture_of(const Function& kernel, const Settings& settings) {
  return kernel.hasFnAttribute(from_cccl) ? std::min(settings.architecture, newest_for_cccl)
                                          : settings.architecture;
}

bool has_fences(Function& kernel) {
  const auto orders = [](const Instruction& each) {
    if (const auto* const update = dyn_cast<AtomicRMWInst>(&each))
      return isReleaseOrStronger(update->getOrdering());
    const auto* const store = dyn_cast<StoreInst>(&each);
    return isa<FenceInst>(each) || (store && isReleaseOrStronger(store->getOrdering()));
  };
  return any_of(reachable_from({&kernel}),
                [&](Function* each) { return any_of(instructions(*each), orders); });
}

Constant* describe_kernel(Records& records, Function& kernel, const Settings& settings) {
  const std::vector<ParameterFacts> parameters = parameters_of(kernel);
  SmallVector<std::uint64_t> offsets;
  SmallVector<Constant*> items;
  std::uint64_t bytes = 0;
  for (const ParameterFacts& parameter : parameters) {
    offsets.push_back(alignTo(bytes, parameter.alignment));
    bytes = offsets.back() + parameter.bytes;
    items.push_back(Records::record(
        {records.text(parameter.name), records.number(offsets.back()),
         records.number(parameter.bytes), records.number(parameter.role),
         records.element(parameter.element), records.number(parameter.is_restricted)}));
  }
  const StringRef name = without_device_suffix(kernel.getName());
  SmallVector<Constant*> widened;
  for (const auto& [function, row_lanes, needs_whole_warps, may_wait] : widened_forms_of(kernel)) {
    Function* const run = run_warps(
        {kernel, (name + ".rows" + Twine(row_lanes)).str(), parameters, offsets}, *function);
    widened.push_back(
        Records::record({run, records.number(row_lanes), records.number(needs_whole_warps),
                         records.number(may_wait)}));
  }
  return Records::record(
      {records.text(name), run_threads({kernel, name, parameters, offsets}, kernel, settings),
       records.table(widened), records.text(why_not_widened(kernel)), records.table(items),
       records.number(bytes),
       records.number(kernel.getFnAttributeAsParsedInteger(shared_bytes_attribute)),
       records.number(max_threads_of(kernel)), records.number(-1),
       records.number(architecture_of(kernel, settings)), records.number(settings.is_checked),
       records.number(kernel.hasFnAttribute(from_cccl)),
       records.number(settings.is_checked && has_fences(kernel)), records.null()});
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
