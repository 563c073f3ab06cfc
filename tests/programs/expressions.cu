// Seeded random expressions over all the arithmetic types, which templates grow from their seeds.
// nvcc flags: -fmad=false
#include <string>
#include <tuple>
#include <utility>

#include "edges.h"

using Types = std::tuple<int, unsigned, long long, Bits, float, double, short, unsigned char>;

/// Hides a value from the optimiser, which may assume that what C++ leaves undefined never happens.
template <class T>
__device__ T opaque(T value) {
  const volatile T kept = value;
  return kept;
}

template <unsigned Choice, class T>
__device__ T combine(T x, T y) {
  if constexpr (std::is_floating_point_v<T>) {
    const T results[] = {x + y,          x - y,
                         x * y,          x / y,
                         fmin(x, y),     fmax(x, y),
                         x * y + x,      sqrt(fabs(x)) - y,
                         x < y ? x : -y, rint(x) + floor(y)};
    return results[Choice % (sizeof results / sizeof(T))];
  } else {
    using Wide = std::make_unsigned_t<decltype(x + y)>;
    switch (Choice % 10) {
      case 0: return Wide(x) + y;
      case 1: return Wide(x) - y;
      case 2: return Wide(x) * y;
      case 3: return opaque(+x) / opaque(+y);
      case 4: return opaque(+x) % opaque(+y);
      case 5: return opaque(Wide(x)) << opaque(y);
      case 6: return opaque(+x) >> opaque(y);
      case 7: return x ^ y;
      case 8: return x < y ? x : y;
      default: return Wide(x) >> (y & 15);
    }
  }
}

template <class T, Bits Seed, int Depth, class Input>
__device__ T grow(Input a, Input b) {
  constexpr Bits choice = mix(Seed);
  if constexpr (Depth == 0) {
    return opaque(T(choice % 2 ? a : b));
  } else {
    using Operand = std::tuple_element_t<choice % std::tuple_size_v<Types>, Types>;
    const Operand x = grow<Operand, choice + 1, Depth - 1>(a, b);
    const Operand y = grow<Operand, choice + 2, Depth - 1>(a, b);
    return opaque(T(opaque(combine<(choice >> 32)>(x, y))));
  }
}

template <Bits Seed>
struct Expression {
  template <class Input>
  __device__ double operator()(Input a, Input b, Input) const {
    return grow<double, Seed * 1000, 2>(a, b);
  }
};

template <class Input, Bits First, Bits... Seeds>
void digest_each(std::integer_sequence<Bits, Seeds...>) {
  (digest<Input>(std::to_string(First + Seeds).c_str(), 2, Expression<First + Seeds>()), ...);
}

int main(int, char** argv) {
  prints_all = std::string(argv[1]) == "all";
  digest_each<float, 0>(std::make_integer_sequence<Bits, 40>());
  digest_each<double, 100>(std::make_integer_sequence<Bits, 30>());
  digest_each<long long, 200>(std::make_integer_sequence<Bits, 30>());
}
