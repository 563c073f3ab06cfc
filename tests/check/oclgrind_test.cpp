#include "check/oclgrind/oclgrind.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <ferry/error.hpp>
#include <random>

#include "support/scratch.hpp"

namespace ferry::check {
namespace {

// As Oclgrind 21.10 wrote them.
const std::string read_past_end =
    "\n"
    "Invalid read of size 4 at global memory address 0x1000000000100\n"
    "\tKernel: read_past_end_faulty\n"
    "\tEntity: Global(63,0,0) Local(31,0,0) Group(1,0,0)\n"
    "\t  %2 = load i32, i32 addrspace(1)* %arrayidx, align 4, !dbg !59\n"
    "\tAt line 10 (column 12) of input.cl:\n"
    "\t  out[i] = in[i + 1];\n"
    "\t\n"
    "\n"
    "Uninitialized value written to global memory address 0x20000000000fc\n"
    "\tKernel: read_past_end_faulty\n"
    "\tEntity: Global(63,0,0) Local(31,0,0) Group(1,0,0)\n"
    "\t  store i32 %2, i32 addrspace(1)* %arrayidx2, align 4, !dbg !64\n"
    "\tAt line 10 (column 10) of input.cl:\n"
    "\t  out[i] = in[i + 1];\n"
    "\t\n";
const std::string array_overrun =
    "\n"
    "Invalid write of size 4 at local memory address 0x1000000000080\n"
    "\tKernel: local_overrun_faulty\n"
    "\tEntity: Global(32,0,0) Local(0,0,0) Group(1,0,0)\n"
    "\t  store i32 1, i32 addrspace(3)* %arrayidx, align 4, !dbg !58\n"
    "\tAt line 28 (column 26) of input.cl:\n"
    "\t  tile[get_global_id(0)] = 1;\n"
    "\t\n"
    "\n"
    "Index (32) exceeds static array size (32)\n"
    "\tKernel: local_overrun_faulty\n"
    "\tEntity: Global(32,0,0) Local(0,0,0) Group(1,0,0)\n"
    "\t  store i32 1, i32 addrspace(3)* %arrayidx, align 4, !dbg !58\n"
    "\tAt line 28 (column 26) of input.cl:\n"
    "\t  tile[get_global_id(0)] = 1;\n"
    "\t\n";
const std::string missing_barrier =
    "\n"
    "Read-write data race at local memory address 0x100000000003c\n"
    "\tKernel: missing_barrier_faulty\n"
    "\t\n"
    "\tFirst entity:  Global(16,0,0) Local(16,0,0) Group(0,0,0)\n"
    "\t  %6 = load i32, i32 addrspace(3)* %arrayidx6, align 4, !dbg !69\n"
    "\tAt line 100 (column 27) of input.cl:\n"
    "\t  out[get_global_id(0)] = tile[GROUP - 1 - i];\n"
    "\t\n"
    "\tSecond entity: Global(15,0,0) Local(15,0,0) Group(0,0,0)\n"
    "\t  store i32 %3, i32 addrspace(3)* %arrayidx4, align 4, !dbg !66\n"
    "\tAt line 99 (column 11) of input.cl:\n"
    "\t  tile[i] = in[i];\n"
    "\t\n";
const std::string skipped_barrier =
    "\n"
    "Work-group divergence detected (barrier)\n"
    "\tKernel:     skipped_barrier_faulty\n"
    "\tWork-group: (0,0,0)\n"
    "\tOnly 16 out of 32 work-items executed barrier\n"
    "\t  call spir_func void @_Z7barrierj(i32 noundef 1) #7, !dbg !61\n"
    "\tAt line 137 (column 5) of input.cl:\n"
    "\t  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "\t\n";
const std::string two_barriers =
    "\n"
    "Work-group divergence detected (barrier)\n"
    "\tKernel:     two_barriers_faulty\n"
    "\tWork-group: (0,0,0)\n"
    "\t\n"
    "\tWork-item:  Global(1,0,0) Local(1,0,0) Group(0,0,0)\n"
    "\t  call spir_func void @_Z7barrierj(i32 noundef 1) #7, !dbg !64\n"
    "\tAt line 148 (column 5) of input.cl:\n"
    "\t  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "\tfence=0x1, num_events=0\n"
    "\t\n"
    "\tPrevious work-items executed:\n"
    "\t  call spir_func void @_Z7barrierj(i32 noundef 1) #7, !dbg !61\n"
    "\tAt line 146 (column 5) of input.cl:\n"
    "\t  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "\tfence=0x1, num_events=0\n"
    "\t\n";
const std::string uneven_groups =
    "\n"
    "Oclgrind - OpenCL runtime error detected\n"
    "\tFunction: clEnqueueNDRangeKernel\n"
    "\tError:    CL_INVALID_WORK_GROUP_SIZE\n"
    "\tlocal_work_size[0]=31 does not divide global_work_size[0]=64\n"
    "\n";
const std::string undefined_function =
    "\n"
    "OCLGRIND FATAL ERROR (./src/core/WorkItem.cpp:1681)\n"
    "Undefined external function: nothing\n"
    "When creating kernel 'undef'\n";
const std::string trap =
    "\n"
    "OCLGRIND FATAL ERROR (./src/core/WorkItemBuiltins.cpp:3552)\n"
    "Encountered trap instruction\n"
    "\tKernel: trap\n"
    "\tEntity: Global(0,0,0) Local(0,0,0) Group(0,0,0)\n"
    "\t  call void @llvm.trap(), !dbg !72\n"
    "\tAt line 39 (column 9) of input.cl:\n"
    "\t  K(trap){__builtin_trap();}\n"
    "\t\n";

std::string report(std::string_view heading, std::string_view quoted = "out[i] = 1;",
                   unsigned line = 2, unsigned column = 3, std::string_view file = "input.cl") {
  return fmt::format(
      "\n{}\n\tKernel: fill\n\tEntity: Global(5,0,0) Local(1,0,0) Group(1,0,0)\n"
      "\t  store i32 1, i32 addrspace(1)* %arrayidx, align 4, !dbg !58\n"
      "\tAt line {} (column {}) of {}:\n\t  {}\n\t\n",
      heading, line, column, file, quoted);
}

std::string failed_call(std::string_view function, std::string_view detail = "For argument 'x'") {
  return fmt::format(
      "\nOclgrind - OpenCL runtime error detected\n\tFunction: {}\n\tError:    CL_INVALID_VALUE\n"
      "\t{}\n\n",
      function, detail);
}

Finding only(std::string_view log, const std::vector<SourceFile>& sources = {}) {
  const std::vector<Finding> findings = read_oclgrind_log(log, sources).findings;
  EXPECT_EQ(findings.size(), 1U) << log;
  return findings.at(0);
}

std::string where(const SourceFile& file, std::string_view quoted = "out[i] = 1;",
                  unsigned line = 2, unsigned column = 3) {
  const Place place = only(report("Any", quoted, line, column), {file}).party.place;
  return fmt::format("{}:{}", place.file, place.line);
}

TEST(OclgrindLog, GivesAStrayReadWithoutItsConsequence) {
  const Finding finding = only(read_past_end);
  EXPECT_EQ(finding.kind, Kind::out_of_bounds);
  EXPECT_EQ(finding.message, "read of 4 bytes outside every buffer of global memory");
  EXPECT_EQ(finding.party.kernel, "read_past_end_faulty");
  EXPECT_EQ(finding.party.action, "read");
  EXPECT_EQ(finding.party.block, (Coordinates{1, 0, 0}));
  EXPECT_EQ(finding.party.thread, (Coordinates{31, 0, 0}));
  EXPECT_EQ(finding.party.place.file, "input.cl");
  EXPECT_EQ(finding.party.place.line, 10U);
  EXPECT_EQ(finding.party.place.source, "out[i] = in[i + 1];");
}

TEST(OclgrindLog, CountsEachAccessOnce) {
  const Finding finding = only(array_overrun + array_overrun + array_overrun);
  EXPECT_EQ(finding.message, "index 32 is outside an array of 32 elements");
  EXPECT_EQ(finding.count, 3U);
  EXPECT_EQ(read_oclgrind_log(report("Any", "a;", 1) + report("Any", "a;", 2), {}).findings.size(),
            2U);
  EXPECT_EQ(only(failed_call("clFlush", "1") + failed_call("clFlush", "2")).count, 2U);
}

TEST(OclgrindLog, NamesBothSidesOfARace) {
  const Finding finding = only(missing_barrier);
  EXPECT_EQ(finding.kind, Kind::race);
  EXPECT_EQ(finding.party.action, "read");
  EXPECT_EQ(finding.party.thread, (Coordinates{16, 0, 0}));
  const Party other = finding.other.value_or(Party{});
  EXPECT_EQ(other.action, "write");
  EXPECT_EQ(other.thread, (Coordinates{15, 0, 0}));
  EXPECT_EQ(other.place.source, "tile[i] = in[i];");
  EXPECT_NE(finding.cause.find("CLK_LOCAL_MEM_FENCE"), std::string::npos);
}

TEST(OclgrindLog, ReadsBothFormsOfDivergence) {
  const Finding skipped = only(skipped_barrier);
  EXPECT_EQ(skipped.kind, Kind::barrier_divergence);
  EXPECT_EQ(skipped.message, "only 16 of the group's 32 work-items reach this barrier");
  EXPECT_EQ(skipped.party.block, (Coordinates{0, 0, 0}));
  EXPECT_FALSE(skipped.party.thread);
  const Finding two = only(two_barriers);
  EXPECT_EQ(two.party.action, "barrier");
  EXPECT_EQ(two.party.place.line, 148U);
  EXPECT_EQ(two.other.value_or(Party{}).place.line, 146U);
}

TEST(OclgrindLog, GivesEachReportItsKind) {
  const std::vector<std::pair<std::string, Kind>> cases{
      {report("Invalid write to read-only buffer"), Kind::out_of_bounds},
      {report("Invalid write to mapped buffer"), Kind::race},
      {report("Unaligned address on atomic_inc"), Kind::misaligned},
      {report("Controlflow depends on uninitialized value"), Kind::uninitialized_read},
      {uneven_groups, Kind::bad_launch},
      {failed_call("clEnqueueReadBuffer"), Kind::bad_copy},
      {failed_call("clReleaseMemObject"), Kind::bad_free},
      {failed_call("clCreateBuffer"), Kind::kernel_failure},
      {trap, Kind::kernel_failure}};
  for (const auto& [log, kind] : cases) EXPECT_EQ(only(log).kind, kind) << log;
  EXPECT_EQ(only(uneven_groups).party.action, "clEnqueueNDRangeKernel");
  EXPECT_EQ(only(trap).party.place.line, 39U);
  EXPECT_EQ(only(undefined_function).party.kernel, "undef");
}

TEST(OclgrindLog, KeepsAReportThatItDoesNotKnow) {
  const Finding finding = only(report("Something new"));
  EXPECT_EQ(finding.kind, Kind::kernel_failure);
  EXPECT_EQ(finding.message, "a report from Oclgrind: Something new");
}

TEST(OclgrindLog, SaysWhenReportsWereCutOff) {
  const std::string log =
      trap + "\nOclgrind: 1000 errors generated - suppressing further errors\n\n";
  EXPECT_EQ(read_oclgrind_log(log, {}).doubt, "Oclgrind fell silent after 1000 reports");
  EXPECT_EQ(without_oclgrind_reports(log), "");
}

TEST(OclgrindLog, LeavesTheProgramItsOwnText) {
  const std::string own =
      "Times\n\tKernel: 3 ms\n\tCopy: 1 ms\n\n" + failed_call("clGetDeviceInfo");
  EXPECT_TRUE(read_oclgrind_log(own, {}).is_blank());
  EXPECT_EQ(without_oclgrind_reports(own), own);
  EXPECT_EQ(without_oclgrind_reports("one\n" + read_past_end + "tw" + uneven_groups + "o\n" +
                                     undefined_function + trap + "three"),
            "one\ntwo\nthree");
}

TEST(OclgrindLog, FindsTheLineInAKernelFile) {
  EXPECT_EQ(where({"k.cl", "out[i] = 1;\n  out[i] = 1;\n"}), "k.cl:2");
  EXPECT_EQ(where({"k.cl", "\n\n\n  out[i] = 1;\n"}), "k.cl:4");
  EXPECT_EQ(where({"k.cl", "\n\nout[i] = 1;\nout[i] = 1;\n"}), "input.cl:2");
  EXPECT_EQ(where({"k.cl", "\nout[i] = 2;\n"}), "input.cl:2");
  EXPECT_EQ(where({"k.cl", "\nout[i] = 1;  // \u4e2d\n"}, "out[i] = 1;  // \xd6\xd0"), "k.cl:2");
  const std::vector<SourceFile> two{{"a.cl", "void other() {\nout[i] = 1;"},
                                    {"b.cl", "void fill() {\nout[i] = 1;"}};
  EXPECT_EQ(only(report("Any"), two).party.place.file, "b.cl");
}

TEST(OclgrindLog, FindsTheLineInAStringLiteral) {
  EXPECT_EQ(where({"a.c", "out[i] = 1;\ns =\n\"fill() {\\n\"\n\"\\tout[i] = 1;\\n\";"}), "a.c:4");
  EXPECT_EQ(where({"a.c", "\ns = \"fill() {\\n\\\n  out[i] = 1;\\n\";"}), "a.c:3");
  EXPECT_EQ(where({"a.c", "#define S \\\n\"fill() {\\n\" \\\n\"out[i] = 1;\\n\"\n"}), "a.c:3");
  EXPECT_EQ(where({"a.cpp", "\n\ns = R\"cl(fill() {\n  out[i] = 1;\n})cl\";"}), "a.cpp:4");
  EXPECT_EQ(where({"a.c", "s = \"a; \"\n\"b; \"\n\"c;\";"}, "a; b; c;", 1, 4), "a.c:2");
}

TEST(OclgrindLog, DistrustsTheQuoteForAnIncludedFile) {
  const Place place = only(report("Any", "wrong", 2, 3, "./helper.h")).party.place;
  EXPECT_EQ(place.file, "helper.h");
  EXPECT_EQ(place.source, "");
}

TEST(OclgrindLog, SurvivesMangledText) {
  const std::string whole = read_past_end + array_overrun + missing_barrier + skipped_barrier +
                            two_barriers + uneven_groups + undefined_function + trap;
  const std::string host = "s = \"a\\n\" \"tile[i] = in[i];\\n\" R\"(\nout[i] = in[i + 1];)\";";
  std::mt19937 random(7);
  const auto mangled = [&](std::string text) {
    for (auto edits = random() % 12; edits > 0 && !text.empty(); --edits) {
      const std::size_t at = random() % text.size();
      switch (random() % 5) {
        case 0: text[at] = static_cast<char>(random()); break;
        case 1: text.erase(at, random() % 80); break;
        case 2: text.insert(at, whole.substr(random() % whole.size(), random() % 200)); break;
        case 3: text.insert(at, random() % 2 == 0 ? "\n" : "99999999999999999999"); break;
        default: text.resize(std::max(at, text.size() / 2));
      }
    }
    return text;
  };
  for (int round = 0; round < 3000; ++round) {
    const std::string log = mangled(whole);
    for (const Finding& finding :
         read_oclgrind_log(log, {{"a.c", mangled(host)}, {"a.cl", log}}).findings)
      ASSERT_FALSE(finding.message.empty() || finding.cause.empty()) << log;
    ASSERT_LE(without_oclgrind_reports(log).size(), log.size());
  }
}

TEST(Oclgrind, FindsKernelFilesAndSkipsTheUnreadable) {
  const test::Scratch scratch;
  const std::string named = scratch.write("kernels/named.cl", "one\r\n");
  const std::string beside = scratch.write("beside.cl", "two");
  scratch.write("kernels/unnamed.cl", "three");
  scratch.write("huge.cl", std::string(5'000'000, ' '));
  ASSERT_EQ(mkfifo(scratch.path("pipe.cl").c_str(), 0600), 0);
  std::vector<SourceFile> files = kernel_files_near(
      {{scratch.path("main.c"), R"(f("kernels/named.cl", "beside.cl", "absent.cl");)"}});
  std::erase_if(files, [&](const auto& file) { return !file.name.starts_with(scratch.path("")); });
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(files[0].name, named);
  EXPECT_EQ(files[0].text, "one\n");
  EXPECT_EQ(files[1].name, beside);
}

TEST(Oclgrind, IsUnavailableIfNotInstalled) {
  const test::Scratch scratch;
  const test::Variable path("PATH", scratch.path(""));
  try {
    oclgrind_command();
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::unavailable);
  }
}

}  // namespace
}  // namespace ferry::check
