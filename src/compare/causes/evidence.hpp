#pragma once

#include "compare/diff/box.hpp"
#include "compare/diff/diff.hpp"

namespace ferry::comparison {

/// A few elements of a failed comparison. Causes are proposed from these, and then tested on all.
class Evidence {
 public:
  Evidence(const Diff& failed, const Bitmap* untouched_elements);

  /// For each pair, whether got[one] breaks `criterion` against want[the other].
  Bitmap misfits(const Criterion& criterion, std::span<const std::size_t> in_got,
                 std::span<const std::size_t> in_want) const;
  /// Whether nearly all samples are want[source(index)]. One with no source is left out.
  bool suggests(const std::function<std::optional<std::size_t>(std::size_t)>& source) const;
  /// In bits, how unlikely it is that the samples which `counts` equal given elements of want.
  double weight(const std::function<bool(std::size_t)>& counts) const;
  double weight() const;
  /// The median of the samples' relative errors.
  double typical_share() const;
  /// Whether the errors are small and each is nearly the one before it. A sum of a scan inherits
  /// its predecessor's rounding error, so a long stretch of them can share an offset by chance.
  bool may_be_drift() const;

  /// The mismatches, as a sentence's subject: "rows 992 to 999", "3 elements in column 0".
  std::string subject() const;
  /// With the verb in the form that fits it.
  std::string subject(std::string_view singular, std::string_view plural) const;
  bool is_singular() const;

  const Diff& diff;
  /// The elements that hold what they did before the kernel ran, or null if that is not known.
  const Bitmap* untouched;
  const NumberFormat& format;
  Box region;
  /// Serves elements that have moved, whose neighbours are others.
  Criterion moved_criterion;
  /// The relative error that rounding may leave beside a fault that is fitted to the data.
  double slack = 0;
  Indices samples;  ///< Mismatches, in order.
  Indices survey;   ///< Any elements.
  /// Each sample's share of weight(). It is none where rounding could explain the sample.
  std::vector<double> surprises;
};

}  // namespace ferry::comparison
