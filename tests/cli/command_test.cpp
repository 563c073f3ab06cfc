#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/process.hpp"
#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace {

using nlohmann::json;
using test::Finished;
using test::run;

/// Parsing all of standard output proves that it holds nothing else.
json report_of(std::vector<std::string> arguments, int status = 0) {
  arguments.insert(arguments.end(), {"--json", "-"});
  const Finished finished = run("ferry", arguments);
  EXPECT_EQ(finished.status, status) << finished.err;
  json report = json::parse(finished.out);
  EXPECT_EQ(report["schema"], 1);
  return report;
}

std::vector<std::string> column(const json& entries, const char* key) {
  std::vector<std::string> values;
  for (const json& entry : entries) values.push_back(entry.at(key));
  return values;
}

std::string reason_against(const std::string& backend) {
  const json report = report_of({"devices"});
  for (const json& missing : report["unavailable"]) {
    if (missing["backend"] == backend) return missing["reason"];
  }
  return "";
}

TEST(Command, ListsDevices) {
  EXPECT_EQ(column(report_of({"devices"})["devices"], "id"), test::device_ids());
  EXPECT_EQ(report_of({"devices", "--device", "cpu"})["devices"].size(), 1U);
  EXPECT_SAYS(run("ferry", {"devices"}).out, "DEVICE", "\ncpu ");
}

TEST(Command, WorksWithoutABackendAndSaysWhy) {
  const test::Variable no_opencl("FERRY_OPENCL_LIBRARY", "/absent/libOpenCL.so");
  EXPECT_SAYS(reason_against("opencl"), "/absent/libOpenCL.so", "Install");
  EXPECT_THAT(column(report_of({"selftest"})["skipped"], "device"), testing::Contains("opencl"));
  EXPECT_SAYS(run("ferry", {"selftest", "--device", "opencl:0"}).err, "/absent/libOpenCL.so");
}

TEST(Command, ListsASimulatedMluOnlyOnRequest) {
  const test::Scratch neuware;
  std::filesystem::create_directory_symlink(test::path_of("../lib/ferry/sim"),
                                            neuware.path("lib64"));
  const test::Variable home("NEUWARE_HOME", neuware.path(""));
  EXPECT_SAYS(reason_against("mlu"), "lib64/libcnrt.so is Ferry's simulator", "FERRY_SIMULATE=mlu");
  const test::Variable named("FERRY_CNRT_LIBRARY", "libm.so.6");
  EXPECT_SAYS(reason_against("mlu"), "libm.so.6 has no function cnrt");
  const test::Variable misspelt("FERRY_SIMULATE", "MLU");
  EXPECT_SAYS(reason_against("mlu"), "\"MLU\"", "mlu-old");
}

TEST(Command, NeverChoosesOrTimesASimulatedMlu) {
  const test::Variable simulate("FERRY_SIMULATE", "mlu");
  EXPECT_NE(report_of({"devices", "--device", "auto"})["devices"][0]["backend"], "mlu");
  EXPECT_SAYS(report_of({"bench", "--device", "mlu"}, 2)["error"].get<std::string>(), "simulated");
  EXPECT_SAYS(run("ferry", {"selftest", "--device", "mlu"}).out, "passed   (simulated)");
}

TEST(Command, ListsOnlyTheMluThatAnOldRuntimeIsHeldTo) {
  const test::Variable simulate("FERRY_SIMULATE", "mlu-old");
  const test::Variable count("FERRY_SIMULATED_MLUS", "3");
  EXPECT_EQ(report_of({"devices"})["devices"].back()["id"], "mlu:2");
  {
    const test::Variable too_many("FERRY_SIMULATED_MLUS", "9");
    EXPECT_SAYS(reason_against("mlu"), "FERRY_SIMULATED_MLUS");
  }
  const test::Variable forced("CNRT_DEFAULT_DEVICE", "1");
  EXPECT_EQ(report_of({"devices"})["devices"].back()["id"], "mlu:0");
}

#ifdef MALI_FOLDER
TEST(Command, FindsMalisLibraryWhenTheLoaderHasNoGpu) {
  const test::Variable no_gpu("OCL_ICD_VENDORS", "pocl.icd");
  const json listed = report_of({"devices"});
  for (const json& device : listed["devices"]) {
    if (device["backend"] == "opencl" && device["kind"] == "gpu")
      GTEST_SKIP() << "this loader has a GPU all the same";
  }
  const test::Variable profile("MALI_PROFILE", "G52");
  const char* const others = std::getenv("LD_LIBRARY_PATH");
  const test::Variable folder("LD_LIBRARY_PATH",
                              MALI_FOLDER ":" + std::string(others ? others : ""));
  EXPECT_SAYS(report_of({"devices", "--device", "opencl"})["devices"][0]["name"].get<std::string>(),
              "G52");
}
#endif

