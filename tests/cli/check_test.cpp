// ferry check and ferry cc --check as commands: reports, suppression, limits and advice.
#include <csignal>
#include <filesystem>

#include "cli/project.hpp"

namespace {

using nlohmann::json;
using test::Ran;
using test::Words;
using testing::ElementsAre;
using testing::IsEmpty;

Words kinds_in(const json& report) {
  Words kinds;
  for (const json& finding : report["findings"]) kinds.push_back(finding["kind"]);
  return kinds;
}

/// Line 2 overruns by one element, in each of three launches, and line 5 leaks.
std::string overrun(const std::string& comment = "", const std::string& ending = "return 7;") {
  return "__global__ void fill(int* out) {\n  out[threadIdx.x] = 1;" + comment + R"(
}
int main() {
  int* out; cudaMalloc(&out, 32 * sizeof(int));
  for (int i = 0; i < 3; ++i) fill<<<1, 33>>>(out);
  cudaDeviceSynchronize();
  )" + ending +
         "}\n";
}

class Check : public testing::Test, protected test::Project {};

TEST_F(Check, GivesAllOfAFindingInItsReport) {
  const Ran ran = check_source(overrun());
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.report["outcome"], "ran");
  EXPECT_EQ(ran.report["program_exit"], 7);
  EXPECT_EQ(ran.report["launch_count"], 3);
  EXPECT_EQ(ran.report["errors"], 1);
  EXPECT_EQ(ran.report["warnings"], 1);
  ASSERT_THAT(kinds_in(ran.report), ElementsAre("out-of-bounds", "leak"));
  json finding = ran.report["findings"][0];
  for (const char* const text : {"message", "cause", "figures"}) finding.erase(text);
  EXPECT_EQ(finding, json::parse(R"({
      "kind": "out-of-bounds", "severity": "error", "count": 3, "action": "write",
      "file": "main.cu", "line": 2, "source": "out[threadIdx.x] = 1;",
      "kernel": "fill", "block": [0, 0, 0], "thread": [32, 0, 0],
      "allocation": {"name": "out", "space": "device", "bytes": 128, "file": "main.cu", "line": 5,
                     "source": "int* out; cudaMalloc(&out, 32 * sizeof(int));"}})"));
  EXPECT_SAYS(ran.err, "main.cu:2: error: out-of-bounds", "ferry: 1 error, 1 warning");
}

TEST_F(Check, SuppressesByKindAndThenGivesTheProgramsStatus) {
  const Ran warned = check_source(overrun(), {"--suppress", "race,out-of-bounds"});
  EXPECT_EQ(warned.status, 7);
  EXPECT_THAT(kinds_in(warned.report), ElementsAre("leak"));
  EXPECT_EQ(warned.report["suppressed"], 1);

  const test::Finished misspelt = execute("ferry", {"check", "main.cu", "--suppress", "races"});
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_SAYS(misspelt.err, "races is not a kind of finding", "use-after-free");
}

TEST_F(Check, SuppressesByCommentUnlessToldNotTo) {
  EXPECT_THAT(kinds_in(check_source(overrun(" // ferry: ignore")).report), ElementsAre("leak"));
  EXPECT_EQ(check({"main.cu", "--no-comments"}).status, 1);
  EXPECT_EQ(check_source(overrun(" /* ferry: ignore race, out-of-bounds */")).status, 7);
  EXPECT_EQ(check_source(overrun(" // ferry: ignore race")).status, 1);
  EXPECT_EQ(check_source(overrun(" // ferry: ignore leak, but no out-of-bounds")).status, 1);
  EXPECT_EQ(check_source(overrun(" // ferry: ignore (it is never read)")).status, 7);
  for (const char* const other :
       {" // ferry: ignore (race)", " // ferry: ignore: race", " // ferry: ignore races"})
    EXPECT_EQ(check_source(overrun(other)).status, 1) << other;
}

TEST_F(Check, KeepsItsFindingsWhenTheProgramEndsBadly) {
  write("main.cu", "#include <csignal>\n" + overrun("", R"(raise(atoi(getenv("SIGNAL")));)"));
  for (const int number : {SIGSEGV, SIGABRT, SIGKILL}) {
    const test::Variable chosen("SIGNAL", std::to_string(number));
    const Ran ran = check({"main.cu"});
    EXPECT_EQ(ran.status, 1);
    EXPECT_EQ(ran.report["outcome"], "crash");
    EXPECT_THAT(kinds_in(ran.report), ElementsAre("out-of-bounds"));
  }
}

