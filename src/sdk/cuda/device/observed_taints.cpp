// The hooks by which a checked kernel keeps a taint beside each value. executor/observed.hpp
// defines the format of taints.
#include <algorithm>
#include <cmath>

#include "sdk/cuda/device/locals.hpp"

using ferry_sim::computed_mark;
using ferry_sim::Local;
using ferry_sim::make_taint;
using ferry_sim::mark_of;
using ferry_sim::Site;
using ferry_sim::Taint;

namespace {

ferry_sim::Checks& checks() { return *ferry_block->checks; }

/// A bit for each byte of the word that has this value.
Taint bytes_equal_to(std::uint8_t byte, std::uint64_t word) {
  Taint bytes = 0;
  for (unsigned i = 0; i < sizeof word; ++i)
    bytes |= Taint{static_cast<std::uint8_t>(word >> 8 * i) == byte} << i;
  return bytes;
}

/// Returns the taint of `value & mask`. An untainted zero byte in the mask clears that byte's
/// taint, and an untainted 0xff counts as copying the byte.
Taint masked(Taint taint, Taint of_mask, std::uint64_t mask) {
  const Taint kept = taint & 0xffff & ~(bytes_equal_to(0, mask) & ~of_mask);
  const bool is_copy = (kept & ~(bytes_equal_to(0xff, mask) & ~of_mask)) == 0;
  return make_taint(is_copy || taint == 0 ? mark_of(taint) : mark_of(taint) | computed_mark, kept);
}

}  // namespace

extern "C" {

// Values.

/// Moves a taint as a shift moves its value: to the left, or to the right if `bits` is negative.
Taint ferry_taint_shift(Taint taint, int bits, unsigned result_bytes) {
  const Taint bytes = taint & 0xffff;
  const auto moved = [&](int by) { return bits < 0 ? bytes >> by : bytes << by; };
  const int distance = std::min(std::abs(bits), 128);
  if (taint == 0) return 0;
  return make_taint(
      bits % 8 == 0 ? mark_of(taint) : mark_of(taint) | computed_mark,
      (moved(distance / 8) | moved((distance + 7) / 8)) & ferry_sim::first_bytes(result_bytes));
}

/// Returns the taint of a value that is assembled from the bytes of two others.
Taint ferry_taint_join(Taint a, Taint b) { return make_taint(mark_of(std::max(a, b)), a | b); }

/// Returns the taint of `a & b`. For `a | b`, the compiler passes the complements of the values.
Taint ferry_taint_and(Taint of_a, Taint of_b, std::uint64_t a, std::uint64_t b) {
  return (of_a | of_b) == 0 ? 0 : ferry_taint_join(masked(of_a, of_b, b), masked(of_b, of_a, a));
}

Taint ferry_observe_first_read(Taint taint, const char* name, const Site* site) {
  return checks().read_unset(taint, name, site);
}

/// Called when an operation has produced a NaN. The first `count` of a, b and c are its operands.
Taint ferry_observe_nan(Taint taint, const char* operation, unsigned count, double a, double b,
                        double c, const Site* site) {
  const std::array all{a, b, c};
  const std::span<const double> operands(all.data(), count);
  if (mark_of(taint) >= ferry_sim::unset_mark ||
      std::ranges::any_of(operands, [](double each) { return std::isnan(each); }))
    return taint;
  return checks().made_nan(operation, operands, site);
}

Taint ferry_observe_nan_of_floats(Taint taint, const char* operation, unsigned count, float a,
                                  float b, float c, const Site* site) {
  return ferry_observe_nan(taint, operation, count, a, b, c, site);
}

void ferry_observe_use(Taint taint, unsigned use, const Site* site) {
  checks().used(taint, static_cast<ferry_sim::Use>(use), site);
}

// Memory.

Taint ferry_observe_loaded(const void* address, std::size_t bytes, const Site* site) {
  return checks().taint_at(address, bytes, local_near(*ferry_block, address), site);
}

void ferry_observe_stored(const void* address, std::size_t bytes, Taint taint, const Site* site) {
  checks().stored(address, bytes, taint, local_near(*ferry_block, address), site);
}

/// Carries the marks along with a copy, whose own hook has already marked all of `to` as written.
void ferry_observe_copied(const std::byte* to, const std::byte* from, std::size_t bytes,
                          const Site* site) {
  // Copy the marks four bytes at a time. Such a piece seldom spans two values with different marks.
  for (std::size_t at = 0; to != from && at < bytes; at += 4) {
    const std::size_t piece = std::min<std::size_t>(4, bytes - at);
    if (const Taint taint = ferry_observe_loaded(from + at, piece, site); taint != 0)
      ferry_observe_stored(to + at, piece, taint, site);
  }
}

/// `arguments` points to the buffer in which printf's arguments are packed.
void ferry_observe_print(const void* arguments, const Site* site) {
  const Local* const local = local_near(*ferry_block, arguments);
  if (!local) return;
  if (const Taint taint = checks().taint_at(local->data, local->bytes, local, site); taint != 0)
    checks().used(taint, ferry_sim::Use::print, site);
}

// Calls and shuffles.

std::uintptr_t* ferry_passed_taints() { return checks().passed.data(); }

void ferry_offer_taint(Taint taint) { ferry_block->threads->offer_taint(taint); }

Taint ferry_taint_of_ballot() { return ferry_block->threads->taint_of_ballot(); }

Taint ferry_observe_shuffled(unsigned source, const Site* site) {
  const ferry_sim::Threads& threads = *ferry_block->threads;
  return threads.exchanged().lanes >> source & 1 ? threads.taint_from(source)
                                                 : checks().shuffled_from_absent(source, site);
}
}
