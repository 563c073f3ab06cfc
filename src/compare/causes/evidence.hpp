#pragma once

#include "compare/diff/box.hpp"
#include "compare/diff/diff.hpp"

namespace ferry::comparison {

/// A sample of the elements of a failed comparison. Causes are proposed from the sample, and then
/// tested on all elements.
class Evidence {
 public:
  Evidence(const Diff& failed, const Bitmap* untouched_elements);

  /// Sets bit i if got[in_got[i]] fails `criterion` against want[in_want[i]].
  Bitmap misfits(const Criterion& criterion, std::span<const std::size_t> in_got,
                 std::span<const std::size_t> in_want) const;
  /// Returns whether nearly all samples match want[source(index)]. Samples with no source are
  /// ignored.
  bool suggests(const std::function<std::optional<std::size_t>(std::size_t)>& source) const;
  /// Returns, in bits, how unlikely it is that the samples selected by `counts` would match given
  /// elements of `want` by chance.
  double weight(const std::function<bool(std::size_t)>& counts) const;
  double weight() const;
  /// The median of the samples' relative errors.
  double typical_share() const;
  /// Returns whether the errors are small and each is close to the one before it. Each sum of a
  /// scan inherits its predecessor's rounding error, so a long stretch of them can share an offset
  /// by chance.
  bool may_be_drift() const;

  /// The mismatches, as a sentence's subject: "rows 992 to 999", "3 elements in column 0".
  std::string subject() const;
  /// Returns the subject followed by the form of the verb that agrees with it.
  std::string subject(std::string_view singular, std::string_view plural) const;
  bool is_singular() const;

  const Diff& diff;
  /// The elements that hold what they did before the kernel ran, or null if that is not known.
  const Bitmap* untouched;
  const NumberFormat& format;
  Box region;
  /// The criterion for elements that have moved. It is looser, since their neighbours have changed.
  Criterion moved_criterion;
  /// The relative error that rounding may leave beside a fault that is fitted to the data.
  double slack = 0;
  Indices samples;  ///< The indices of some mismatches, in order.
  Indices survey;   ///< The indices of some elements, right or wrong.
  /// Each sample's share of weight(). It is zero where rounding could explain the sample.
  std::vector<double> surprises;
};

}  // namespace ferry::comparison
