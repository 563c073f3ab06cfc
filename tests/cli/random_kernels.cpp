#include "cli/random_kernels.hpp"

#include <random>
#include <string_view>
#include <vector>

namespace test {
namespace {

constexpr std::string_view prologue = R"(#include <cstdio>
#include <vector>

using u32 = unsigned;
using u64 = unsigned long long;

constexpr u32 blocks = 3, inputs = 1 << 16, plane = 1 << 14, outputs = 8 * plane;

// `top` and `middle` lie just below where unsigned and signed integers wrap round.
struct Numbers { u32 top, middle, small, table[4]; };
using Kernel = void(u32* out, const u32* in, Numbers numbers);

__device__ u32 depth(u32 x) { return x < 2 ? x + threadIdx.x : depth(x / 2) * 3 + depth(x / 5); }
__device__ __noinline__ void turn(u32* words, u32 by) { words[by % 4] += words[(by + 1) % 4]; }
__device__ u32 twice(u32 x) { return 2 * x + threadIdx.y; }
__device__ u32 square(u32 x) { return x * x; }

void run(int seed, Kernel* kernel, dim3 block) {
  static u32 *in, *out;
  std::vector<u32> words(outputs);
  if (!in) {
    cudaMalloc(&in, 4 * inputs);
    cudaMalloc(&out, 4 * outputs);
    for (u32 i = 0, x = 1; i < inputs; ++i) words[i] = (x = x * 1664525 + 1013904223) >> i % 29;
    cudaMemcpy(in, words.data(), 4 * inputs, cudaMemcpyHostToDevice);
  }
  cudaMemset(out, 0, 4 * outputs);
  kernel<<<blocks, block>>>(out, in, {0xffffffd5, 0x7fffffeb, 19, {5, 64, 33, 0}});
  const cudaError_t error = cudaMemcpy(words.data(), out, 4 * outputs, cudaMemcpyDeviceToHost);
  u64 hash = 0;
  for (const u32 word : words) hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
  printf("%d %ux%ux%u %d %016llx\n", seed, block.x, block.y, block.z, error, hash);
}
)";

constexpr std::string_view kernel_start = R"((u32* out, const u32* in, Numbers numbers) {
  __shared__ u32 board[1024], tally[4];
  const u32 x = threadIdx.x, y = ROW, threads = blockDim.x * blockDim.y * blockDim.z;
  const u32 rank = y * blockDim.x + x, lane = rank % 32, id = blockIdx.x * threads + rank;
  const unsigned char* const bytes = (const unsigned char*)in;
  u32 a = in[id], b = x, c = numbers.small, d = id, lanes = ~0U, local[6] = {}, words[4] = {1, 2, 3, x};
  u64 wide = id;
  float real = 1;
  bool flag = false;
  board[rank] = a;
  if (rank < 4) tally[rank] = 0;
  __syncthreads();
)";

constexpr std::string_view result =
    "out[id] = a ^ b * 3 ^ c * 5 ^ d * 7 ^ wide % 1000003 ^ __float_as_uint(real) ^ flag ^ "
    "local[a % 6] ^ words[b % 4];";

using Choices = std::vector<std::string_view>;

// In these patterns, a capital after `$` stands for a random V variable, E expression, C condition,
// I index, N thread's number, U uniform value, K constant or R relation. $S is statements with
// jumps among them, $J such a jump, and $W statements for which `lanes` has the warp's lanes that
// are there.
// `#` is a number of the pattern's own, for its names.

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a long pattern takes several lines.
const Choices variables{"a", "b", "c", "d"};
const Choices constants{"0", "1", "2", "3", "5", "15", "16", "24", "31", "32", "64", "100"};
const Choices relations{"<", "<=", ">", ">=", "==", "!="};
const Choices uniforms{"$KU",        "$KU",        "numbers.small",
                       "blockIdx.x", "blockDim.x", "numbers.table[blockIdx.x]"};
