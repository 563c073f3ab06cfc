#include <algorithm>
#include <mutex>

#include "core/text.hpp"
#include "mirror/hidden_owners.hpp"
#include "mirror/names.hpp"
#include "mirror/translator.hpp"
#include "runtime/allocation.hpp"
#include "runtime/kernel_source.hpp"
#include "runtime/transfer.hpp"

namespace ferry::detail {

using namespace mirror;

namespace {

constexpr std::uint64_t root_offset = 4096;  // FERRY_ROOT_OFFSET

// An image up to this size is kept between pulls, since its page faults would be much of their
// time.
constexpr std::size_t max_kept_image_bytes = 256 * mib;

/// The root's type comes first.
std::vector<HostStruct> structs_of(const Layout& root) {
  std::vector<HostStruct> structs;
  for (const Layout* layout : types_below(root)) {
    if (layout != &root && layout->type.kind != ElementType::Kind::structure) continue;
    HostStruct& host =
        structs.emplace_back(HostStruct{type_name(*layout), layout->type.size, layout->mark});
    host.described.emplace();
    for (const Member& member : layout->members) {
      host.described->push_back({start_of(member), member.size * member.repeats});
      if (member.target && member.kind != Member::Kind::inside)
        host.targets[start_of(member)] = member.target().type;
    }
  }
  return structs;
}

std::size_t largest_owner_bytes(const Layout& root) {
  std::size_t bytes = 0;
  for (const Layout* layout : types_below(root)) {
    if (!layout->members.empty()) bytes = std::max(bytes, layout->type.size);
  }
  return bytes;
}

bool may_have_const(const Graph& graph) {
  return graph.is_const ||
         std::ranges::any_of(types_below(graph.layout()), [](const Layout* layout) {
           return std::ranges::any_of(layout->members, &Member::is_to_const);
         });
}

Spacing spacing_on(const DeviceInfo& device) {
  return {std::max(max_element_alignment, device.has_pointers ? 1 : device.view_alignment),
          device.backend == "sim"};
}

}  // namespace

class MirrorState {
 public:
  MirrorState(const Device& device, const Queue* chosen, const Graph& graph)
      : device_(*state_of(device)),
        argument_{.root = {}, .layout = &graph.layout(), .structs = structs_of(graph.layout())},
        topology_(graph, spacing_on(device.info())),
        memory_(allocate_addressable(device, topology_.placement().bytes())),
        translator_(topology_, device.info().has_pointers ? memory_.allocation->memory->address()
                                                          : root_offset),
        largest_owner_bytes_(largest_owner_bytes(graph.layout())),
        may_hide_owners_(may_hide_owners(graph.layout())),
        may_have_const_(may_have_const(graph)) {
    const Link& root = topology_.links().front();
    argument_.root = {memory_.allocation, root.target_offset, root.count, graph.layout().type};
    if (!graph.is_range) argument_.root_value.resize(root.bytes());
    if (!device.info().has_pointers) use_offsets();
    if (spacing_on(device.info()).has_margins) hold_kernels_to_blocks();
    send(device_.queue(chosen), everything_);
  }

  const Region& memory() const { return memory_; }
  const GraphArgument& argument() const { return argument_; }

  void push(const Queue* chosen, const Part* part) {
    const std::lock_guard lock(mutex_);
    backend::Queue& queue = device_.queue(chosen);
    const Scope scope = begin(part);
    scope.part ? send(queue, Selection(*scope.part)) : send(queue, everything_);
    drop_large_image();
  }

  void pull(const Queue* chosen, const Part* part) {
    const std::lock_guard lock(mutex_);
    backend::Queue& queue = device_.queue(chosen);
    const Scope scope = begin(part);
    if (may_have_const_ && read_only_version_ != topology_.version())
      read_only_ = select_read_only(topology_.wiring(), read_only_);
    read_only_version_ = topology_.version();
    const Pieces& wanted = scope.part ? *scope.part : everything_.pieces;
    for (Pieces skipped = scope.part ? touching(read_only_, wanted) : read_only_;;) {
      const Pieces missed =
          scope.part || !skipped.empty()
              ? receive(queue, Selection(subtract(wanted, skipped)), skipped, scope)
              : receive(queue, everything_, skipped, scope);
      if (missed.empty()) break;
      skipped = subtract(skipped, missed);
    }
    drop_large_image();
  }

  Region view(const Part& part, bool is_pointer, ElementType type) {
    const std::lock_guard lock(mutex_);
    if (part.stride != 0 && topology_.links().front().count != 1) {
      refuse("a Mirror of a range has that member many times",
             "Name one, as in view(rows[3].values).");
    }
    const Piece member = topology_.locate(address_of(part.first), part.bytes);
    if (!is_pointer) return {memory_.allocation, member.offset, member.bytes / type.size, type};
    if (const Link& link = link_at(member); !link.agrees_with(link.read())) topology_.check_host();
    const Link& link = link_at(member);
    const std::size_t count =
        link.member->kind == Member::Kind::array ? link.read().used : link.count;
    return {memory_.allocation, link.target_offset, count, type};
  }

 private:
  /// What a push or a pull moves, and which links it checks. An empty optional means the whole
  /// graph.
  struct Scope {
    std::optional<Pieces> part{};
    Watched watched{};
  };

  const Link& link_at(const Piece& member) const {
    const Keyed* const slot = slot_at(topology_.slots(), member.offset);
    if (!slot || topology_.links()[slot->link].member->kind == Member::Kind::opaque) {
      refuse("that member is not a pointer which the Mirror follows");
    }
    return topology_.links()[slot->link];
  }

