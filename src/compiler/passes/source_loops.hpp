#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {

/// The loops of a function as its source has them. LLVM's loops leave out blocks that cannot reach
/// the next iteration, but in the source the code before a `break` still belongs to an iteration.
class SourceLoops {
 public:
  explicit SourceLoops(Function& function) : dominators_(function), loops_(dominators_) {
    // Clang lays blocks out in the order of the source, so an outer loop comes first.
    for (BasicBlock& header : function) {
      if (!loops_.isLoopHeader(&header)) continue;
      const Loop* const loop = loops_.getLoopFor(&header);
      outer_[loop] = innermost_.lookup(&header);
      unsigned unseen = loop->getNumBlocks();
      for (const BasicBlock& block : make_range(header.getIterator(), function.end())) {
        if (dominators_.dominates(&header, &block)) innermost_[&block] = loop;
        if (loop->contains(&block) && --unseen == 0) break;
      }
    }
  }

  const Loop* around(const BasicBlock& block) const { return innermost_.lookup(&block); }
  const Loop* around(const Loop& loop) const { return outer_.lookup(&loop); }

  DenseSet<const Loop*> around_any(const Function& function,
                                   function_ref<bool(const Instruction&)> test) const {
    DenseSet<const Loop*> found;
    for (const BasicBlock& block : function) {
      if (none_of(block, test)) continue;
      for (const Loop* loop = around(block); loop; loop = around(*loop)) found.insert(loop);
    }
    return found;
  }

 private:
  DominatorTree dominators_;
  LoopInfo loops_;
  DenseMap<const BasicBlock*, const Loop*> innermost_;
  DenseMap<const Loop*, const Loop*> outer_;
};

}  // namespace ferry::compiler
