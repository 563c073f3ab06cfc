// The verdicts and the causes that real kernels get, with a bug and without.
#include <map>
#include <random>
#include <set>

#include "cli/arrays.hpp"
#include "cli/planted_bugs.hpp"
#include "cli/project.hpp"
#include "support/data.hpp"

namespace {

using test::Data;
using test::Sizes;

constexpr std::size_t block_threads = 64;

/// A kernel of tests/planted, with inputs for one set of sizes and the result that it should give.
class Workload {
 public:
  Workload(const std::string& kernel, Data data, Sizes sizes, std::uint64_t seed)
      : kernel_(kernel), sizes_(sizes) {
    const auto m = static_cast<std::size_t>(sizes.m);
    const auto n = static_cast<std::size_t>(sizes.n);
    const auto k = static_cast<std::size_t>(sizes.k);
    std::array<std::size_t, 3> lengths{m * n, n, std::max(m, n)};
    shape = {m, n};
    if (is_among({"convolve", "pool", "to_planes"})) {
      file = SOURCE_DIR "/tests/planted/images.cu";
      shape = {k, m, n};
      lengths = {4 * k * m * n, 9 * k, 1};
    } else if (is_among({"matmul", "linear", "scores", "gelu"})) {
      file = SOURCE_DIR "/tests/planted/products.cu";
      lengths = {m * std::max(n, k), k * n, std::max(m, n)};
    } else {
      file = SOURCE_DIR "/tests/planted/rows.cu";
      if (is_among({"row_mean", "column_max"})) shape = {kernel == "row_mean" ? m : n};
    }
    blocks = blocks_for_each_element();
    if (kernel == "matmul") blocks = (m + 7) / 8 * ((n + 7) / 8);
    if (is_among({"softmax", "layer_norm", "rms_norm", "row_mean", "scan"})) blocks = m;

    std::mt19937_64 random(seed);
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = draw(data, lengths[i], random);
    want = run(kernel + "_reference", blocks_for_each_element());
  }

  std::vector<float> correct_result() const { return run(kernel_, blocks); }

  std::string file;
  ferry::Shape shape;
  std::size_t blocks;
  std::array<std::vector<float>, 3> inputs;
  std::vector<float> want;

 private:
  bool is_among(const std::set<std::string>& names) const { return names.contains(kernel_); }

  std::size_t blocks_for_each_element() const {
    return (element_count(shape) + block_threads - 1) / block_threads;
  }

  static std::vector<float> draw(Data data, std::size_t count, std::mt19937_64& random) {
    std::normal_distribution<float> normal(data == Data::negative ? -200 : 0,
                                           data == Data::faint  ? 0.01F
                                           : data == Data::wide ? 40
                                                                : 1);
    std::vector<float> values(count);
    for (float& value : values) {
      value = data == Data::bytes     ? static_cast<float>(random() % 256)
              : data == Data::uniform ? static_cast<float>(random() >> 40) * 0x1p-24F
                                      : normal(random);
    }
    return values;
  }

  std::vector<float> run(const std::string& name, std::size_t block_count) const {
    static const ferry::Device device = ferry::Device::open("cpu");
    static std::map<std::string, ferry::Program> programs;
    if (!programs.contains(file)) programs.emplace(file, device.compile_file(file));
    ferry::Buffer<float> out = device.allocate<float>(element_count(shape));
    const ferry::Buffer<float> a = device.upload(inputs[0]);
    const ferry::Buffer<float> b = device.upload(inputs[1]);
    const ferry::Buffer<float> c = device.upload(inputs[2]);
    programs.at(file).kernel(name).launch(ferry::Grid::of(block_count, block_threads), a, b, c, out,
                                          sizes_.m, sizes_.n, sizes_.k,
                                          static_cast<int>(Bug::none));
    return out.download();
  }

  std::string kernel_;
  Sizes sizes_;
};

class Planted : public testing::Test, protected test::Project {
 protected:
  /// What `ferry launch` reports of the bug, for an output of this shape.
  test::Ran launch(const test::PlantedBug& planted, const Workload& workload,
                   const ferry::Shape& shape) const {
    std::string extents;
    for (const std::size_t extent : shape)
      extents += (extents.empty() ? "" : "x") + std::to_string(extent);
    write("a", test::bytes_of(workload.inputs[0]));
    write("b", test::bytes_of(workload.inputs[1]));
    write("c", test::bytes_of(workload.inputs[2]));
    write("want", test::bytes_of(workload.want));
    const auto [m, n, k] = planted.sizes;
    using std::to_string;
    return with_report(
        "launch", {workload.file, "--kernel=" + planted.kernel, "--device=cpu", "--repeat=1",
                   "--grid=" + to_string(workload.blocks), "--block=" + to_string(block_threads),
                   "a=a", "b=b", "c=c", "out=out:" + extents, "m=" + to_string(m),
                   "n=" + to_string(n), "k=" + to_string(k),
                   "bug=" + to_string(static_cast<int>(planted.bug)), "--expect=out=want"});
  }

  /// Fails for a match or a false cause.
  static bool gets_true_cause(const test::PlantedBug& planted, const test::Ran& ran) {
    SCOPED_TRACE(planted.kernel + " with " + planted.name + "\n" + ran.out + ran.err);
    const nlohmann::json cause = ran.report.value("cause", nlohmann::json());
    if (cause == "unknown") return false;
    EXPECT_THAT(planted.true_causes, testing::Contains(cause.is_null() ? "a match" : cause));
    return true;
  }

  /// Returns the share of the bugs that get a true cause.
  double try_all_bugs(bool knows_shape) const {
    const std::vector<test::PlantedBug>& bugs = test::planted_bugs();
    EXPECT_GE(bugs.size(), 60U);
    std::size_t explained = 0;
    for (std::uint64_t seed = 0; const test::PlantedBug& planted : bugs) {
      const Workload workload(planted.kernel, planted.data, planted.sizes, ++seed);
      const ferry::Shape shape = knows_shape ? workload.shape : ferry::Shape{workload.want.size()};
      explained += gets_true_cause(planted, launch(planted, workload, shape));
    }
    std::cout << "Of " << bugs.size() << " bugs, " << explained << " get a true cause.\n";
    return static_cast<double>(explained) / static_cast<double>(bugs.size());
  }
};

TEST_F(Planted, BugsFailAndGetNoFalseCause) { EXPECT_GE(try_all_bugs(true), 2.0 / 3); }

TEST_F(Planted, BugsFailAndGetNoFalseCauseWithNoShape) { EXPECT_GE(try_all_bugs(false), 0.5); }

TEST_F(Planted, CorrectTwinsMatchOverManyShapes) {
  test::Random random(17);
  std::set<std::pair<std::string, Data>> seen;
  for (const test::PlantedBug& planted : test::planted_bugs()) {
    if (!seen.emplace(planted.kernel, planted.data).second) continue;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      const auto up_to = [&](int most) {
        return static_cast<int>(random.between(1, static_cast<std::size_t>(most)));
      };
      const auto [m, n, k] = planted.sizes;
      const Sizes sizes = seed == 0 ? planted.sizes : Sizes{up_to(m), up_to(n), up_to(2 * k)};
      const Workload workload(planted.kernel, planted.data, sizes, seed);
      const std::vector<float> got = workload.correct_result();
      SCOPED_TRACE(testing::Message() << planted.kernel << ", seed " << seed << ", m " << sizes.m
                                      << ", n " << sizes.n << ", k " << sizes.k);
      EXPECT_THAT(got, ferry::matches(workload.want, workload.shape));
      EXPECT_THAT(got, ferry::matches(workload.want));
    }
  }
}

}  // namespace