const Choices thread_numbers{"x",
                             "x",
                             "y",
                             "rank",
                             "lane",
                             "id",
                             "(x + $K)",
                             "(x / 4)",
                             "(rank / 32)",
                             "(x % 8)",
                             "((id + $U) % ($U + 40))",
                             "(id / ($U + 33))",
                             "(x ^ $K)",
                             "((x + $K) & $K)",
                             "(x | $K)",
                             "((x - $K) & ~7U)",
                             "(100 - x)"};
const Choices leaves{"$V", "$V", "$V", "$N", "$U"};

const Choices indices{"id",
                      "id + $U",
                      "(int)id + (int)$U",
                      "2 * id",
                      "3 * id + 1",
                      "4 * x + $K",
                      "4000 - id",
                      "$U",
                      "y * 100 + $U",
                      "id ^ $U",
                      "id / ($U + 30) * 50 + id % ($U + 30)",
                      "(int)id / (int)(numbers.table[blockIdx.x]+ 1) % 7",
                      "(u64)id % (numbers.small * 5) / 64",
                      "(id + $K) >> 6",
                      "(id + $U) & 255",
                      "(2*id) % 300 + x / 40",
                      "(u32)(((int)id - 40) % (int)($U * 3+1) + 400)",
                      "id / 4",
                      "id % (numbers.small + $K)",
                      "min(id + 2, 70U)",
                      "max((int)x - 3, 0)",
                      "x * numbers.small",
                      "$E % 4096",
                      "(size_t)id + blockIdx.x"};

const Choices expressions{
    "($E + $E)", "($E - $E)", "($E * $E)", "($E ^ $E)", "($E & $E)", "($E >> $E % 32)",
    "($E << $K % 32)", "($E / ($E | 1))", "($E % ($U + 1))", "(u32)((int)$E / (int)($E % 99 + 1))",
    "(u32)((int)$E % (int)($U + 1))", "(u32)((int)$E / -7)", "($C ? $E : $E)", "min($E, $E)",
    "(u32)__popc($E)", "(u32)__clz($E)", "__umulhi($E, $E)", "in[$I]", "in[$I]", "in[$I]",
    "(u32)bytes[$I]", "(u32)((const short*)in)[$I]", "(u32)(((const u64*)in)[$I] >> 20)",
    "((const uint4*)in)[$I].z", "(id >= 3 ? in[id - 3] : 1)", "board[($I) % threads]",
    "(rank >= 5 ? board[rank - 5] : 2)", "local[$U % 6]", "local[$E % 6]", "numbers.table[$E % 4]",
    "(u32)(wide >> $K % 64)", "(u32)(wide / ($E + 1ULL))", "(u32)real", "(u32)(int)(real * -3e6F)",
    "(u32)((u64)($N + numbers.top) >> 31)", "(u32)((long long)(int)($N + numbers.middle) >> 31)",
    "(u32)(signed char)($N + 110)",
    // The index wraps round between two lanes of a warp.
    "(x + numbers.top >= numbers.top ? (u32)(bytes - numbers.top)[x + numbers.top] : in[x + "
    "numbers.top])"};

const Choices conditions{"($E % 3 == 0)",
                         "($E $R $E)",
                         "($N $R $U)",
                         "($N $R $U)",
                         "($U $R $N)",
                         "($U $R $U)",
                         "((int)($N - 9) $R (int)$U)",
                         "($N + numbers.top $R $U)",
                         "($N + numbers.top $R numbers.top + $U)",
                         "((int)($N + numbers.middle) $R (int)$U)",
                         "((u64)$N + 1 $R $U)",
                         "($C && $C)",
                         "($C || $C)",
                         "!$C",
                         "flag",
                         "(real > $K)"};

