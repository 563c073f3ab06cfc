#include "mirror/translator.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "core/thread_pool.hpp"

namespace ferry::mirror {
namespace {

using enum Member::Kind;

/// Calls visit(begin, end) on all threads, for windows that cover the pieces.
void for_each_window(const Selection& selection,
                     const std::function<void(std::size_t, std::size_t)>& visit) {
  constexpr std::size_t window_bytes = 256 * kib;
  std::vector<Run> windows;
  for (const auto& [begin, end] : selection.runs) {
    for (std::size_t at = begin; at < end; at += window_bytes)
      windows.push_back({at, std::min(end, at + window_bytes)});
  }
  parallel_for(windows.size(), [&](std::size_t i) { visit(windows[i].begin, windows[i].end); });
}

/// Calls `visit` once for each of the slots that starts in one of the pieces.
void for_each_slot(std::span<const Piece> pieces, std::span<const Keyed> slots, auto visit) {
  std::size_t last = SIZE_MAX;
  for (const Keyed& slot : slots) {
    while (!pieces.empty() && pieces.front().end() <= slot.key) pieces = pieces.subspan(1);
    if (pieces.empty()) return;
    if (pieces.front().offset <= slot.key && std::exchange(last, slot.key) != slot.key) visit(slot);
  }
}

/// Copies into `window`, which starts at `offset`, whatever part of the `bytes` at `place` falls in
/// it.
void copy_into(std::span<std::byte> window, std::size_t offset, const void* from, std::size_t place,
               std::size_t bytes) {
  const std::size_t begin = std::max(offset, place);
  const std::size_t end = std::min(offset + window.size(), place + bytes);
  if (begin < end)
    std::memcpy(&window[begin - offset], static_cast<const std::byte*>(from) + (begin - place),
                end - begin);
}

void exchange_bytes(std::byte* host, std::byte* image, std::size_t bytes) {
  std::array<std::byte, 1024> held;
  for (std::size_t done = 0; done < bytes; done += held.size()) {
    const std::size_t part = std::min(held.size(), bytes - done);
    // What has not changed is not written, so a char* may point to a literal.
    if (std::memcmp(host + done, image + done, part) == 0) continue;
    std::memcpy(held.data(), host + done, part);
    std::memcpy(host + done, image + done, part);
    std::memcpy(image + done, held.data(), part);
  }
}

}  // namespace

std::pair<Translator::Words, std::size_t> Translator::on_device(const Link& link) const {
  if (is_optional(*link.member)) return {{link.count}, sizeof(bool)};
  const Words words{link.target == 0 ? 0 : base_ + link.target_offset, link.count, link.count};
  const Member::Kind kind = link.member->kind;
  return {words, kind == opaque ? 0 : kind == vector ? sizeof words : sizeof words[0]};
}

void Translator::pack(const Pieces& pieces, std::size_t offset, std::span<std::byte> window) const {
  const std::size_t reach =
      offset - std::min(offset, sizeof(Words));  // A slot may straddle the start.
  const std::size_t end = offset + window.size();
  const std::span near = pieces_in(pieces, reach, end);
  for (const Piece& piece : near)
    copy_into(window, offset, bytes_at(piece.host), piece.offset, piece.bytes);
  for_each_slot(near, slots_in(topology_.slots(), reach, end), [&](const Keyed& slot) {
    const auto [words, bytes] = on_device(topology_.links()[slot.link]);
    copy_into(window, offset, words.data(), slot.key, bytes);
  });
}

std::optional<Problem> Translator::restore(const Link& link, std::byte* slot) const {
  const auto [words, bytes] = on_device(link);
  const Member::Kind kind = link.member->kind;
  const bool keeps_capacity = kind != array || load<Words>(slot)[2] == link.count;
  if (keeps_capacity && std::memcmp(slot, words.data(), bytes) == 0) {
    // A shared_ptr's count of owners is the host's own, whatever a kernel has left there.
    const bool is_hosts = kind == opaque || link.member->wrapper == Member::Wrapper::shared;
    std::memcpy(slot, bytes_at(link.slot), is_hosts ? link.member->size : bytes);
    return {};
  }
  if (is_optional(*link.member)) {
    return Problem{fmt::format("is a std::optional, and came back {} a value",
                               link.count == 0 ? "with" : "without"),
                   "Only the host can make or destroy a value that holds pointers."};
  }
  if (link.member->wrapper != Member::Wrapper::none) {
    return Problem{"owns its target, and came back with another pointer",
                   "For a pointer that a kernel relinks, use a plain one. After a swap on the "
                   "host, push first."};
  }
  if (kind == vector) {
    return Problem{"is a std::vector, and came back with another pointer or size",
                   "For a size that a kernel changes, use ferry::Array. After a swap on the host, "
                   "push first."};
  }
  if (kind == array) {
    return Problem{"owns its elements, and came back with another pointer or capacity",
                   "A kernel may change only an Array's elements and size. After a swap on the "
                   "host, push first."};
  }
  const auto pointer = load<std::uint64_t>(slot);
  if (pointer == 0) return {};
  const Piece* const block = topology_.placement().block_at_offset(pointer - base_);
  if (!block) {
    return Problem{fmt::format("came back as {:#x}, which is outside the graph", pointer),
                   "A kernel may point it only to null, or into the same Mirror. Check for a store "
                   "past an array's end."};
  }
  const Address host = block->host + (pointer - base_ - block->offset);
  std::memcpy(slot, &host, sizeof host);
  return {};
}

void Translator::restore_pointers(const Selection& selection, std::byte* image) const {
  std::mutex mutex;
  std::optional<std::pair<std::size_t, Problem>>
      first;  // Keep the earliest in the walk's order, whichever thread finds it.
  for_each_window(selection, [&](std::size_t begin, std::size_t end) {
    for_each_slot(pieces_in(selection.pieces, begin, end), slots_in(topology_.slots(), begin, end),
                  [&](const Keyed& slot) {
                    std::optional<Problem> problem =
                        restore(topology_.links()[slot.link], image + slot.key);
                    if (!problem) return;
                    const std::lock_guard lock(mutex);
                    if (!first || slot.link < first->first)
                      first = {slot.link, std::move(*problem)};
                  });
  });
  if (first) throw Topology::Refusal{topology_.links()[first->first], std::move(first->second)};
}

void exchange(const Selection& selection, std::byte* image) {
  for_each_window(selection, [&](std::size_t begin, std::size_t end) {
    for (const Piece& piece : pieces_in(selection.pieces, begin, end)) {
      const std::size_t from = std::max(begin, piece.offset);
      exchange_bytes(bytes_at(piece.host + (from - piece.offset)), image + from,
                     std::min(end, piece.end()) - from);
    }
  });
}

}  // namespace ferry::mirror
