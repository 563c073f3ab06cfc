// The checker, on the kernels that the library runs on `sim`.
#include "support/devices.hpp"

struct TwoArrays {
  float* first;
  float* second;
  int count;
};
template <>
inline constexpr auto ferry::pointers<TwoArrays> = describe(
    many(&TwoArrays::first, &TwoArrays::count), many(&TwoArrays::second, &TwoArrays::count));

namespace {

using ferry::Grid;

class Sim : public testing::Test {
 protected:
  ferry::Kernel compile(const std::string& source) const {
    return device.compile(source).kernel("k");
  }

  const ferry::Device device = test::open_for_good("sim");
  test::Random random{2026};
};

TEST_F(Sim, ThrowsAFindingAtTheNextWaitAndStaysUsable) {
  const ferry::Kernel kernel = compile("__global__ void k(int* out) {\nout[threadIdx.x] = 1; }");
  ferry::Buffer<int> out = device.allocate<int>(32);
  kernel.launch(Grid::of(1, 33), out);
  EXPECT_FAILS(device.wait(), fault, "source:2: error: out-of-bounds", "thread (32, 0, 0)");
  kernel.launch(Grid::of(1, 32), out);
  EXPECT_EQ(out.download(), std::vector(32, 1));
}

TEST_F(Sim, ThrowsAFindingOnceAtAnyWaitThatFollowsIt) {
  const ferry::Kernel kernel = compile("__global__ void k(int* out) { out[1] = 1; }");
  ferry::Buffer<int> out = device.allocate<int>(1);
  const ferry::Queue queue = device.create_queue();
  const ferry::Event before = queue.record();
  kernel.launch(queue, Grid::of(1, 1), out);
  EXPECT_NO_THROW(before.wait());
  EXPECT_FAILS(queue.record().wait(), fault, "out-of-bounds");
  EXPECT_NO_THROW(device.wait());
  kernel.launch(device.create_queue(), Grid::of(1, 1), out);
  EXPECT_FAILS(device.wait(), fault, "out-of-bounds");

  const auto end_of_a_fault = [&] {
    const ferry::Queue gone = device.create_queue();
    kernel.launch(gone, Grid::of(1, 1), out);
    return gone.record();
  };
  EXPECT_FAILS(end_of_a_fault().wait(), fault, "out-of-bounds");
  kernel.launch(queue, Grid::of(1, 1), out);
  device.default_queue().wait_for(queue.record());
  EXPECT_FAILS(device.default_queue().wait(), fault, "out-of-bounds");
  EXPECT_NO_THROW(device.wait());
}

constexpr const char* three_overruns = R"(__global__ void k(int* out, int line) {
    if (line == 2) out[1] = 1;
    if (line == 3) out[2] = 1;
    if (line == 4) out[3] = 1; })";

TEST_F(Sim, ThrowsAllTheFindingsThatCameBeforeAWait) {
  const ferry::Kernel kernel = compile(three_overruns);
  ferry::Buffer<int> out = device.allocate<int>(1);
  const ferry::Queue queue = device.create_queue();
  kernel.launch(Grid::of(1, 1), out, 2);
  kernel.launch(Grid::of(1, 1), out, 3);
  kernel.launch(queue, Grid::of(1, 1), out, 4);
  EXPECT_FAILS(device.wait(), fault, "source:2: error", "source:3: error", "source:4: error");
  EXPECT_NO_THROW(device.wait());
}

using SimDeathTest = Sim;

TEST_F(SimDeathTest, PrintsAFindingThatNothingHasWaitedForAtExit) {
  ferry::Buffer<int> out = device.allocate<int>(1);
  const auto exit_at_once = [&] {
    compile(three_overruns).launch(Grid::of(1, 1), out, 3);
    std::exit(0);
  };
  EXPECT_EXIT(exit_at_once(), testing::ExitedWithCode(0), "nothing has waited.*source:3: error");
}

TEST_F(Sim, LetsAFreshBufferBeMappedAndFilled) {
  ferry::Buffer<int> buffer = device.allocate<int>(4);
  std::ranges::fill(buffer.map(), 3);
  EXPECT_EQ(buffer.download(), std::vector(4, 3));
}

