#include <png.h>

#include <cmath>

#include "cli/arrays.hpp"
#include "cli/project.hpp"
#include "support/data.hpp"

namespace {

using Floats = std::vector<float>;
using nlohmann::json;
using test::npy;

class CompareCommand : public testing::Test, protected test::Project {
 protected:
  test::Ran compare(const std::string& got, const std::string& want,
                    test::Words options = {}) const {
    write("got.npy", got);
    write("want.npy", want);
    options.insert(options.begin(), {"got.npy", "want.npy"});
    return with_report("compare", options);
  }

  const Floats six{1, 2, 3, 4, 5, 6};
  const std::string matrix = npy("<f4", "2, 3", six);
};

TEST_F(CompareCommand, ReportsAMatchAndAMismatch) {
  const test::Ran same = compare(matrix, matrix);
  EXPECT_EQ(same.status, 0);
  EXPECT_EQ(same.out, "all 6 elements match\n");
  EXPECT_TRUE(same.report["match"] == true && same.report["cause"].is_null());

  const test::Ran other = compare(npy("<f4", "2, 3", Floats{1, 2, 3, 4, NAN, INFINITY}), matrix);
  EXPECT_EQ(other.status, 1);
  EXPECT_EQ(other.report["match"], false);
  EXPECT_EQ(other.report["cause"], "not-finite");
  EXPECT_EQ(other.report["mismatches"], 2);
  EXPECT_EQ(other.report["first"],
            json::parse(R"({"index": 4, "coordinates": [1, 1], "got": "nan", "want": 5})"));
  EXPECT_EQ(other.report["region"], json::parse("[[1, 1], [1, 2]]"));
}

TEST_F(CompareCommand, TakesAnArrayHoweverItWasSaved) {
  EXPECT_EQ(compare(npy("<f4", "2, 3", Floats{1, 4, 2, 5, 3, 6}, true), matrix).status, 0);
  EXPECT_EQ(compare(npy(">i2", "2, 3", std::vector<short>{256, 512, 768, 1024, 1280, 1536}), matrix)
                .status,
            0);
  const std::vector<ferry::BFloat16> narrow(six.begin(), six.end());
  EXPECT_EQ(compare(matrix, npy("<V2", "2, 3", narrow)).status, 0);
  EXPECT_EQ(compare(npy("<u2", "2, 3", narrow), matrix, {"--type", "bfloat16"}).status, 0);
  EXPECT_EQ(compare(npy("<f8", "", std::vector{0.5}), npy("<f8", "", std::vector{0.25})).status, 1);
  EXPECT_EQ(compare(npy("<f4", "0, 3", Floats()), npy("<f4", "0, 3", Floats())).status, 0);
  write("raw.bin", test::bytes_of(six));
  write("want.npy", matrix);
  EXPECT_EQ(
      with_report("compare", {"raw.bin", "want.npy", "--type", "float", "--shape", "2x3"}).status,
      0);
}

TEST_F(CompareCommand, HoldsMixedTypesToTheCoarserAndLosesNothing) {
  const std::string third = npy("<f4", "1,", Floats{1.0F / 3});
  EXPECT_EQ(compare(third, npy("<f8", "1,", std::vector{1.0 / 3})).status, 0);
  EXPECT_EQ(compare(npy("<f8", "1,", std::vector{1.0 / 3}), third).status, 0);
  EXPECT_EQ(
      compare(npy("<f2", "1,", std::vector<short>{0}), npy("<f4", "1,", Floats{1e-9F})).status, 1);
  EXPECT_EQ(compare(npy("|u1", "1,", test::Bytes{44}), npy("<i4", "1,", std::vector{300})).status,
            1);
  EXPECT_EQ(compare(npy("<i4", "1,", std::vector{2}), npy("<f4", "1,", Floats{2.25F})).status, 1);
}

TEST_F(CompareCommand, SaysWhyShapesDiffer) {
  const test::Ran flat = compare(npy("<f4", "6,", six), matrix);
  EXPECT_EQ(flat.status, 1);
  EXPECT_SAYS(flat.out, "got 6, want 2 x 3", "the same elements are in the same order");
  EXPECT_EQ(compare(npy("<f4", "3, 2", Floats{1, 4, 2, 5, 3, 6}), matrix).report["cause"],
            "transposed");
  EXPECT_SAYS(compare(npy("<f4", "2, 2", Floats(4)), matrix).out, "2 elements too few");
}

TEST_F(CompareCommand, HasFourModesOfTolerance) {
  const auto status = [&](const test::Words& options) {
    return compare(npy("<f4", "1,", Floats{1024 + 0x3p-13F}), npy("<f4", "1,", Floats{1024}),
                   options)
        .status;
  };
  EXPECT_EQ(status({}), 0);
  EXPECT_EQ(status({"--exact"}), 1);
  EXPECT_TRUE(status({"--ulp", "3"}) == 0 && status({"--ulp", "2"}) == 1);
  EXPECT_TRUE(status({"--rtol", "4e-7"}) == 0 && status({"--rtol", "3e-7"}) == 1);
  EXPECT_TRUE(status({"--atol", "4e-4"}) == 0 && status({"--atol", "3e-4"}) == 1);
  EXPECT_TRUE(status({"--ulp", "-1"}) == 2 && status({"--exact", "--atol", "1"}) == 2);
}

TEST_F(CompareCommand, SaysHowManyItExcusesWithAnyRelativeTolerance) {
  Floats want = test::Random(1).numbers<float>(100);
  Floats got = want;
  for (float& value : got) value = std::nextafter(value, 0.0F);
  want[7] = 100;
  got[7] = 100.1F;
  const auto ran = [&](const test::Words& options) {
    return compare(npy("<f4", "100,", got), npy("<f4", "100,", want), options);
  };
  EXPECT_SAYS(ran({}).out, "all 100 elements match", "1 element excused");
  EXPECT_EQ(ran({}).report["excused"], 1);
  EXPECT_EQ(ran({"--rtol", "1e-4"}).report["excused"], 1);
  EXPECT_EQ(ran({"--rtol", "1e-2"}).report["excused"], 0);
  EXPECT_EQ(ran({"--exact"}).report["mismatches"], 100);
  EXPECT_EQ(ran({"--exact"}).report["cause"], "rounding");
}

TEST_F(CompareCommand, RefusesWhatItCannotReadAndReplacesNoInput) {
  for (const std::string& bad :
       {std::string("1,2,3\n"), matrix.substr(0, 140), npy("<U1", "6,", six)}) {
    const test::Ran ran = compare(bad, matrix);
    EXPECT_EQ(ran.status, 2);
    EXPECT_SAYS(ran.err, "got.npy");
  }
  EXPECT_SAYS(compare(matrix, matrix, {"--picture", "./want.npy"}).err, "would replace want.npy");
  EXPECT_EQ(read("want.npy"), matrix);
  for (const char* output : {"-", "/dev/stdout"})
    EXPECT_SAYS(compare(matrix, matrix, {"--picture", output}).err, "holds the command's text");
}

TEST_F(CompareCommand, LeavesNoOldReportAfterAWrongOption) {
  write("a.npy", matrix);
  const test::Words words{"compare", "a.npy", "a.npy", "--json", "report"};
  for (const char* wrong : {"--rtol=1e-3x", "--unknown", "--ulps"}) {
    ASSERT_EQ(execute("ferry", words).status, 0);
    test::Words mistaken = words;
    mistaken.emplace_back(wrong);
    EXPECT_EQ(execute("ferry", mistaken).status, 2);
    const json report = json::parse(read("report"));
    EXPECT_TRUE(report.contains("error") && !report.contains("match")) << wrong;
  }
  EXPECT_EQ(execute("ferry", {"compare", "--json", "a.npy", "a.npy"}).status, 2);
  EXPECT_SAYS(compare(matrix, matrix, {"--picture", "a.npy"}).err, "which is an array");
  EXPECT_EQ(read("a.npy"), matrix);
  for (const char* forgotten : {"--kernel", "--save", "--reference", "-I"}) {
    ASSERT_EQ(execute("ferry", words).status, 0);
    EXPECT_SAYS(execute("ferry", {"launch", "k.cu", forgotten, "--json", "report"}).err,
                "its value is missing");
    EXPECT_TRUE(json::parse(read("report")).contains("error")) << forgotten;
  }
  write("input.json", "mine");
  EXPECT_EQ(
      execute("ferry", {"launch", "k.cu", "a=input.json", "--json", "input.json", "--seed", "x"})
          .status,
      2);
  EXPECT_EQ(read("input.json"), "mine");
}

TEST_F(CompareCommand, DrawsOneWrongElementAmongSixteenMillion) {
  test::Bytes values(std::size_t{4096} * 4096, 7);
  const std::string want = npy("|u1", "4096, 4096", values);
  values[std::size_t{1029} * 4096 + 3075] = 9;
  ASSERT_EQ(compare(npy("|u1", "4096, 4096", values), want, {"--picture", "out.png"}).status, 1);

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  ASSERT_NE(png_image_begin_read_from_file(&image, path("out.png").c_str()), 0);
  image.format = PNG_FORMAT_RGB;
  std::vector<std::array<std::uint8_t, 3>> pixels(std::size_t{image.width} * image.height);
  ASSERT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  const auto is_red = [](const auto& pixel) { return pixel[0] > 200 && pixel[1] < 100; };
  EXPECT_EQ(std::ranges::count_if(pixels, is_red), 49);
  // In the third panel, three quarters across and a quarter down.
  const auto first = static_cast<double>(std::ranges::find_if(pixels, is_red) - pixels.begin());
  EXPECT_NEAR(std::fmod(first, image.width) / image.width, 2.75 / 3, 0.02);
  EXPECT_NEAR(first / image.width / image.height, 0.28, 0.03);
}

}  // namespace
