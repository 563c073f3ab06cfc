#include "compiler/rewrite.hpp"

#include <fmt/core.h>

#include <random>

#include "compiler/sides.hpp"
#include "core/text.hpp"
#include "source/encoding.hpp"
#include "source/pasted.hpp"
#include "source/tokens.hpp"
#include "support/expect.hpp"

namespace ferry::compiler {
namespace {

using namespace source;

std::string rewritten(const std::string& text) {
  const std::string result = rewrite(text, Product::program).text;
  const Tokens tokens(result, Tokens::Stage::preprocessed);
  std::string packed;
  for (const Token& token : tokens) packed += token.text;
  return packed;
}

TEST(Tokens, KeepLiteralsWholeAndFollowLineMarkers) {
  const Tokens tokens(
      "# 7 \"a b.cu\"\n1'000 '\"' R\"x(\")\n)x\" /* \" */ a->b // '\n#pragma once\n\"\\\"\"",
      Tokens::Stage::preprocessed);
  std::vector<std::string> seen;
  for (const Token& token : tokens)
    seen.push_back(std::to_string(token.line) + " " + std::string(token.text));
  EXPECT_THAT(seen, testing::ElementsAre("7 1'000", "7 '\"'", "7 R\"x(\")\n)x\"", "8 a", "8 ->",
                                         "8 b", "9 #pragma once", "10 \"\\\"\""));
  EXPECT_EQ(tokens[0].place(), "a b.cu:7");
}

TEST(Rewrite, FindsTheWholeCallee) {
  for (const std::string callee : {"k", "::a::k", "a<b<c>>::templatek<(1>2)>", "table[i](x)",
                                   "(*p)", "self->inner.k", "get().k", "k<N*2,T>"}) {
    std::string spaced = callee;
    if (contains(callee, "template")) spaced.insert(callee.find("template") + 8, " ");
    for (const std::string before : {"", "if(x)", "a<b;", "return", "x?", "case1:"}) {
      EXPECT_EQ(rewritten(fmt::format("{} {} <<<f(1, 2), n >> 1>>>(a)", before, spaced)),
                fmt::format("{}(::ferry_sim::Configure(f(1,2),n>>1),{}(a))", before, callee));
    }
  }
}

TEST(Rewrite, LeavesWhatOnlyLooksLikeCudaAlone) {
  for (const std::string text :
       {"s = \"k<<<1, 1>>>(__shared__)\";", "friend R operator<< <T>(a<b<c<d>>>(x));",
        "a<b<c<d>>> (x);", "__attribute__((__noinline__)) void f();", "k<<<1, 1;"}) {
    EXPECT_EQ(rewrite(text, Product::program).text, text);
  }
}

TEST(Rewrite, RegistersEveryVariableAndNoFunction) {
  const auto names = [](const std::string& text) {
    std::vector<std::string> found;
    const std::string result = rewritten(text);
    constexpr std::string_view mark = "__builtin_addressof(";
    for (std::size_t at = 0; (at = result.find(mark, at)) != std::string::npos;) {
      at += mark.size();
      found.push_back(result.substr(at, result.find(')', at) - at));
    }
    return join(found, " ");
  };
  EXPECT_EQ(names("__device__ int a[2] = {1, 2}, *b, c = f<1, 2>(3);"), "a b c");
  EXPECT_EQ(names("Pair<int, int> __constant__ __attribute__((aligned(8))) ns::p{1, 2};"), "ns::p");
  EXPECT_EQ(names("__device__ int (*table[2])(int, int); __device__ Point origin(0, 0);"),
            "table origin");
  EXPECT_EQ(names("__device__ struct S { int x, y; } s; extern __device__ int elsewhere;"), "s");
  EXPECT_EQ(names("__device__ int f(int a, int b); __device__ bool operator<(A, A) { int x; } auto "
                  "g = [] __device__ { int y; };"),
            "");
}

TEST(Rewrite, AsksForHooksOnlyWhereDeviceCodeMayUseVolatile) {
  const auto asks = [](const std::string& text) {
    return rewrite(text, Product::program).uses_volatile;
  };
  EXPECT_TRUE(asks("__device__ void f(volatile int* p) {}"));
  EXPECT_TRUE(asks("struct Lock { volatile int held; };"));
  EXPECT_TRUE(asks("int main() { run([] __device__ (int* p) { *(volatile int*)p; }); }"));
  EXPECT_FALSE(asks("int main() { volatile int sink; }"));
  EXPECT_FALSE(asks("__device__ void f() { asm volatile(\"\"); }"));
  EXPECT_FALSE(asks("# 1 \"atomic\" 3\nstruct A { volatile int x; };"));
}

TEST(Rewrite, KeepsTheLinesOfAnyJumble) {
  const std::vector<std::string> words = split(
      "__global__ __device__ __host__ __shared__ __constant__ __launch_bounds__ extern static "
      "template operator struct void k x 1 "
      "for while do ( ) ( ) [ ] { } { } < > <<< >>> ; ; , = * & :: . -> \n \n \"s\" volatile "
      "__func__ alignas "
      "mutable :",
      ' ');
  std::mt19937 random(2026);
  const auto jumble = [&] {
    std::string text;
    for (auto count = random() % 40; count > 0; --count)
      text += words[random() % words.size()] + " ";
    return text;
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = jumble();
    const Product product = round % 2 == 0 ? Product::program : Product::module;
    ASSERT_EQ(std::ranges::count(rewrite(text, product).text, '\n'), std::ranges::count(text, '\n'))
        << text;
    const std::string merged = merge_sides(text, text);
    ASSERT_EQ(Tokens(merged, Tokens::Stage::preprocessed).size(),
              Tokens(text, Tokens::Stage::preprocessed).size())
        << text;
  }
}

TEST(Rewrite, RefusesBracketsPastTheLimitOfNesting) {
  const auto nested = [](std::size_t depth) {
    return "# 7 \"deep.cu\"\nint x = " + std::string(depth, '(') + "1" + std::string(depth, ')');
  };
  EXPECT_EQ(rewrite(nested(1024), Product::program).text, nested(1024));
  EXPECT_FAILS(rewrite(nested(1025), Product::program), compile, "deep.cu:7", "limit of 1024");
}

TEST(Pasted, ACommentEndsAtItsLineThoughItsLastByteIsABackslash) {
  EXPECT_EQ(with_comments_ended("a; // \x95\\\nb; // \x94\\\n"), "a; // \x95 \nb; // \x94 \n");
  for (const char* const kept : {"// \u4E2D\\\nb;", "// \x95 \\\nb;", "// \xD6\xD0\\\nb;",
                                 "\"// \x95\\\nb\";", "#define A /* \xE9 */ caf\xE9\\\n1"})
    EXPECT_EQ(with_comments_ended(kept), kept);
}

TEST(Pasted, SpacesStayInLiteralsAlone) {
  EXPECT_EQ(with_plain_spaces("\u00A0puts(\"a\u00A0b\")\uFEFF;"), " puts(\"a\u00A0b\");");
  EXPECT_EQ(with_plain_spaces("f(\u00A0R\"(\u3000\"\u00A0)\",\u00A0U'\u00A0');"),
            "f( R\"(\u3000\"\u00A0)\", U'\u00A0');");
  EXPECT_EQ(with_plain_spaces("int \u4E20;\u00A0"), "int \u4E20; ");
  EXPECT_EQ(with_plain_spaces(decode("\xA0\xA0int\xA0x; // caf\xE9\n", "latin")),
            "  int x; // caf\xE9\n");
}

TEST(Pasted, LookalikesCountOnlyInCode) {
  EXPECT_SAYS(find_lookalikes("// \xA3\xBB\nf()\xA3\xBB", "a.cu"), "a.cu:2: ", "not UTF-8");
  EXPECT_EQ(find_lookalikes("/* ， */ puts(\"，\"); int 变量;", "a.cu"), "");
  EXPECT_SAYS(find_lookalikes("\nputs(“x”);\nf（）;", "a.cu"), "a.cu:2: “",
              "type \" instead\na.cu:3: （");
}

}  // namespace
}  // namespace ferry::compiler