TEST(Command, ListsTheOpenClDeviceThatWorksAndSaysWhatIsWrongWithTheOthers) {
  const test::Variable faulty("FERRY_OPENCL_LIBRARY", FAULTY_OPENCL);
  EXPECT_EQ(report_of({"devices", "--device", "opencl"})["devices"][0]["id"], "opencl:2");
  EXPECT_SAYS(reason_against("opencl:0"), "CL_INVALID_DEVICE");
  EXPECT_SAYS(reason_against("opencl:1"), "CL_OUT_OF_RESOURCES");
  EXPECT_SAYS(run("ferry", {"selftest", "--device", "opencl:1"}).err, "CL_OUT_OF_RESOURCES");
}

TEST(Command, WaitsAndTimesOnADriverThatDoesNeither) {
  const test::Variable faulty("FERRY_OPENCL_LIBRARY", FAULTY_OPENCL);
  EXPECT_EQ(report_of({"selftest", "--device", "opencl"})["results"].size(), 6U);
  const test::Scratch folder;
  const std::string kernel =
      folder.write("k.cl", "__kernel void k(__global int* x) { x[get_global_id(0)] += 1; }");
  const json report =
      report_of({"launch", "--device", "opencl", kernel, "x=iota:4096", "--threads", "4096"});
  EXPECT_GT(report["seconds"], 1e-7);
}

TEST(Command, LaunchesOnTheNextDeviceIfTheGpuIsBusy) {
  const test::Variable driver("LD_LIBRARY_PATH", FAKE_CUDA_FOLDER);
  const test::Variable gpus("FAKE_CUDA_GPUS", "90 busy");
  const test::Variable no_wish("FERRY_DEVICE", "");
  EXPECT_SAYS(run("ferry", {"devices"}).out, "Fake sm_90");
  const test::Scratch folder;
  const std::string kernel = folder.write("k.cu", "__global__ void k(int* x) { *x = 1; }");
  EXPECT_EQ(report_of({"launch", kernel, "x=out:1", "--threads", "1"})["device"], "cpu");
}

TEST(Command, SelftestsEveryDeviceWithFreshData) {
  const json report = report_of({"selftest"});
  EXPECT_THAT(column(report["results"], "device"), testing::IsSupersetOf(test::device_ids()));
  for (const json& result : report["results"]) EXPECT_EQ(result["passed"], true) << result;

  const json again = report_of({"selftest", "--device", "cpu"});
  EXPECT_THAT(column(again["results"], "check"),
              testing::ElementsAre("copy", "wait", "scalar-add", "vector-add", "transpose",
                                   "nested-struct"));
  EXPECT_NE(again["seed"], report["seed"]);
  EXPECT_EQ(report_of({"selftest", "--device", "cpu", "--seed", "7"})["seed"], 7);
}

TEST(Command, UsesOffsetsWhenToldTo) {
  const test::Variable no_svm("FERRY_OPENCL_SVM", "0");
  EXPECT_EQ(report_of({"devices", "--device", "opencl"})["devices"][0]["has_pointers"], false);
  EXPECT_EQ(report_of({"selftest", "--device", "opencl"})["results"].size(), 6U);
}

TEST(Command, CopiesOnCudaWithoutNvrtc) {
  const std::vector<std::string> ids = test::device_ids();
  if (std::ranges::count(ids, "cuda:0") == 0) GTEST_SKIP() << "there is no CUDA device";
  const test::Variable no_nvrtc("FERRY_NVRTC_LIBRARY", "/absent/libnvrtc.so");
  const json report = report_of({"selftest", "--device", "cuda:0"});
  EXPECT_THAT(column(report["results"], "check"), testing::ElementsAre("copy", "wait"));
  EXPECT_THAT(column(report["skipped"], "reason"),
              testing::Each(testing::HasSubstr("pip install")));
}

TEST(Command, WritesTheReportToAFileBesideTheTable) {
  const test::Scratch folder;
  const Finished finished = run("ferry", {"bench", "launch", "--device", "opencl", "--samples", "2",
                                          "--json", folder.path("a report")});
  EXPECT_EQ(finished.status, 0);
  EXPECT_SAYS(finished.out, "MEDIAN", "SPREAD", "of unchecked launch");
  const json results = json::parse(folder.read("a report"))["results"];
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(results[0]["device"], "opencl:0");
  EXPECT_EQ(results[0]["op"], "launch");
  EXPECT_EQ(results[0]["case"], "one thread");
  EXPECT_EQ(results[0]["verified"], true);
  EXPECT_DOUBLE_EQ(results[0]["ratio"], results[0]["limit"]["seconds"].get<double>() /
                                            results[0]["seconds"].get<double>());
}

TEST(Command, SkipsABenchmarkThatTheDeviceCannotRun) {
  const test::Variable no_compiler("FERRY_CXX", "/absent/g++");
  const json report = report_of({"bench", "launch", "--device", "cpu"});
  EXPECT_TRUE(report["results"].empty());
  EXPECT_SAYS(report["skipped"][0]["reason"].get<std::string>(), "/absent/g++");
}

TEST(Command, GivesNoSpeedForASimulatedDevice) {
  EXPECT_SAYS(report_of({"bench", "--device", "sim"}, 2)["error"].get<std::string>(), "simulated");
  EXPECT_EQ(report_of({"devices", "--device", "sim"})["devices"][0]["simulated"], true);
}

