// Jumping ahead in cuRAND's XORWOW and MRG32k3a generators. A step of either is a linear map of its
// state, so a jump is a product of that map's powers of two, which are computed once.
#include <ferry_sim/generators.h>

#include <array>
#include <cstring>

namespace {

/// These cover any 64-bit count at each generator's longest stride, which is 2^67 or 2^127 steps.
constexpr std::size_t xorwow_powers = 67 + 64;
constexpr std::size_t mrg_powers = 127 + 64;

/// A linear map over GF(2). It stores the image of every value of every 4-bit group, so applying it
/// takes 40 lookups.
struct BitMap {
  using State = std::array<unsigned, 5>;

  void set(const auto& map) {
    for (unsigned nibble = 0; nibble < images.size(); ++nibble) {
      for (unsigned value = 0; value < 16; ++value) {
        State alone{};
        alone[nibble / 8] = value << nibble % 8 * 4;
        images[nibble][value] = map(alone);
      }
    }
  }

  State operator()(const State& state) const {
    State sum{};
    for (unsigned nibble = 0; nibble < images.size(); ++nibble) {
      const State& image = images[nibble][state[nibble / 8] >> nibble % 8 * 4 & 15];
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] ^= image[i];
    }
    return sum;
  }

  std::array<std::array<State, 16>, 40> images;
};

/// A 3 x 3 matrix for each half of the state, under that half's modulus.
struct ModularMap {
  using State = std::array<unsigned, 6>;

  void set(const auto& map) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      State unit{};
      unit[i] = unit[i + 3] = 1;
      columns[i] = map(unit);
    }
  }

  State operator()(const State& state) const {
    State image{};
    const auto apply = [&](std::size_t first, unsigned long long modulus) {
      for (std::size_t row = first; row < first + 3; ++row) {
        unsigned long long sum = 0;
        for (std::size_t i = 0; i < 3; ++i)
          sum += 1ULL * columns[i][row] * state[first + i] % modulus;
        image[row] = static_cast<unsigned>(sum % modulus);
      }
    };
    apply(0, ferry_sim::mrg_modulus_1);
    apply(3, ferry_sim::mrg_modulus_2);
    return image;
  }

  std::array<State, 3> columns;
};

template <class Map, std::size_t Count>
class Powers {
 public:
  using State = Map::State;

  explicit Powers(void (*step)(unsigned*)) {
    powers_[0].set([&](State state) {
      step(state.data());
      return state;
    });
    for (std::size_t i = 1; i < Count; ++i)
      powers_[i].set([&](const State& state) { return powers_[i - 1](powers_[i - 1](state)); });
  }

  void jump(unsigned* words, unsigned long long count, unsigned shift) const {
    State state;
    std::memcpy(state.data(), words, sizeof state);
    for (; count != 0; count &= count - 1)
      state = powers_[shift + static_cast<unsigned>(__builtin_ctzll(count))](state);
    std::memcpy(words, state.data(), sizeof state);
  }

 private:
  std::array<Map, Count> powers_;
};

}  // namespace

void ferry_jump_xorwow(unsigned* five_words, unsigned long long count, unsigned shift) {
  static const Powers<BitMap, xorwow_powers> powers(ferry_sim::step_xorshift);
  powers.jump(five_words, count, shift);
}

void ferry_jump_mrg(unsigned* six_words, unsigned long long count, unsigned shift) {
  static const Powers<ModularMap, mrg_powers> powers(
      [](unsigned* words) { ferry_sim::step_mrg(words, words + 3); });
  powers.jump(six_words, count, shift);
}
