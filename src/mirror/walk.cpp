#include "mirror/walk.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <unordered_map>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "mirror/names.hpp"

namespace ferry::mirror {
namespace {

using enum Member::Kind;

/// A set of addresses, as pages with a bit for each word. It remembers the last page, so
/// neighbouring addresses need no hash lookup.
class SlotSet {
 public:
  /// Returns false if `slot` was already in the set.
  bool insert(Address slot) {
    const std::size_t word = slot / sizeof(void*);
    if (!page_ || word / page_words != page_number_) {
      page_number_ = word / page_words;
      page_ = &pages_[page_number_];
    }
    const bool is_new = !(*page_)[word % page_words];
    page_->set(word % page_words);
    return is_new;
  }

 private:
  static constexpr std::size_t page_words = 8192;

  std::unordered_map<std::size_t, std::bitset<page_words>> pages_;
  std::size_t page_number_ = 0;
  std::bitset<page_words>* page_ = nullptr;
};

/// Ranges of addresses, merged.
class RangeSet {
 public:
  /// Calls on_new(begin, end) for each part that was not there already, and for some empty ones.
  void insert(Address begin, Address end, auto on_new) {
    auto next = ends_.upper_bound(begin);
    if (next != ends_.begin() && std::prev(next)->second >= begin) --next;
    Address done = begin;
    for (; next != ends_.end() && next->first <= end; next = ends_.erase(next)) {
      on_new(done, next->first);
      begin = std::min(begin, next->first);
      done = std::max(done, next->second);
    }
    on_new(done, end);
    ends_.emplace(begin, std::max(done, end));
  }

 private:
  std::map<Address, Address> ends_;
};

class Walker {
 public:
  explicit Walker(const Judge& judge) : judge_(judge) {}

  Links walk(const Link& root) && {
    links_.push_back(root);
    require_sound({bytes_at(root.target), root.count});
    links_.reserve(1 + root.count * root.member->target().members.size());
    touch_pages(links_.data() + 1, (links_.capacity() - 1) * sizeof(Link));
    // Breadth first, with the links as its queue: a list of any length needs no stack.
    for (; parent_ < links_.size(); ++parent_) {
      const Link link = links_[parent_];
      if (link.count != 0 && !link.member->target().members.empty()) visit_targets(link);
    }
    return std::move(links_);
  }

 private:
  void visit_targets(const Link& link) {
    const Layout& layout = link.member->target();
    const std::size_t size = layout.type.size;
    const auto visit_range = [&](Address begin, Address end) {
      for (Address object = begin; object < end; object += size) visit(layout, object, link);
    };
    const Address end = link.target + link.count * size;
    if (link.count < 16 || layout.members.front().is_counted_above) {
      visit_range(link.target, end);
    } else {
      // Many pointers may each span much of one array, which would take quadratic time.
      visited_[{&layout, link.target % size}].insert(link.target, end, visit_range);
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than the types nest by value.
  void visit(const Layout& layout, Address object, const Link& parent) {
    for (const Member& member : layout.members) {
      for (std::size_t i = 0; i < member.repeats; ++i) {
        const Address slot = object + member.offset + i * member.size;
        if (member.kind == inside) {
          visit(member.target(), slot, parent);
        } else if (member.is_counted_above) {
          // Owners that share an array of pointers may each count its rows differently.
          add(member, parent.owner, slot, (slot - parent.target) / sizeof(void*));
        } else if (member.is_element) {
          if (seen_elements_[&member].insert(slot)) add(member, parent.owner, slot, 0);
        } else if (seen_.insert(slot)) {
          add(member, object, slot, i);
        }
      }
    }
  }

  void add(const Member& member, Address owner, Address slot, std::size_t index) {
    if (links_.size() == max_links || index > max_links) {
      refuse(fmt::format("the graph has more than the limit of {} pointers", max_links));
    }
    Link& link =
        links_.emplace_back(Link{&member, owner, slot, 0, 0, 0, static_cast<std::uint32_t>(parent_),
                                 static_cast<std::uint32_t>(index & max_links), false});
    const Reading reading = link.read();
    require_sound(reading);
    link.target = address_of(reading.target);
    link.count = reading.count;
  }

  /// Refuses `reading`, which is of the newest link, if the judge finds a problem.
  void require_sound(const Reading& reading) const {
    if (auto problem = judge_(links_.back(), reading)) {
      refuse(fmt::format("{} {}", path_of(links_, links_.size() - 1), problem->text),
             problem->advice);
    }
  }

  const Judge& judge_;
  Links links_;
  std::size_t parent_ = 0;
  SlotSet seen_;
  std::unordered_map<const Member*, SlotSet> seen_elements_;
  std::map<std::pair<const Layout*, std::size_t>, RangeSet> visited_;
};

void require_distinct_members(const Layout& layout) {
  for (auto a = layout.members.begin(); a != layout.members.end(); ++a) {
    for (auto b = layout.members.begin(); b != a; ++b) {
      if (start_of(*a) < start_of(*b) + b->size * b->repeats &&
          start_of(*b) < start_of(*a) + a->size * a->repeats) {
        refuse(fmt::format("ferry::pointers<{}> describes the same bytes as {} and as {}",
                           type_name(layout), member_name(*b), member_name(*a)),
               "List each member once. Of a union of pointers, list one.");
      }
    }
  }
}

}  // namespace

std::optional<Problem> find_problem(const Member& member, const Reading& reading) {
  const auto [target, count, is_negative, used] = reading;
  if (is_negative)
    return Problem{fmt::format("has a negative count: {}", static_cast<std::int64_t>(count))};
  if (used > count) {
    return Problem{fmt::format("has a size of {}, over its capacity of {}", used, count),
                   "Reserve more before mirroring it."};
  }
  const char* const advice = "Check that the pointer and its count have been set.";
  if (address_of(target) > PTRDIFF_MAX)
    return Problem{fmt::format("is {}, which is no address of a process", target), advice};
  if (count == 0) return {};
  if (!target) return Problem{fmt::format("is null, with a count of {}", count)};
  const Layout& layout = member.target();
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, layout.type.size, &bytes) || bytes > ~address_of(target)) {
    return Problem{fmt::format("has a count of {}, whose size in bytes overflows", count), advice};
  }
  if ((address_of(target) & (layout.alignment - 1)) != 0) {
    return Problem{fmt::format("is {}, which is not aligned for {}", target, type_name(layout)),
                   advice};
  }
  const void* const last_byte = static_cast<const char*>(target) + bytes - 1;
  // Asking the system costs as much as copying this many bytes would.
  if (bytes >= 256 * kib && !(is_mapped(target, bytes) && is_readable(last_byte))) {
    return Problem{fmt::format("has a count of {}, which reaches past the process's memory", count),
                   advice};
  }
  return {};
}

Links walk(const Link& root, const Judge& judge) { return Walker(judge).walk(root); }

Links walk(const Link& root) {
  return walk(root, [](const Link& link, const Reading& reading) {
    return find_problem(*link.member, reading);
  });
}

std::vector<const Layout*> types_below(const Layout& root) {
  std::vector<const Layout*> types{&root};
  for (std::size_t i = 0; i < types.size(); ++i) {
    require_distinct_members(*types[i]);
    for (const Member& member : types[i]->members) {
      if (member.target && std::ranges::count(types, &member.target()) == 0)
        types.push_back(&member.target());
    }
  }
  return types;
}

}  // namespace ferry::mirror