TEST(Command, AddsAndTransposesOnTheCpuWithNoCompiler) {
  const test::Variable no_compiler("PATH", "/absent");
  const json report = report_of({"selftest", "--device", "cpu"});
  EXPECT_THAT(column(report["results"], "check"),
              testing::ElementsAre("copy", "wait", "vector-add", "transpose"));
  EXPECT_SAYS(report["skipped"][0]["reason"].get<std::string>(), "no C++ compiler", "FERRY_CXX");
}

TEST(Command, ExitsWithTwoWhenTheJobCannotBeDone) {
  const auto complaint = [](const std::vector<std::string>& arguments) {
    const Finished finished = run("ferry", arguments);
    EXPECT_EQ(finished.status, 2);
    return finished.err;
  };
  EXPECT_SAYS(complaint({}), "selftest");
  EXPECT_SAYS(complaint({"frobnicate"}), "frobnicate");
  EXPECT_SAYS(complaint({"selftest", "--device", "tpu"}), "\"tpu\"", "here are: cpu");
  EXPECT_SAYS(complaint({"bench", "sort"}), "\"sort\"",
              "copy, add, transpose, permute, mirror, launch");
  EXPECT_SAYS(complaint({"bench", "--samples", "0"}), "--samples");
  EXPECT_SAYS(complaint({"devices", "--json", "/absent/report.json"}),
              "cannot write /absent/report.json");
  EXPECT_SAYS(report_of({"bench", "--device", "tpu"}, 2)["error"].get<std::string>(), "tpu");
  const test::Variable threads("FERRY_THREADS", "many");
  EXPECT_SAYS(complaint({"selftest", "--device", "cpu"}), "FERRY_THREADS");
}

TEST(Command, HasHelpAndAVersion) {
  EXPECT_SAYS(run("ferry", {"bench", "--help"}).out, "--samples", "Example: ferry bench");
  EXPECT_EQ(run("ferry", {"--version"}).status, 0);
}

ON_EVERY_DEVICE(Selftest, test::OnDevice);

TEST_P(Selftest, PassesEachCheckThatTheDeviceHasKernelsFor) {
  const json report = report_of({"selftest", "--device", GetParam()});
  for (const json& result : report["results"]) EXPECT_EQ(result["simulated"], info.simulated);
  EXPECT_THAT(column(report["results"], "check"),
              testing::IsSupersetOf({"copy", "wait", "nested-struct"}));
  EXPECT_EQ(report["results"].size(), info.language == ferry::Language::none ? 3U : 6U);
  EXPECT_THAT(column(report["skipped"], "reason"), testing::Each(testing::HasSubstr("kernels")));
}

ON_EVERY_DEVICE(Examples, test::OnDevice);

TEST_P(Examples, GiveTheRightResult) {
  const test::Variable chosen("FERRY_DEVICE", GetParam());
  std::vector<std::pair<std::string, std::string>> examples{{"copy", "all 1,024 elements match"}};
  if (info.language != ferry::Language::none) {
    examples.insert(examples.end(), {{"transpose", "all 1,500,000 elements match"},
                                     {"nested_struct", "all 3 elements match"},
                                     {"scalar_add", "19 + 23 = 42"},
                                     {"vector_add", "all 100,000 elements match"},
                                     {"blur", "all 603,603 elements match"},
                                     {"camera", "all 18 elements match"},
                                     {"conjugate_gradient", "all 1,024 elements match"}});
  }
  for (const auto& [name, line] : examples) {
    const Finished finished = run("example_" + name);
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(finished.out, GetParam() + ": " + line + "\n");
  }
}

TEST(Embed, GivesAProgramThatRunsWithNoCompilerAndNoCache) {
  const test::Scratch folder;
  const test::Variable device("FERRY_DEVICE", "cpu");
  const test::Variable path("PATH", folder.path("absent"));
  const test::Variable cache("FERRY_CACHE_DIR", folder.path("cache"));
  EXPECT_EQ(run("example_conjugate_gradient").out, "cpu: all 1,024 elements match\n");
  EXPECT_SAYS(run("example_vector_add").err, "compiler");
}

TEST(Embed, NamesWhatIsWrongAndWritesNothing) {
  const test::Scratch folder;
  const std::string source = folder.write("k.cu", "__global__ void k() {\n  missing();\n}");
  const auto embed = [&](const char* name, const char* cuda) {
    return run("ferry", {"embed", source, "--name", name, "--out", folder.path(""), "--cuda", cuda})
        .err;
  };
  EXPECT_SAYS(embed("k", "none"), "k.cu:2", "missing");
  EXPECT_SAYS(embed("k; int x", "none"), "cannot be the name of a variable");
  for (const char* const wrong : {"sm_90", "99999999999"})
    EXPECT_SAYS(embed("k", wrong), "is no CUDA architecture");
  EXPECT_FALSE(std::filesystem::exists(folder.path("k.ferry.cpp")));
}

}  // namespace
