// What a checked kernel calls for its variables, its loops, its fences and its arithmetic.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "sdk/cuda/device/locals.hpp"

using ferry_sim::Local;
using ferry_sim::Mark;
using ferry_sim::Site;

extern "C" {

/// Registers a local variable. Its space on the stack holds, in order, this record, a margin, its
/// bytes, another margin and its marks. A large variable's marks are on the heap.
void ferry_observe_enter(Local* local, std::byte* data, std::size_t bytes, const char* name,
                         std::size_t element_bytes) {
  ferry_sim::Block& block = *ferry_block;
  void* const marks =
      bytes > ferry_sim::most_bytes_marked_on_stack
          ? std::calloc(bytes, sizeof(Mark))
          : std::memset(data + bytes + bytes % 2 + Local::margin_bytes, 0, bytes * sizeof(Mark));
  if (!marks) block.fail(ferry_sim::Failure::out_of_resources, "there is no memory for its locals");
  Local*& latest = block.checks->locals[block.rank];
  *local = {latest, data, bytes, static_cast<Mark*>(marks), name, element_bytes};
  latest = local;
}

/// Unregisters `first` and all variables that were registered after it.
void ferry_observe_leave(const Local* first) {
  Local*& latest = ferry_block->checks->locals[ferry_block->rank];
  for (; latest != first->outer; latest = latest->outer) {
    if (latest->bytes > ferry_sim::most_bytes_marked_on_stack) std::free(latest->marks);
  }
}

/// Called before a pointer is passed to a function without hooks. That function may write the
/// variable, so all of it counts as set.
void ferry_observe_lent(const void* pointer) {
  if (const Local* const local = local_near(*ferry_block, pointer))
    std::fill_n(local->marks, local->bytes, 0);
}

void ferry_observe_alloca() { ferry_block->checks->has_unlisted_locals = true; }

void ferry_observe_subscript(const void* address, std::int64_t index, std::uint64_t count,
                             const Site* site) {
  ferry_block->checks->overran_array(address, index, count, local_near(*ferry_block, address),
                                     site);
}

void ferry_observe_fence(unsigned scope) {
  ferry_block->checks->fenced(static_cast<ferry_sim::Scope>(scope));
}

void ferry_observe_async(unsigned step, unsigned groups) {
  ferry_block->checks->copied_async(static_cast<ferry_sim::CopyStep>(step), groups);
}

void ferry_observe_quotient() {
  ferry_block->fail(
      ferry_sim::Failure::arithmetic,
      "it divided an integer by zero, which a GPU lets pass with a meaningless result");
}

/// Checks a cast of a float to an integer. A GPU saturates to 32 bits, and then truncates that
/// result to a narrower integer.
void ferry_observe_cast(double value, unsigned bits, int is_signed, const Site* site) {
  if (std::isnan(value)) return ferry_block->checks->wrapped_in_cast(value, 0, bits, site);
  const auto saturated = [&](unsigned width) {
    const double count = std::ldexp(1, static_cast<int>(width));
    const double least = is_signed ? -count / 2 : 0;
    return static_cast<std::int64_t>(std::clamp(value, least, least + count - 1));
  };
  const std::int64_t low = saturated(32) & ((1 << bits) - 1);
  const std::int64_t result = is_signed && low >> (bits - 1) != 0 ? low - (1 << bits) : low;
  if (result != saturated(bits)) ferry_block->checks->wrapped_in_cast(value, result, bits, site);
}

void ferry_observe_narrowed(double value, unsigned bits, const Site* site) {
  ferry_block->checks->overflowed_float(value, bits, site);
}

void ferry_observe_product(int a, int b, const Site* site) {
  ferry_block->checks->overflowed_index(a, b, site);
}
}
