// Finds uses of values that nothing has set. Copying or discarding such a value is allowed, and
// using it, as in a branch or an address, is an error.
#include "check/rules/unset.hpp"

#include "check/footprint.hpp"
#include "check/rules/gaps.hpp"
#include "check/rules/rules.hpp"

namespace ferry::check {
namespace {

constexpr const char* cause_in_shared =
    "Shared memory holds garbage when a block begins. Have the threads fill all that will be "
    "read, with zeros where there are no data, and then call __syncthreads().";

std::string cause_in_global(const AllocationRecord& allocation, const Footprint* written,
                            const Unit& unit, bool is_by_atomic) {
  if (allocation.unset_upload != nowhere)
    return "The host uploaded memory here that it had never set. Fill that first.";
  if (!written) {
    return is_by_atomic || allocation.bytes == unit.bytes
               ? "Allocation does not clear memory. A counter or a sum needs a cudaMemset first."
               : "Allocation does not clear memory. The upload or the cudaMemset is missing, or "
                 "went to another buffer.";
  }
  const std::size_t elements = allocation.bytes / unit.bytes;
  if (written->is_prefix() && unit.bytes > 1 && written->count() == elements / unit.bytes) {
    return "As many bytes were written as there are elements. A copy or a cudaMemset was given a "
           "count where bytes are meant: multiply by sizeof.";
  }
  return "A copy or an earlier kernel covers less than this one reads, or the index is wrong.";
}

/// `gap` is the first unwritten byte of an access.
void explain_memory(Finding& finding, AllocationRecord& allocation, const Operand& operand,
                    Address gap, std::size_t bytes, bool is_partial) {
  const Unit unit = unit_of(allocation, bytes);
  finding.message =
      fmt::format("{} reads {}, {} nothing has written", subject_of(finding.party),
                  operand.element_at(gap, bytes), is_partial ? "part of which" : "which");
  if (allocation.is_shared()) {
    finding.cause = cause_in_shared;
    return;
  }
  if (allocation.has_random_states()) {
    finding.cause = "Each state needs a curand_init before a number is drawn from it.";
    return;
  }
  if (allocation.pitch != 0 &&
      (gap - allocation.start) % allocation.pitch >= allocation.row_bytes) {
    finding.cause = fmt::format(
        "That is padding: a row has {} bytes, and the next starts {} after it. Step from row to "
        "row by the pitch, and stop at the width.",
        allocation.row_bytes, allocation.pitch);
    return;
  }
  const bool is_by_atomic = finding.party.action == "atomic";
  const std::size_t first = gap - allocation.start;
  Bitmap gaps = find_gaps(allocation, 0, allocation.bytes, true);
  // The kernel has used this gap, so gaps that look like it are not padding.
  if (!gaps[first] && !allocation.written[first])
    gaps = find_gaps(allocation, 0, allocation.bytes, false);
  // By now the thread may have written what it read, as in out[i] += x.
  const std::size_t since =
      !is_partial && allocation.written[first] ? std::min(bytes, allocation.bytes - first) : 0;
  gaps.set(first, first + since);
  const Bitmap whole = whole_elements(gaps, unit.bytes);
  const bool is_member = !allocation.element.is_scalar && allocation.element.bytes > 1 &&
                         allocation.written.count(0, allocation.bytes) > since &&
                         (whole.count() == 0 || whole.count() == whole.size());
  if (is_member || whole.count() == 0) {
    finding.cause =
        is_partial || is_member
            ? "Only some bytes were set. Sizes are in bytes, and each member needs a value."
            : cause_in_global(allocation, nullptr, unit, is_by_atomic);
    return;
  }
  const Footprint written(whole);
  finding.message +=
      fmt::format(". So far {} of {} {} are written, {}", format_count(written.count()),
                  operand.start == allocation.start ? "its" : "the allocation's",
                  unit.counted(whole.size()), written.range());
  finding.cause = cause_in_global(allocation, &written, unit, is_by_atomic);
  written.add_to(finding, "written");
}

/// Removes the number that the compiler appends to a variable whose name is already taken.
std::string name_in(std::string name, std::string_view source) {
  while (!name.empty() && std::isdigit(name.back()) && !contains(source, name)) name.pop_back();
  return name;
}

void explain_local(Finding& finding, const Origin& origin, const Origin::Case& load) {
  const std::string name =
      load.bytes != 0 ? origin.name : name_in(origin.name, finding.party.place.source);
  std::string what = name.empty() ? "a local variable" : fmt::format("its local `{}`", name);
  if (load.bytes != 0) what = fmt::format("element {} of {}", load.address / load.bytes, what);
  finding.message = fmt::format("{} reads {}, {} nothing has set", subject_of(finding.party), what,
                                load.is_partial ? "part of which" : "which");
  finding.cause =
      "A local variable holds garbage until it is set. Give it a value where it is declared, or on "
      "every path to this line.";
}

const char* action_of(ferry_sim::Use use) {
  return std::array{"branch on it", "use of it in an address", "use of it in an atomic",
                    "printf of it",
                    "store of a value computed from it"}[static_cast<std::size_t>(use)];
}

class Unset final : public Rule {
 public:
  explicit Unset(Context& shared) : Rule(shared) { watch_accesses(); }

