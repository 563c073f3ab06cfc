// Random graphs take the same steps on a device and, as a twin, on the host.
#include <map>

#include "support/devices.hpp"
#include "support/shared_source.hpp"

#define FERRY_FUNCTION inline

namespace {

// clang-format off
// NOLINTBEGIN(modernize-avoid-c-arrays, modernize-use-auto, modernize-use-using, modernize-loop-convert)
SHARED_SOURCE(graph_source,
  struct Slice { FERRY_POINTER(ferry_u8) bytes; ferry_u32 count; };
  struct Node {
    ferry_u32 id, sum;
    FERRY_POINTER(struct Node) edges[2];
    struct Slice slices[2];
    FERRY_POINTER(const ferry_u16) table;
  };
  typedef FERRY_POINTER(struct Node) NodePointer;
  struct Graph { FERRY_POINTER(NodePointer) nodes; ferry_u32 count; };

  FERRY_FUNCTION void step(FERRY_GLOBAL struct Graph* graph, int relinks) {
    for (ferry_u32 n = 0; n < graph->count; ++n) {
      FERRY_GLOBAL struct Node* node = ferry_follow(struct Node, graph, ferry_follow(NodePointer, graph, graph->nodes)[n]);
      FERRY_GLOBAL struct Node* other = ferry_follow(struct Node, graph, node->edges[n % 2]);
      node->sum += ferry_follow(const ferry_u16, graph, node->table)[n % 4] + (other ? other->sum : 1U);
      const struct Slice slice = node->slices[node->sum % 2];
      for (ferry_u32 i = 0; i < slice.count; ++i) {
        node->sum = node->sum * 3 + ferry_follow(ferry_u8, graph, slice.bytes)[i]++;
      }
      if (!relinks || !other || node->sum % 4 != 0) continue;
      node->edges[0] = other->edges[1];
      other->edges[1] = ferry_link(graph, node);
      node->slices[node->sum % 2] = other->slices[1];
      other->slices[1] = slice;
    }
  }
);
// NOLINTEND(modernize-avoid-c-arrays, modernize-use-auto, modernize-use-using, modernize-loop-convert)
// clang-format on

}  // namespace

template <>
inline constexpr auto ferry::pointers<Slice> = describe(many(&Slice::bytes, &Slice::count));
template <>
inline constexpr auto ferry::pointers<Node> =
    describe(one(&Node::edges), inside(&Node::slices), many(&Node::table, 4));
template <>
inline constexpr auto ferry::pointers<Graph> = describe(many(&Graph::nodes, &Graph::count).each());

namespace {

/// Nodes in pools and alone, with cycles, nulls, and slices that share and overlap arrays.
class RandomGraph {
 public:
  RandomGraph(std::uint64_t seed, std::size_t count)
      : random_(seed), arrays_(1 + count / 2), table_(random_.numbers<std::uint16_t>(40)) {
    for (test::Bytes& array : arrays_)
      array = random_.bytes(random_.between(1, random_.between(0, 50) == 0 ? 5000 : 40));
    while (nodes_.size() < count) {
      for (Node& node : pools_.emplace_back(std::min(count - nodes_.size(), random_.between(1, 4))))
        nodes_.push_back(&node);
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::swap(nodes_[i], nodes_[random_.between(i, count - 1)]);
      *nodes_[i] = {static_cast<ferry_u32>(i),
                    0,
                    {any_node(), any_node()},
                    {any_slice(), any_slice()},
                    &table_[random_.between(0, 36)]};
    }
    graph = {nodes_.data(), static_cast<ferry_u32>(count)};
  }

  Node& node(std::size_t index) { return *nodes_[index]; }

  /// All its values, with each pointer as the place that it leads to.
  std::vector<std::size_t> summary() const {
    std::map<const std::uint8_t*, std::size_t> starts{{nullptr, 0}};
    std::vector<std::size_t> words;
    for (const test::Bytes& array : arrays_) {
      starts[array.data()] = words.size() + 1;
      words.insert(words.end(), array.begin(), array.end());
    }
    for (const Node* node : nodes_) {
      words.insert(words.end(), {node->id, node->sum, ferry::Size(node->table - table_.data())});
      for (const Node* edge : node->edges) words.push_back(edge ? edge->id + 1 : 0);
      for (const auto& [bytes, count] : node->slices) {
        const auto [start, place] = *std::prev(starts.upper_bound(bytes));
        words.insert(words.end(), {place + ferry::Size(bytes - start), count});
      }
    }
    return words;
  }

  Graph graph{};

 private:
  Node* any_node() {
    return random_.between(0, 4) == 0 ? nullptr : nodes_[random_.between(0, nodes_.size() - 1)];
  }
  Slice any_slice() {
    if (random_.between(0, 9) == 0) return {};
    test::Bytes& array = arrays_[random_.between(0, arrays_.size() - 1)];
    const std::size_t begin = random_.between(0, array.size());
    return {array.data() + begin, static_cast<ferry_u32>(random_.between(0, array.size() - begin))};
  }

  test::Random random_;
  std::vector<test::Bytes> arrays_;
  std::vector<std::uint16_t> table_;
  std::vector<std::vector<Node>> pools_;
  std::vector<Node*> nodes_;
};

ON_EVERY_DEVICE(MirrorProperty, test::WithSomeKernels);

TEST_P(MirrorProperty, ARandomGraphComesBackAsItWasPushed) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    RandomGraph tested(seed, seed == 0 ? 60'000 : random.between(1, 300));
    ferry::Mirror mirror(device, tested.graph);
    step(&tested.graph, 0);
    std::swap(tested.node(0).slices[0], tested.node(tested.graph.count / 2).slices[1]);
    mirror.push();
    const std::vector<std::size_t> pushed = tested.summary();
    step(&tested.graph, 0);
    mirror.pull();
    ASSERT_TRUE(test::same(tested.summary(), pushed)) << "seed " << seed;
  }
}

TEST_P(MirrorProperty, ARandomGraphEndsAsItsTwinOnTheHostDoes) {
  const ferry::Kernel kernel = compile(std::string(graph_source) + R"(
    FERRY_KERNEL void k(FERRY_GLOBAL struct Graph* graph, int relinks) { step(graph, relinks); })");
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const std::size_t count = seed < 2 ? 60'000 : random.between(1, seed % 4 == 0 ? 2000 : 30);
    RandomGraph tested(seed, count);
    RandomGraph twin(seed, count);
    ferry::Mirror mirror(device, tested.graph);
    for (int round = 0; round < 3; ++round) {
      kernel.launch(ferry::Grid::of(1, 1), mirror, round);
      step(&twin.graph, round);
      const std::size_t a = random.between(0, count - 1);
      const std::size_t b = random.between(0, count - 1);
      mirror.pull(tested.node(a).sum);
      ASSERT_EQ(tested.node(a).sum, twin.node(a).sum) << "seed " << seed;
      tested.node(b).sum = twin.node(b).sum = 5;
      mirror.push(tested.node(b).sum);
      mirror.pull();
      ASSERT_TRUE(test::same(tested.summary(), twin.summary()))
          << "seed " << seed << ", round " << round;
      for (RandomGraph* each : {&tested, &twin}) {
        std::swap(each->node(a).slices[0], each->node(b).slices[1]);
        each->node(a).edges[1] = &each->node(b);
      }
      mirror.push();
    }
  }
}

}  // namespace
