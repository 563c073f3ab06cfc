#pragma once

#include <ferry/detail/layout_of.hpp>
#include <ferry/view.hpp>

namespace ferry {
namespace detail {

/// The objects at the top of a graph.
struct Roots {
  const void* data;
  std::size_t count;
};

struct Graph {
  const Layout& (*layout)();
  Roots roots;
  bool is_const;
  bool is_range;
  std::function<Roots()> find_roots{};  // Returns where a container keeps the roots now.
};

/// `count` members of `bytes` each, `stride` apart.
struct Part {
  const void* first;
  std::size_t bytes;
  std::size_t count = 1;
  std::size_t stride = 0;
};

FERRY_API std::shared_ptr<MirrorState> make_mirror(const Device& device, const Queue* queue,
                                                   const Graph& graph);
FERRY_API void push(const Queue* queue, MirrorState* state, const Part* part);
FERRY_API void pull(const Queue* queue, MirrorState* state, const Part* part);
FERRY_API Region view_member(MirrorState* state, const Part& part, bool is_pointer,
                             ElementType type);
FERRY_API const Region& whole_mirror(const MirrorState* state);

template <class Root>
concept RootRange = !IsDescribed<std::remove_cvref_t<Root>> && HostRange<Root>;

template <class Root>
struct RootElement : std::remove_reference<Root> {};
template <RootRange Root>
struct RootElement<Root>
    : std::type_identity<typename decltype(std::span(std::declval<Root&>()))::element_type> {};

/// A root that outlives the constructor's call: an lvalue, or a non-owning range such as a span.
template <class Root>
concept Borrowable = std::is_lvalue_reference_v<Root> || std::ranges::borrowed_range<Root>;

/// A member of an object in the graph, or a pointer to a member of the root.
template <class T>
concept MemberOfGraph =
    std::is_member_object_pointer_v<std::remove_cvref_t<T>> ||
    (std::is_lvalue_reference_v<T> && !std::is_same_v<std::remove_cvref_t<T>, Queue>);

}  // namespace detail

/// A device copy of an object, or of a range of objects, and of everything that their pointers
/// reach. A kernel takes a Mirror as a T*. The Mirror borrows the host objects, so they must
/// outlive it.
template <class T>
class Mirror : detail::MirrorBase, detail::MoveOnly {
 public:
  template <detail::Borrowable Root>
  Mirror(const Device& device, Root&& root) : Mirror(device, nullptr, graph_of(root)) {}
  template <detail::Borrowable Root>
  Mirror(const Queue& queue, Root&& root) : Mirror(queue.device(), &queue, graph_of(root)) {}
  /// A temporary would be gone before the first pull().
  template <class Root>
    requires(!detail::Borrowable<Root>)
  Mirror(const Device&, Root&&) = delete;

  /// Returns the number of root objects.
  std::size_t size() const { return state_ ? roots_.count : 0; }
  /// Returns the size of the single device allocation that holds the whole graph.
  std::size_t size_bytes() const { return state_ ? detail::whole_mirror(state_.get()).bytes() : 0; }
  Device device() const { return detail::device_of(detail::whole_mirror(state_.get())); }

  // push() copies the host's objects to the device, and pull() copies them back. Both run after the
  // queue's earlier work, and are done when they return. Given a member, as in
  // pull(scene.meshes[3].vertices) or pull(&Row::values), they move only that member and what it
  // reaches.

  void push() { detail::push(nullptr, state_.get(), nullptr); }
  void push(const Queue& queue) { detail::push(&queue, state_.get(), nullptr); }
  void push(detail::MemberOfGraph auto&& member) { on_part(detail::push, nullptr, member); }
  void push(const Queue& queue, detail::MemberOfGraph auto&& member) {
    on_part(detail::push, &queue, member);
  }

  void pull() { detail::pull(nullptr, state_.get(), nullptr); }
  void pull(const Queue& queue) { detail::pull(&queue, state_.get(), nullptr); }
  void pull(detail::MemberOfGraph auto&& member) { on_part(detail::pull, nullptr, member); }
  void pull(const Queue& queue, detail::MemberOfGraph auto&& member) {
    on_part(detail::pull, &queue, member);
  }

