#include "runtime/arguments.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "core/text.hpp"
#include "runtime/allocation.hpp"
#include "runtime/kernel_source.hpp"
#include "runtime/scalar.hpp"

namespace ferry::detail {
namespace {

using backend::Binding;
using backend::Parameter;
using Kind = Argument::Kind;

bool is_number(ElementType type) { return type.kind != ElementType::Kind::structure; }

std::string describe(const Argument& argument) {
  const std::string type = to_string(argument.type);
  switch (argument.kind) {
    case Kind::buffer: return "a buffer of " + type;
    case Kind::const_buffer: return "a const buffer of " + type;
    case Kind::shared: return "a shared array of " + type;
    case Kind::mirror: return "a Mirror of " + argument.graph->structs.front().name;
    case Kind::null: return "nullptr";
    case Kind::value: break;
  }
  if (!is_number(argument.type)) return "a " + type;
  return fmt::format("the {} {}", type,
                     format_number(read_number(argument.value, argument.type), argument.type));
}

[[noreturn]] void refuse_as(const Argument& argument, std::string_view wanted,
                            std::string advice = {}) {
  refuse(fmt::format("it takes {}, and got {}", wanted, describe(argument)), std::move(advice));
}

/// A pointer takes its own type, a vector pointer its lanes too, and a void pointer anything.
void require_elements(const Parameter& parameter, const Argument& argument) {
  if (argument.type == parameter.type || parameter.type.size == 0) return;
  const auto built_in = backend::built_in_type(parameter.type_name);
  if (built_in && !is_number(parameter.type) && built_in->lane == argument.type) {
    if (built_in->lanes * built_in->lane.size == parameter.type.size) return;
    refuse_as(argument, "elements of " + to_string(parameter.type),
              "In OpenCL C, a vector of three is padded to four.");
  }
  refuse_as(
      argument, "elements of " + to_string(parameter.type),
      argument.kind == Kind::shared ? "" : "To pass the same bytes anyway, use view().as<T>().");
}

}  // namespace

BoundArguments::BoundArguments(const DeviceState& device, const KernelState& kernel,
                               std::span<const Argument> arguments, std::size_t shared_bytes)
    : device_(device), kernel_(kernel), shared_bytes_(shared_bytes) {
  const backend::Signature& signature = kernel.signature;
  if (arguments.size() != signature.parameters.size()) {
    refuse(fmt::format("{} takes {}, and got {}", to_string(signature),
                       counted(signature.parameters.size(), "argument"), arguments.size()));
  }
  if (arguments.size() > backend::max_arguments) {
    refuse(fmt::format("{} has more than the limit of {} parameters", signature.name,
                       backend::max_arguments),
           "Gather its values in a struct.");
  }
  try {
    for (; count_ < arguments.size(); ++count_) {
      bindings_[count_] = bind(signature.parameters[count_], arguments[count_]);
    }
  } catch (const Error& error) {
    Error::Details details = error.details();
    details.problem = fmt::format("{}: argument {} ({}): {}", to_string(signature), count_ + 1,
                                  to_string(signature.parameters[count_]), details.problem);
    throw Error(details);
  }
  if (device.info().language == Language::opencl) require_views_apart();
}

// OpenCL takes a view as a sub-buffer, and a driver may keep a copy of each, so a write through one
// is undefined if another overlaps it. Views that start at the same byte are safe, since they are
// passed as one sub-buffer that covers the longest. Shared virtual memory is passed as plain
// pointers, which may overlap.
void BoundArguments::require_views_apart() const {
  const std::vector<Parameter>& parameters = kernel_.signature.parameters;
  const auto same_buffer = [](const backend::Span& a, const backend::Span& b) {
    return a.memory && b.memory && a.memory->native() == b.memory->native();
  };
  const auto is_written = [&](const backend::Span& view) {
    for (std::size_t i = 0; i < count_; ++i) {
      const backend::Span& other = bindings_[i].span;
      if (same_buffer(view, other) && view.offset == other.offset && !parameters[i].is_const)
        return true;
    }
    return false;
  };
  for (std::size_t inner = 0; inner < count_; ++inner) {
    const backend::Span& later = bindings_[inner].span;
    if (!later.memory || later.offset == 0 || later.memory->address() != 0) continue;
    for (std::size_t outer = 0; outer < count_; ++outer) {
      const backend::Span& earlier = bindings_[outer].span;
      const bool starts_inside = same_buffer(earlier, later) && earlier.offset < later.offset &&
                                 later.offset - earlier.offset < earlier.bytes;
      if (!starts_inside || (!is_written(earlier) && !is_written(later))) continue;
      refuse(fmt::format("{}: argument {} ({}) starts inside argument {} ({}), and OpenCL leaves "
                         "a write to either undefined",
                         to_string(kernel_.signature), inner + 1, to_string(parameters[inner]),
                         outer + 1, to_string(parameters[outer])),
             "Pass views that lie apart, or the buffer and an offset. If the kernel only reads "
             "them, make the parameters pointers to const.");
    }
  }
}

Binding BoundArguments::bind(const Parameter& parameter, const Argument& argument) {
  const bool is_pointer = parameter.role == Parameter::Role::buffer;
  const bool is_struct = parameter.role == Parameter::Role::value && !is_number(parameter.type);
  if (argument.graph && (is_pointer || is_struct)) return bind_mirror(parameter, *argument.graph);
  if (argument.mark && kernel_.source && argument.type == parameter.type &&
      is_pointer == (argument.region != nullptr))
    kernel_.source->require_agreement(device_.backend(), parameter, argument.mark);
  switch (parameter.role) {
    case Parameter::Role::value: return bind_value(parameter, argument);
    case Parameter::Role::buffer: return bind_buffer(parameter, argument);
    case Parameter::Role::shared: return bind_shared(parameter, argument);
    case Parameter::Role::unsupported: break;
  }
  fail(Error::Kind::unsupported, "Ferry passes no images, samplers, pipes or queues");
}

Binding BoundArguments::bind_value(const Parameter& parameter, const Argument& argument) {
  if (argument.kind != Kind::value) refuse_as(argument, "a value");
  if (argument.type == parameter.type || parameter.type.size == 0) {
    return {parameter.role, argument.value, {nullptr, 0, argument.type.size}};
  }
  if (!is_number(argument.type) || !is_number(parameter.type)) {
    refuse_as(argument, (is_number(parameter.type) ? "" : "a ") + to_string(parameter.type));
  }
  const auto converted = convert_number(argument.value, argument.type, parameter.type);
  if (!converted) {
    refuse(fmt::format("{} does not fit in {}", describe(argument), to_string(parameter.type)));
  }
  converted_[count_] = *converted;
  return {parameter.role, &converted_[count_], {nullptr, 0, parameter.type.size}};
}

Binding BoundArguments::bind_buffer(const Parameter& parameter, const Argument& argument) const {
  if (argument.kind == Kind::null) return {parameter.role, nullptr, {nullptr, 0, 0}};
  if (!argument.region) refuse_as(argument, "a buffer");
  const Region& region = *argument.region;
  require_usable(device_, region, "the buffer");
  require_elements(parameter, argument);
  if (argument.kind == Kind::const_buffer && !parameter.is_const) {
    refuse_as(argument, "a buffer that the kernel may write",
              "If the kernel only reads it, make the parameter a pointer to const.");
  }
  require_aligned(region, parameter.alignment, "the view");
  const std::size_t step = region.allocation->is_addressable ? 1 : device_.info().view_alignment;
  if (region.count != 0 && region.byte_offset % step != 0)
    refuse_misaligned("the view", region.byte_offset, step);
  return {parameter.role, nullptr, span_of(region)};
}

Binding BoundArguments::bind_mirror(const Parameter& parameter, const GraphArgument& graph) const {
  const Region& root = graph.root;
  require_usable(device_, root, "the Mirror");
  const bool are_structs = !is_number(root.type) && !is_number(parameter.type);
  if (are_structs && parameter.type.size != root.type.size)
    require_same_layout(graph.structs.front(), {parameter.type.size});
  const Argument as_buffer{.kind = Kind::buffer, .type = root.type, .region = &root};
  require_elements(parameter, as_buffer);
  kernel_.source->require_agreement(device_.backend(), parameter, graph);
  if (parameter.role == Parameter::Role::buffer) {
    Binding binding = bind_buffer(parameter, as_buffer);
    // The kernel reaches the rest of the graph by offsets from the root, so the sub-buffer must
    // extend to the end of the allocation.
    if (graph.has_offsets && binding.span.memory)
      binding.span.bytes = root.allocation->bytes - root.byte_offset;
    return binding;
  }
  if (graph.root_value.empty()) refuse("it takes one struct, and got a Mirror of a range");
  if (device_.info().language != Language::cuda) {
    refuse("OpenCL passes no pointers in a struct by value", "Make the parameter a pointer.");
  }
  return {parameter.role, graph.root_value.data(), {nullptr, 0, root.type.size}};
}

Binding BoundArguments::bind_shared(const Parameter& parameter, const Argument& argument) {
  if (argument.kind != Kind::shared) refuse_as(argument, "ferry::shared<T>(count)");
  require_elements(parameter, argument);
  const std::size_t bytes = checked_product(argument.shared_count, argument.type.size, "its size");
  const std::size_t limit = device_.info().max_shared_bytes;
  if (bytes > limit || shared_bytes_ > limit) {
    refuse(fmt::format("{} of shared memory is over the device's limit of {} a block",
                       format_bytes(std::max(bytes, shared_bytes_)), format_bytes(limit)));
  }
  const std::size_t offset =
      round_up(shared_bytes_, std::max<std::size_t>(parameter.alignment, 16));
  shared_bytes_ = offset + bytes;
  return {parameter.role, nullptr, {nullptr, offset, bytes}};
}

}  // namespace ferry::detail
