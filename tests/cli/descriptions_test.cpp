// What a Mirror refuses at compile time, in the words that the user sees.
#include "cli/project.hpp"

namespace {

constexpr auto described_types = R"(
  #include <ferry/mirror.hpp>
  struct Bare { int id; float* values; };
  struct Half { float* first; float* second; };
  struct Shape { virtual float area(); };
  struct Matrix { float** rows; };
  template <> inline constexpr auto ferry::pointers<Half> = describe(one(&Half::first));
  template <> inline constexpr auto ferry::pointers<Matrix> = describe(many(&Matrix::rows, 2));
  void mirror(ferry::Device device, Bare bare, Half half, Shape shape, Matrix matrix) {
    ferry::Mirror(device, bare).pull();
    ferry::Mirror(device, half).pull();
    ferry::Mirror(device, shape).pull();
    ferry::Mirror(device, matrix).pull();
  })";

TEST(Descriptions, ThatWouldLetAHostPointerThroughDoNotCompile) {
  const test::Scratch folder;
  for (const char* compiler : {"g++", "clang++-16"}) {
    if (test::on_path(compiler).empty()) GTEST_SKIP() << "there is no " << compiler;
    const test::Finished finished = test::run(
        test::on_path(compiler), {"-std=c++20", "-fsyntax-only", "-I" SOURCE_DIR "/include",
                                  folder.write("main.cpp", described_types)});
    EXPECT_NE(finished.status, 0);
    EXPECT_THAT(finished.err, testing::ContainsRegex("(Half::|\\.)second"));
    EXPECT_SAYS(finished.err, "describe it with ferry::pointers<T>", "leaves out a member",
                "virtual functions", "add each()");
  }
}

}  // namespace
