#include "check/rules/races/timeline.hpp"

namespace ferry::check {

Time Timeline::begin(const OperationPtr& operation, std::uint64_t block) {
  const Time start = tick();
  latest_number_ = std::max(latest_number_, operation->number);
  if (is_running(operation)) {
    Spell& spell = spells_.back();
    if (spell.blocks == 1) spell.each = start - spell.start;
    if (block == spell.first_block + spell.blocks &&
        start == spell.start + spell.blocks * spell.each) {
      ++spell.blocks;
      return start;
    }
  }
  spells_.push_back({operation, start, block});
  return start;
}

Timeline::Author Timeline::author_of(Time time) const {
  const auto after = std::ranges::upper_bound(spells_, time, {}, &Spell::start);
  if (after == spells_.begin()) return {};
  const Spell& spell = after[-1];
  const std::uint64_t index =
      spell.blocks == 1 ? 0 : std::min((time - spell.start) / spell.each, spell.blocks - 1);
  return {spell.operation.get(), spell.first_block + index};
}

bool Timeline::forget_if_all_before(std::uint64_t settled) {
  if (latest_number_ > settled) return false;
  spells_.clear();
  return true;
}

}  // namespace ferry::check
