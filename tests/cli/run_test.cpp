#include <csignal>
#include <filesystem>

#include "cli/project.hpp"

namespace {

using nlohmann::json;
using test::Ran;

class Run : public testing::Test, protected test::Project {};

TEST_F(Run, RunsTheExampleAndLeavesNothingBehind) {
  const test::Scratch temporary;
  const test::Variable chosen("TMPDIR", temporary.path(""));
  std::filesystem::copy(SOURCE_DIR "/examples/reduce.cu", path("reduce.cu"));
  const Ran ran = run({"reduce.cu"});
  EXPECT_EQ(ran.out, "1 + ... + 50000 = 1250025000\n");
  EXPECT_EQ(ran.err, "");
  EXPECT_EQ(ran.report["outcome"], "ran");
  EXPECT_THAT(files(), testing::ElementsAre("reduce.cu"));
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path("")));
}

TEST_F(Run, PassesArgumentsInputAndStatusThrough) {
  write("my $(dir); x/echo.cu", R"(int main(int argc, char** argv) {
      for (int i = 1; i < argc; ++i) printf("[%s]", argv[i]);
      putchar(getchar());
      return STATUS; })");
  const Ran ran =
      run({"my $(dir); x/echo.cu", "-DSTATUS=2", "--", "a b", "--json", "$HOME", "--", ""}, "z");
  EXPECT_EQ(ran.out, "[a b][--json][$HOME][--][]z");
  EXPECT_EQ(ran.status, 2);
  EXPECT_EQ(ran.report["outcome"], "ran");
  EXPECT_EQ(ran.report["program_exit"], 2);
}

TEST_F(Run, ReportsEachLaunch) {
  const Ran ran = run_source(R"(
      namespace space { template <class T> __global__ void k(T* at) { if (at) at[1L << 40] = 1; } }
      int main() {
        int* device;
        cudaMalloc(&device, 4);
        space::k<int><<<dim3(2, 3), 4, 16>>>(nullptr);
        space::k<int><<<1, 2000>>>(nullptr);
        space::k<<<1, 1>>>(device);
        for (int i = 0; i < 20000; ++i) space::k<<<1, 1>>>(device);
      })");
  const json& launches = ran.report["launches"];
  EXPECT_EQ(ran.report["launch_count"], 20003);
  ASSERT_EQ(launches.size(), 10000U);
  EXPECT_EQ(launches[0]["kernel"], "space::k<int>");
  EXPECT_EQ(launches[0]["grid"], json({2, 3, 1}));
  EXPECT_EQ(launches[0]["block"], json({4, 1, 1}));
  EXPECT_EQ(launches[0]["shared_bytes"], 16);
  EXPECT_EQ(launches[0]["status"], "cudaSuccess");
  EXPECT_EQ(launches[1]["status"], "cudaErrorInvalidValue");
  EXPECT_EQ(launches[2]["status"], "cudaErrorIllegalAddress");
}

TEST_F(Run, KeepsStandardOutputForAReportThatGoesThere) {
  write("main.c", "#include <stdio.h>\nint main(void) { return puts(\"hello\") < 0; }");
  const test::Finished finished = execute("ferry", {"run", "main.c", "--json", "-"});
  EXPECT_EQ(json::parse(finished.out)["schema"], 1);
  EXPECT_EQ(finished.err, "hello\n");
}

TEST_F(Run, KeepsASourceThatIsTakenForTheReportsPath) {
  write("main.cu", "int main() {}");
  for (const char* command : {"run", "check"}) {
    EXPECT_SAYS(execute("ferry", {command, "--json", "main.cu"}).err,
                "main.cu, which is no report");
    EXPECT_EQ(read("main.cu"), "int main() {}");
  }
}

TEST_F(Run, LeavesNoOldReportHoweverItEnds) {
  write("main.c",
        "#include <signal.h>\n#include <unistd.h>\nint main(void) { kill(getppid(), SIGKILL); }");
  const test::Variable leftovers("TMPDIR", path(""));
  for (const auto& [command, option] :
       {std::pair{"run", "-w"}, {"run", "--timeout"}, {"check", "--suppress"}}) {
    write("old.json", R"({"outcome": "ran"})");
    execute("ferry", {command, "main.c", option, "--json", "old.json"});
    EXPECT_EQ(json::parse(read("old.json"))["outcome"], "tool-error") << option;
  }
}

TEST_F(Run, SplitsListsOfMacrosAsNvccDoes) {
  const Ran ran = run_source(
      R"(
      #if defined(C) || defined(D)
      #error
      #endif
      const int pair[]{PAIR};
      int main() { printf("%d %d %s %d %d", A, B, TEXT, pair[1], SUM(2, 3)); })",
      {"-DA=1,B=2,C,D,", "-UC,D", R"(-DTEXT="x\",y")", R"(-DPAIR=3\,4)", "-DSUM(a,b)=a+b"});
  EXPECT_EQ(ran.out, "1 2 x\",y 4 5") << ran.err;
}