  Verdict accessed(MemoryAccess& access) override {
    if (!access.allocation || !access.instruction) return Verdict::fine;
    AllocationRecord& allocation = *access.allocation;
    const std::size_t first = access.offset();
    if (access.kind != Access::Kind::write &&
        !allocation.written.all(first, first + access.bytes) &&
        access.instruction->update != ferry_sim::Update::store)
      read_gap(access);
    if (access.is_write()) allocation.written.set(first, first + access.bytes);
    return Verdict::fine;
  }

  void used_unset(const ThreadAt& thread, Mark mark, ferry_sim::Use use) override {
    const Origin& origin = *context().origins.of(mark);
    const Origin::Case& load = origin.case_for(thread);
    // CUB computes on whole tiles, including parts that it has not set, and discards those results.
    if (thread.block.launch->is_of_cccl &&
        (load.is_shared || origin.kind == Origin::Kind::absent_lane))
      return;
    if (came_too_early(context(), origin, load)) return;
    const Kind kind = origin.kind == Origin::Kind::absent_lane ? Kind::barrier_divergence
                                                               : Kind::uninitialized_read;
    context().findings.note({kind, context().traces[origin.trace].site},
                            thread.block.launch->number, [&] {
                              Finding finding = explain_unset(context(), origin, load);
                              finding.other = party_of(context(), thread, action_of(use));
                              return finding;
                            });
  }

 private:
  [[gnu::noinline]] void read_gap(MemoryAccess& access) {
    AllocationRecord& allocation = *access.allocation;
    const bool only_loads = access.kind == Access::Kind::read ||
                            access.instruction->update == ferry_sim::Update::exchange;
    if (access.block && only_loads) {
      access.taint = load_taint(context().origins, {*access.block, access.thread, access.trace},
                                allocation, access.address, access.bytes);
      return;
    }
    const std::size_t first = access.offset();
    const std::size_t last = first + access.bytes;
    const Bitmap gaps = find_gaps(allocation, first, last, access.instruction->is_aggregate);
    const std::size_t gap = gaps.find(true, 0, gaps.size());
    if (gap == gaps.size()) return;
    if (access.block || !allocation.is_host_memory())
      report_at_once(access, first + gap, gaps.count() < gaps.size());
    close_gaps(allocation, first, last);
  }

  /// Reports an unset read immediately. This is for atomics and for the host, whose values carry no
  /// taint that could be followed to a use.
  void report_at_once(const MemoryAccess& access, std::size_t gap, bool is_partial) {
    AllocationRecord& allocation = *access.allocation;
    if (const Mark mark = mark_at(allocation, gap); access.block && context().origins.of(mark)) {
      return used_unset({*access.block, access.thread, access.trace}, mark, ferry_sim::Use::atomic);
    }
    report(context(), Kind::uninitialized_read, access, [&](Finding& finding) {
      explain_memory(finding, allocation, operand_of(access), allocation.start + gap, access.bytes,
                     is_partial);
    });
  }
};

}  // namespace

bool came_too_early(const Context& context, const Origin& origin, const Origin::Case& load) {
  return context.early_reads.contains({load.launch->number, context.traces[origin.trace].site});
}

Finding explain_unset(Context& context, const Origin& origin, const Origin::Case& load) {
  const bool is_shuffle = origin.kind == Origin::Kind::absent_lane;
  Finding finding{is_shuffle ? Kind::barrier_divergence : Kind::uninitialized_read,
                  thread_of(context, *load.launch, load.block_rank, load.thread, origin.trace,
                            is_shuffle ? "shuffle" : "read")};
  AllocationRecord* const allocation = context.allocations.holding(load.address, 1);
  if (is_shuffle) {
    finding.message =
        fmt::format("lane {} takes a value from lane {}, which has no part in this shuffle",
                    load.thread % ferry_sim::warp_lanes, load.address);
    finding.cause =
        "That lane has returned, is left out of the mask, or lies past the block's last thread, so "
        "the value is undefined. Keep all lanes running with a neutral value, or drop what comes "
        "from one that is absent.";
  } else if (origin.kind != Origin::Kind::unwritten_memory) {
    explain_local(finding, origin, load);
  } else if (allocation) {
    const Operand operand =
        operand_of(*load.launch, context.traces[origin.trace].traits, *allocation, load.address);
    finding.allocation = describe(context, operand);
    explain_memory(finding, *allocation, operand, load.address, load.bytes, load.is_partial);
    if (const AllocationRecord::Writer& writer = allocation->writer;
        writer.site != nowhere && writer.launch != load.launch && !writer.launch->kernel.empty()) {
      finding.cause +=
          fmt::format(" The last kernel to write there was {}, at {}.", writer.launch->kernel,
                      name_of(context.sites.place(writer.site)));
    }
  } else {
    finding.message =
        fmt::format("{} reads {} where nothing has written", subject_of(finding.party),
                    origin.name.empty() ? "memory" : "`" + origin.name + "`");
    finding.cause = load.is_shared ? cause_in_shared : "";
  }
  return finding;
}

std::unique_ptr<Rule> make_unset_rule(Context& context) { return std::make_unique<Unset>(context); }

}  // namespace ferry::check
