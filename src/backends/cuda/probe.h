// Makes the compiler itself describe a kernel's parameters. The answer is a type, and comes back
// spelled out in a mangled name, so nothing has to run. NVRTC and nvcc get it before
// the user's source, out of reach of its macros. NVRTC has no <type_traits>, hence the small ones
// here.

template <class T>
struct ferry_shared_array;

namespace ferry_probe {

// These must match the order of Parameter::Role and ElementType::Kind.
enum { role_value, role_buffer, role_shared };
enum { kind_structure, kind_boolean, kind_signed, kind_unsigned, kind_floating };

template <unsigned long long Value>
struct Constant {
  static constexpr unsigned long long value = Value;
};

template <class Type, bool IsEnum = __is_enum(Type)>
struct KindOf : Constant<kind_structure> {};
template <class Type>
struct KindOf<Type, true> : KindOf<__underlying_type(Type)> {};

// clang-format off
template <> struct KindOf<bool> : Constant<kind_boolean> {};
template <> struct KindOf<char> : Constant<kind_signed> {};
template <> struct KindOf<signed char> : Constant<kind_signed> {};
template <> struct KindOf<short> : Constant<kind_signed> {};
template <> struct KindOf<int> : Constant<kind_signed> {};
template <> struct KindOf<long> : Constant<kind_signed> {};
template <> struct KindOf<long long> : Constant<kind_signed> {};
template <> struct KindOf<wchar_t> : Constant<(wchar_t(-1) < 0 ? kind_signed : kind_unsigned)> {};
template <> struct KindOf<unsigned char> : Constant<kind_unsigned> {};
template <> struct KindOf<unsigned short> : Constant<kind_unsigned> {};
template <> struct KindOf<unsigned> : Constant<kind_unsigned> {};
template <> struct KindOf<unsigned long> : Constant<kind_unsigned> {};
template <> struct KindOf<unsigned long long> : Constant<kind_unsigned> {};
template <> struct KindOf<char16_t> : Constant<kind_unsigned> {};
template <> struct KindOf<char32_t> : Constant<kind_unsigned> {};
template <> struct KindOf<float> : Constant<kind_floating> {};
template <> struct KindOf<double> : Constant<kind_floating> {};
// clang-format on

// void and incomplete types have no size.
template <class Type, class = decltype(sizeof(char))>
struct Layout {
  static constexpr unsigned long long size = 0, alignment = 1;
};
template <class Type>
struct Layout<Type, decltype(sizeof(Type))> {
  static constexpr unsigned long long size = sizeof(Type), alignment = alignof(Type);
};

struct End;
template <class Type, class Marker, unsigned long long... Facts>
struct Parameter;

template <class Type, int Role, bool IsConst = false>
struct Elements {
  using Answer = Parameter<Type, End, Role, IsConst, KindOf<Type>::value, Layout<Type>::size,
                           Layout<Type>::alignment>;
};
template <class Type, int Role>
struct Elements<const Type, Role, false> : Elements<Type, Role, true> {};
template <class Type, int Role>
struct Elements<volatile Type, Role, false> : Elements<Type, Role> {};
template <class Type, int Role>
struct Elements<const volatile Type, Role, false> : Elements<Type, Role, true> {};

template <class Type>
struct Describe : Elements<Type, role_value> {};
template <class Type>
struct Describe<Type*> : Elements<Type, role_buffer> {};
template <class Type>
struct Describe<Type* __restrict__> : Elements<Type, role_buffer> {};
template <class Type>
struct Describe<ferry_shared_array<Type>> : Elements<Type, role_shared> {};

template <class... Parameters>
struct List {};

template <class... Types>
__device__ List<typename Describe<Types>::Answer...> ferry_describe(void (*)(Types...));

template <class Answer>
__global__ void ferry_signature() {}

}  // namespace ferry_probe
