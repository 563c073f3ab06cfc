// Finds results that reach the host although nothing has written them. It is an error for the host
// to read such a byte.
//
// If the host downloads a kernel's output and is not seen to read any of it, all of it counts as
// read. The exception is an output whose length may depend on the data, which is assumed if the
// kernel used atomics or the host has downloaded a number equal to that length.
#include <cstring>
#include <deque>
#include <map>

#include "check/footprint.hpp"
#include "check/rules/gaps.hpp"
#include "check/rules/rules.hpp"
#include "check/rules/unset.hpp"
#include "executor/limits.hpp"

namespace ferry::check {
namespace {

std::size_t threads_of(const Operation& launch) {
  return executor::volume(launch.grid) * executor::volume(launch.block);
}

std::string cause_of_nothing_written(const AllocationRecord::Writer& writer) {
  if (!writer.launch)
    return "No kernel was given this buffer to write. This may be the wrong one, or be read too "
           "early.";
  if (writer.launch->is_refused)
    return fmt::format("Kernel {} should have, but its launch failed.", writer.launch->kernel);
  if (writer.bytes_stored != 0)
    return "Each element lacks a member, or the kernel wrote another part of the buffer.";
  return fmt::format(
      "Kernel {} was given it and stored nothing there. Its arguments may be in the "
      "wrong order, or its guard is never true.",
      writer.launch->kernel);
}

std::string cause_of_part_written(const AllocationRecord::Writer& writer, const Footprint& written,
                                  std::size_t elements, const Unit& unit) {
  if (writer.bytes_stored == 0)
    return "An earlier copy or cudaMemset covered only that part. Sizes are in bytes.";
  if (writer.launch->kernel.empty())
    return "The routine's sizes or steps leave the rest out. Check its leading dimension.";
  const std::size_t stores = writer.bytes_stored / unit.bytes;
  const std::size_t threads = threads_of(*writer.launch);
  if (writer.has_conflict && stores >= elements) {
    return fmt::format(
        "The kernel makes {} stores, enough for all, but they pile up on the same "
        "elements. That points at the index arithmetic.",
        format_count(stores));
  }
  if (threads == written.count()) {
    return fmt::format(
        "The grid has just {} threads. Round the number of blocks up, as in "
        "(n + block - 1) / block, or loop over the rest.",
        format_count(threads));
  }
  if (written.has_rows()) return "A guard, a stride or one side of the grid leaves the rest out.";
  return "A guard, a loop's limit or the index arithmetic leaves the rest out. If the kernel is "
         "meant to, clear the buffer first or take only what is used.";
}

bool has_unwritten(const AllocationRecord& from, const Transfer& transfer) {
  const Transfer::End source = transfer.from.value_or(transfer.to);
  bool found = false;
  transfer.for_each_row([&](std::size_t, std::size_t offset) {
    const std::size_t first = source.address() - from.start + offset;
    found = found || !from.written.all(first, first + transfer.width);
  });
  return found;
}

class Outputs final : public Rule {
 public:
  explicit Outputs(Context& shared) : Rule(shared) { watch_accesses(); }

  Verdict accessed(MemoryAccess& access) override {
    if (access.block && access.is_write()) note_store(access);
    if (!access.is_by_host()) return Verdict::fine;
    if (!deliveries_.empty()) follow_deliveries(access);
    if (access.allocation && access.allocation->writer.launch && !access.is_write())
      check_read_in_place(access);
    return Verdict::fine;
  }