  void hold_kernels_to_blocks() const {
    backend::Memory& whole = *memory_.allocation->memory;
    std::vector<backend::Span> parts;
    for (const Piece& block : topology_.placement().blocks())
      parts.push_back({&whole, block.offset, block.bytes});
    whole.divide(parts);
  }

  void use_offsets() {
    const Links& links = topology_.links();
    argument_.has_offsets = std::any_of(links.begin() + 1, links.end(),
                                        [](const Link& link) { return link.member->target; });
    if (links.front().target_offset != 0) {
      fail(Error::Kind::unsupported,
           "this device counts offsets from the root, which lies inside a larger object of its "
           "graph",
           "Mirror that object instead.");
    }
  }

  Scope begin(const Part* part) {
    require_usable(device_, memory_, "the Mirror");
    // A member may be missing because the graph has changed. Check that first, for the better
    // message.
    if (!part ||
        (part->count != 0 && !topology_.placement().block_at_host(address_of(part->first))))
      topology_.check_host();
    if (!part) return {};
    for (;;) {
      const std::size_t version = topology_.version();
      Pieces pieces = select(topology_, *part);
      Watched watched = links_near(topology_, *part, pieces, largest_owner_bytes_);
      topology_.check_host(watched);
      if (topology_.version() == version) return {std::move(pieces), std::move(watched)};
    }
  }

  backend::Span span_of(Run run) const {
    return {memory_.allocation->memory.get(), run.begin, run.end - run.begin};
  }

  void download(backend::Queue& queue, Run run) {
    if (!image_) {
      image_ = make_host_block(memory_.bytes());
      touch_pages(image_.get() + run.begin, run.end - run.begin);
    }
    fetch(device_, queue, image_.get() + run.begin, span_of(run), contiguous(run.end - run.begin));
  }

  void drop_large_image() {
    if (memory_.bytes() > max_kept_image_bytes) image_ = nullptr;
  }

  void send(backend::Queue& queue, const Selection& selection) {
    const Pieces& pieces = selection.pieces;
    for (const Run run : selection.runs) {
      // Sending scattered members one by one would take a transfer each. Instead the whole run is
      // downloaded, patched and sent back.
      const bool is_mixed = &selection != &everything_ && has_other_data(topology_, pieces, run);
      if (is_mixed) download(queue, run);
      send_packed(device_, queue, span_of(run), [&](std::size_t done, std::span<std::byte> window) {
        if (is_mixed) {
          window = {image_.get() + run.begin + done, window.size()};
        } else {
          std::ranges::fill(window, std::byte{});
        }
        translator_.pack(pieces, run.begin + done, window);
        return window.data();
      });
    }
    note_root(pieces);
  }

  /// Downloads the selection and exchanges it with the host's objects. Counts may be any function
  /// of the objects, so they can be checked only afterwards. `holes` are the read-only pieces that
  /// were left out. If a kernel's relinking has made some of them writable, this restores the
  /// host's objects and returns those holes, so that the caller can try again.
  Pieces receive(backend::Queue& queue, const Selection& selection, const Pieces& holes,
                 const Scope& scope) {
    device_.wait(queue);
    for (const Run run : selection.runs) download(queue, run);
    bool is_exchanged = false;
    try {
      translator_.restore_pointers(selection, image_.get());
      if (may_hide_owners_)
        require_no_hidden_owner(topology_, scope.watched, selection.pieces, image_.get());
      exchange(selection, image_.get());
      is_exchanged = true;
      if (std::optional<Wiring> changed = topology_.find_changes(scope.watched)) {
        if (scope.part) require_closed(*scope.part, *changed);
        Pieces missed =
            holes.empty() ? Pieces() : subtract(holes, select_read_only(*changed, holes));
        if (!missed.empty()) {
          exchange(selection, image_.get());
          return missed;
        }
        topology_.apply(std::move(*changed));
      }
    } catch (const Topology::Refusal& refusal) {
      if (is_exchanged) exchange(selection, image_.get());
      topology_.refuse(refusal);
    } catch (...) {
      if (is_exchanged) exchange(selection, image_.get());
      throw;
    }
    note_root(selection.pieces);
    return {};
  }

  void note_root(const Pieces& pieces) {
    translator_.pack(pieces, argument_.root.byte_offset, argument_.root_value);
  }

  std::mutex mutex_;
  DeviceState& device_;
  GraphArgument argument_;
  Topology topology_;
  const Selection everything_{topology_.placement()};
  const Region memory_;
  const Translator translator_;
  HostBlock image_;
  std::size_t largest_owner_bytes_;
  bool may_hide_owners_;
  bool may_have_const_;
  Pieces read_only_;
  std::size_t read_only_version_ = SIZE_MAX;
};

namespace {

template <class State>
State& require_state(State* state) {
  if (!state) refuse("this Mirror was moved from");
  return *state;
}

}  // namespace

std::shared_ptr<MirrorState> make_mirror(const Device& device, const Queue* queue,
                                         const Graph& graph) {
  return state_of(device)->attempt(
      [&] { return std::make_shared<MirrorState>(device, queue, graph); });
}

const Region& whole_mirror(const MirrorState* state) { return require_state(state).memory(); }
const GraphArgument& graph_argument(const MirrorState* state) {
  return require_state(state).argument();
}

void push(const Queue* queue, MirrorState* state, const Part* part) {
  owner_of(whole_mirror(state)).attempt([&] { state->push(queue, part); });
}

void pull(const Queue* queue, MirrorState* state, const Part* part) {
  owner_of(whole_mirror(state)).attempt([&] { state->pull(queue, part); });
}

Region view_member(MirrorState* state, const Part& part, bool is_pointer, ElementType type) {
  return owner_of(whole_mirror(state)).attempt([&] { return state->view(part, is_pointer, type); });
}

}  // namespace ferry::detail
