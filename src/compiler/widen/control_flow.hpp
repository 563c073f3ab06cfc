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

  /// Returns the blocks in running order. A block comes after all its predecessors, except along a
  /// loop's back edge, and the blocks of a loop are contiguous.
  ArrayRef<BasicBlock*> order() const { return order_; }
  bool runs_before(const BasicBlock& a, const BasicBlock& b) const {
    return node(a).position < node(b).position;
  }
  const LoopInfo& loops() const { return loops_; }
  const DominatorTree& dominators() const { return dominators_; }
  const PostDominatorTree& post_dominators() const { return post_dominators_; }

  /// Returns the blocks that `block` immediately dominates, except those outside a loop that it is
  /// in.
  ArrayRef<BasicBlock*> children(const BasicBlock& block) const { return node(block).children; }
  /// Returns the blocks that children() leaves out for this loop, which run once the loop has
  /// ended.
  ArrayRef<BasicBlock*> after(const Loop& loop) const { return node(*loop.getHeader()).after_loop; }
  /// Returns whether the block has a single predecessor, and can run straight from that one's
  /// branch.
  bool is_arm(const BasicBlock& block) const;
  /// Returns whether some lane reaches the block whenever its parent in the tree has run.
  bool is_sure_to_run(const BasicBlock& block) const;

  /// Records that lanes may go different ways at the end of the block. Returns false if that was
  /// known.
  bool diverge_at(BasicBlock& block);
  bool diverges_at(const BasicBlock& block) const { return node(block).diverges; }
  /// Returns whether lanes may leave the loop in different iterations.
  bool diverges(const Loop& loop) const { return node(*loop.getHeader()).heads_divergent_loop; }
  /// Whether lanes may come to the block by different edges, or in different rounds of a loop.
  bool is_join(const BasicBlock& block) const { return node(block).is_join; }
  /// Returns the divergent branches that may have sent other lanes elsewhere in this iteration.
  /// Those lanes wait while the block runs.
  ArrayRef<BasicBlock*> open_branches(const BasicBlock& block) const {
    return node(block).open_branches;
  }
  /// The earliest block that always runs with the same lanes as this one.
  const BasicBlock& leader(const BasicBlock& block) const;

 private:
  struct Node {
    std::size_t position = 0;
    /// The block's parent in the tree, or the loop's preheader for a block that follows a loop.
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