  void transferred(const OperationPtr& copy, const Transfer& transfer) override {
    const AllocationRecord* const to = context().allocations.find(transfer.to.address());
    if (to && !to->is_host_memory()) return note_upload(transfer);
    AllocationRecord* const from =
        transfer.from ? context().allocations.holding(transfer.from->address(),
                                                      transfer.reach(*transfer.from))
                      : nullptr;
    const bool is_download = from && !from->is_host_memory();
    std::optional<Delivery> delivery;
    if (is_download && has_unwritten(*from, transfer)) delivery = deliver(copy, transfer, *from);
    // A small download may be the length of an output, but only if a kernel wrote it.
    if (is_download && from->writer.launch && transfer.width <= sizeof(std::uint64_t))
      note_count(transfer);

    // If a loop repeats the same download, the host may mean to read only the last one.
    const Address start = transfer.to.address();
    const auto earlier = deliveries_.find(start);
    if (delivery && earlier != deliveries_.end() &&
        earlier->second.finding.message == delivery->finding.message)
      earlier->second.counts_as_read = false;
    host_freed(start, transfer.reach(transfer.to));
    if (!delivery) return;
    context().allocations.watch(start, delivery->gaps.size(), 1);
    context().open_verdicts += delivery->is_open ? 1U : 0U;
    deliveries_.emplace(start, std::move(*delivery));
  }

  void host_freed(Address start, std::size_t bytes) override {
    for (auto at = first_overlapping(start); at != deliveries_.end() && at->first < start + bytes;)
      at = judge(at);
  }

  void forked() override {
    for (auto& [start, delivery] : deliveries_) delivery.is_open = delivery.counts_as_read = false;
    context().open_verdicts = 0;
  }

  void finish() override {
    while (!deliveries_.empty()) judge(deliveries_.begin());
  }

 private:
  /// A download that has brought unwritten bytes to the host, and whose verdict depends on what the
  /// host then reads.
  struct Delivery {
    OperationPtr copy;
    Finding finding;
    Site site;
    Bitmap gaps;
    /// Like `gaps`, but it includes possible padding, which is an error only for a scalar load.
    Bitmap all_gaps;
    bool is_open;  ///< Whether it is counted in Context::open_verdicts.
    /// Whether all of it is assumed to be read. It is cleared once the host reads any.
    bool counts_as_read;
    std::size_t length;  ///< The number of elements that are written.
    bool is_gap_read = false;
  };
  using Deliveries = std::map<Address, Delivery>;

  static void note_store(const MemoryAccess& access) {
    AllocationRecord::Writer& writer = access.allocation->writer;
    if (access.kind == Access::Kind::atomic) access.operation->has_used_atomics = true;
    if (writer.launch != access.operation) writer = {access.operation};
    writer.site = access.site;
    writer.bytes_stored += access.bytes;
  }

  /// Uploading only the written part of a delivery counts as using just that part.
  void note_upload(const Transfer& transfer) {
    if (!transfer.from) return;
    const Address start = transfer.from->address();
    const auto at = first_overlapping(start);
    if (at == deliveries_.end() || at->first > start) return;
    Delivery& delivery = at->second;
    const std::size_t first = start - at->first;
    const std::size_t last = std::min(first + transfer.width, delivery.gaps.size());
    if (delivery.gaps.find(true, first, last) == last) delivery.counts_as_read = false;
  }

  void note_count(const Transfer& transfer) {
    constexpr std::size_t most_counts = 16;
    if (counts_.size() == most_counts) counts_.pop_front();
    std::memcpy(&counts_.emplace_back(), transfer.to.start, transfer.width);
  }

  /// Returns whether the host has recently downloaded this number, or one less, as the last value
  /// of an exclusive scan may be.
  bool has_fetched(std::size_t length) const {
    return std::ranges::any_of(counts_, [&](std::uint64_t count) { return length - count <= 1; });
  }

  /// Checks the host's read of managed or pinned memory, which needs no download.
  [[gnu::noinline]] void check_read_in_place(const MemoryAccess& access) const {
    AllocationRecord& allocation = *access.allocation;
    const std::size_t first = access.offset();
    const std::size_t last = first + access.bytes;
    if (allocation.written.all(first, last) ||
        find_gaps(allocation, first, last, access.instruction->is_aggregate).count() == 0)
      return;
    if (is_explained(allocation, allocation.written.find(false, first, last)))
      return close_gaps(allocation, first, last);
    if (std::optional<Finding> copied = explain_copied_gap(allocation, first, last)) {
      copied->other = party_of(context(), access);
      context().findings.note({copied->kind, site_of(context(), access)}, access.operation->number,
                              [&] { return *copied; });
      return close_gaps(allocation, first, last);
    }
    report(context(), Kind::unwritten_output, access, [&](Finding& finding) {
      explain(finding, allocation,
              find_gaps(allocation, 0, allocation.bytes,
                        access.instruction->is_aggregate || !allocation.element.is_scalar),
              0, "that the host is reading");
    });
    close_gaps(allocation, first, last);
  }

