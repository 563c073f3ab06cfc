// Has each thread keep track of where it is: a ferry_sim::Frame for each loop and call that it is
// in, with the loop's round and the site's number. Blocks are numbered so that control only goes
// forward, except round a loop. The executor always runs the lanes that are furthest back, so lanes
// that have parted at a branch meet again where its arms join.
//
//   loop:                               loop:
//                                         %loop_frame = {%caller, SITE 1, %round}
//     %lanes = call @ferry_converge()     call @ferry_set_frame({%loop_frame, SITE 2, 0})
//                                         %lanes = call @ferry_converge()
//                                         call @ferry_set_frame(%caller)
//
// A plain build pays for this only on the way to a convergence. A checked build has a frame for
// every call, and a site for every access, and its sites have their lines.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>

#include "compiler/passes/hooks.hpp"
#include "compiler/passes/records.hpp"
#include "compiler/passes/source_loops.hpp"
#include "compiler/passes/symbols.hpp"
#include "compiler/passes/widened.hpp"

namespace ferry::compiler {
namespace {

/// A reverse postorder that follows the source's order wherever it has the choice.
SmallVector<BasicBlock*> blocks_in_order(Function& function) {
  DenseMap<const BasicBlock*, std::size_t> places;
  for (const BasicBlock& block : function) places.try_emplace(&block, places.size());
  SmallVector<BasicBlock*> postorder;
  DenseSet<BasicBlock*> seen;
  SmallVector<std::pair<BasicBlock*, bool>> pending{{&function.getEntryBlock(), false}};
  while (!pending.empty()) {
    const auto [block, is_done] = pending.pop_back_val();
    if (is_done) postorder.push_back(block);
    if (is_done || !seen.insert(block).second) continue;
    pending.emplace_back(block, true);
    SmallVector<BasicBlock*> next(successors(block));
    sort(next, [&](const BasicBlock* a, const BasicBlock* b) { return places[a] < places[b]; });
    for (BasicBlock* const each : next) pending.emplace_back(each, false);
  }
  return to_vector(reverse(postorder));
}

/// The functions in which a thread may wait for its warp to converge.
class Convergent {
 public:
  explicit Convergent(Module& module) {
    for (const Function& function : module) {
      const StringRef name = function.getName();
      const bool is_in_another_file =
          function.isDeclaration() && without_device_suffix(name) != name;
      if (is_in_another_file || name == "ferry_converge" || name == "ferry_step")
        functions_.insert(&function);
    }
    const SmallVector<CallInst*, 0> calls = all<CallInst>(module);
    for (std::size_t before = SIZE_MAX; before != functions_.size();) {
      before = functions_.size();
      for (const CallInst* const site : calls) {
        if (is_called_by(*site)) functions_.insert(site->getFunction());
      }
    }
  }

  bool is_called_by(const CallInst& site) const {
    return site.isIndirectCall() || functions_.contains(site.getCalledFunction());
  }

 private:
  DenseSet<const Function*> functions_;
};

/// Whether the checker may ask where this call is.
bool may_be_reported(const CallInst& site) {
  const Function* const callee = site.getCalledFunction();
  if (!callee) return site.isIndirectCall();
  if (!callee->isDeclaration()) return true;
  return is_contained({"ferry_barrier", "ferry_count_votes", "ferry_grid_barrier",
                       "ferry_shuffle_warps", "ferry_sync_lanes", "ferry_shuffle", "ferry_ballot",
                       "ferry_match", "ferry_reduce", "ferry_print"},
                      callee->getName());
}

class Sites {
 public:
  Sites(Module& module, const Settings& settings)
      : records_(module), has_lines_(settings.is_checked) {}

  void begin_function() { function_ = records_.stored(records_.number(false)); }

  Constant* make(unsigned order, const DILocation* location) {
    return records_.stored(Records::record(
        {has_lines_ ? describe(location) : records_.null(), function_, records_.number(order)}));
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): as deep as calls were inlined.
  Constant* describe(const DILocation* location) {
    if (!location) return records_.null();
    if (Constant* const known = locations_.lookup(location)) return known;
    Constant* const caller = describe(location->getInlinedAt());
    if (location->getLine() == 0) return caller;
    SmallString<128> file = location->getFilename();
    const StringRef folder = location->getScope()->getSubprogram()->getUnit()->getDirectory();
    if (location->getDirectory() != folder)
      sys::path::make_absolute(location->getDirectory(), file);
    return locations_[location] =
               records_.location(file, location->getLine(), location->getColumn(), caller);
  }

