#include <filesystem>

#include "cli/project.hpp"

namespace {

using test::Finished;

class Cc : public testing::Test, protected test::Project {
 protected:
  Cc() {
    write("scale it.h", "#define FACTOR 3\nint scaled(int value);\n");
    write("scale.cu", R"(#include "scale it.h"
        __global__ void scale(volatile int* value) {
          const int product = *value * FACTOR;
          *value = product;
        }
        int scaled(int value) {
          int* shared;
          cudaMallocManaged(&shared, sizeof value);
          *shared = value;
          scale<<<1, 1>>>(shared);
          cudaDeviceSynchronize();
          return *shared;
        })");
    write("main.cpp", "#include \"scale it.h\"\nint main() { return scaled(5); }");
  }

  static void expect_success(const Finished& finished) {
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
  }
  int status_of(const std::string& program) const { return execute(path(program)).status; }
};

TEST_F(Cc, ServesAMakefile) {
  write("Makefile",
        "FLAGS = -arch=sm_70 -O2 -lineinfo -use_fast_math -Xptxas -v --std=c++17 -m64 -MMD -MP\n"
        "app: main.o scale.o link.o\n\t$(NVCC) -o $@ $^ -L/usr/local/cuda/lib64 -lcudart $(LIBS)\n"
        "link.o: scale.o\n\t$(NVCC) -dlink $^ -o $@\n"
        "%.o: %.cu\n\t$(NVCC) $(FLAGS) -dc $<\n"
        "%.o: %.cpp\n\t$(NVCC) $(FLAGS) -c $< -o $@\n"
        "-include scale.d\n");
  test::Words make{"NVCC='" + test::path_of("ferry") + "' cc", "app"};
  for (const std::string& library : test::sanitizer_libraries()) make.push_back("LIBS=" + library);
  expect_success(execute(test::on_path("make"), make));
  EXPECT_EQ(status_of("app"), 15);

  write("scale it.h", "#define FACTOR 4\nint scaled(int value);\n");
  make.insert(make.end(), {"-W", std::filesystem::canonical(path("scale it.h"))});
  expect_success(execute(test::on_path("make"), make));
  EXPECT_EQ(status_of("app"), 20);
}

TEST_F(Cc, TellsMakeOfHeadersThatOnlyTheCompilerFinds) {
  const test::Words headers{"forced.h", "inc/named.h", "beside.h", "env/found.h", "env/device.h"};
  for (const std::string& header : headers) write(header, "// " + header);
  write("many.cu",
        "#include NAMED\n#include BESIDE\n#include <found.h>\n#include <stdio.h>\n#ifdef "
        "__CUDA_ARCH__\n#include <device.h>\n#endif");
  const test::Variable search("CPATH", path("env"));
  const Finished listed = cc({"-MM", "many.cu", "-include", "forced.h", "-Iinc",
                              "-DNAMED=<named.h>", "-DBESIDE=\"beside.h\""});
  expect_success(listed);
  for (const std::string& header : headers) EXPECT_SAYS(listed.out, "/" + header);
  EXPECT_EQ(std::ranges::count(listed.out, '\n'), std::ssize(headers) + 1) << listed.out;
}

TEST_F(Cc, ReplacesNoSource) {
  const std::string before = read("scale it.h");
  for (const char* option : {"-o", "-MF"})
    EXPECT_SAYS(cc({"-c", "-MD", option, "scale it.h", "scale.cu"}).err, "which is a source");
  EXPECT_EQ(read("scale it.h"), before);
}

TEST_F(Cc, RunsWhatItHasBuiltIfAsked) {
  write("objects/kept", "");
  expect_success(cc({"-c", "scale.cu", "-odir", "objects", "-Xcompiler", "\"-O1\""}));
  EXPECT_EQ(cc({"main.cpp", "objects/scale.o", "-o", "app", "-run"}).status, 15);
}

TEST_F(Cc, MakesLibraries) {
  expect_success(cc({"-lib", "scale.cu", "-o", "libstatic.a"}));
  expect_success(cc({"main.cpp", "-L.", "-lstatic"}));
  EXPECT_EQ(status_of("a.out"), 15);
  expect_success(cc({"-shared", "-Xcompiler", "-fPIC", "scale.cu", "-o", "libshared.so"}));
  EXPECT_EQ(run({"main.cpp", "libshared.so"}).status, 15);
}

TEST_F(Cc, MakesObjectsThatTheHostCompilerCanLink) {
  const std::string folder = test::path_of("../lib/ferry/sim");
  expect_success(cc({"-c", "scale.cu"}));
  test::Words link = test::sanitizer_libraries();
  link.insert(link.end(),
              {"main.cpp", "scale.o", "-L" + folder, "-Wl,-rpath," + folder, "-lcudart"});
  expect_success(execute(test::on_path("c++"), link));
  EXPECT_EQ(status_of("a.out"), 15);
}

TEST_F(Cc, ExportsNothingThatCudaOrASanitizerHas) {
  expect_success(cc({"-shared", "-Xcompiler", "-fPIC", "scale.cu", "-o", "libshared.so"}));
  const Finished symbols =
      execute(test::on_path("nm"),
              {"-D", "libshared.so", test::path_of("../lib/ferry/sim/libferry_cudart.so")});
  EXPECT_SAYS(symbols.out, " U ferry_cudaMallocManaged\n", " T ferry_cudaMallocManaged\n");
  EXPECT_THAT(symbols.out, testing::Not(testing::ContainsRegex(" (cuda|__tsan_)")));
}

TEST_F(Cc, LetsADebuggerStopInAKernel) {
  const std::string gdb = test::on_path("gdb");
  if (gdb.empty()) GTEST_SKIP() << "there is no gdb";
  expect_success(cc({"-G", "scale.cu", "main.cpp"}));
  EXPECT_SAYS(execute(gdb, {"-batch", "-nx", "-ex", "break scale.cu:4", "-ex", "run", "-ex",
                            "print product + threadIdx.x", "a.out"})
                  .out,
              "scale.cu:4\n", "*value = product;", "= 15");
}

TEST_F(Cc, LetsADebuggerStopForOneThreadAndNameTheKernel) {
  const std::string gdb = test::on_path("gdb");
  if (gdb.empty()) GTEST_SKIP() << "there is no gdb";
  write("k.cu", R"(__constant__ int table[2] = {7, 8};
      __global__ void fill(int* out) {
        out[threadIdx.x] = table[blockIdx.x];
      }
      int main() { int* out; cudaMalloc(&out, 32); fill<<<2, 8>>>(out); cudaDeviceSynchronize(); })");
  expect_success(cc({"-G", "k.cu"}));
  EXPECT_SAYS(
      execute(gdb, {"-batch", "-nx", "-ex", "break fill if threadIdx.x == 5 && blockIdx.x == 1",
                    "-ex", "run", "-ex", "print threadIdx", "-ex", "print table", "a.out"})
          .out,
      "fill (out=", "k.cu:3\n", "{x = 5, y = 0, z = 0}", "{7, 8}");
}

TEST_F(Cc, FailsWithoutHarmingAFile) {
  write("app", "the last good one");
  write("broken.cu", "int main() {");
  EXPECT_EQ(cc({"broken.cu", "-o", "app"}).status, 2);
  EXPECT_EQ(read("app"), "the last good one");
  EXPECT_SAYS(cc({"main.cpp", "scale.cu", "-o", "./scale.cu"}).err, "would replace an input");
  EXPECT_SAYS(cc({"-c", "main.cpp", "scale.cu", "-o", "both.o"}).err, "several sources");
  EXPECT_SAYS(cc({"-ptx", "scale.cu"}).err, "no PTX");
  EXPECT_SAYS(execute("ferry", {"cc", "--version"}).out, "release 13.0");
  EXPECT_SAYS(execute("ferry", {"cc", "--help"}).out, "make NVCC=");
}

}  // namespace