TEST_F(Sim, FindsWhatWasNeverWritten) {
  const ferry::Kernel kernel =
      compile("__global__ void k(int* out, const int* in) {\nout[threadIdx.x] = *in | 1; }");
  ferry::Buffer<int> in = device.allocate<int>(1);
  ferry::Buffer<int> out = device.allocate<int>(64);
  kernel.launch(Grid::of(1, 32), out, in);
  EXPECT_FAILS(device.wait(), fault, "source:2: error: uninitialized-read", "`in`");
  in.fill(5);
  kernel.launch(Grid::of(1, 32), out, in);
  EXPECT_EQ(out.view(0, 32).download(), std::vector(32, 5));
  EXPECT_FAILS(out.download(), fault, "unwritten-output", "only 32 of the 64");
}

TEST_F(Sim, HoldsAKernelToItsView) {
  const ferry::Kernel kernel = compile("__global__ void k(int* out) {\nout[threadIdx.x] = 1; }");
  ferry::Buffer<int> out = device.allocate<int>(64);
  kernel.launch(Grid::of(1, 32), out.view(8, 32));
  EXPECT_NO_THROW(device.wait());
  kernel.launch(Grid::of(1, 33), out.view(8, 32));
  EXPECT_FAILS(device.wait(), fault, "source:2: error: out-of-bounds",
               "element 32 of `out`, which has 32");
}

TEST_F(Sim, HoldsAKernelToEachOfAMirrorsArrays) {
  const ferry::Kernel kernel = compile(R"(struct TwoArrays { float *first, *second; int count; };
      __global__ void k(TwoArrays* both, int index) { both->first[index] = 1; })");
  std::vector<float> first(64);
  std::vector<float> second(64);
  TwoArrays both{first.data(), second.data(), 64};
  const ferry::Mirror mirror(device, both);
  kernel.launch(Grid::of(1, 1), mirror, 63);
  EXPECT_NO_THROW(device.wait());
  for (const int index : {64, 100}) {
    kernel.launch(Grid::of(1, 1), mirror, index);
    EXPECT_FAILS(device.wait(), fault, "source:2: error: out-of-bounds");
  }
}

TEST_F(Sim, ExplainsAnOverrunOfAMirrorsLastArray) {
  const ferry::Kernel kernel = compile(R"(struct TwoArrays { float *first, *second; int count; };
      __global__ void k(TwoArrays* both) { both->first[5] = 1; })");
  std::vector<float> values(5);
  TwoArrays both{values.data(), values.data(), 5};
  const ferry::Mirror mirror(device, both);
  kernel.launch(Grid::of(1, 1), mirror);
  EXPECT_FAILS(device.wait(), fault, "4 bytes at offset 20 of one of a Mirror's arrays");
}

TEST_F(Sim, NamesTheKernelThatLeftGapsInAnOperationsInput) {
  const ferry::Kernel kernel =
      compile("__global__ void k(float* out) { if (threadIdx.x != 7) out[threadIdx.x] = 1; }");
  ferry::Buffer<float> out = device.allocate<float>(64);
  kernel.launch(Grid::of(1, 64), out);
  EXPECT_FAILS(ferry::sum(out), fault, "63 of its 64", "source:1");
}

TEST_F(Sim, FindsARaceBetweenQueuesUnlessAnEventLiesBetween) {
  const ferry::Kernel kernel = compile("__global__ void k(int* count) { *count += 1; }");
  ferry::Buffer<int> count = device.upload(std::vector{0});
  const ferry::Queue first = device.create_queue();
  const ferry::Queue second = device.create_queue();
  kernel.launch(first, Grid::of(1, 1), count);
  second.wait_for(first.record());
  kernel.launch(second, Grid::of(1, 1), count);
  EXPECT_NO_THROW(device.wait());
  kernel.launch(first, Grid::of(1, 1), count);
  kernel.launch(second, Grid::of(1, 1), count);
  EXPECT_FAILS(device.wait(), fault, "error: race");
}

TEST_F(Sim, FindsADivergentBarrier) {
  compile(
      "__global__ void k(int* out) {\nif (threadIdx.x < 8) __syncthreads();\n__syncthreads(); }")
      .launch(Grid::of(1, 64), nullptr);
  EXPECT_FAILS(device.wait(), fault, "barrier-divergence");
}

