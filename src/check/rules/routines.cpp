// Finds operands of a library's routine that are not in device memory, overrun it, or are unset.
#include "check/rules/gaps.hpp"
#include "check/rules/rules.hpp"
#include "check/wording.hpp"
#include "core/arithmetic.hpp"

namespace ferry::check {
namespace {

using Use = RoutineOperand::Use;

constexpr const char* by_columns =
    "cuBLAS stores a matrix by columns, and its leading dimension is the step from one column to "
    "the next, in elements. For a matrix that is stored by rows, pass the length of a row.";

/// Returns a phrase such as "A (64 x 32 of float, with a leading dimension of 128)".
std::string shape_of(const RoutineOperand& operand) {
  if (!operand.is_vector) {
    return fmt::format("{} ({} x {} of {}, with a leading dimension of {})", operand.name,
                       format_count(operand.rows), format_count(operand.columns), operand.type.name,
                       format_count(operand.stride));
  }
  return fmt::format("{} ({} of {}{})", operand.name, format_count(operand.columns),
                     operand.type.name,
                     operand.stride == 1 ? "" : ", " + format_count(operand.stride) + " apart");
}

std::string cause_of_excess(const RoutineOperand& operand, std::size_t room) {
  const std::size_t elements = operand.rows * operand.columns;
  if (room == elements && operand.type.bytes > 1)
    return "The allocation has as many bytes as that has elements. Its size is in bytes, and the "
           "routine's in elements.";
  if (operand.is_vector)
    return "The count, the increment or the type is too large for the allocation.";
  return fmt::format("{} {}",
                     elements <= room / operand.type.bytes
                         ? "The elements would fit, so the leading dimension is too large, or the "
                           "transposition is wrong."
                         : "A size, the type or a batch's stride is too large for the allocation.",
                     by_columns);
}

class Routines final : public Rule {
 public:
  using Rule::Rule;

  Verdict operand_requested(const OperationPtr& routine, const RoutineOperand& operand) override {
    const AllocationRecord* const allocation = context().allocations.find(operand.address());
    if (!allocation || allocation->space == Space::variable_shadow) {
      return forbid(
          Kind::host_pointer_on_device, *routine, nullptr,
          fmt::format("is given {} for {}",
                      operand.start ? "the host's ordinary memory" : "a null pointer",
                      operand.name),
          allocation ? "The name of a __device__ variable is no pointer on the host. "
                       "cudaGetSymbolAddress gives one."
          : operand.type.name == "pointer"
              ? "The array of pointers has to be in device memory, as well as the matrices."
          : operand.is_vector && operand.columns == 1
              ? "With CUBLAS_POINTER_MODE_DEVICE, factors and results have to be in device memory "
                "too."
              : "It runs on the device. Pass memory from cudaMalloc, and copy the data there.");
    }
    if (allocation->freed)
      return forbid(Kind::use_after_free, *routine, allocation,
                    fmt::format("uses {}, which has been freed", operand.name), "");
    const std::size_t offset = operand.address() - allocation->start;
    if (!allocation->holds(operand.address(), operand.reach())) {
      return forbid(
          Kind::out_of_bounds, *routine, allocation,
          fmt::format("{} {}, which takes {} bytes from byte {} of an allocation that has {}",
                      operand.use == Use::read ? "reads" : "writes", shape_of(operand),
                      format_count(operand.reach()), static_cast<std::ptrdiff_t>(offset),
                      format_count(allocation->bytes)),
          cause_of_excess(operand, allocation->bytes - std::min(offset, allocation->bytes)));
    }
    if (operand.address() % operand.type.bytes == 0) return Verdict::fine;
    return forbid(Kind::misaligned, *routine, allocation,
                  fmt::format("is given {} at byte {} of its allocation", shape_of(operand),
                              format_count(offset)),
                  cause_of_misalignment);
  }

  void operand_used(const OperationPtr& routine, const RoutineOperand& operand) override {
    AllocationRecord& allocation = *context().allocations.find(operand.address());
    const std::size_t start = operand.address() - allocation.start;
    if (allocation.element.bytes == 0)
      allocation.element = {std::string(operand.type.name), operand.type.bytes, operand.type.bytes,
                            true};
    if (operand.use != Use::write) require_set(*routine, operand, allocation, start);
    if (operand.use == Use::read) return;
    if (allocation.writer.launch != routine)
      allocation.writer = {routine, context().sites.of(routine->call)};
    operand.for_each_run([&](std::size_t offset, std::size_t bytes) {
      allocation.written.set(start + offset, start + offset + bytes);
      allocation.writer.bytes_stored += bytes;
    });
  }

 private:
  void note(Kind kind, const Operation& routine, const AllocationRecord* allocation,
            std::string_view problem, std::string cause) {
    context().findings.note({kind, context().sites.of(routine.call)}, routine.number, [&] {
      Finding finding{kind, party_of(context(), routine),
                      fmt::format("{} {}", routine.function, problem), std::move(cause)};
      if (allocation) finding.allocation = describe(context(), *allocation);
      if (allocation && allocation->freed) explain_use_after_free(context(), *allocation, finding);
      return finding;
    });
  }

  Verdict forbid(Kind kind, const Operation& routine, const AllocationRecord* allocation,
                 std::string_view problem, std::string cause) {
    note(kind, routine, allocation, problem, std::move(cause));
    context().has_stopped_a_kernel = true;
    return Verdict::forbidden;
  }

  void require_set(const Operation& routine, const RoutineOperand& operand,
                   AllocationRecord& allocation, std::size_t start) {
    std::size_t all = 0;
    std::size_t unset = 0;
    std::size_t first = 0;
    operand.for_each_run([&](std::size_t offset, std::size_t bytes) {
      all += bytes;
      if (allocation.written.all(start + offset, start + offset + bytes)) return;
      const Bitmap gaps = find_gaps(allocation, start + offset, start + offset + bytes, false);
      if (unset == 0) first = (offset + gaps.find(true, 0, bytes)) / operand.type.bytes;
      unset += gaps.count();
      close_gaps(allocation, start + offset, start + offset + bytes);
    });
    if (unset == 0) return;
    const std::size_t stride = std::max<std::size_t>(operand.stride, 1);
    const std::string place = operand.is_vector
                                  ? fmt::format("element {}", format_count(first / stride))
                                  : fmt::format("row {} of column {}", format_count(first % stride),
                                                format_count(first / stride));
    note(Kind::uninitialized_read, routine, &allocation,
         unset == all
             ? fmt::format("reads {}, which nothing has written", shape_of(operand))
             : fmt::format("reads {}, and nothing has written {} of that, first at {}",
                           shape_of(operand),
                           counted(divide_up(unset, operand.type.bytes), "element"), place),
         unset != all ? fmt::format("A copy or a kernel has covered less than this reads, or a "
                                    "size or a step is wrong.{}",
                                    operand.is_vector ? "" : std::string(" ") + by_columns)
         : operand.use == Use::update
             ? "The routine reads this operand before it writes it, and allocation does not clear "
               "memory. Set it first. If there is a beta, make it 0, in the type that the routine "
               "computes in."
             : "Allocation does not clear memory. The upload is missing, "
               "or went to another buffer.");
  }
};

}  // namespace

std::unique_ptr<Rule> make_routines_rule(Context& context) {
  return std::make_unique<Routines>(context);
}

}  // namespace ferry::check
