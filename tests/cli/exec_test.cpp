// ferry exec: projects that know nothing of Ferry, built by their own CMake files and Makefiles.

#include "cli/project.hpp"

namespace {

using test::Finished;
using test::Words;

class Exec : public testing::Test, protected test::Project {
 protected:
  Exec() {
    if (const Words libraries = test::sanitizer_libraries(); !libraries.empty()) {
      std::string flags = "-Wl,--no-as-needed";
      for (const std::string& library : libraries) flags += " " + library;
      link_flags_.emplace("LDFLAGS", flags);
    }
    write("overrun.cu", R"(#include <cstdlib>
        __global__ void clear(int* p) { p[threadIdx.x] = 0; }
        void clear_some(int count) {
          int* p;
          cudaMalloc(&p, 4 * sizeof(int));
          clear<<<1, count>>>(p);
          cudaFree(p);
        })");
  }

  Finished shell(const std::string& line) const { return execute("/bin/sh", {"-c", line}); }
  Finished under_ferry(const std::string& line, Words options = {}) const {
    options.insert(options.begin(), "exec");
    options.insert(options.end(), {"--", "sh", "-c", line});
    return execute("ferry", options);
  }
  static bool succeeds(const Finished& finished) {
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
    return finished.status == 0;
  }

 private:
  std::optional<test::Variable> link_flags_;
};

TEST_F(Exec, TellsItsOwnOptionsFromTheCommands) {
  for (const Words& words : {Words{"exec", "--gpu", "t4", "--", "echo", "--gpu", "x"},
                             Words{"exec", "--gpu=t4", "echo", "--gpu", "x"},
                             Words{"exec", "--check", "--gpu", "t4", "echo", "--gpu", "x"}})
    EXPECT_EQ(execute("ferry", words).out, "--gpu x\n");
  EXPECT_SAYS(execute("ferry", {"exec", "--gpu", "--", "true"}).err, "--gpu");
}

TEST_F(Exec, ServesStaticLibrariesOpenMpAndThrustInAHostOnlyFile) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.24)
      project(mixed LANGUAGES C CXX CUDA)
      find_package(CUDAToolkit REQUIRED)
      find_package(OpenMP REQUIRED)
      find_package(Thrust REQUIRED CONFIG)
      add_library(cuda_parts STATIC threads.cu)
      set_target_properties(cuda_parts PROPERTIES CUDA_ARCHITECTURES "75;80;120")
      target_compile_options(cuda_parts PRIVATE -Xcompiler=-fopenmp)
      add_executable(app main.cpp devices.c)
      target_link_libraries(app OpenMP::OpenMP_CXX cuda_parts CUDA::cudart_static CUDA::cublas))");
  write("threads.cu", R"(#include <omp.h>
      __managed__ int sum;
      __global__ void add(int n) {
      #ifdef __CUDA_ARCH__
        atomicAdd(&sum, n * __CUDA_ARCH__);
      #endif
      }
      int sum_of_threads() {
      #pragma omp parallel num_threads(3)
        add<<<1, 1>>>(omp_get_thread_num());
        cudaDeviceSynchronize();
        return sum;
      })");
  write(
      "devices.c",
      "#include <cuda_runtime.h>\nint devices(void) { int n; cudaGetDeviceCount(&n); return n; }");
  write("main.cpp", R"(#include <thrust/pair.h>
      #include <cstdio>
      extern "C" int devices();
      int sum_of_threads();
      int main() { const auto both = thrust::make_pair(devices(), sum_of_threads()); printf("%d %d", both.first, both.second); })");
  ASSERT_TRUE(succeeds(under_ferry("cmake -B build -G Ninja")));
  ASSERT_TRUE(succeeds(shell("cmake --build build")));
  EXPECT_EQ(shell("build/app").out, "1 2400");
}

TEST_F(Exec, ServesAMakefileThatLinksWithGcc) {
  write("main.cpp", R"(#include <cuda_runtime.h>
      #include <unistd.h>
      void clear_some(int count);
      int main(int count, char** words) { clear_some(count + 3); if (count > 2) _exit(0); })");
  write("flags", "'-DUNUSED=a b'\r\n-O2\r\n");
  write("Makefile",
        "app: main.cpp overrun.cu\n"
        "\tnvcc --options-file flags -lib overrun.cu -o libcuda_parts.a\n"
        "\tg++ -I/absent/cuda/include $(LDFLAGS) main.cpp -L. -L/absent/cuda/lib64 -lcuda_parts "
        "-lcudart -o app\n"
        "\tnvcc $(LDFLAGS) main.cpp -L. -lcuda_parts -o linked_by_nvcc\n");
  ASSERT_TRUE(succeeds(under_ferry("make && ./app 1")));

  const Finished stale = under_ferry("make && ./app 1", {"--check"});
  EXPECT_EQ(stale.status, 2);
  EXPECT_SAYS(stale.err, "built without checks");

  ASSERT_TRUE(succeeds(under_ferry("make -B && ./app", {"--check"})));
  for (const char* const command : {"./app 1", "./linked_by_nvcc 1", "./linked_by_nvcc 1 2"}) {
    const Finished faulty = shell(command);
    EXPECT_EQ(faulty.status, 1) << command;
    EXPECT_SAYS(faulty.err, "overrun.cu:2: error: out-of-bounds");
  }
  const Finished cut_short = under_ferry("./app 1 2", {"--check"});
  EXPECT_EQ(cut_short.status, 1);
  EXPECT_SAYS(cut_short.err, "before it could print its report");
  EXPECT_SAYS(cut_short.err, "ferry: found out-of-bounds at overrun.cu:2");
}

