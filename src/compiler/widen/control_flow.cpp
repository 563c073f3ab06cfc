#include "compiler/widen/control_flow.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace ferry::compiler {

ControlFlow::ControlFlow(Function& function)
    : dominators_(function), post_dominators_(function), loops_(dominators_) {
  build_tree(function);
  // The blocks that dominate a collective.
  DenseSet<const BasicBlock*> waiting;
  for (const Instruction& each : instructions(function)) {
    const DomTreeNode* above =
        collective_of(each) != Collective::none ? dominators_.getNode(each.getParent()) : nullptr;
    while (above && waiting.insert(above->getBlock()).second) above = above->getIDom();
  }
  SmallVector<BasicBlock*> pending{&function.getEntryBlock()};
  while (!pending.empty()) {
    Node& next = nodes_[order_.emplace_back(pending.pop_back_val())];
    next.position = order_.size() - 1;
    // Order the arms. One that fails an assertion goes first, since it ends the launch, and later
    // code then has all the lanes. One with a collective goes last, so that what other lanes write
    // before they return is visible after its barrier.
    stable_sort(next.children, [&](const BasicBlock* a, const BasicBlock* b) {
      const auto rank = [&](const BasicBlock& block) {
        if (!is_arm(block)) return 3;
        return isa<UnreachableInst>(block.getTerminator()) ? 0 : waiting.contains(&block) ? 2 : 1;
      };
      return rank(*a) < rank(*b);
    });
    append_range(pending, reverse(next.after_loop));
    append_range(pending, reverse(next.children));
  }
}

void ControlFlow::build_tree(Function& function) {
  for (BasicBlock* const block : ReversePostOrderTraversal(&function)) {
    nodes_.try_emplace(block);
    if (block->isEntryBlock()) continue;
    BasicBlock* const dominator = dominators_.getNode(block)->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = loops_.getLoopFor(dominator); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      left = loop;
    (left ? nodes_[left->getHeader()].after_loop : nodes_[dominator].children).push_back(block);
    nodes_[block].source = left ? left->getLoopPreheader() : dominator;
  }
}

bool ControlFlow::is_arm(const BasicBlock& block) const {
  return block.getSinglePredecessor() == node(block).source;
}

bool ControlFlow::is_sure_to_run(const BasicBlock& block) const {
  return post_dominators_.dominates(&block, node(block).source);
}

// Each arm of the branch gets a label, which spreads along the edges in the order of running. Where
// two labels meet there is a join, which starts a label of its own. When one is left, the lanes are
// together again.
//
//   if (c)  A: label A               A and B meet at D, so D is a join, with label D.
//   else    B: label B, may return   The return still has B's, so D runs with only some lanes.
//   D
bool ControlFlow::diverge_at(BasicBlock& block) {
  if (std::exchange(nodes_[&block].diverges, true)) return false;
  // The labels, keyed by the block that the lanes will reach next. For a loop's header, that is in
  // the next iteration.
  SmallDenseMap<const BasicBlock*, const BasicBlock*> labels;
  const auto arrive = [&](const BasicBlock* target, const BasicBlock* label) {
    const auto [known, is_first] = labels.try_emplace(target, label);
    if (is_first || known->second == label) return;
    known->second = target;
    nodes_[target].is_join = true;
  };
  const auto are_together = [&] { return all_equal(make_second_range(labels)); };

  for (const BasicBlock* const target : successors(&block)) arrive(target, target);
  const Loop* loop = loops_.getLoopFor(&block);
  for (const BasicBlock* const next : drop_begin(order_, node(block).position + 1)) {
    for (; loop && !loop->contains(next) && !are_together(); loop = loop->getParentLoop()) {
      if (!labels.erase(loop->getHeader())) continue;
      // Some lanes go round again while others have left, and may then take any exit.
      nodes_[loop->getHeader()].heads_divergent_loop = true;
      SmallVector<BasicBlock*> exits;
      loop->getUniqueExitBlocks(exits);
      for (const BasicBlock* const exit : exits) {
        labels[exit] = exit;
        nodes_[exit].is_join = true;
      }
    }
    if (are_together()) break;
    const BasicBlock* const label = labels.lookup(next);
    if (!labels.erase(next)) continue;
    nodes_[next].open_branches.push_back(&block);
    for (const BasicBlock* const target : successors(next)) {
      const bool is_inner_back_edge = node(*target).position <= node(*next).position &&
                                      !loops_.getLoopFor(target)->contains(&block);
      if (!is_inner_back_edge) arrive(target, label);
    }
  }
  return true;
}

const BasicBlock& ControlFlow::leader(const BasicBlock& block) const {
  for (const BasicBlock* at = &block;; at = node(*at).source) {
    const Node& here = node(*at);
    const auto has_parted_since = [&](const BasicBlock* branch) {
      return dominators_.dominates(here.source, branch);
    };
    if (!here.source || here.heads_divergent_loop || any_of(here.open_branches, has_parted_since))
      return *at;
  }
}

}  // namespace ferry::compiler
