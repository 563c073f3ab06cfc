#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <ferry/ferry.hpp>
#include <random>
#include <span>
#include <vector>

namespace test {

using Bytes = std::vector<std::uint8_t>;

/// Seeded, so that a failure repeats.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Both ends included.
  std::size_t between(std::size_t low, std::size_t high);

  /// Integers over their whole range; floats of either sign, with a fraction.
  template <class T>
  std::vector<T> numbers(std::size_t count);

  Bytes bytes(std::size_t count) { return numbers<std::uint8_t>(count); }

 private:
  std::mt19937_64 engine_;
};

template <class Got, class Want>
testing::AssertionResult same(const Got& got, const Want& want) {
  const ferry::Report report = ferry::compare(got, want, ferry::Tolerance::exact());
  return report ? testing::AssertionSuccess() : testing::AssertionFailure() << report;
}

/// A view at any byte offset, in a buffer of random bytes, so that a stray write shows.
class Guarded {
 public:
  Guarded(const ferry::Device& device, Random& random, std::size_t offset, std::size_t size)
      : offset_(offset),
        size_(size),
        before_(random.bytes(offset + size + 64)),
        buffer_(device.upload(before_)) {}

  template <class T>
  ferry::View<T> as() {
    return buffer_.view(offset_, size_).as<T>();
  }

  /// What the view held at first.
  std::span<const std::uint8_t> initial() const {
    return std::span(before_).subspan(offset_, size_);
  }

  /// Whether the view holds `want`, and the rest of the buffer what it did.
  template <class T>
  testing::AssertionResult holds(const std::vector<T>& want) const {
    Bytes whole = before_;
    std::copy_n(reinterpret_cast<const std::uint8_t*>(want.data()), size_, whole.data() + offset_);
    return same(buffer_.download(), whole);
  }

 private:
  std::size_t offset_;
  std::size_t size_;
  Bytes before_;
  ferry::Buffer<std::uint8_t> buffer_;
};

}  // namespace test