TEST_F(Exec, MergesTheFindingsOfAllProgramsIntoOneReport) {
  write("main.cu", R"(#include <csignal>
      void clear_some(int count);
      int main(int count, char**) { clear_some(count + 3); if (count > 2) raise(SIGKILL); })");
  ASSERT_TRUE(succeeds(under_ferry("nvcc $LDFLAGS main.cu overrun.cu", {"--check"})));
  const Words options{"--check", "--json", "all.json", "--sarif", "all.sarif"};
  const auto report = [&] { return nlohmann::json::parse(read("all.json")); };

  EXPECT_EQ(under_ferry("./a.out 1; ./a.out 1; ./a.out", options).status, 0);
  EXPECT_EQ(report()["errors"], 1);
  EXPECT_EQ(report()["findings"][0]["count"], 2);
  EXPECT_EQ(report()["complete"], true);
  EXPECT_SAYS(read("all.sarif"), R"("uri": "overrun.cu")");

  EXPECT_NE(under_ferry("./a.out 1 2; ./a.out", options).status, 0);
  EXPECT_EQ(report()["errors"], 1);
  EXPECT_EQ(report()["complete"], false);

  const Finished idle = under_ferry("true", options);
  EXPECT_EQ(idle.status, 2);
  EXPECT_SAYS(idle.err, "no checked program ran");

  const test::Variable one_for_all("FERRY_REPORT", "one.json");
  EXPECT_SAYS(under_ferry("./a.out", {"--check"}).err, "FERRY_REPORT has no %p");
}

TEST_F(Exec, NamesEachErrorOfAProgramThatIsKilled) {
  write("main.cu", R"(#include <csignal>
      void clear_some(int count);
      int main() { clear_some(5); clear_some(5); raise(SIGKILL); })");
  ASSERT_TRUE(succeeds(under_ferry("nvcc $LDFLAGS main.cu overrun.cu", {"--check"})));
  const Finished killed = execute(path("a.out"));
  EXPECT_EQ(killed.status, -1);
  EXPECT_THAT(killed.err,
              testing::MatchesRegex("ferry: found out-of-bounds at overrun.cu:2 [^\n]*\n"));
}

TEST_F(Exec, ChecksDoNotHideThatUncheckedCodeUsesDeviceMemory) {
  write("peek.cpp", "int peek(const int* p) { return *p; }");
  write("main.cu",
        R"(int peek(const int*);
      __global__ void set(int* p) { *p = 0; }
      int main() { int* p; cudaMalloc(&p, 4); set<<<1, 1>>>(p); cudaDeviceSynchronize(); return peek(p); })");
  const Finished finished =
      under_ferry("g++ -c peek.cpp && nvcc $LDFLAGS main.cu peek.o && ./a.out", {"--check"});
  EXPECT_NE(finished.status, 0);
  EXPECT_SAYS(finished.err, "which is device memory");
}

TEST_F(Exec, GivesEachRankOfMpiAReport) {
  if (test::on_path("mpirun").empty()) GTEST_SKIP() << "this needs Open MPI";
  write("main.cu", R"(#include <mpi.h>
      void clear_some(int count);
      int main() {
        MPI_Init(nullptr, nullptr);
        int rank;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        clear_some(4 + rank);
        MPI_Finalize();
      })");
  const Finished finished = under_ferry(
      "nvcc -ccbin mpicxx $LDFLAGS main.cu overrun.cu && FERRY_REPORT=report.json "
      "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2 ./a.out",
      {"--check"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_SAYS(finished.err, "[rank 1] overrun.cu:2: error: out-of-bounds");
  for (const std::size_t rank : {0U, 1U}) {
    const auto report = nlohmann::json::parse(read("report." + std::to_string(rank) + ".json"));
    EXPECT_EQ(report["outcome"], "ran");
    EXPECT_EQ(report["findings"].size(), rank);
  }
}

TEST_F(Exec, GivesCMakeNoSearchPathToMisread) {
  const Finished compiled = cc({"-Xcompiler=-v", "-c", "overrun.cu"});
  EXPECT_EQ(compiled.status, 0);
  EXPECT_EQ(compiled.err, "");
}

TEST_F(Exec, EndsAsItsCommandDoes) {
  EXPECT_EQ(under_ferry("exit 7").status, 7);
  EXPECT_EQ(under_ferry("exit 7", {"--check"}).status, 7);
  EXPECT_SAYS(execute("ferry", {"exec", "nvcc", "--version"}).out, "release 13.0");
  const Finished absent = execute("ferry", {"exec", "--", "no-such-command"});
  EXPECT_EQ(absent.status, 127);
  EXPECT_SAYS(absent.err, "cannot start no-such-command");
  EXPECT_SAYS(execute("ferry", {"exec", "--check"}).err, "no command was named");
  write("loop", "--options-file loop");
  EXPECT_SAYS(cc({"@loop"}).err, "may name itself");
}

}  // namespace