const std::string mischief = R"(
    #include <signal.h>
    #include <unistd.h>
    #include <string>
    __global__ void store(int* at, int value) { *at = 100 / value; }
    __global__ void spin() { while (true) __syncthreads(); }
    __device__ int dive(int depth) { volatile int room[999]{depth}; return dive(depth + 1) + room[1]; }
    __global__ void overflow() { printf("%d", dive(0)); }
    __global__ void say(const char* text) { if (blockIdx.x == 7) printf("%s!", text); }
    int main(int, char** argv) {
      const std::string what = argv[1];
      int *device, *managed;
      cudaMalloc(&device, 4);
      cudaMallocManaged(&managed, 4);
      if (what == "peek") { store<<<1, 1>>>(device, 1); return *device; }
      if (what == "peek later") { store<<<1, 1>>>(device, 1); cudaDeviceSynchronize(); return *device; }
      if (what == "divide") store<<<1, 1>>>(device, 0);
      if (what == "overflow") overflow<<<1, 1>>>();
      if (what == "say") say<<<8, 1>>>(argv[1]);
      if (what == "spin") spin<<<1, 64>>>();
      if (what == "fork" && fork() == 0) { setsid(); printf("%d", getpid()); fflush(stdout); }
      if (what == "fork") pause();
      if (what == "interrupt") { kill(getppid(), SIGTERM); pause(); }
      if (what == "hog") while (true) { static char* volatile kept; memset(kept = new char[1 << 20], 1, 1 << 20); }
      if (what == "ask") return cudaMalloc(&device, 300 << 20);
      puts(cudaGetErrorName(cudaDeviceSynchronize()));
    })";

TEST_F(Run, KeepsTheHostOutOfDeviceMemory) {
  for (const char* when : {"peek", "peek later"}) {
    const Ran ran = run_source(mischief, {"--", when});
    EXPECT_EQ(ran.status, 128 + SIGSEGV);
    EXPECT_EQ(ran.report["outcome"], "crash");
    EXPECT_EQ(ran.report["signal"], SIGSEGV);
    EXPECT_TRUE(ran.report["program_exit"].is_null());
    EXPECT_SAYS(ran.err, "the host used", "device memory");
  }
}

TEST_F(Run, TurnsAKernelsSignalIntoItsError) {
  EXPECT_EQ(run_source(mischief, {"--", "overflow"}).out, "cudaErrorIllegalAddress\n");
  const Ran said = run_source(mischief, {"--timeout", "20", "--", "say"});
  EXPECT_EQ(said.out, "cudaErrorIllegalAddress\n");
  EXPECT_SAYS(said.err, "block (7, 0, 0)", "pointer to host memory");
}

TEST_F(Run, LetsADivisionByZeroPassUnlessItChecks) {
  EXPECT_EQ(run_source(mischief, {"--", "divide"}).out, "cudaSuccess\n");
  EXPECT_SAYS(check_source(mischief, {"--", "divide"}).err, "store", "divided an integer by zero");
}

TEST_F(Run, SaysWhyAKernelsOutputNeverAppeared) {
  const Ran ran =
      run_source("__global__ void k() { printf(\"lost\"); }\nint main() { k<<<1, 1>>>(); }");
  EXPECT_EQ(ran.out, "");
  EXPECT_SAYS(ran.err, "is lost", "cudaDeviceSynchronize");
  EXPECT_EQ(ran.status, 0);
}

TEST_F(Run, ShowsWhatAKernelPrintedBeforeItFailed) {
  const Ran ran = check_source(
      "__global__ void k() { printf(\"kept\"); __trap(); }\nint main() { k<<<1, 1>>>(); "
      "cudaDeviceSynchronize(); }");
  EXPECT_EQ(ran.out, "kept");
  EXPECT_THAT(ran.err, testing::Not(testing::HasSubstr("is lost")));
}

