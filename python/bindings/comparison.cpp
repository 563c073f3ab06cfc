#include "bindings/comparison.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings/array.hpp"
#include "bindings/call.hpp"
#include "core/fail.hpp"
#include "ndarray/picture.hpp"

namespace ferry::python {
namespace {

NdArray numbers_of(const Array& array) {
  if (!array.type.number)
    refuse(fmt::format("compare takes numbers, and got {}", to_string(array.type)));
  return array.on_host();
}

NdArray copy_of(const NdArray& array) {
  NdArray copy(array.type(), array.shape());
  std::ranges::copy(array.bytes(), copy.bytes().begin());
  return copy;
}

Comparison compare_arrays(nb::handle result, nb::handle expected, const ToleranceFields& tolerance,
                          bool is_all_written) {
  const Array got = Array::of(result);
  const Array want = Array::of(expected);
  return unlocked([&] {
    ArrayPair pair(numbers_of(got), numbers_of(want), tolerance_of(tolerance));
    const Bitmap none_untouched(is_all_written ? got.size() : 0);
    Comparison comparison{pair.compare(is_all_written ? &none_untouched : nullptr)};
    if (comparison.report || got.size() != want.size() || got.size() == 0) return comparison;
    // The user's arrays may have changed by the time that the picture is drawn.
    pair.got = copy_of(pair.got);
    pair.want = copy_of(pair.want);
    comparison.pair = std::move(pair);
    return comparison;
  });
}

nb::object python_number(long double real, long double imaginary, NumberType type) {
  if (format_of(type).parts == 2)
    return nb::cast(std::complex(static_cast<double>(real), static_cast<double>(imaginary)));
  if (!format_of(type).is_integer()) return nb::float_(static_cast<double>(real));
  return real < 0 ? nb::int_(static_cast<std::int64_t>(real))
                  : nb::int_(static_cast<std::uint64_t>(real));
}

nb::object describe_mismatch(const std::optional<Mismatch>& mismatch, NumberType type) {
  if (!mismatch) return nb::none();
  return nb::make_tuple(mismatch->index, nb::tuple(nb::cast(mismatch->coordinates)),
                        python_number(mismatch->got, mismatch->got_imaginary, type),
                        python_number(mismatch->want, mismatch->want_imaginary, type));
}

nb::dict describe_comparison(const Comparison& comparison) {
  const Report& report = comparison.report;
  nb::list region;
  for (const auto [first, last] : report.region) region.append(nb::slice(first, last + 1));
  nb::dict fields;
  fields["cause"] = report ? nb::none() : nb::cast(to_string(report.cause));
  fields["mismatches"] = report.mismatches;
  fields["excused"] = report.excused;
  fields["first"] = describe_mismatch(report.first, report.type);
  fields["worst"] = describe_mismatch(report.worst, report.type);
  fields["region"] = nb::tuple(region);
  fields["particulars"] = report.particulars;
  fields["advice"] = report.advice;
  fields["text"] = to_string(report);
  return fields;
}

nb::object picture_of(const Comparison& comparison) {
  if (!comparison.pair) return nb::none();
  const std::string png = unlocked([&] { return draw_picture(*comparison.pair); });
  return nb::bytes(png.data(), png.size());
}

}  // namespace

std::optional<Tolerance> tolerance_of(const ToleranceFields& fields) {
  if (!fields) return {};
  const auto [relative, absolute, ulps, nearby] = *fields;
  return Tolerance{relative, absolute, ulps, nearby};
}

void bind_comparison(nb::module_& module) {
  nb::class_<Comparison>(module, "Comparison")
      .def("describe", describe_comparison)
      .def("picture", picture_of);
  module.def("relative_tolerance",
             [](const std::string& type) { return Tolerance::of(parse_type(type)).relative; });
  module.def("compare", compare_arrays, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace ferry::python
