#include "compiler/widen/draft.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/source_loops.hpp"
#include "compiler/widen/locals.hpp"
#include "compiler/widen/polling.hpp"
#include "executor/limits.hpp"

namespace ferry::compiler {
namespace {

/// Inlining stops at this many instructions. Each lane then makes the remaining calls by itself.
constexpr unsigned most_inlined = 30'000;

/// A call of this function stands for `false` until LLVM's passes have run, so they cannot fold it.
constexpr const char* never = "ferry_never";

/// A struct that is passed by value becomes a pointer to the one that all lanes read. A lane's own
/// copy of it survives the optimiser only if the kernel writes to it.
void share_struct_parameter(Argument& parameter) {
  Type* const type = parameter.getParamByValType();
  Function& function = *parameter.getParent();
  IRBuilder<> builder(&function.getEntryBlock().front());
  AllocaInst* const own = builder.CreateAlloca(type);
  own->setAlignment(std::max(own->getAlign(), parameter.getParamAlign().valueOrOne()));
  parameter.replaceAllUsesWith(own);
  const std::uint64_t bytes = function.getDataLayout().getTypeAllocSize(type);
  builder.CreateMemCpy(own, own->getAlign(), &parameter, own->getAlign(), bytes);
  parameter.removeAttr(Attribute::ByVal);
  parameter.addAttr(Attribute::NoAlias);
  parameter.addAttr(Attribute::ReadOnly);
  function.addDereferenceableParamAttr(parameter.getArgNo(), bytes);
}

Function* clone_with_indices(Function& kernel) {
  SmallVector<Type*> types(kernel.getFunctionType()->params());
  types.append(static_cast<unsigned>(Draft::Index::count), Type::getInt32Ty(kernel.getContext()));
  Function* const copy = Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                          GlobalValue::ExternalLinkage, "", kernel.getParent());
  ValueToValueMapTy copies;
  for (Argument& parameter : kernel.args()) copies[&parameter] = copy->getArg(parameter.getArgNo());
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(copy, &kernel, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  for (Argument& parameter : copy->args()) {
    if (parameter.hasByValAttr()) share_struct_parameter(parameter);
  }
  return copy;
}

void inline_everything(Function& function) {
  SmallVector<CallBase*, 0> sites = all<CallBase>(function);
  unsigned size = function.getInstructionCount();
  for (std::size_t i = 0; i < sites.size() && size < most_inlined; ++i) {
    Function* const callee = sites[i]->getCalledFunction();
    if (!callee || callee->isDeclaration() || callee->isInterposable() || calls_itself(*callee))
      continue;
    InlineFunctionInfo inlined;
    if (!InlineFunction(*sites[i], inlined).isSuccess()) continue;
    size += callee->getInstructionCount();
    append_range(sites, inlined.InlinedCallSites);
  }
}

/// The lanes that leave a loop by a `break` in one round are together in the code before it, and
/// apart from those of other rounds. To LLVM that code is after the loop. An edge back to the
/// header, which is never taken, keeps it inside.
void keep_convergence_in_loops(Function& function) {
  const SourceLoops loops(function);
  SmallVector<std::pair<BasicBlock*, BasicBlock*>> edges;
  for (BasicBlock& block : function) {
    const Loop* const loop = loops.around(block);
    if (loop && !loop->contains(&block) && any_of(block, [](const Instruction& each) {
          return collective_of(each) == Collective::converge;
        }))
      edges.emplace_back(&block, loop->getHeader());
  }
  for (const auto& [block, header] : edges) {
    BasicBlock* const rest = block->splitBasicBlock(block->getTerminator());
    block->getTerminator()->eraseFromParent();
    IRBuilder<> builder(block);
    builder.CreateCondBr(call(builder, never, {}, builder.getInt1Ty()), header, rest);
    for (PHINode& phi : header->phis()) phi.addIncoming(PoisonValue::get(phi.getType()), block);
  }
}

/// Returns the one load of the variable's x that bind_indices() made, or null if it was unused.
LoadInst* load_of_x(Function& function, StringRef variable) {
  for (LoadInst* const load : all<LoadInst>(function)) {
    if (is_read_of(variable, *load)) return load;
  }
  return nullptr;
}

}  // namespace

Draft::Draft(Function& kernel, const Settings& settings)
    : settings_(settings),
      kernel_parameters_(static_cast<unsigned>(kernel.arg_size())),
      function_(clone_with_indices(kernel)) {
  inline_everything(*function_);
  keep_convergence_in_loops(*function_);
  bind_indices();
  for (CallInst* const site : all<CallInst>(*function_)) {
    // This forbids LLVM to copy a call into the arms of a branch.
    if (collective_of(*site) != Collective::none) site->getCalledFunction()->setConvergent();
  }
  run_llvm(*function_, settings, "sroa,early-cse,sccp,simplifycfg,adce");
  needs_whole_warps_ = any_of(instructions(*function_), [](const Instruction& each) {
    return collective_of(each) >= Collective::converge || (each.isVolatile() && communicates(each));
  });
}

Draft::Draft(const Draft& general, unsigned row_lanes)
    : settings_(general.settings_),
      kernel_parameters_(general.kernel_parameters_),
      row_lanes_(row_lanes),
      needs_whole_warps_(general.needs_whole_warps_) {
  ValueToValueMapTy copies;
  function_ = CloneFunction(general.function_, copies);
  state_launch_facts();
  // The pipeline avoids jump threading, which would keep lanes apart, and the widening of a loop's
  // index to 64 bits, which would double the size of its vector.
  run_llvm(*function_, settings_,
           "scalarizer<load-store>,instcombine<no-verify-fixpoint>,simplifycfg,"
           "loop-mssa(licm,loop-rotate,licm),loop(loop-unroll-full),sroa,gvn,memcpyopt,"
           "correlated-propagation,instcombine<no-verify-fixpoint>,dse,simplifycfg");
  split_copies(*function_);
  restore_form(all<AllocaInst>(*function_));
  for (CallInst* const site : calls_of(*function_->getParent(), never)) {
    if (site->getFunction() == function_) replace(*site, ConstantInt::getFalse(site->getContext()));
  }
  spend_patience_in_loops(*function_);
}

void Draft::restore_form(ArrayRef<AllocaInst*> new_variables) {
  give_each_lane_its_locals(*function_, new_variables, *index(Index::lane));
  run_llvm(*function_, settings_,
           "early-cse,adce,lower-switch,mergereturn,fix-irreducible,loop-simplify,lcssa");
}

/// Makes threadIdx and its like local variables, which are set once, at the start.
void Draft::bind_indices() {
  IRBuilder<> builder(&function_->getEntryBlock().front());
  const SmallVector<CallInst*, 0> sites = all<CallInst>(*function_);
  const auto bind = [&](StringRef name,
                        function_ref<Value*(Value * variable, unsigned axis)> read) {
    GlobalVariable* const variable = function_->getParent()->getNamedGlobal(name);
    if (!variable) return;
    Value* const own = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), 3));
    for (unsigned axis = 0; axis < 3; ++axis)
      builder.CreateStore(read(variable, axis),
                          builder.CreateConstGEP1_32(builder.getInt32Ty(), own, axis));
    for (CallInst* const site : sites) {
      if (intrinsic_of(*site) == Intrinsic::threadlocal_address && site->getOperand(0) == variable)
        site->replaceAllUsesWith(own);
    }
  };
  const auto bind_uniform = [&](StringRef name, unsigned least, ferry_sim::Index most) {
    bind(name, [&](Value* variable, unsigned axis) {
      LoadInst* const load = builder.CreateLoad(
          builder.getInt32Ty(),
          builder.CreateConstGEP1_32(builder.getInt32Ty(),
                                     builder.CreateThreadLocalAddress(variable), axis));
      const unsigned end = least + std::array{most.x, most.y, most.z}[axis];
      load->setMetadata(
          LLVMContext::MD_range,
          MDBuilder(load->getContext()).createRange(APInt(32, least), APInt(32, end)));
      return load;
    });
  };
  bind("threadIdx", [&](Value*, unsigned axis) { return index(static_cast<Index>(axis)); });
  bind_uniform("blockIdx", 0, executor::max_grid);
  bind_uniform("blockDim", 1, executor::max_block);
  bind_uniform("gridDim", 1, executor::max_grid);
  for (CallInst* const site : sites) {
    if (is_call_of(*site, "ferry_thread_rank")) replace(*site, index(Index::rank));
  }
  for (const Index which : {Index::x, Index::y, Index::z, Index::rank, Index::warp, Index::lane}) {
    const unsigned end = which >= Index::warp ? warp_lanes : ferry_sim::max_block_threads;
    index(which)->addAttr(Attribute::get(builder.getContext(), Attribute::Range,
                                         ConstantRange(APInt(32, 0), APInt(32, end))));
  }
}

/// Tells LLVM what the executor checks before it runs this code, by masking off bits that are then
/// known to be zero.
void Draft::state_launch_facts() {
  using namespace PatternMatch;
  const auto keep_bits = [](Instruction& value, unsigned bits) {
    auto* const kept = BinaryOperator::CreateAnd(&value, ConstantInt::get(value.getType(), bits),
                                                 "", std::next(value.getIterator()));
    value.replaceUsesWithIf(kept, [&](const Use& use) { return use.getUser() != kept; });
  };
  LoadInst* const block = load_of_x(*function_, "blockIdx");
  LoadInst* const width = load_of_x(*function_, "blockDim");
  for (Instruction* const each : all(*function_)) {
    if (block && width && match(each, m_c_Mul(m_Specific(block), m_Specific(width))))
      keep_bits(*each, ferry_sim::max_widened_columns - 1);
  }
  if (!needs_whole_warps_) return;
  if (width) keep_bits(*width, -row_lanes_);
  IRBuilder<> builder(&function_->getEntryBlock().front());
  index(Index::rank)
      ->replaceAllUsesWith(builder.CreateOr(
          builder.CreateMul(index(Index::warp), builder.getInt32(warp_lanes)), index(Index::lane)));
}

}  // namespace ferry::compiler
