// Finds copies and fills that have the wrong direction, too large a size, or a bad pointer.
#include <unwind.h>

#include "check/rules/rules.hpp"
#include "check/wording.hpp"
#include "core/host.hpp"

namespace ferry::check {
namespace {

using Side = Transfer::Side;

constexpr const char* size_advice =
    "The size, an offset or a pitch is too large, or the allocation is too small. All are in "
    "bytes.";

/// Returns the bytes from an address on this thread's stack to the end of the frame that holds it,
/// or nothing if the address is not on that stack.
std::optional<std::size_t> room_in_frame(Address address) {
  struct Search {
    Address address;
    std::optional<std::size_t> room;
  } search{address, {}};
  if (address < reinterpret_cast<Address>(__builtin_frame_address(0))) return {};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& [wanted, room] = *static_cast<Search*>(state);
        if (_Unwind_GetCFA(frame) <= wanted) return _URC_NO_REASON;
        room = _Unwind_GetCFA(frame) - wanted;
        return _URC_END_OF_STACK;
      },
      &search);
  return search.room;
}

class CopyCheck {
 public:
  CopyCheck(Context& context, const Transfer& transfer, std::string_view function)
      : context_(context), transfer_(transfer), function_(function) {}

  Verdict run() const {
    Verdict verdict = check(transfer_.to, "destination");
    if (verdict == Verdict::fine && transfer_.from) verdict = check(*transfer_.from, "source");
    if (verdict == Verdict::forbidden) return verdict;
    return std::max(verdict, check_direction());
  }

 private:
  Verdict report(Kind kind, const AllocationRecord* allocation, std::string_view problem,
                 std::string cause) const {
    Finding finding{kind, {}, fmt::format("{} {}", function_, problem), std::move(cause)};
    if (allocation) finding.allocation = describe(context_, *allocation);
    if (allocation && kind == Kind::use_after_free)
      explain_use_after_free(context_, *allocation, finding);
    report_call(context_, function_, std::move(finding));
    return Verdict::forbidden;
  }

  Verdict check(const Transfer::End& end, std::string_view role) const {
    const std::size_t reach = transfer_.reach(end);
    const AllocationRecord* const allocation = context_.allocations.find(end.address());
    if (!end.start) {
      return report(Kind::bad_copy, nullptr, fmt::format("has a null {}", role),
                    "The pointer was never set, or its allocation failed.");
    }
    if (allocation && allocation->freed)
      return report(Kind::use_after_free, allocation,
                    fmt::format("has a {} that has been freed", role), "");
    if (allocation && allocation->holds(end.address(), reach)) return Verdict::fine;
    if (allocation) {
      return report(
          Kind::bad_copy, allocation,
          fmt::format("covers {} bytes from byte {} of its {}, which has {}", format_count(reach),
                      static_cast<std::ptrdiff_t>(end.address() - allocation->start), role,
                      format_count(allocation->bytes)),
          size_advice);
    }
    if (end.side == Side::device) return Verdict::fine;
    if (reach > room_in_frame(end.address()).value_or(reach)) {
      return report(Kind::bad_copy, nullptr,
                    fmt::format("covers {} bytes of its {}, a smaller variable on the host's stack",
                                format_count(reach), role),
                    "The size is too large, or the & before a pointer or a vector should go.");
    }
    const std::optional<std::size_t> room = room_at(end);
    if (room ? reach <= *room : is_mapped(end.start, reach)) return Verdict::fine;
    return report(
        Kind::bad_copy, nullptr,
        fmt::format("covers {} bytes of its {} on the host, {}", format_count(reach), role,
                    room ? "which has " + format_count(*room) : "where there is no such memory"),
        size_advice);
  }

  std::optional<std::size_t> room_at(const Transfer::End& end) const {
    if (const auto bytes = context_.host_blocks.size_of(end.start)) return bytes;
    const std::optional<Symbol> symbol = context_.sites.symbol_at(end.address());
    if (!symbol) return {};
    return symbol->start + symbol->bytes - end.address();
  }

  Side side_of(const Transfer::End& end) const {
    const AllocationRecord* const allocation = context_.allocations.find(end.address());
    if (!allocation || allocation->space == Space::variable_shadow) return Side::host;
    return allocation->is_open_to_host() || allocation->is_const ? Side::either : Side::device;
  }

  Verdict check_direction() const {
    const auto is_wrong = [&](const Transfer::End& end) {
      return end.side != Side::either && side_of(end) != Side::either && end.side != side_of(end);
    };
    const auto name = [&](const Transfer::End& end, bool is_actual) {
      const bool is_flipped = is_actual && is_wrong(end);
      return (end.side == Side::device) != is_flipped ? "the device" : "the host";
    };
    const Transfer::End& to = transfer_.to;
    if (!transfer_.from) {
      if (!is_wrong(to)) return Verdict::fine;
      return report(Kind::bad_copy, nullptr, "is given the host's ordinary memory",
                    "For that, use memset.");
    }
    const Transfer::End& from = *transfer_.from;
    if (!is_wrong(to) && !is_wrong(from)) return Verdict::fine;
    report(Kind::bad_copy, nullptr,
           fmt::format("is told to copy from {} to {}, and its pointers lead from {} to {}",
                       name(from, false), name(to, false), name(from, true), name(to, true)),
           is_wrong(to) && is_wrong(from) && to.side != from.side
               ? "The direction is the wrong way round, or the pointers are. The destination comes "
                 "first."
               : "The direction or one of the pointers is wrong. To pass a pointer's address, with "
                 "&, also does this.");
    return Verdict::reported;
  }

  Context& context_;
  const Transfer& transfer_;
  std::string_view function_;
};

class Copies final : public Rule {
 public:
  using Rule::Rule;

  Verdict copy_requested(const Transfer& transfer, std::string_view function) override {
    if (transfer.width == 0 || transfer.height == 0 || transfer.depth == 0) return Verdict::fine;
    return CopyCheck(context(), transfer, function).run();
  }

  void copy_refused(std::string_view function, std::string_view refusal) override {
    Finding finding{Kind::bad_copy, {}, fmt::format("{} copies nothing: {}", function, refusal)};
    if (contains(refusal, "Pitch")) {
      finding.cause = "A pitch is less than the width. Both are in bytes.";
    } else if (contains(function, "Array")) {
      finding.cause =
          "The direction is wrong, or the region does not fit the array. Its width and its offset "
          "in a row are in bytes.";
    } else if (contains(function, "Symbol")) {
      finding.cause =
          "The symbol has to be a __device__ or __constant__ variable itself, with no & or quotes, "
          "the bytes have to fit in it, and the direction has to lead there.";
    } else {
      finding.cause =
          "A pointer, the direction or the stream is wrong. The name of a __device__ "
          "variable is no pointer: for one of those, use cudaMemcpyToSymbol.";
    }
    report_call(context(), function, std::move(finding));
  }
};

}  // namespace

std::unique_ptr<Rule> make_copies_rule(Context& context) {
  return std::make_unique<Copies>(context);
}

}  // namespace ferry::check
