#include <algorithm>
#include <numeric>

#include "compare/causes/causes.hpp"
#include "compare/causes/moves.hpp"

namespace ferry::comparison {
namespace {

constexpr std::size_t most_axes = 8;  // Eight axes have 40,320 orders.

/// Says that got, seen as `extents`, reads want with `strides`.
struct Reading {
  Shape extents;
  Indices strides;

  std::size_t source(std::size_t index) const {
    std::size_t from = 0;
    for (std::size_t axis = extents.size(); axis-- > 0; index /= extents[axis])
      from += index % extents[axis] * strides[axis];
    return from;
  }
};

Reading permutation(const Shape& shape, const Axes& axes) {
  const Indices strides = strides_of(shape);
  Reading reading{permuted(shape, axes), {}};
  for (const std::int64_t axis : axes) reading.strides.push_back(strides[Size(axis)]);
  return reading;
}

class OrderSearch {
 public:
  explicit OrderSearch(const Evidence& evidence)
      : evidence_(evidence), shape_(evidence.diff.shape), weight_(evidence.weight()) {}

  Answer run() {
    if (weight_ == 0) return {};
    if (shape_.size() >= 2 && shape_.size() <= most_axes) try_axes();
    if (shape_.size() == 2) try_matrix();
    try_flat();
    return answer_;
  }

 private:
  /// A shape that is only guessed has to fit every element, and by more than chance.
  enum class Basis { given, guessed };

  void consider(const Reading& reading, Basis basis, const auto& describe) {
    const double spent = std::log2(++considered_);
    if (answer_ || tested_ == 4 || (basis == Basis::guessed && weight_ < spent + 3)) return;
    if (!evidence_.suggests([&](std::size_t index) { return reading.source(index); })) return;
    ++tested_;
    const Fit fit = test_move(evidence_, {{reading.extents.begin(), reading.extents.end()},
                                          {0, strides_of(reading.extents)},
                                          {0, reading.strides}});
    const bool is_part = fit == Fit::mismatches && basis == Basis::given &&
                         evidence_.diff.mismatches() > 2 && weight_ >= spent + convincing;
    if (fit != Fit::all && !is_part) return;
    answer_ = describe();
    if (is_part) answer_->particulars += ", in " + evidence_.subject() + " only";
  }

  void consider(const Shape& from, const Axes& axes, Basis basis) {
    consider(permutation(from, axes), basis, [&] {
      const std::string seen = from == shape_ ? "" : ", taken as " + to_string(from) + ",";
      if (axes.size() == 2) {
        return Diagnosis{fmt::format("the result is the expected matrix{} transposed", seen),
                         "Row and column have changed places in an index, a transpose only copies, "
                         "or one side is column-major."};
      }
      return Diagnosis{
          fmt::format("the result is the expected array{} with its axes in the order {}", seen,
                      to_string(axes)),
          "The two sides lay the axes out differently, as with channels first and "
          "channels last, or a permutation is applied inverted."};
    });
  }

  void try_axes() {
    Indices order(shape_.size());
    std::iota(order.begin(), order.end(), 0);
    while (!answer_ && std::ranges::next_permutation(order).found) {
      consider(shape_, order, Basis::given);
      // The shape may also be that of the result, rather than of the expected array.
      Indices from(order.size());
      for (std::size_t axis = 0; axis < order.size(); ++axis) from[order[axis]] = shape_[axis];
      if (Shape(from) != shape_) consider(from, order, Basis::given);
    }
  }

  void try_matrix() {
    const std::size_t rows = shape_[0];
    const std::size_t columns = shape_[1];
    const auto confused = [](std::string particulars) {
      return Diagnosis{
          std::move(particulars),
          "An index multiplies by the number of rows where it needs that of columns, or "
          "the reverse. A square matrix hides that."};
    };
    if (rows < columns) {
      consider({shape_, {rows, 1}}, Basis::given, [&] {
        return confused(fmt::format("rows are read {} elements apart, and not {}", rows, columns));
      });
    } else if (rows > columns) {
      consider({shape_, {1, columns}}, Basis::given,
               [&] { return confused("element [i, j] holds the one expected at [j, i]"); });
    }
    for (const std::size_t side : divisors(2 * std::gcd(rows, columns))) {
      if (rows % side != 0 || columns % side != 0) continue;
      const Shape tiles{rows / side, side, columns / side, side};
      const auto in_tiles = [&](std::string_view how) {
        return Diagnosis{
            fmt::format("tiles of {0} x {0} are {1}", side, how),
            "A tiled transpose has to swap both the blocks' indices and the threads'."};
      };
      consider(permutation(tiles, {0, 3, 2, 1}), Basis::given,
               [&] { return in_tiles("each transposed where they lie"); });
      consider(permutation(tiles, {2, 1, 0, 3}), Basis::given,
               [&] { return in_tiles("in transposed places, each right in itself"); });
    }
  }

  void try_flat() {
    const std::size_t size = evidence_.diff.size();
    const Indices factors = divisors(size);
    for (const std::size_t rows : factors) consider({rows, size / rows}, {1, 0}, Basis::guessed);
    for (const std::size_t outer : factors) {
      for (const std::size_t middle : factors) {
        if (answer_ || size / outer % middle != 0 || size / outer == middle) continue;
        const Shape from{outer, middle, size / outer / middle};
        for (const Axes& axes : {Axes{0, 2, 1}, Axes{1, 0, 2}, Axes{2, 1, 0}})
          consider(from, axes, Basis::guessed);
      }
    }
  }

  const Evidence& evidence_;
  const Shape& shape_;
  double weight_;
  int considered_ = 0;
  int tested_ = 0;
  Answer answer_;
};

}  // namespace

Answer test_transposed(const Evidence& evidence) { return OrderSearch(evidence).run(); }

}  // namespace ferry::comparison
