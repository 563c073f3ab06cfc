#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/arrays.hpp"
#include "cli/process.hpp"
#include "support/devices.hpp"
#include "support/permutes.hpp"
#include "support/scratch.hpp"

namespace {

namespace fs = std::filesystem;
using test::run;

/// As numpy.save writes big-endian 16-bit integers.
std::string npy(const std::string& shape, const test::Bytes& data) {
  return test::npy(">i2", shape, data);
}

struct Files {
  const test::PermuteCase problem{{30, 7, 11}, {2, 0, 1}, 2};
  const test::Bytes data = test::Random(1).bytes(problem.bytes());
  const std::string before = npy("30, 7, 11", data);
  const std::string after = npy("11, 30, 7", test::permute_by_loop(data, problem));
  const test::Scratch folder;
  const std::string in = folder.write("an array.npy", before);
};

class OnFiles : public test::WithKernels, protected Files {};
ON_EVERY_DEVICE(PermuteOn, OnFiles);

TEST_P(PermuteOn, ConvertsOnTheWay) {
  const std::string pixels = folder.write("pixels.npy", npy("2, 2", {0, 1, 0, 2, 0, 3, 1, 0}));
  const auto convert = [&](const char* scale) {
    return run("ferry", {"permute", pixels, pixels, "--type", "float32", "--scale", scale,
                         "--offset", "-0.5", "--axis", "-1", "--device", device.id()});
  };
  EXPECT_SAYS(convert("1,2,3").err, "a list of 3, and axis 1 of 2 x 2 has 2");
  EXPECT_SAYS(convert("1/255").err, "--scale holds \"1/255\", which is no number");
  EXPECT_SAYS(convert("1, 0.5").out, "2 x 2 of float32");
  EXPECT_EQ(folder.read("pixels.npy"),
            test::npy("<f4", "2, 2", std::vector{0.5F, 2.5F, 0.5F, 127.5F}));
}

TEST_P(PermuteOn, WritesWhatNumPyWould) {
  const test::Finished finished = run("ferry", {"permute", in, folder.path("out"), "--axes",
                                                "2,0,1", "--device", device.id(), "--json", "-"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(folder.read("out"), after);
  const auto report = nlohmann::json::parse(finished.out);
  EXPECT_EQ(report["device"], device.id());
  EXPECT_EQ(report["output"]["shape"], (std::vector{11, 30, 7}));
}

class PermuteCommand : public testing::Test, protected Files {};

TEST_F(PermuteCommand, ReversesTheAxesByDefault) {
  EXPECT_SAYS(run("ferry", {"permute", in, folder.path("out")}).out, "11 x 7 x 30 of >i2");
  EXPECT_EQ(folder.read("out"),
            npy("11, 7, 30", test::permute_by_loop(data, {problem.shape, {2, 1, 0}, 2})));
}

TEST_F(PermuteCommand, ReplacesItsInputAndKeepsItPrivate) {
  fs::permissions(in, fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(run("ferry", {"permute", in, in, "--axes", "-1,0,1"}).status, 0);
  EXPECT_EQ(folder.read("an array.npy"), after);
  EXPECT_EQ(fs::status(in).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(PermuteCommand, SendsOnlyTheArrayToStandardOutput) {
  const auto shell = [&](const std::string& script) {
    return run("/bin/sh", {"-c", script, test::path_of("ferry"), in, folder.path("log")}).out;
  };
  EXPECT_EQ(shell(R"(cat "$1" | "$0" permute - - --axes 2,0,1 | cat)"), after);
  shell(R"(echo kept >"$2"; "$0" permute "$1" /dev/stdout --axes 2,0,1 >>"$2")");
  EXPECT_EQ(folder.read("log"), "kept\n" + after);
}

TEST_F(PermuteCommand, WritesThroughALinkToNothingButNotThroughALoop) {
  fs::create_symlink("target", folder.path("link"));
  EXPECT_EQ(run("ferry", {"permute", in, folder.path("link"), "--axes", "2,0,1"}).status, 0);
  EXPECT_EQ(folder.read("target"), after);
  fs::create_symlink("loop", folder.path("loop"));
  EXPECT_SAYS(run("ferry", {"permute", in, folder.path("loop")}).err, "symbolic links");
}

TEST_F(PermuteCommand, DoesNothingIfItsReportHasNoPlace) {
  const std::string out = folder.path("out");
  EXPECT_SAYS(run("ferry", {"permute", in, out, "--json", in}).err, "would replace");
  EXPECT_SAYS(run("ferry", {"permute", in, out, "--json", out}).err, "would replace");
  EXPECT_SAYS(run("ferry", {"run", in, "--json", in}).err, "would replace");
  EXPECT_SAYS(run("ferry", {"permute", in, in, "--json", folder.path("absent/report")}).err,
              "cannot write");
  EXPECT_THAT(folder.files(), testing::ElementsAre("an array.npy"));
  EXPECT_EQ(folder.read("an array.npy"), before);
}

TEST_F(PermuteCommand, NamesTheTypeAsCompareDoes) {
  for (const auto& [code, name] : {std::pair("<f4", "float32"), {">f4", ">f4"}, {"|S4", "|S4"}}) {
    const std::string file = folder.write("typed.npy", test::npy(code, "1,", std::vector{1.0F}));
    const test::Finished finished = run("ferry", {"permute", file, file, "--json", "-"});
    EXPECT_EQ(nlohmann::json::parse(finished.out)["dtype"], name);
  }
}

TEST_F(PermuteCommand, LeavesTheInputAloneWhenItFails) {
  const test::Finished refused = run("ferry", {"permute", in, in, "--axes", "0,1,1"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_SAYS(refused.err, "30 x 7 x 11", "axis 1 is repeated");
  const auto with_no_room = [&](const std::string& trap) {
    return run("/bin/sh", {"-c", trap + R"(ulimit -c 0; ulimit -f 2; exec "$0" permute "$1" "$1")",
                           test::path_of("ferry"), in});
  };
  EXPECT_SAYS(with_no_room("trap '' XFSZ; ").err, "cannot write", "File too large");
  EXPECT_THAT(folder.files(), testing::ElementsAre("an array.npy"));
  EXPECT_EQ(with_no_room("").status, 2);
  EXPECT_EQ(folder.read("an array.npy"), before);
}

}  // namespace
