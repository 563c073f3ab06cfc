// A matrix product that lacks its term k is off by a[i][k] * b[k][j] at [i, j]. Such errors form an
// outer product, in which error[i][j] * error[p][q] equals error[i][q] * error[p][j].
#include <algorithm>

#include "compare/causes/causes.hpp"

namespace ferry::comparison {
namespace {

/// The errors of an array, seen as a batch of matrices.
class ErrorMatrices {
 public:
  ErrorMatrices(const Evidence& evidence, std::size_t rows, std::size_t columns)
      : evidence_(evidence), diff_(evidence.diff), rows_(rows), columns_(columns) {}

  bool are_outer_products() const {
    if (std::min(rows_, columns_) < 3 || !is_promising()) return false;
    std::vector<Matrix> matrices;
    for (std::size_t first = 0; first < diff_.size(); first += rows_ * columns_)
      matrices.push_back(matrix_from(first));
    const auto fits = [&](std::size_t index) {
      const auto [pivot, typical_size] = matrices[index / (rows_ * columns_)];
      const double size = diff_.deviations[index].want + typical_size;
      // The prediction has the rounding errors of three other elements in it.
      const double allowed = 2 * evidence_.slack * size + 1e-9 * std::abs(error_at(index));
      return std::abs(error_at(index) - predict(index, pivot)) <= allowed;
    };
    return diff_.count_failing(fits, 0) == 0;
  }

 private:
  struct Matrix {
    std::size_t pivot;  ///< The element with the greatest error, which rounding disturbs least.
    double typical_size;
  };

  double error_at(std::size_t index) const {
    return diff_.got.real(index) - diff_.want.real(index);
  }

  /// The error at `index`, from the other corners of the rectangle that it spans with `pivot`.
  double predict(std::size_t index, std::size_t pivot) const {
    const std::size_t across = pivot % columns_ - index % columns_;
    return error_at(index + across) / error_at(pivot) * error_at(pivot - across);
  }

  /// Whether most samples are predicted well from elements far away. Near ones would predict any
  /// smooth error.
  bool is_promising() const {
    std::size_t tested = 0;
    std::size_t predicted = 0;
    for (const std::size_t sample : evidence_.samples) {
      const std::size_t row = sample / columns_ % rows_;
      const std::size_t far_row = sample / columns_ - row + (row + rows_ / 2) % rows_;
      const std::size_t pivot = far_row * columns_ + (sample + columns_ / 2) % columns_;
      if (!diff_.wrong[pivot]) continue;
      ++tested;
      // Errors that are constant along a row or a column are an offset, and no product.
      const std::size_t across = pivot % columns_ - sample % columns_;
      const auto is_near = [&](double error, double share) {
        return std::abs(error / error_at(sample) - 1) < share;
      };
      predicted += is_near(predict(sample, pivot), 0.125) &&
                   !is_near(error_at(sample + across), 0.01) &&
                   !is_near(error_at(pivot - across), 0.01);
    }
    return tested >= 8 && predicted * 3 >= tested * 2;
  }

  Matrix matrix_from(std::size_t first) const {
    const std::size_t step = rows_ * columns_ / 256 | 1;
    std::size_t pivot = first;
    double greatest = 0;
    std::vector<double> sizes;
    for (std::size_t index = first, rank = 0; index < first + rows_ * columns_; ++index) {
      if (!diff_.wrong[index]) continue;
      const Deviation deviation = diff_.deviations[index];
      if (rank++ % step == 0 && std::isfinite(deviation.want)) sizes.push_back(deviation.want);
      if (deviation.error > greatest) {
        greatest = deviation.error;
        pivot = index;
      }
    }
    return {pivot, median_of(std::move(sizes))};
  }

  const Evidence& evidence_;
  const Diff& diff_;
  std::size_t rows_;
  std::size_t columns_;
};

}  // namespace

Answer test_wrong_term(const Evidence& evidence) {
  if (evidence.format.parts != 1) return {};
  const Shape& shape = evidence.diff.shape;
  const std::size_t size = evidence.diff.size();
  const bool is_flat = row_length(shape) == size;
  for (const std::size_t columns : is_flat ? divisors(size) : Indices{row_length(shape)}) {
    const bool is_batch = !is_flat && shape.size() > 2 && shape[shape.size() - 1] == columns;
    const std::size_t rows = is_batch ? shape[shape.size() - 2] : size / columns;
    if (!ErrorMatrices(evidence, rows, columns).are_outer_products()) continue;
    return Diagnosis{
        fmt::format("{}each error is a number for its row times a number for its column",
                    is_flat ? fmt::format("taken as {} x {}, ", rows, columns) : ""),
        "One term is missing, added twice or wrong in every sum. In a matrix product, see the "
        "bounds "
        "of the loop over k."};
  }
  return {};
}

}  // namespace ferry::comparison
