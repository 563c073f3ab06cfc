#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include "ops/convert/conversion.hpp"

namespace ferry::ops {

/// Converts stretches of an array on the calling thread.
class HostConverter {
 public:
  /// `stride` is the stride of the converter's axis, in elements.
  HostConverter(const Converter& converter, std::size_t stride);

  /// Converts `count` elements, the first of which has the index `first` in the whole array.
  void operator()(std::byte* to, const std::byte* from, std::size_t count, std::size_t first) const;

  const Conversion& conversion() const { return conversion_; }

 private:
  /// The scalings as two arrays of floats or doubles, in which each stands `repeats` times.
  template <class Real>
  struct Table {
    Table(const std::vector<Scaling>& scalings, std::size_t repeats);
    std::vector<Real> scales;
    std::vector<Real> offsets;
  };

  template <class Real>
  void scale(const Table<Real>& table, Real* values, std::size_t count, std::size_t first) const;

  Conversion conversion_;
  std::size_t stride_;
  std::variant<std::monostate, Table<float>, Table<double>> table_;
};

/// Converts a whole array, on all threads.
void convert_on_cpu(std::byte* to, const std::byte* from, std::size_t count,
                    const HostConverter& converter);

}  // namespace ferry::ops
