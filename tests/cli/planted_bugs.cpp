#include "cli/planted_bugs.hpp"

namespace test {

const std::vector<PlantedBug>& planted_bugs() {
  using enum Data;
  constexpr Sizes product{70, 52, 100};
  constexpr Sizes deep{24, 24, 4096};
  constexpr Sizes square{64, 64, 64};
  constexpr Sizes rows{40, 200, 1};
  constexpr Sizes tall{300, 1000, 1};
  constexpr Sizes flat{12, 600, 1};
  constexpr Sizes image{50, 70, 3};
  // clang-format off
#define BUG(name) Bug::name, #name
  static const std::vector<PlantedBug> bugs{
      {"matmul",     BUG(last_term_dropped),        normal,   product, {"wrong-term"}},
      {"matmul",     BUG(last_term_dropped),        uniform,  deep,    {"wrong-term", "biased"}},
      {"matmul",     BUG(first_term_twice),         normal,   deep,    {"wrong-term"}},
      {"matmul",     BUG(partial_tile_dropped),     normal,   product, {}},
      {"matmul",     BUG(partial_tile_dropped),     uniform,  product, {"biased"}},
      {"matmul",     BUG(partial_tile_stale),       normal,   product, {}},
      {"matmul",     BUG(sum_reset_each_tile),      normal,   product, {}},
      {"matmul",     BUG(sum_starts_at_one),        normal,   product, {"scaled", "axis-scaled", "biased"}},
      {"matmul",     BUG(operand_transposed),       normal,   square,  {}},
      {"matmul",     BUG(operand_transposed),       uniform,  deep,    {}},
      {"matmul",     BUG(result_transposed),        normal,   product, {"transposed", "reordered"}},
      {"matmul",     BUG(wrong_leading_dimension),  normal,   product, {}},
      {"matmul",     BUG(guard_rounded_down),       normal,   product, {"unwritten", "edge"}},
      {"matmul",     BUG(guard_sides_swapped),      normal,   product, {"unwritten"}},
      {"matmul",     BUG(operands_in_half),         normal,   product, {"rounding"}},
      {"matmul",     BUG(result_in_half),           normal,   product, {"rounding"}},
      {"linear",     BUG(bias_missing),             normal,   product, {"axis-scaled"}},
      {"linear",     BUG(bias_by_row),              normal,   product, {}},
      {"linear",     BUG(bias_in_loop),             normal,   product, {"axis-scaled"}},
      {"linear",     BUG(stray_relu),               normal,   product, {"clamped", "constant", "biased"}},
      {"gelu",       BUG(tanh_approximation),       normal,   rows,    {}},
      {"gelu",       BUG(sigmoid_approximation),    normal,   rows,    {}},
      {"scores",     BUG(scale_missing),            normal,   square,  {"scaled", "axis-scaled"}},
      {"scores",     BUG(root_missing),             normal,   square,  {"scaled", "axis-scaled"}},
      {"scores",     BUG(last_term_dropped),        normal,   square,  {"wrong-term"}},
      {"scores",     BUG(mask_takes_diagonal),      normal,   square,  {"constant", "biased", "scaled"}},
      {"scores",     BUG(mask_missing),             normal,   square,  {"biased", "scaled"}},
      {"scores",     BUG(mask_is_zero),             normal,   square,  {"constant", "biased", "scaled"}},
      {"scores",     BUG(mask_transposed),          normal,   square,  {}},
      {"softmax",    BUG(maximum_missing),          wide,     rows,    {"overflow"}},
      {"softmax",    BUG(maximum_starts_at_zero),   negative, rows,    {"not-finite"}},
      {"softmax",    BUG(partial_tile_dropped),     normal,   rows,    {"axis-scaled", "biased"}},
      {"softmax",    BUG(tree_stops_early),         normal,   rows,    {"axis-scaled", "biased"}},
      {"softmax",    BUG(rescale_missing),          normal,   rows,    {"axis-scaled", "biased"}},
      {"softmax",    BUG(scale_missing),            normal,   rows,    {"axis-scaled", "biased"}},
      {"softmax",    BUG(base_two),                 normal,   rows,    {}},
      {"softmax",    BUG(no_stride_loop),           normal,   rows,    {"unwritten"}},
      {"layer_norm", BUG(divides_by_one_less),      normal,   rows,    {"axis-scaled"}},
      {"layer_norm", BUG(variance_not_centred),     normal,   rows,    {}},
      {"layer_norm", BUG(root_missing),             normal,   rows,    {}},
      {"layer_norm", BUG(mean_not_subtracted),      normal,   rows,    {"wrong-term"}},
      {"layer_norm", BUG(bias_missing),             normal,   rows,    {"axis-scaled"}},
      {"layer_norm", BUG(weight_missing),           normal,   rows,    {"axis-scaled"}},
      {"layer_norm", BUG(weight_by_thread),         normal,   rows,    {"axis-scaled"}},
      {"rms_norm",   BUG(epsilon_outside_root),     faint,    rows,    {"axis-scaled", "biased"}},
      {"rms_norm",   BUG(epsilon_too_large),        normal,   rows,    {"axis-scaled", "biased"}},
      {"rms_norm",   BUG(last_term_dropped),        normal,   rows,    {"axis-scaled", "biased"}},
      {"rms_norm",   BUG(previous_row),             normal,   rows,    {"axis-scaled"}},
      {"rms_norm",   BUG(weight_plus_one),          normal,   rows,    {"axis-scaled"}},
      {"rms_norm",   BUG(divides_by_padded_length), normal,   rows,    {"scaled", "axis-scaled", "biased"}},
      {"row_mean",   BUG(partial_tile_dropped),     uniform,  tall,    {"biased"}},
      {"row_mean",   BUG(partial_tile_dropped),     normal,   tall,    {}},
      {"row_mean",   BUG(first_term_twice),         uniform,  tall,    {"biased"}},
      {"row_mean",   BUG(first_term_twice),         normal,   tall,    {}},
      {"row_mean",   BUG(tree_stops_early),         uniform,  tall,    {"biased"}},
      {"row_mean",   BUG(divides_by_one_less),      uniform,  tall,    {"scaled", "biased"}},
      {"row_mean",   BUG(integer_reciprocal),       uniform,  tall,    {"constant", "biased"}},
      {"row_mean",   BUG(guard_off_by_one),         uniform,  tall,    {"unwritten", "edge"}},
      {"row_mean",   BUG(sum_in_half),              uniform,  tall,    {"rounding"}},
      {"column_max", BUG(maximum_starts_at_zero),   negative, flat,    {"constant", "clamped", "biased"}},
      {"column_max", BUG(last_term_dropped),        normal,   flat,    {"biased"}},
      {"column_max", BUG(minimum_for_maximum),      normal,   flat,    {"biased"}},
      {"column_max", BUG(magnitude_for_value),      normal,   flat,    {"biased"}},
      {"scan",       BUG(exclusive),                normal,   flat,    {"shifted"}},
      {"scan",       BUG(carry_lost),               normal,   flat,    {"axis-scaled"}},
      {"scan",       BUG(carry_not_accumulated),    uniform,  flat,    {"axis-scaled", "biased"}},
      {"scan",       BUG(carry_off_by_one),         uniform,  flat,    {"axis-scaled", "biased"}},
      {"scan",       BUG(tree_stops_early),         uniform,  flat,    {"biased"}},
      {"convolve",   BUG(filter_flipped),           normal,   image,   {}},
      {"convolve",   BUG(operand_transposed),       uniform,  image,   {}},
      {"convolve",   BUG(filter_of_first_channel),  normal,   image,   {}},
      {"convolve",   BUG(filter_not_centred),       normal,   image,   {"shifted"}},
      {"convolve",   BUG(last_term_dropped),        uniform,  image,   {"biased"}},
      {"convolve",   BUG(border_clamped),           normal,   image,   {"edge"}},
      {"convolve",   BUG(border_wraps),             normal,   image,   {"edge"}},
      {"convolve",   BUG(border_skipped),           normal,   image,   {"unwritten", "edge"}},
      {"convolve",   BUG(border_zeroed),            normal,   image,   {"constant", "edge"}},
      {"pool",       BUG(scale_missing),            uniform,  image,   {"scaled", "axis-scaled", "biased"}},
      {"pool",       BUG(maximum_for_mean),         uniform,  image,   {"biased"}},
      {"pool",       BUG(stride_of_one),            uniform,  image,   {}},
      {"to_planes",  BUG(channels_reversed),        bytes,    image,   {"reordered"}},
      {"to_planes",  BUG(channels_rotated),         bytes,    image,   {"reordered", "shifted"}},
      {"to_planes",  BUG(layout_kept),              bytes,    image,   {"transposed", "reordered"}},
      {"to_planes",  BUG(operand_transposed),       bytes,    image,   {"transposed", "reordered"}},
      {"to_planes",  BUG(upside_down),              bytes,    image,   {"reordered"}},
      {"to_planes",  BUG(pitch_off_by_one),         bytes,    image,   {}},
      {"to_planes",  BUG(one_pixel_late),           bytes,    image,   {"shifted"}},
      {"to_planes",  BUG(guard_off_by_one),         bytes,    image,   {"unwritten"}},
      {"to_planes",  BUG(divides_by_256),           bytes,    image,   {"scaled", "axis-scaled", "biased"}},
      {"to_planes",  BUG(signed_bytes),             bytes,    image,   {"scaled", "biased"}},
      {"to_planes",  BUG(video_range),              bytes,    image,   {"clamped"}},
  };
#undef BUG
  // clang-format on
  return bugs;
}

}  // namespace test