TEST_F(Check, StopsAKernelThatNeverEndsAndSaysWhere) {
  write("main.cu", R"(__global__ void endless(int n) {
      for (int i = 0; threadIdx.x == 5 && i != n; i = (i + 2) % 64) {}
    }
    int main() { endless<<<1, 32>>>(1); cudaDeviceSynchronize(); })");
  for (const Words& limit : {Words{"--kernel-timeout", "0.2"}, Words{"--timeout", "2"}}) {
    const Ran ran = check({"main.cu", limit[0], limit[1]});
    EXPECT_EQ(ran.status, 1);
    EXPECT_EQ(ran.report["outcome"], "timeout");
    ASSERT_THAT(kinds_in(ran.report), ElementsAre("time-limit"));
    EXPECT_EQ(ran.report["findings"][0]["line"], 2);
    EXPECT_EQ(ran.report["findings"][0]["thread"], json({5, 0, 0}));
    EXPECT_SAYS(ran.report["findings"][0].value("cause", ""),
                limit[0] == "--timeout" ? "--timeout set was used up" : "may never end");
  }
}

TEST_F(Check, ExplainsStoresThatPileUpTheSameWayOnEveryRun) {
  write("main.cu", R"(#include <vector>
    __global__ void paint(float* image, int width) {
      image[(blockIdx.y * 8 + threadIdx.y) * width + threadIdx.x] = blockIdx.x;
    }
    int main() {
      std::vector<float> host(64 * 64);
      float* image; cudaMalloc(&image, 64 * 64 * sizeof(float));
      paint<<<dim3(8, 8), dim3(8, 8)>>>(image, 64);
      cudaMemcpy(host.data(), image, 64 * 64 * sizeof(float), cudaMemcpyDeviceToHost);
      cudaFree(image);
    })");
  const Ran ran = check({"main.cu"});
  ASSERT_THAT(kinds_in(ran.report), ElementsAre("race", "unwritten-output"));
  const json& race = ran.report["findings"][0];
  const json& gaps = ran.report["findings"][1];
  EXPECT_NE(race["block"], race["other"]["block"]);
  EXPECT_SAYS(race["cause"].get<std::string>(), "index arithmetic", "blockIdx is left out");
  EXPECT_SAYS(gaps["message"].get<std::string>(), "only 512 of the 4,096 floats");
  EXPECT_EQ(gaps["map"].back(), "####............................");

  for (const char* const threads : {"1", "7"}) {
    const test::Variable chosen("FERRY_THREADS", threads);
    EXPECT_EQ(check({"main.cu"}).err, ran.err);
  }
}

TEST_F(Check, ClearsExactlyTheBytesOfALargeFill) {
  const Ran ran = check_source(R"(
      int main() {
        constexpr size_t size = 9 << 20, first = 1001, count = 7 << 20;
        char *device, *host = new char[size];
        cudaMalloc(&device, size);
        cudaMemset(device, 1, size);
        cudaMemset(device + first, 0, count);
        cudaMemcpy(host, device, size, cudaMemcpyDeviceToHost);
        printf("%td %td", (char*)memchr(host, 0, size) - host, (char*)memchr(host + first, 1, size - first) - host);
        return memchr(host + first + count, 0, size - first - count) != nullptr;
      })");
  EXPECT_EQ(ran.out, "1001 7341033");
  EXPECT_EQ(ran.status, 0);
}

TEST_F(Check, CallsStoresOfOneValueSo) {
  const Ran ran = check_source(R"(__device__ int flag;
      __global__ void raise() { flag = 1; }
      int main() { raise<<<2, 64>>>(); cudaDeviceSynchronize(); })");
  ASSERT_THAT(kinds_in(ran.report), ElementsAre("race"));
  EXPECT_SAYS(ran.report["findings"][0]["message"].get<std::string>(), "the same value");
}

TEST_F(Check, QuotesASourceAsItWasSavedAndAsText) {
  std::string saved = "\xFF\xFE";
  for (const char c : overrun(" // \x1B[2J {} %s")) {
    if (c == '\n') saved += {'\r', '\0'};
    saved += {c, '\0'};
  }
  write("my \"work\"/a b.cu", saved);
  const Ran ran = check({"my \"work\"/a b.cu"});
  EXPECT_EQ(ran.report["findings"][0]["source"], "out[threadIdx.x] = 1; // \x1B[2J {} %s");
  EXPECT_SAYS(ran.err, "my \"work\"/a b.cu:2: error", "out[threadIdx.x] = 1; //  [2J {} %s\n");
}