// A kernel plays a random script, and comparing each pair of its accesses gives the right answer.
enum Action { none, read, write, atomic };
enum Sync { nothing, warp, block };

struct Step {
  int action;
  int offset;
  int bytes;
};

constexpr const char* player = R"(
    struct Step { int action, offset, bytes; };
    template <class T> __device__ void touch(int action, char* at) {
      if (action == 1) { T seen = *(T*)at; (void)seen; }
      if (action == 2) *(T*)at = 0x01010101u * (blockIdx.x * 64 + threadIdx.x + 1);
    }
    __global__ void k(int* global, int is_shared, const Step* steps, const int* syncs, int rounds) {
      __shared__ int tile[4];
      if (threadIdx.x < 4) tile[threadIdx.x] = 0;
      __syncthreads();
      for (int round = 0; round < rounds; ++round) {
        const Step step = steps[(round * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x];
        char* const at = (char*)(is_shared ? tile : global) + step.offset;
        if (step.action == 3) atomicAdd((int*)at, 1);
        if (step.bytes == 1) touch<char>(step.action, at);
        if (step.bytes == 2) touch<short>(step.action, at);
        if (step.bytes == 4) touch<int>(step.action, at);
        if (syncs[round] == 1) __syncwarp();
        if (syncs[round] == 2) __syncthreads();
      }
    })";

struct Script {
  static constexpr std::size_t rounds = 4;
  static constexpr std::size_t blocks = 2;
  static constexpr std::size_t threads = 64;

  explicit Script(test::Random& random) : is_shared(random.between(0, 1) == 1) {
    for (int& sync : syncs) sync = static_cast<int>(random.between(nothing, block));
    for (std::size_t i = random.between(2, 7); i > 0; --i) {
      // Few threads, so that one often comes twice, and mostly of one block.
      const std::size_t thread =
          random.between(0, 3) * 16 + (random.between(0, 7) == 0 ? threads : 0);
      const std::size_t at = random.between(0, rounds - 1) * blocks * threads + thread;
      const int action = std::array{read, read, write, atomic}[random.between(0, 3)];
      const std::size_t bytes = action == atomic ? 4 : std::size_t{1} << random.between(0, 2);
      steps[at] = {action, static_cast<int>(random.between(0, 7) / bytes * bytes),
                   static_cast<int>(bytes)};
      used.push_back(at);
    }
  }

  bool are_ordered(std::size_t first, std::size_t second) const {
    const std::size_t one = first % (blocks * threads);
    const std::size_t other = second % (blocks * threads);
    if (one == other) return true;
    if (one / threads != other / threads) return is_shared;
    for (std::size_t round = first / (blocks * threads); round < second / (blocks * threads);
         ++round) {
      if (syncs[round] == block || (syncs[round] == warp && one / 32 == other / 32)) return true;
    }
    return false;
  }

  bool has_race() const {
    for (const std::size_t first : used) {
      for (const std::size_t second : used) {
        const Step& a = steps[first];
        const Step& b = steps[second];
        const bool overlap = a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
        const bool conflict = a.action != b.action || a.action == write;
        if (first < second && overlap && conflict && !are_ordered(first, second)) return true;
      }
    }
    return false;
  }

  bool is_shared;
  std::vector<Step> steps = std::vector<Step>(rounds * blocks * threads);
  std::vector<int> syncs = std::vector<int>(rounds);
  std::vector<std::size_t> used;
};

TEST_F(Sim, FindsARaceExactlyWhenThereIsOne) {
  const ferry::Kernel kernel = compile(player);
  ferry::Buffer<int> words = device.upload(std::vector<int>(4));
  constexpr int trials = 2000;
  int racy = 0;
  for (int trial = 0; trial < trials; ++trial) {
    SCOPED_TRACE(trial);
    const Script script(random);
    kernel.launch(Grid::of(Script::blocks, Script::threads), words, int{script.is_shared},
                  device.upload(script.steps), device.upload(script.syncs), Script::rounds);
    if (script.has_race()) {
      ++racy;
      EXPECT_FAILS(device.wait(), fault, "error: race");
    } else {
      EXPECT_NO_THROW(device.wait());
    }
  }
  EXPECT_THAT(racy, testing::AllOf(testing::Gt(trials / 4), testing::Lt(trials * 3 / 4)));
}

}  // namespace