  /// Returns whether another finding explains the gap: a race, or another use of the unset value
  /// that was copied there.
  bool is_explained(const AllocationRecord& allocation, std::size_t gap) const {
    const Origin* const origin = context().origins.of(mark_at(allocation, gap));
    return origin && (came_too_early(context(), *origin, origin->first) ||
                      context().findings.has(
                          {Kind::uninitialized_read, context().traces[origin->trace].site}));
  }

  /// If a kernel has copied an unset value into the first gap, the fault is where it loaded that.
  std::optional<Finding> explain_copied_gap(const AllocationRecord& allocation, std::size_t first,
                                            std::size_t last) const {
    const std::size_t gap = allocation.written.find(false, first, last);
    const Origin* const origin =
        gap == last ? nullptr : context().origins.of(mark_at(allocation, gap));
    if (!origin) return {};
    Finding finding = explain_unset(context(), *origin, origin->first);
    finding.message += ". The value is copied to a result that the host takes";
    return finding;
  }

  std::optional<Delivery> deliver(const OperationPtr& copy, const Transfer& transfer,
                                  AllocationRecord& from) {
    if (!transfer.from) return {};
    const std::size_t start = transfer.from->address() - from.start;
    Bitmap packed(transfer.width * transfer.height * transfer.depth);
    Bitmap on_host(transfer.reach(transfer.to));
    Bitmap all_on_host(on_host.size());
    std::optional<std::size_t> first_gap;
    transfer.for_each_row([&, done = std::size_t{0}](std::size_t to_offset,
                                                     std::size_t from_offset) mutable {
      const std::size_t row_start = start + from_offset;
      const Bitmap row = find_gaps(from, row_start, row_start + transfer.width, true);
      row.for_each_run(true, 0, row.size(), [&](std::size_t first, std::size_t last) {
        packed.set(done + first, done + last);
        on_host.set(to_offset + first, to_offset + last);
        if (!first_gap) first_gap = row_start + first;
      });
      from.written.for_each_run(
          false, row_start, row_start + transfer.width, [&](std::size_t first, std::size_t last) {
            all_on_host.set(to_offset + first - row_start, to_offset + last - row_start);
          });
      done += transfer.width;
    });
    const bool is_by_program = context().subject == Context::Subject::program;
    if (first_gap ? is_explained(from, *first_gap) : !is_by_program || from.pitch != 0) return {};

    Finding finding{Kind::unwritten_output, party_of(context(), *copy)};
    if (auto copied =
            first_gap ? explain_copied_gap(from, *first_gap, *first_gap + 1) : std::nullopt) {
      copied->other = finding.party;
      finding = std::move(*copied);
    } else {
      finding.allocation = describe(context(), from);
      explain(finding, from, first_gap ? packed : all_on_host, transfer.height == 1 ? start : 0,
              "that are copied back here");
    }
    if (is_by_program) {
      auto* const host = static_cast<std::byte*>(const_cast<void*>(transfer.to.start));
      on_host.for_each_run(true, 0, on_host.size(), [&](std::size_t first, std::size_t last) {
        std::fill(host + first, host + last, poison);
      });
    }
    const OperationPtr& launch = from.writer.launch;
    const bool counts_as_read = first_gap && launch && !launch->has_used_atomics;
    return Delivery{copy,
                    std::move(finding),
                    context().sites.of(copy->call),
                    std::move(on_host),
                    std::move(all_on_host),
                    counts_as_read,
                    counts_as_read,
                    (packed.size() - packed.count()) / unit_of(from).bytes};
  }

