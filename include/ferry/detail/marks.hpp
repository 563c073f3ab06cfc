// C++ cannot list a struct's members, but it can initialise them all. So each number in an
// aggregate is set to one constant, whose bytes differ from type to type and show where that member
// lies. The host and a CUDA kernel both do so with this header, which therefore includes no other.
#ifndef FERRY_DETAIL_MARKS_HPP
#define FERRY_DETAIL_MARKS_HPP

#ifdef FERRY_IN_PROBE
#define FERRY_MARKS __device__
#else
#define FERRY_MARKS
#endif

#ifndef __CUDACC_RTC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

namespace ferry::detail {
struct MarkedBytes {
  void* start;
};
}  // namespace ferry::detail

FERRY_MARKS inline void* operator new(decltype(sizeof 0), ferry::detail::MarkedBytes bytes) {
  return bytes.start;
}

namespace ferry::detail {

constexpr unsigned long long mark_value = 0x4B5A69788796A5B4;
/// Only this many numbers of a struct are marked, and each element of an array counts. Marking a
/// thousand would add seconds to the build of each file that uses the struct.
constexpr int most_marks = 64;

template <bool>
struct MarkIf {};
template <>
struct MarkIf<true> {
  using Type = int;
};

template <class Member>
struct MarkOf {
  FERRY_MARKS static Member get() {
    if constexpr (__is_class(Member) || __is_union(Member) || __is_enum(Member)) {
      return Member();
    } else {
      return static_cast<Member>(mark_value);
    }
  }
};
template <class Target>
struct MarkOf<Target*> {
  FERRY_MARKS static Target* get() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a marked object is never used or destroyed.
    return reinterpret_cast<Target*>(mark_value);
  }
};
template <>
struct MarkOf<decltype(nullptr)> {
  FERRY_MARKS static decltype(nullptr) get() { return nullptr; }
};
template <class Target, class Owner>
struct MarkOf<Target Owner::*> {
  FERRY_MARKS static Target Owner::*get() { return nullptr; }
};

/// An aggregate's own members are initialised one by one, and anything else as a whole.
template <class Member>
constexpr bool is_one_member = !__is_aggregate(Member) || __is_union(Member);

/// A constructor that may throw may have any side effect, so marking never calls one.
template <class Member>
constexpr bool starts_quietly = __is_nothrow_constructible(Member);

struct Marker {
  template <class Member,
            typename MarkIf<is_one_member<Member> && starts_quietly<Member>>::Type = 0>
  FERRY_MARKS operator Member() const {
    return MarkOf<Member>::get();
  }
  template <class Member,
            typename MarkIf<is_one_member<Member> && !starts_quietly<Member>>::Type = 0>
  operator Member() const = delete;
};

/// Detects a member whose constructor accepts any type, since nothing else accepts this one.
struct Unconvertible {};

template <class... Values>
struct Initialisers {};

template <class Whole, class List, class = void>
struct Takes {
  static constexpr bool these = false;
};
template <class Whole, class... Values>
struct Takes<Whole, Initialisers<Values...>, decltype(void(Whole{Values()...}))> {
  static constexpr bool these = true;
};

template <class Whole, class List, class = void>
struct Leaves {
  static constexpr bool some = false;
};
template <class Whole, class... Values>
struct Leaves<Whole, Initialisers<Values...>, decltype(void(Whole{Values()..., {}}))> {
  static constexpr bool some = true;
};

/// Adds one Marker to the initialiser list for each member that can safely take one, and then
/// initialises a Whole from that list.
template <class Whole, class... Markers>
FERRY_MARKS void mark_members(void* bytes) {
  using Marked = Initialisers<Markers...>;
  if constexpr (sizeof...(Markers) < most_marks &&
                Takes<Whole, Initialisers<Markers..., Marker>>::these &&
                !Takes<Whole, Initialisers<Markers..., Unconvertible>>::these) {
    mark_members<Whole, Markers..., Marker>(bytes);
  } else if constexpr (sizeof...(Markers) > 0 &&
                       (!Leaves<Whole, Marked>::some || __is_trivially_constructible(Whole))) {
    ::new (MarkedBytes{bytes}) Whole(Whole{Markers()...});
  }
}

/// Marks a Whole in `bytes`, which must be zeroed and have its size and alignment.
template <class Whole>
FERRY_MARKS void mark_struct(void* bytes) {
  if constexpr (__is_aggregate(Whole) && !__is_union(Whole)) mark_members<Whole>(bytes);
}

using MarkStruct = void (*)(void*);

}  // namespace ferry::detail

#ifndef __CUDACC_RTC__
#pragma GCC diagnostic pop
#endif
#endif
