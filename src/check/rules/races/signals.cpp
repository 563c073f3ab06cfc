#include "check/rules/races/signals.hpp"

namespace ferry::check {

Knowledge Signals::add(Node node) {
  if (is_full()) return node.parts[0];
  nodes_.push_back(node);
  return static_cast<Knowledge>(nodes_.size() - 1);
}

Knowledge Signals::release(Chain chain, Time now, Knowledge earlier, Knowledge acquired) {
  return add({now, chain, {earlier, acquired}});
}

Knowledge Signals::join(Knowledge a, Knowledge b) {
  const auto [older, newer] = std::minmax(a, b);
  const Node& first = nodes_[older];
  const Node& second = nodes_[newer];
  const bool has_it = older == no_knowledge || older == newer || second.parts[0] == older ||
                      second.parts[1] == older ||
                      (first.chain != no_chain && first.chain == second.chain);
  return has_it ? newer : add({std::max(first.at, second.at), no_chain, {older, newer}});
}

bool Signals::has(Knowledge set, Chain chain, Time from, int& patience) {
  ++searches_;
  for (pending_ = {set}; !pending_.empty();) {
    Node& node = nodes_[pending_.back()];
    pending_.pop_back();
    if (node.at == 0 || node.at < from || std::exchange(node.search, searches_) == searches_)
      continue;
    if (node.chain == chain || gives_up(patience)) return true;
    pending_.insert(pending_.end(), node.parts.begin(), node.parts.end());
  }
  return false;
}

bool Signals::gives_up(int& patience) {
  has_given_up_ |= --patience < 0;
  return patience < 0;
}

}  // namespace ferry::check