// The totals are those of Nsight Compute on an H100, which grow with the area.
TEST_F(Check, CountsSectorsAndBankConflictsAsAGpuDoes) {
  const auto advise = [&](const char* form, const Words& kinds, int sectors, int passes) {
    const char* const program = SOURCE_DIR "/bench/transposes.cu";
    const Ran ran = check({program, "--advice", "--", form, "128", "128"});
    EXPECT_EQ(ran.status, 0);
    EXPECT_EQ(kinds_in(ran.report), kinds);
    std::map<std::string, int> used;
    for (const json& line : ran.report["traffic"]) used[line["space"]] += line["used"].get<int>();
    EXPECT_EQ(64 * used["global"], sectors) << form;
    EXPECT_EQ(64 * used["shared"], passes) << form;
  };
  advise("naive", {"uncoalesced"}, 1'179'648, 0);
  advise("tiled", {"bank-conflict"}, 262'144, 1'081'344);
  advise("padded", {}, 262'144, 65'536);
}

TEST_F(Check, RefusesAnObjectThatIsLeftFromAPlainBuild) {
  write("main.cu", overrun());
  for (const char* compiler : {"g++", "clang++-16"}) {
    if (test::on_path(compiler).empty()) continue;
    ASSERT_EQ(cc({"-ccbin", compiler, "-c", "main.cu"}).status, 0);
    const test::Finished linked = cc({"--check", "main.o"});
    EXPECT_EQ(linked.status, 2) << compiler;
    EXPECT_SAYS(linked.err, "main.o were compiled without checks");
    EXPECT_SAYS(check({"main.o"}).err, "main.o were compiled without checks");
  }
}

TEST_F(Check, WarnsOfAKernelFromAnUncheckedLibrary) {
  write("k.cu", "__global__ void k() {}\nvoid start() { k<<<1, 1>>>(); }");
  ASSERT_EQ(cc({"-lib", "k.cu", "-o", "libk.a"}).status, 0);
  const Ran ran = check_source("void start(); int main() { start(); }", {"-L.", "-lk"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(kinds_in(ran.report), ElementsAre("unchecked-kernel"));
}

TEST_F(Check, SaysThatAKernelWasCalledLikeAFunction) {
  EXPECT_SAYS(check_source("__global__ void k() {}\nint main() { k(); }").err,
              "main.cu:2:15: error");
  const Ran ran = check_source("__global__ void k() {}\nint main() { auto* call = k; call(); }");
  EXPECT_SAYS(ran.err, "main.cu:2: error: bad-launch", "no <<<grid, block>>>");
}

TEST_F(Check, BuildsAProgramThatReportsByItself) {
  write("main.cu", overrun());
  ASSERT_EQ(cc({"--check", "-c", "main.cu"}).status, 0);
  ASSERT_EQ(cc({"--check", "main.o", "-o", "checked"}).status, 0);
  std::filesystem::remove(path("main.cu"));
  std::filesystem::create_directory(path("reports"));

  const test::Variable report("FERRY_REPORT", "reports/%p.json");
  const test::Finished found = execute(path("checked"));
  EXPECT_EQ(found.status, 1);
  EXPECT_SAYS(found.err, "main.cu:2: error: out-of-bounds", "| out[threadIdx.x] = 1;");
  const test::Variable suppress("FERRY_SUPPRESS", "out-of-bounds");
  EXPECT_EQ(execute(path("checked")).status, 7);

  std::vector<int> errors;
  for (const std::string& file : files()) {
    if (file.starts_with("reports/")) errors.push_back(json::parse(read(file))["errors"]);
  }
  EXPECT_THAT(errors, testing::UnorderedElementsAre(0, 1));

  const test::Variable nowhere("FERRY_REPORT", "absent/report.json");
  const test::Finished refused = execute(path("checked"));
  EXPECT_EQ(refused.status, 2);
  EXPECT_SAYS(refused.err, "absent");
}

TEST_F(Check, FindsNothingInOurOwnExample) {
  const Ran ran = check({SOURCE_DIR "/examples/reduce.cu"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(kinds_in(ran.report), IsEmpty());
}

TEST_F(Check, GradesSubmissionsAsTheExampleJobDoes) {
  if (!test::sanitizer_libraries().empty()) GTEST_SKIP() << "the script links no sanitizer";
  namespace fs = std::filesystem;
  fs::copy(SOURCE_DIR "/examples/grading", path(""), fs::copy_options::recursive);
  const std::string head = "void count_above(int*, const int*, int, int) ";
  write("submissions/a $(false) b.cu", head + "{}");
  write("submissions/endless.cu", head + "{ for (;;) {} }");
  write("submissions/typo.cu", head + "{");

  const fs::path tools = fs::path(test::path_of("ferry")).parent_path();
  const test::Variable found("PATH", tools.string() + ":" + std::getenv("PATH"));
  const test::Variable limit("SECONDS_EACH", "2");
  const std::string step = "./grade submissions/*.cu";
  EXPECT_SAYS(read("workflow.yml"), "run: " + step);
  const test::Finished graded = execute("/bin/sh", {"-c", step});
  EXPECT_EQ(graded.status, 1);
  EXPECT_EQ(graded.out,
            "submissions/a $(false) b.cu: wrong answer\n"
            "submissions/correct.cu: pass\n"
            "submissions/endless.cu: timeout\n"
            "submissions/racy.cu: race at line 4\n"
            "submissions/typo.cu: compile-error\n");
  EXPECT_SAYS(read("reports/racy.txt"), "atomicAdd");
  EXPECT_EQ(execute(path("grade"), {"submissions/correct.cu"}).status, 0);
}

}  // namespace
