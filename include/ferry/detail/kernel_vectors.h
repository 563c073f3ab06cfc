// Part of <ferry/kernel.h>. Vectors of 2 and 4 lanes, each aligned to its size so that it moves in
// one access: ferry_float2, ferry_float4, and the same for int, uint, uchar and double.
//
// They have the members x, y, z and w, and + - * / with a vector or a number on either side. The
// number may not be of a wider type than the lanes, so write 0.5f beside floats.
// ferry_make_float4(x, y, z, w) makes one. There is none of 3 lanes, since CUDA's has 12 bytes and
// OpenCL's 16.

#ifdef FERRY_FUNCTION
#define FERRY_VECTOR_FUNCTION FERRY_FUNCTION
#define FERRY_VECTOR_METHOD __device__
#else
#define FERRY_VECTOR_FUNCTION inline
#define FERRY_VECTOR_METHOD
#endif

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): these are types and operators.
#ifdef FERRY_OPENCL

#define FERRY_VECTORS(name, lane)    \
  typedef name##2 ferry_##name##2;   \
  typedef name##4 ferry_##name##4;   \
  FERRY_MAKERS(name, lane, (name##2)(ferry_x, ferry_y), (name##4)(ferry_x, ferry_y, ferry_z, ferry_w))

// The vectors are left out if the user has a macro named x, y, z or w, since they would not
// compile.
#elif !defined(x) && !defined(y) && !defined(z) && !defined(w)

// A scalar operand of a vector. As in OpenCL C, a number that would have to be narrowed is an
// error.
template <class ferry_lane>
struct ferry_scalar {
  template <class ferry_given>
  FERRY_VECTOR_METHOD ferry_scalar(ferry_given ferry_number) : ferry_value(static_cast<ferry_lane>(ferry_number)) {
    static_assert(ferry_rank<ferry_given>() <= ferry_rank<ferry_lane>(), "this number is of a wider type than the vector's lanes");
  }
  template <class ferry_type>
  FERRY_VECTOR_METHOD static constexpr int ferry_rank() {
    return 2 * int{sizeof(ferry_type)} + (ferry_type(-1) > 0 ? 1 : 0) + (ferry_type(1) / 2 != 0 ? 100 : 0);
  }

  ferry_lane ferry_value;
};

// These are not CUDA's own types, for which many programs define the operators themselves.
#define FERRY_VECTORS(name, lane)                                             \
  struct alignas(2 * sizeof(lane)) ferry_##name##2 { lane x, y; };            \
  struct alignas(4 * sizeof(lane)) ferry_##name##4 { lane x, y, z, w; };      \
  FERRY_MAKERS(name, lane, (ferry_##name##2{ferry_x, ferry_y}),               \
               (ferry_##name##4{ferry_x, ferry_y, ferry_z, ferry_w}))         \
  FERRY_OPERATORS(ferry_##name##2, lane, FERRY_TWO_LANES)                     \
  FERRY_OPERATORS(ferry_##name##4, lane, FERRY_FOUR_LANES)

#define FERRY_TWO_LANES(op, right) ferry_a.x op right(x), ferry_a.y op right(y)
#define FERRY_FOUR_LANES(op, right) FERRY_TWO_LANES(op, right), ferry_a.z op right(z), ferry_a.w op right(w)
#define FERRY_ITS_LANE(member) ferry_b.member
#define FERRY_ITSELF(member) ferry_b.ferry_value

#define FERRY_OPERATOR(vector, lane, each, op)                                                    \
  FERRY_VECTOR_FUNCTION vector& operator op##=(vector& ferry_a, vector ferry_b) {                 \
    return each(op##=, FERRY_ITS_LANE), ferry_a;                                                  \
  }                                                                                               \
  FERRY_VECTOR_FUNCTION vector& operator op##=(vector& ferry_a, ferry_scalar<lane> ferry_b) {                   \
    return each(op##=, FERRY_ITSELF), ferry_a;                                                    \
  }                                                                                               \
  FERRY_VECTOR_FUNCTION vector operator op(vector ferry_a, vector ferry_b) { return ferry_a op##= ferry_b; } \
  FERRY_VECTOR_FUNCTION vector operator op(vector ferry_a, ferry_scalar<lane> ferry_b) { return ferry_a op##= ferry_b; }   \
  FERRY_VECTOR_FUNCTION vector operator op(ferry_scalar<lane> ferry_b, vector ferry_c) {                        \
    vector ferry_a;                                                                               \
    return each(=, FERRY_ITSELF), ferry_a op##= ferry_c;                                          \
  }

#define FERRY_OPERATORS(vector, lane, each)                                                  \
  FERRY_OPERATOR(vector, lane, each, +) FERRY_OPERATOR(vector, lane, each, -)                \
  FERRY_OPERATOR(vector, lane, each, *) FERRY_OPERATOR(vector, lane, each, /)                \
  FERRY_VECTOR_FUNCTION vector operator-(vector ferry_a) { return ferry_a *= (lane)-1; }

#endif

#define FERRY_MAKERS(name, lane, two, four)                                                    \
  FERRY_VECTOR_FUNCTION ferry_##name##2 ferry_make_##name##2(lane ferry_x, lane ferry_y) {     \
    return two;                                                                                \
  }                                                                                            \
  FERRY_VECTOR_FUNCTION ferry_##name##4 ferry_make_##name##4(lane ferry_x, lane ferry_y,       \
                                                             lane ferry_z, lane ferry_w) {     \
    return four;                                                                               \
  }

#ifdef FERRY_VECTORS
FERRY_VECTORS(float, float)
FERRY_VECTORS(int, ferry_i32)
FERRY_VECTORS(uint, ferry_u32)
FERRY_VECTORS(uchar, ferry_u8)
#ifdef FERRY_HAS_DOUBLE
FERRY_VECTORS(double, double)
#endif
#endif
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
// clang-format on
