#pragma once

#include <cstddef>
#include <ferry/detail/access.hpp>
#include <memory>
#include <type_traits>
#include <utility>

namespace ferry::detail {

struct HostRegion {
  std::shared_ptr<void> data;  // Null once moved from.
  std::size_t count = 0;
};

/// Host memory that the library holds, as a contiguous range.
template <class T>
class HostArray : MoveOnly {
 public:
  using value_type = std::remove_const_t<T>;

  std::size_t size() const { return region_.data ? region_.count : 0; }
  std::size_t size_bytes() const { return size() * sizeof(T); }
  bool empty() const { return size() == 0; }

  T* data() { return static_cast<T*>(region_.data.get()); }
  const T* data() const { return static_cast<const T*>(region_.data.get()); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size(); }
  const T* end() const { return data() + size(); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 protected:
  HostArray() = default;
  explicit HostArray(HostRegion region) : region_(std::move(region)) {}

  void let_go() { region_ = {}; }

 private:
  HostRegion region_;
};

}  // namespace ferry::detail