const Choices simple_statements{
    "$V = $E;",
    "$V = $E;",
    "$V += $E;",
    "$V += $U;",
    "$V = $N;",
    "flag = $C;",
    "wide = wide * 77 + $E;",
    "real = real * 0.5F + sqrtf($E % 4096);",
    "local[$U % 6] += $E;",
    "local[$E % 6] = $E;",
    "out[plane + id] += $E;",
    "out[2 * plane + 2 * id + $U % 2] = $E;",
    "out[3 * plane + (id ^ 5)] = $E;",
    "((unsigned char*)(out + 4 * plane))[id] = $E;",
    "((uint4*)(out + 5 * plane))[id] = make_uint4($E, a, b, 7);",
    "((ushort3*)(out + 6 * plane))[id] = make_ushort3($E, c, d);",
    "atomicAdd(&out[7 * plane], $E);",
    "atomicMax(&out[7 * plane + 1 + $E % 5], $E);",
    "atomicAdd(&tally[$E % 3], $E);",
    "atomicXor(&tally[3], $E);",
    "atomicAdd((float*)&out[7 * plane + 8 + $N % 2], $E % 2);",
    "atomicAdd(&out[7 * plane + 10], atomicAdd(&out[7 * plane + 11], 1));",
    "{ u32 *at = &out[7 * plane + 12], old = 0, seen, by = $E | 1; do seen = old, old = "
    "atomicCAS(at, seen, (seen + 1) * by - 1); while (old != seen); }",
    "$V += depth($E % 20);",
    "turn(words, $E);",
    "$V = ($C ? twice : square)($E);"};

const Choices compound_statements{
    "if ($C) { $S }", "if ($C) { $S } else { $S }",
    "for (u32 i# = 0; i# < $U % 4; ++i#) { $S $J $V += i#; $S }",
    "for (u32 i# = $E % 5; i# > 0; --i#) { $S $J $V ^= i#; }",
    "for (u32 i# = x; i# < 150; i# += blockDim.x + 40) { $V += in[i#]; $S $J }",
    "for (const u32* p# = in + (x + $U); p# < in + 200; p# += 70) { $V += *p#; $J }",
    "{ u32 i# = 0; while (++i# < 5 && $C) { $J $S } $V += i#; }",
    "for (u32 i# = 0; i# < 3; ++i#) { for (u32 j# = 0; j# < 3; ++j#) { $S if ($C) goto out#; $J } "
    "$V += i#; } $S out#:;",
    "switch ($E % 5) { case 0: { $S } case 1: { $S } break; case 3: break; default: { $S } }",
    // A loop with two ways in.
    "{ u32 i# = 0; if ($C) goto second#; first#: { $S } second#: { $S } if (++i# < 3 && $C) goto "
    "first#; }"};

const Choices jumps{"", "if ($C) break;", "if ($C) continue;", "if ($C) { $S break; }"};

const Choices warp_statements{
    "{ $S }",
    "{ $S }",
    "$V ^= __ballot_sync(lanes, $C);",
    "$V += __all_sync(lanes, $C);",
    "{ const u32 from = $E % 32, got = __shfl_sync(lanes, $E, from); if (lanes >> from & 1) $V += "
    "got; }",
    "{ const u64 got = __shfl_xor_sync(lanes, wide, 5); if (lanes >> (lane ^ 5) & 1) wide += got; "
    "}",
    "{ const float got = __shfl_down_sync(lanes, real, 3, 8); if (lanes == ~0U) real += got; }",
    "{ const u32 got = __shfl_up_sync(lanes, $E, $U % 32); if (lanes == ~0U) $V += got; }",
    "$V ^= __match_any_sync(lanes, $E % 3);",
    "$V += __reduce_add_sync(lanes, $E);",
    "$V += __reduce_min_sync(lanes & 0xffU << (lane & 24), (int)$E);",
    "{ const bool goes = $C; const u32 before# = lanes; lanes = __ballot_sync(lanes, goes); if "
    "(goes) { $W } lanes = before#; }",
    "{ const u32 before# = lanes; for (u32 i# = $E % 4;; --i#) { lanes = __ballot_sync(lanes, i# > "
    "0); if (i# == 0) break; $W } lanes = before#; }",
    "for (u32 i# = 0; i# < $U % 3; ++i#) { $W }"};

const Choices block_statements{
    "{ const u32 mine = $E; __syncthreads(); board[rank] = mine; __syncthreads(); }",
    "$V += __syncthreads_count($C);",
    "for (u32 i# = 1; i# < numbers.small; i# *= 3) { const u32 other = board[(rank + i#) % "
    "threads]; __syncthreads(); if ($N $R $U) board[rank] += other; __syncthreads(); { $S } }"};