  Records records_;
  bool has_lines_;
  Constant* function_ = nullptr;
  DenseMap<const DILocation*, Constant*> locations_;
};

/// The frames of one function.
class Frames {
 public:
  explicit Frames(Function& function)
      : start_(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()),
        type_(StructType::get(start_.getPtrTy(), start_.getPtrTy(), start_.getInt64Ty())),
        callers_(call(start_, "ferry_frame", {}, start_.getPtrTy())),
        calls_(allocate()) {}

  /// Gives the loop a frame that counts its iterations. Call this for outer loops before inner
  /// ones.
  void count_rounds(const Loop& loop, const Loop* outer, Constant* site) {
    BasicBlock* const header = loop.getHeader();
    IRBuilder<> builder(header, header->begin());
    PHINode* const round = builder.CreatePHI(builder.getInt64Ty(), 2, "round");
    builder.SetInsertPoint(header->getFirstInsertionPt());
    Value* const next = builder.CreateAdd(round, builder.getInt64(1));
    for (BasicBlock* const from : predecessors(header))
      round->addIncoming(loop.contains(from) ? next : builder.getInt64(0), from);
    Value* const frame = allocate();
    fill(builder, frame, frame_of(outer), site, round);
    of_loops_[&loop] = frame;
  }

  /// Gives the call a frame. `loop` is the innermost loop whose iterations matter to the call, or
  /// null.
  void enclose(CallInst& call_site, const Loop* loop, Constant* site) {
    IRBuilder<> builder(&call_site);
    fill(builder, calls_, frame_of(loop), site, builder.getInt64(0));
    call(builder, "ferry_set_frame", {calls_});
    builder.SetInsertPoint(call_site.getNextNode());
    call(builder, "ferry_set_frame", {callers_});
    call_site.setTailCall(false);
  }

 private:
  Value* allocate() {
    BasicBlock* const entry = start_.GetInsertBlock();
    return IRBuilder<>(entry, entry->begin()).CreateAlloca(type_);
  }

  Value* frame_of(const Loop* loop) const { return loop ? of_loops_.lookup(loop) : callers_; }

  void fill(IRBuilder<>& builder, Value* frame, Value* outer, Value* site, Value* round) const {
    for (unsigned i = 0; Value* const field : {outer, site, round})
      builder.CreateStore(field, builder.CreateStructGEP(type_, frame, i++));
  }

  IRBuilder<> start_;
  StructType* type_;
  Value* callers_;
  Value* calls_;  // A function makes one call at a time, so they all share this frame.
  DenseMap<const Loop*, Value*> of_loops_;
};

SmallVector<CallInst*> calls_in(BasicBlock& block) {
  SmallVector<CallInst*> calls;
  for (Instruction& each : block) {
    if (auto* const site = dyn_cast<CallInst>(&each)) calls.push_back(site);
  }
  return calls;
}

bool wants_a_site(const CallInst& hook) {
  return !hook.arg_empty() && isa<ConstantPointerNull>(hook.arg_end()[-1]);
}

void track(Function& function, const Convergent& convergent, Sites& sites,
           const Settings& settings) {
  const auto converges = [&](const Instruction& instruction) {
    return isa<CallInst>(instruction) && convergent.is_called_by(cast<CallInst>(instruction));
  };
  if (!settings.is_checked && none_of(instructions(function), converges)) return;
  sites.begin_function();
  const SourceLoops loops(function);
  const DenseSet<const Loop*> counted = loops.around_any(function, converges);
  Frames frames(function);
  unsigned order = 0;
  for (BasicBlock* const block : blocks_in_order(function)) {
    const Loop* const loop = loops.around(*block);
    if (counted.contains(loop) && loop->getHeader() == block)
      frames.count_rounds(*loop, loops.around(*loop), sites.make(++order, nullptr));
    for (CallInst* const site : calls_in(*block)) {
      if (is_hook(*site)) {
        if (!wants_a_site(*site)) continue;
        site->arg_end()[-1].set(sites.make(++order, site->getDebugLoc()));
      } else if (converges(*site) || (settings.is_checked && may_be_reported(*site))) {
        frames.enclose(*site, converges(*site) ? loop : nullptr,
                       sites.make(++order, site->getDebugLoc()));
      }
    }
  }
}

}  // namespace

void track_positions(Module& module, const Settings& settings) {
  const Convergent convergent(module);
  Sites sites(module, settings);
  for (Function& function : module) {
    if (!function.isDeclaration() && !is_widened(function))
      track(function, convergent, sites, settings);
  }
}

}  // namespace ferry::compiler