TEST_F(Run, StopsAtTheTimeLimit) {
  const Ran ran = run_source(mischief, {"--timeout", "0.5", "--", "spin"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_EQ(ran.report["outcome"], "timeout");
  EXPECT_EQ(ran.report["launches"][0]["status"], "unfinished");
  EXPECT_SAYS(ran.err, "limit of 0.5 s");
}

TEST_F(Run, LeavesNoProcessBehind) {
  const Ran ran = run_source(mischief, {"--timeout", "1", "--", "fork"});
  EXPECT_EQ(ran.report["outcome"], "timeout");
  EXPECT_EQ(kill(std::stoi(ran.out), 0), -1);
  EXPECT_EQ(run_source(mischief, {"--", "interrupt"}).status, 128 + SIGTERM);
}

TEST_F(Run, StopsAtTheMemoryLimit) {
  const Ran ran = run_source(mischief, {"--memory-limit", "200M", "--", "hog"});
  EXPECT_EQ(ran.report["outcome"], "crash");
  EXPECT_EQ(ran.report["limit"], "memory");
  EXPECT_SAYS(ran.err, "200 MiB");
  constexpr int out_of_memory = 2;
  EXPECT_EQ(run_source(mischief, {"--memory-limit", "200", "--", "ask"}).report["program_exit"],
            out_of_memory);
  EXPECT_EQ(run_source(mischief, {"--", "ask"}).report["program_exit"], 0);
}

TEST_F(Run, NeedsNoMoreMemoryForALargerGrid) {
  const std::string source = R"(
      __global__ void k(unsigned* count) { if (__syncthreads_count(1) == 64 && threadIdx.x == 0) atomicAdd(count, 1); }
      int main(int, char** argv) {
        unsigned* count;
        cudaMallocManaged(&count, 4);
        k<<<atoi(argv[1]), 64>>>(count);
        cudaDeviceSynchronize();
        printf("%u", *count);
      })";
  const test::Variable two("FERRY_THREADS", "2");
  const Ran small = run_source(source, {"--", "100"});
  const Ran large = run_source(source, {"--", "100000"});
  EXPECT_EQ(large.out, "100000");
  EXPECT_LT(large.report["peak_memory_bytes"].get<long>(),
            small.report["peak_memory_bytes"].get<long>() + (2 << 20));
}

TEST_F(Run, PassesOverAToolkitThatTheEnvironmentNames) {
  write("toolkit/crt/host_defines.h", "");
  write("toolkit/cuda_fp16.h", "#error the toolkit's");
  write("value.h", "#define VALUE 7");
  // The empty part is the working directory.
  const test::Variable search("CPATH", path("toolkit") + ":");
  const Ran ran =
      run_source("#include <cuda_fp16.h>\n#include <value.h>\nint main() { return VALUE; }");
  EXPECT_EQ(ran.status, 7) << ran.err;
}

TEST_F(Run, NamesTheLineOfACrashInHostCode) {
  write("main.cu", R"(#include <vector>
      int main(int count, char** argv) {
        volatile int* none = nullptr;
        cudaMalloc(&argv[0], 4);
        if (*argv[1] == 'n') *none = 1;
        if (*argv[1] == 'a') assert(count == 0);
        if (*argv[1] == 't') return std::vector<int>(1).at(count);
        if (*argv[1] == 'l') fclose(fopen("absent", "r"));
      })");
  const std::map<std::string, int> lines{{"null", 5}, {"assert", 6}, {"throw", 7}, {"libc", 8}};
  for (const char* command : {"run", "check"}) {
    for (const auto& [how, line] : lines) {
      const Ran ran = with_report(command, {"main.cu", "--", how});
      EXPECT_EQ(ran.report["outcome"], "crash");
      EXPECT_THAT(ran.report.value("error", ""),
                  testing::EndsWith("), at main.cu:" + std::to_string(line)))
          << command << " " << how;
    }
  }
}

TEST_F(Run, SaysWhyItCannotStart) {
  write("k.cl", "");
  write("main.cu", "int main() {}");
  const auto complaint = [&](const test::Words& arguments) {
    const Ran ran = run(arguments);
    EXPECT_EQ(ran.status, 2);
    EXPECT_EQ(ran.report["outcome"], "tool-error");
    return ran.err;
  };
  EXPECT_SAYS(complaint({}), "no input file");
  EXPECT_SAYS(complaint({"absent.cu"}), "absent.cu", "No such file");
  EXPECT_SAYS(complaint({"k.cl"}), "k.cl", "host program");
  EXPECT_SAYS(complaint({"main.cu", "1024"}), "1024", "go after --");
  EXPECT_SAYS(complaint({"main.cu", "--frobnicate"}), "--frobnicate");
  EXPECT_SAYS(complaint({"main.cu", "--timeout", "-1"}), "--timeout");
  EXPECT_SAYS(complaint({"main.cu", "-I"}), "-I needs a value");
  EXPECT_SAYS(complaint({"main.cu", "-c"}), "ferry cc");
  EXPECT_SAYS(complaint({"main.cu", "-DX=1\n#error"}), "own line");
  EXPECT_SAYS(complaint({"main.cu", "-ccbin", "/absent/g++"}), "/absent/g++");
  EXPECT_SAYS(execute("ferry", {"run", "main.cu", "--timeout", "-1"}).err, "--timeout");
  EXPECT_SAYS(execute("ferry", {"run", "main.cu", "--memory-limit", "lots"}).err, "--memory-limit");
}

TEST_F(Run, GivesAnOpenClProgramTheCpuWhereThereIsNoGpu) {
  write("host.c", R"(
      #define CL_TARGET_OPENCL_VERSION 120
      #include <CL/cl.h>
      #include <stdio.h>
      int main(void) {
        cl_platform_id platforms[8];
        cl_uint count = 0;
        clGetPlatformIDs(8, platforms, &count);
        for (cl_uint i = 0; i < count; ++i) {
          cl_device_id device;
          cl_device_type type;
          const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platforms[i], 0};
          if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL) != CL_SUCCESS) continue;
          clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
          printf(type & CL_DEVICE_TYPE_GPU ? "gpu" : "cpu");
          return !clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
        }
        return 1;
      })");
  const Ran ran = run({"host.c"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.err,
            ran.out == "gpu"
                ? ""
                : "ferry: this machine has no OpenCL GPU, so the program gets the CPU device\n");
}

}  // namespace