// NOLINTEND(bugprone-suspicious-missing-comma)

class Generator {
 public:
  explicit Generator(unsigned seed)
      : random_(seed), uses_warps_(seed % 2), uses_rows_(seed % 3 == 0) {}

  std::string kernel(const std::string& name) {
    std::string text = "\n__global__ void " + name + std::string(kernel_start);
    text.replace(text.find("ROW"), 3, uses_rows_ ? "threadIdx.z * blockDim.y + threadIdx.y" : "0");
    for (int i = 0; i < 5; ++i) {
      const bool is_for_block = random_() % 4 == 0;
      text += "  " +
              expand(is_for_block  ? pick(block_statements)
                     : uses_warps_ ? "$W"
                                   : "$S",
                     3) +
              "\n";
    }
    text += "  __syncthreads();\n  a += tally[rank % 4];\n  " + std::string(result) + "\n";
    text += "  " + expand("if ($C) return;", 1) + "\n";
    text +=
        "  " +
        expand(
            "for (u32 i = 0; i < 4; ++i) { $V += $E; if ($C) return; out[id] += a + b + c + d; }",
            2);
    return text + "\n}\n";
  }

  const Choices& blocks() const {
    static const Choices whole{"32", "96", "256"};
    static const Choices whole_rows{"{32, 3}", "{16, 4}", "{48, 2, 2}"};
    static const Choices odd{"7", "100", "256"};
    static const Choices odd_rows{"{16, 3}", "{8, 5, 2}", "{37, 3}"};
    return uses_warps_ ? (uses_rows_ ? whole_rows : whole) : (uses_rows_ ? odd_rows : odd);
  }

 private:
  std::string_view pick(const Choices& choices) { return choices[random_() % choices.size()]; }

  // NOLINTBEGIN(misc-no-recursion): `depth` bounds it.
  std::string expand(std::string_view pattern, int depth) {
    const std::string number = std::to_string(++names_);
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i)
      text += pattern[i] == '$'   ? fill(pattern[++i], depth)
              : pattern[i] == '#' ? number
                                  : std::string(1, pattern[i]);
    return text;
  }

  std::string fill(char kind, int depth) {
    const bool ends = depth <= 0 || random_() % 3 == 0;
    switch (kind) {
      case 'V': return std::string(pick(variables));
      case 'K': return std::string(pick(constants));
      case 'R': return std::string(pick(relations));
      case 'U': return expand(pick(uniforms), 0);
      case 'N': return expand(pick(thread_numbers), 0);
      case 'I': return expand(pick(indices), depth - 1);
      case 'E': return expand(pick(ends ? leaves : expressions), std::min(depth, 2) - 1);
      case 'C': return expand(depth < 0 ? "($N $R $U)" : pick(conditions), std::min(depth, 1) - 1);
      case 'J': return expand(pick(jumps), std::min(depth, 1));
      case 'S':
        return ends ? expand(pick(simple_statements), 2)
                    : expand(pick(compound_statements), depth - 1);
      default:
        return expand(depth <= 0 ? "$V ^= __ballot_sync(lanes, $C);" : pick(warp_statements),
                      depth - 1);
    }
  }
  // NOLINTEND(misc-no-recursion)

  std::mt19937 random_;
  bool uses_warps_;
  bool uses_rows_;
  unsigned names_ = 0;
};

}  // namespace

std::string random_program(unsigned first, unsigned count) {
  std::string text(prologue);
  std::string launches;
  for (unsigned seed = first; seed < first + count; ++seed) {
    Generator generator(seed);
    const std::string name = "kernel_" + std::to_string(seed);
    text += generator.kernel(name);
    for (const std::string_view block : generator.blocks())
      launches.append("  run(" + std::to_string(seed) + ", " + name + ", ")
          .append(block)
          .append(");\n");
  }
  return text + "\nint main() {\n" + launches + "}\n";
}

}  // namespace test
