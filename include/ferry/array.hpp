#pragma once

#include <algorithm>
#include <cstddef>
#include <ferry/size.hpp>
#include <initializer_list>
#include <memory>
#include <utility>

namespace ferry {

/// An owning array that a kernel can read as a FERRY_ARRAY(T): a pointer, a size and a capacity. A
/// Mirror carries all of its capacity, so a kernel may append. Elements past the size hold T{}
/// unless a kernel has left something there.
template <class T>
class Array {
 public:
  using value_type = T;

  Array() = default;
  explicit Array(Size size) : Array() { resize(size); }
  Array(std::initializer_list<T> values) : Array(values.begin(), values.end(), values.size()) {}
  Array(const Array& other) : Array(other.begin(), other.end(), other.capacity_) {}
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() { delete[] data_; }

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }

  // Growing past the capacity moves the elements, after which an existing Mirror refuses them.

  void reserve(Size capacity) {
    if (capacity <= capacity_) return;
    std::unique_ptr<T[]> larger(new T[capacity]());  // NOLINT(modernize-avoid-c-arrays)
    std::move(begin(), end(), larger.get());
    delete[] std::exchange(data_, larger.release());
    capacity_ = capacity;
  }
  void resize(Size size) {
    reserve(size);
    const auto [from, to] = std::minmax<std::size_t>({size, size_});
    for (std::size_t i = from; i < to; ++i) data_[i] = T();
    size_ = size;
  }
  void push_back(T value) {
    if (size_ == capacity_) reserve(std::max<std::size_t>(2 * capacity_, 1));
    data_[size_] = std::move(value);
    ++size_;
  }
  void clear() { resize(0); }

  void swap(Array& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }
  friend bool operator==(const Array& a, const Array& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  Array(const T* first, const T* last, std::size_t capacity) : Array() {
    reserve(capacity);
    size_ = static_cast<std::size_t>(std::copy(first, last, data_) - data_);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace ferry
