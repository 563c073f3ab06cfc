// Part of <ferry/kernel.h>. Vectors of 2 and 4 lanes, each aligned to its size so that it moves in
// one access: ferry_float2, ferry_float4, and the same for int, uint, uchar and double.
//
// They have the members x, y, z and w, and + - * / with a vector or a number on either side.
// ferry_make_float4(x, y, z, w) makes one. There is none of 3 lanes, since CUDA's has 12 bytes and
// OpenCL's 16.

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): these are types and operators.
#ifdef FERRY_OPENCL

#define FERRY_VECTORS(name, lane)    \
  typedef name##2 ferry_##name##2;   \
  typedef name##4 ferry_##name##4;   \
  FERRY_MAKERS(name, lane, (name##2)(ferry_x, ferry_y), (name##4)(ferry_x, ferry_y, ferry_z, ferry_w))

// A user who has defined one of the members' names has no use for them.
#elif !defined(x) && !defined(y) && !defined(z) && !defined(w)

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
#define FERRY_ITSELF(member) ferry_b

#define FERRY_OPERATOR(vector, lane, each, op)                                                    \
  FERRY_VECTOR_FUNCTION vector& operator op##=(vector& ferry_a, vector ferry_b) {                 \
    return each(op##=, FERRY_ITS_LANE), ferry_a;                                                  \
  }                                                                                               \
  FERRY_VECTOR_FUNCTION vector& operator op##=(vector& ferry_a, lane ferry_b) {                   \
    return each(op##=, FERRY_ITSELF), ferry_a;                                                    \
  }                                                                                               \
  FERRY_VECTOR_FUNCTION vector operator op(vector ferry_a, vector ferry_b) { return ferry_a op##= ferry_b; } \
  FERRY_VECTOR_FUNCTION vector operator op(vector ferry_a, lane ferry_b) { return ferry_a op##= ferry_b; }   \
  FERRY_VECTOR_FUNCTION vector operator op(lane ferry_b, vector ferry_c) {                        \
    vector ferry_a;                                                                               \
    return each(=, FERRY_ITSELF), ferry_a op##= ferry_c;                                          \
  }

#define FERRY_OPERATORS(vector, lane, each)                                                  \
  FERRY_OPERATOR(vector, lane, each, +) FERRY_OPERATOR(vector, lane, each, -)                \
  FERRY_OPERATOR(vector, lane, each, *) FERRY_OPERATOR(vector, lane, each, /)                \
  FERRY_VECTOR_FUNCTION vector operator-(vector ferry_a) { return ferry_a *= (lane)-1; }

#endif

#ifdef FERRY_FUNCTION
#define FERRY_VECTOR_FUNCTION FERRY_FUNCTION
#else
#define FERRY_VECTOR_FUNCTION inline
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
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
