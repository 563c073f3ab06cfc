#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

#include "compiler/widen/operations.hpp"

namespace ferry::compiler {

/// The order in which a warp runs a function's blocks, and where its lanes part and meet again.
///
/// A block runs at most once in a round of its loop, with all the lanes that have come to it. Lanes
/// that have left a loop wait until all have. The function's loops must each have one preheader and
/// one latch, and exits of their own through whose phis all values leave.
class ControlFlow {
 public:
  explicit ControlFlow(Function& function);

  /// A block comes after all that lead to it, except round a loop, and a loop's blocks are
  /// together.
  ArrayRef<BasicBlock*> order() const { return order_; }
  bool runs_before(const BasicBlock& a, const BasicBlock& b) const {
    return node(a).position < node(b).position;
  }
  const LoopInfo& loops() const { return loops_; }
  const DominatorTree& dominators() const { return dominators_; }
  const PostDominatorTree& post_dominators() const { return post_dominators_; }

  /// The blocks that `block` immediately dominates, but for those beyond a loop that it is in.
  ArrayRef<BasicBlock*> children(const BasicBlock& block) const { return node(block).children; }
  /// Those others, which run once the loop has ended.
  ArrayRef<BasicBlock*> after(const Loop& loop) const { return node(*loop.getHeader()).after_loop; }
  /// Whether the block can run straight from the only branch that leads to it.
  bool is_arm(const BasicBlock& block) const;
  /// Whether some lane comes to the block whenever the one before it in the tree has run.
  bool is_sure_to_run(const BasicBlock& block) const;

  /// Notes that lanes may go different ways at the end of the block. False if that was known.
  bool diverge_at(BasicBlock& block);
  bool diverges_at(const BasicBlock& block) const { return node(block).diverges; }
  /// Whether lanes may leave it in different rounds.
  bool diverges(const Loop& loop) const { return node(*loop.getHeader()).heads_divergent_loop; }
  /// Whether lanes may come to the block by different edges, or in different rounds of a loop.
  bool is_join(const BasicBlock& block) const { return node(block).is_join; }
  /// The branches that may have sent other lanes elsewhere in this round, to wait while the block
  /// runs.
  ArrayRef<BasicBlock*> open_branches(const BasicBlock& block) const {
    return node(block).open_branches;
  }
  /// The earliest block that always runs with the same lanes as this one.
  const BasicBlock& leader(const BasicBlock& block) const;

 private:
  struct Node {
    std::size_t position = 0;
    /// The parent, or for a block after a loop, the preheader.
    const BasicBlock* source = nullptr;
    SmallVector<BasicBlock*> children;
    SmallVector<BasicBlock*> after_loop;
    SmallVector<BasicBlock*> open_branches;
    bool heads_divergent_loop = false;
    bool diverges = false;
    bool is_join = false;
  };

  const Node& node(const BasicBlock& block) const { return nodes_.at(&block); }
  void build_tree(Function& function);

  DominatorTree dominators_;
  PostDominatorTree post_dominators_;
  LoopInfo loops_;
  DenseMap<const BasicBlock*, Node> nodes_;
  SmallVector<BasicBlock*, 0> order_;
};

}  // namespace ferry::compiler
