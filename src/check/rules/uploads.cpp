// Updates an allocation's record of written bytes after a copy or a fill. A copy within the device
// carries the gaps along, and an upload of memory that the host has never set leaves gaps too.
#include "check/fresh_memory.hpp"
#include "check/rules/rules.hpp"
#include "check/wording.hpp"

namespace ferry::check {
namespace {

/// An unset run that is shorter than this may be padding, and is ignored unless it is the whole
/// upload.
constexpr std::size_t long_run_bytes = 128;
constexpr std::size_t least_whole_bytes = 16;

class Uploads final : public Rule {
 public:
  using Rule::Rule;

  void transferred(const OperationPtr& copy, const Transfer& transfer) override {
    AllocationRecord* const to =
        context().allocations.holding(transfer.to.address(), transfer.reach(transfer.to));
    if (!to) return;
    const AllocationRecord* const from =
        transfer.from ? context().allocations.holding(transfer.from->address(),
                                                      transfer.reach(*transfer.from))
                      : nullptr;
    const bool is_within_device = from && !from->is_host_memory() && !to->is_host_memory();
    const bool is_upload = transfer.from && !is_within_device && !to->is_host_memory() &&
                           context().subject == Context::Subject::program;
    if (is_within_device && to->element.bytes == 0) to->element = from->element;
    if (is_within_device && transfer.width == to->bytes) to->writer = from->writer;
    std::size_t unset_bytes = 0;
    transfer.for_each_row([&](std::size_t to_offset, std::size_t from_offset) {
      const std::size_t target = transfer.to.address() - to->start + to_offset;
      to->written.set(target, target + transfer.width);
      if (is_within_device) {
        carry_gaps(*to, target, *from, transfer.from->address() - from->start + from_offset,
                   transfer.width);
      } else if (is_upload) {
        unset_bytes +=
            leave_unset(*to, target, from, transfer.from->address() + from_offset, transfer.width);
      }
    });
    if (unset_bytes != 0)
      report_upload(*copy, *to, unset_bytes, transfer.width * transfer.height * transfer.depth);
  }

 private:
  static void leave_gap(AllocationRecord& to, std::size_t first, std::size_t last,
                        auto mark_of_byte, bool has_marks) {
    if (!has_marks && to.marks.empty() && !to.is_open_to_host())
      return to.written.assign(first, last, false);
    for (std::size_t at = first; at < last; ++at) set_mark(to, at, mark_of_byte(at));
  }

  static void carry_gaps(AllocationRecord& to, std::size_t target, const AllocationRecord& from,
                         std::size_t source, std::size_t bytes) {
    from.written.for_each_run(
        false, source, source + bytes, [&](std::size_t first, std::size_t last) {
          leave_gap(
              to, target + (first - source), target + (last - source),
              [&](std::size_t at) { return mark_at(from, at - target + source); },
              !from.marks.empty());
        });
  }

  /// Marks as unwritten the uploaded bytes that the host had never set, and returns their number.
  /// It inspects the device's copy, since the host may have changed its own by now. `from` is null
  /// for the host's ordinary memory.
  static std::size_t leave_unset(AllocationRecord& to, std::size_t target,
                                 const AllocationRecord* from, Address source, std::size_t bytes) {
    constexpr std::uint64_t poison_word = 0x0101010101010101 * static_cast<std::uint64_t>(poison);
    const bool is_pinned = from && from->space == Space::pinned;
    std::size_t count = 0;
    const std::size_t least = std::max(least_whole_bytes, std::min(long_run_bytes, bytes));
    for_each_fresh_run({to.data() + target, bytes}, source, is_pinned ? poison_word : fresh_word,
                       least, [&](std::size_t first, std::size_t last) {
                         // Bytes that are known to be written only look like the poison, as after a
                         // memset.
                         if (is_pinned && from->written.count(source - from->start + first,
                                                              source - from->start + last) != 0)
                           return;
                         leave_gap(
                             to, target + first, target + last,
                             [](std::size_t) { return ferry_sim::unset_mark; }, false);
                         count += last - first;
                       });
    return count;
  }

  void report_upload(const Operation& copy, AllocationRecord& to, std::size_t unset,
                     std::size_t all) const {
    to.unset_upload = context().sites.of(copy.call);
    context().findings.note({Kind::unset_upload, to.unset_upload}, copy.number, [&] {
      Finding finding{Kind::unset_upload, party_of(context(), copy)};
      finding.message = fmt::format("{} uploads {} bytes, {} the host has never set", copy.function,
                                    format_count(all),
                                    unset == all ? "which" : format_count(unset) + " of which");
      finding.cause = to.writer.bytes_stored != 0 && unset == all
                          ? "It overwrites a kernel's result, so this may have been meant as a "
                            "download: swap the pointers and the direction."
                          : "Allocation does not clear memory. Fill it first, or if the kernel "
                            "only writes it, leave the copy out.";
      finding.allocation = describe(context(), to);
      finding.figures = {{"unset", unset}, {"bytes", all}};
      return finding;
    });
  }
};

}  // namespace

std::unique_ptr<Rule> make_uploads_rule(Context& context) {
  return std::make_unique<Uploads>(context);
}

}  // namespace ferry::check