  void explain(Finding& finding, const AllocationRecord& allocation, const Bitmap& gaps,
               std::size_t start, std::string_view fate) const {
    const AllocationRecord::Writer& writer = allocation.writer;
    const Unit unit = unit_of(allocation);
    const Bitmap whole = whole_elements(gaps, unit.bytes);
    const std::string all =
        fmt::format("the {}{} {}", unit.counted(whole.size()),
                    allocation.name.empty() ? "" : " in " + name_of(allocation), fate);
    if (writer.bytes_stored != 0 && !writer.launch->kernel.empty()) {
      finding.other = Party{context().sites.place(writer.site), "a store", writer.launch->kernel};
    } else if (writer.launch) {
      finding.other = party_of(context(), *writer.launch);
    }
    if (whole.count() == 0) {
      finding.message = fmt::format("nothing has {}written any of {}",
                                    gaps.count() < gaps.size() ? "fully " : "", all);
      finding.cause = cause_of_nothing_written(writer);
      finding.figures = {{"written", 0}, {"elements", whole.size()}};
      return;
    }
    const Footprint written(whole, start / unit.bytes);
    const bool is_all_the_kernels = writer.bytes_stored >= gaps.size() - gaps.count() ||
                                    (writer.bytes_stored != 0 && !allocation.element.is_scalar);
    finding.message =
        fmt::format("{} only {} of {}. They lie {}",
                    is_all_the_kernels ? subject_of(party_of(context(), *writer.launch)) + " wrote"
                                       : "copies and kernels wrote",
                    format_count(written.count()), all, written.range());
    finding.cause = cause_of_part_written(writer, written, whole.size(), unit);
    written.add_to(finding, "written");
  }

  Deliveries::iterator first_overlapping(Address start) {
    const auto after = deliveries_.upper_bound(start);
    if (after == deliveries_.begin()) return after;
    const auto before = std::prev(after);
    return start - before->first < before->second.gaps.size() ? before : after;
  }

  [[gnu::noinline]] void follow_deliveries(const MemoryAccess& access) {
    const Address end = access.address + access.bytes;
    for (auto at = first_overlapping(access.address); at != deliveries_.end() && at->first < end;) {
      auto& [start, delivery] = *at;
      const std::size_t first = std::max(access.address, start) - start;
      const std::size_t last = std::min(end - start, delivery.gaps.size());
      const std::size_t gap = delivery.gaps.find(true, first, last);
      if (access.is_write()) {
        // A host that fills the gaps in knows of them.
        if (gap != last) delivery.counts_as_read = false;
        delivery.gaps.assign(first, last, false);
        delivery.all_gaps.assign(first, last, false);
      } else {
        delivery.counts_as_read = false;
        delivery.is_gap_read =
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            gap != last ? *reinterpret_cast<const std::byte*>(start + gap) == poison
                        : !access.instruction->is_aggregate && access.bytes > 1 &&
                              delivery.all_gaps.all(first, last);
      }
      at = delivery.is_gap_read ? judge(at) : std::next(at);
    }
  }

  Deliveries::iterator judge(Deliveries::iterator at) {
    Delivery& delivery = at->second;
    if (delivery.is_gap_read || (delivery.counts_as_read && !has_fetched(delivery.length))) {
      context().findings.note({delivery.finding.kind, delivery.site}, delivery.copy->number,
                              [&] { return std::move(delivery.finding); });
    }
    context().allocations.watch(at->first, delivery.gaps.size(), -1);
    context().open_verdicts -= delivery.is_open ? 1U : 0U;
    return deliveries_.erase(at);
  }

  Deliveries deliveries_;
  // The latest small downloads, any of which may be an output's length.
  std::deque<std::uint64_t> counts_;
};

}  // namespace

std::unique_ptr<Rule> make_outputs_rule(Context& context) {
  return std::make_unique<Outputs>(context);
}

}  // namespace ferry::check
