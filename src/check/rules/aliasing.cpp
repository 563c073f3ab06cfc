// Finds memory that a kernel writes through one pointer and uses through another, although one of
// the two is __restrict__.
#include "check/rules/rules.hpp"
#include "check/wording.hpp"

namespace ferry::check {
namespace {

class Aliasing final : public Rule {
 public:
  explicit Aliasing(Context& shared) : Rule(shared) { watch_accesses(); }

  Verdict accessed(MemoryAccess& access) override {
    if (!access.block || !access.operation->may_alias) return Verdict::fine;
    const Operation::Argument* const argument =
        access.operation->argument(access.instruction->parameter);
    if (argument && argument->may_alias && access.allocation->holds(argument->pointer, 0))
      note(access, *argument);
    return Verdict::fine;
  }

  void operation_ended(const Operation& operation) override { launches_.erase(&operation); }

 private:
  /// The bytes that have been used and written through one pointer.
  struct Uses {
    const Operation::Argument* argument;
    const AllocationRecord* allocation;
    Bitmap used;
    Bitmap written;
  };

  void note(MemoryAccess& access, const Operation::Argument& argument) {
    access.shortcut = nullptr;
    const std::size_t first = access.offset();
    const std::size_t last = first + access.bytes;
    std::vector<Uses>& all = launches_[access.operation.get()];
    if (std::ranges::count(all, &argument, &Uses::argument) == 0)
      all.push_back({&argument, access.allocation, Bitmap(access.allocation->bytes),
                     Bitmap(access.allocation->bytes)});
    for (Uses& uses : all) {
      if (uses.argument == &argument) {
        uses.used.set(first, last);
        if (access.is_write()) uses.written.set(first, last);
      } else if (uses.allocation == access.allocation &&
                 (argument.is_restricted || uses.argument->is_restricted) &&
                 (access.is_write() ? uses.used : uses.written).find(true, first, last) != last) {
        report_overlap(access, argument, uses);
      }
    }
  }

  void report_overlap(const MemoryAccess& access, const Operation::Argument& argument,
                      const Uses& other) const {
    // Key the finding by the launch's line, since all the kernel's accesses have the same cause.
    const FindingTable::Key key{Kind::aliasing, context().sites.of(access.operation->call)};
    context().findings.note(key, access.operation->number, [&] {
      Finding finding{Kind::aliasing, party_of(context(), access)};
      finding.message =
          fmt::format("{} {} {}, which it has {} through `{}`, though `{}` is __restrict__",
                      subject_of(finding.party), verb_of(access.kind),
                      operand_of(access).element_at(access.address, access.bytes),
                      access.is_write() ? "used" : "written", other.argument->name,
                      (argument.is_restricted ? argument : *other.argument).name);
      finding.cause =
          "The launch passes overlapping memory for the two, and a GPU's compiler counts on their "
          "being apart: it may reuse an earlier load. Use two buffers, or take __restrict__ off.";
      finding.other = party_of(context(), *access.operation);
      finding.allocation = describe(context(), access);
      return finding;
    });
  }

  std::map<const Operation*, std::vector<Uses>> launches_;
};

}  // namespace

std::unique_ptr<Rule> make_aliasing_rule(Context& context) {
  return std::make_unique<Aliasing>(context);
}

}  // namespace ferry::check