  /// Returns a view of the device's copy of the roots. It is a view of bytes unless T is trivially
  /// copyable.
  auto view() const {
    using Bytes = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    using Seen = std::conditional_t<std::is_trivially_copyable_v<T>, T, Bytes>;
    return detail::Access::make<View<Seen>>(
        detail::view_member(state_.get(), {roots_.data, roots_.count * sizeof(T)}, false,
                            detail::element_type_of<Seen>()));
  }

  /// Returns a view of the device's copy of the elements that `member` points to or contains. For
  /// any other kind of member, the view is of the member itself.
  template <detail::MemberOfGraph Named>
  auto view(Named&& member) const {
    using Field = std::remove_reference_t<Named>;
    if constexpr (std::is_member_object_pointer_v<Field>) {
      return view_of(
          root_member(member, 1),
          std::type_identity<std::remove_reference_t<decltype(std::declval<T&>().*member)>>());
    } else {
      return view_of(part_of(member), std::type_identity<Field>());
    }
  }

 private:
  friend struct detail::Access;
  using Move = void (*)(const Queue*, detail::MirrorState*, const detail::Part*);

  Mirror(const Device& device, const Queue* queue, const detail::Graph& graph)
      : roots_(graph.roots), state_(detail::make_mirror(device, queue, graph)) {}

  template <class Root>
  static detail::Graph graph_of(Root& root) {
    static_assert(
        std::is_same_v<const typename detail::RootElement<Root>::type, const T> &&
            (std::is_const_v<T> || !std::is_const_v<typename detail::RootElement<Root>::type>),
        "the root is not a T, nor a range of them");
    detail::Graph graph{detail::layout_of<std::remove_const_t<T>>,
                        {std::addressof(root), 1},
                        std::is_const_v<T>,
                        detail::RootRange<Root>};
    if constexpr (detail::RootRange<Root>) {
      const auto find_roots = [&root] {
        return detail::Roots{std::span(root).data(), std::span(root).size()};
      };
      graph.roots = find_roots();
      if constexpr (!std::ranges::borrowed_range<Root>) graph.find_roots = find_roots;
    }
    return graph;
  }

  template <class Field, class Base>
  detail::Part root_member(Field Base::*member, std::size_t count) const {
    const auto offset =
        std::bit_cast<std::size_t>(static_cast<Field std::remove_const_t<T>::*>(member));
    const auto* const roots = static_cast<const std::byte*>(roots_.data);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the member may be a pointer.
    return {roots ? roots + offset : nullptr, sizeof(Field), count, sizeof(T)};
  }

  template <class Field>
  detail::Part part_of(const Field& member) const {
    if constexpr (std::is_member_object_pointer_v<Field>) {
      return root_member(member, roots_.count);
    } else {
      return {std::addressof(member), sizeof member};  // NOLINT(bugprone-sizeof-expression)
    }
  }

  void on_part(Move move, const Queue* queue, const auto& member) {
    const detail::Part part = part_of(member);
    move(queue, state_.get(), &part);
  }

  template <class Field>
  auto view_of(const detail::Part& part, std::type_identity<Field>) const {
    using Plain = std::remove_cv_t<Field>;
    const auto as = [&]<class Target>(Target*, bool is_pointer) {
      return detail::Access::make<View<Target>>(
          detail::view_member(state_.get(), part, is_pointer, detail::element_type_of<Target>()));
    };
    if constexpr (std::is_pointer_v<Plain>) {
      using Byte = std::conditional_t<std::is_const_v<std::remove_pointer_t<Plain>>,
                                      const std::byte, std::byte>;
      return as(std::conditional_t<std::is_void_v<std::remove_pointer_t<Plain>>, Byte*, Plain>{},
                true);
    } else if constexpr (detail::SmartPointer<Plain>) {
      return as(static_cast<typename Plain::element_type*>(nullptr), true);
    } else if constexpr (HostRange<Field>) {
      return as(decltype(std::span(std::declval<Field&>()).data()){}, detail::CountsItself<Plain>);
    } else {
      return as(static_cast<Field*>(nullptr), false);
    }
  }

  detail::Roots roots_;
  std::shared_ptr<detail::MirrorState> state_;
};

template <class Root>
Mirror(const Device&, Root&&) -> Mirror<typename detail::RootElement<Root>::type>;
template <class Root>
Mirror(const Queue&, Root&&) -> Mirror<typename detail::RootElement<Root>::type>;

}  // namespace ferry
