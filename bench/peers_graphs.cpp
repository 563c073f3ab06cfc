// A Mirror's round trip (up, one kernel, back) beside the same written by hand, by the host's
// clock.
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>

#include "cuda_kernels.hpp"
#include "harness.hpp"

namespace {

struct Row {
  float* values;
  int count;
};

struct Node {
  Node* children[2];  // NOLINT(modernize-avoid-c-arrays): as the kernel has it.
  int key;
  int visits;
};

}  // namespace

template <>
inline constexpr auto ferry::pointers<Row> = describe(many(&Row::values, &Row::count));
template <>
inline constexpr auto ferry::pointers<Node> = describe(one(&Node::children));

namespace peers {
namespace {

constexpr auto source = R"(
  struct Row { float* values; int count; };
  __global__ void bump(Row* rows, int count) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= count) return;
    for (int i = threadIdx.x % 32; i < rows[row].count; i += 32) rows[row].values[i] += 1;
  }

  struct Node { Node* children[2]; int key, visits; };
  __global__ void search(Node* node, const int* keys, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    while (node->key != keys[i]) node = node->children[keys[i] > node->key];
    ++node->visits;
  })";

/// Rows of 1 to 64 floats, each an allocation of its own.
struct Jagged {
  explicit Jagged(std::size_t count) : storage(count) {
    std::minstd_rand random(1);
    for (Floats& row : storage) {
      row.resize(1 + random() % 64);
      for (float& value : row) value = static_cast<float>(random() % 1'000'000);
      rows.push_back({row.data(), static_cast<int>(row.size())});
    }
    at_first = flattened();
  }

  Floats flattened() const {
    Floats all;
    for (const Row& row : rows) all.insert(all.end(), row.values, row.values + row.count);
    return all;
  }
  ferry::Report verify() const {
    Floats want = at_first;
    for (float& value : want) value += static_cast<float>(trips);
    return ferry::compare(flattened(), want, ferry::Tolerance::exact());
  }

  std::vector<Floats> storage;
  std::vector<Row> rows;
  Floats at_first;
  int trips = 0;
};

std::size_t bytes_of(const Row& row) { return ferry::Size(row.count) * sizeof(float); }

void bump(const ferry::Kernel& kernel, auto& rows, std::size_t count) {
  kernel.launch(ferry::Grid::covering(32 * count), rows, count);
}

void trip_row_by_row(const ferry::Device& device, const ferry::Kernel& kernel,
                     const std::vector<Row>& rows) {
  std::vector<Row> on_device = rows;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    check(cudaMalloc(reinterpret_cast<void**>(&on_device[i].values), bytes_of(rows[i])),
          "cudaMalloc");
    check(
        cudaMemcpy(on_device[i].values, rows[i].values, bytes_of(rows[i]), cudaMemcpyHostToDevice),
        "cudaMemcpy");
  }
  ferry::Buffer<Row> table = device.upload(on_device);
  bump(kernel, table, rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    check(
        cudaMemcpy(rows[i].values, on_device[i].values, bytes_of(rows[i]), cudaMemcpyDeviceToHost),
        "cudaMemcpy");
    check(cudaFree(on_device[i].values), "cudaFree");
  }
}

/// The table and the rows end to end, in pinned and device memory that is ready.
class HandPacker {
 public:
  HandPacker(const ferry::Device& device, std::size_t rows, std::size_t floats)
      : table_bytes_(rows * sizeof(Row)),
        pinned_(device.allocate_pinned<std::byte>(table_bytes_ + floats * sizeof(float))),
        packed_(device.allocate<std::byte>(pinned_.size())) {}

  void trip(const ferry::Kernel& kernel, const std::vector<Row>& rows) {
    std::byte* const base = ferry::cuda::pointer(packed_);
    auto* entry = reinterpret_cast<Row*>(pinned_.data());
    for (std::size_t at = table_bytes_; const Row& row : rows) {
      *entry++ = {reinterpret_cast<float*>(base + at), row.count};
      std::memcpy(&pinned_[at], row.values, bytes_of(row));
      at += bytes_of(row);
    }
    packed_.upload(pinned_);
    const auto table = packed_.view(0, table_bytes_).as<Row>();
    bump(kernel, table, rows.size());
    packed_.view(table_bytes_, packed_.size() - table_bytes_)
        .download(std::span(pinned_).subspan(table_bytes_));
    for (std::size_t at = table_bytes_; const Row& row : rows) {
      std::memcpy(row.values, &pinned_[at], bytes_of(row));
      at += bytes_of(row);
    }
  }

 private:
  std::size_t table_bytes_;
  ferry::Pinned<std::byte> pinned_;
  ferry::Buffer<std::byte> packed_;
};

double heap_megabytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

void race_rows(const ferry::Device& device, const ferry::Kernel& kernel, std::size_t count,
               bool with_row_by_row) {
  const auto contender = [](const char* name, Jagged& data, auto trip) -> Contender {
    return {name, [&data, trip](std::size_t) { trip(data.rows), ++data.trips; },
            [&] { return data.verify(); }};
  };
  Jagged live(count);
  Jagged fresh(count);
  Jagged by_hand(count);
  const double heap_before = heap_megabytes();
  ferry::Mirror mirror(device, live.rows);
  mirror.pull();
  std::printf("%zu rows: %.1f MB of floats, %.1f MB on the device, %.1f MB on the host's heap\n",
              count, static_cast<double>(live.at_first.size()) * 4 / 1e6,
              static_cast<double>(mirror.size_bytes()) / 1e6, heap_megabytes() - heap_before);
  HandPacker packer(device, count, by_hand.at_first.size());

  const Contender on_live = contender("live Mirror", live, [&](auto&) {
    mirror.push();
    bump(kernel, mirror, count);
    mirror.pull();
  });
  const Contender on_fresh = contender("new Mirror", fresh, [&](auto& rows) {
    ferry::Mirror made(device, rows);
    bump(kernel, made, count);
    made.pull();
  });
  const Contender packed =
      contender("packed by hand", by_hand, [&](auto& rows) { packer.trip(kernel, rows); });
  hold_contest("round trip", host_clock(), 1, 0, {on_live, packed, on_fresh}, 15);
  if (!with_row_by_row) return;
  const Contender singly =
      contender("row by row", by_hand, [&](auto& rows) { trip_row_by_row(device, kernel, rows); });
  hold_contest("round trip, with allocation", host_clock(), 1, 0, {on_fresh, singly}, 3);
}

/// A search tree of random keys. Each trip looks up every key once.
void race_tree(const ferry::Device& device, const ferry::Kernel& kernel, std::size_t count) {
  std::minstd_rand random(1);  // It repeats no number.
  std::vector<std::unique_ptr<Node>> nodes;
  std::vector<int> keys;
  Node* root = nullptr;
  while (keys.size() < count) {
    const int key = keys.emplace_back(random());
    Node** place = &root;
    while (*place) place = &(*place)->children[key > (*place)->key];
    *place = nodes.emplace_back(std::make_unique<Node>(Node{{}, key, 0})).get();
  }
  const ferry::Buffer<int> wanted = device.upload(keys);
  int trips = 0;
  const auto search = [&](ferry::Mirror<Node>& mirror) {
    kernel.launch(ferry::Grid::covering(count), mirror, wanted, count);
    mirror.pull();
    ++trips;
  };
  const auto verify = [&] {
    std::vector<int> visits;
    for (const auto& node : nodes) visits.push_back(node->visits);
    return ferry::compare(visits, std::vector(count, trips));
  };
  ferry::Mirror mirror(device, *root);
  const auto on_live = [&](std::size_t) { mirror.push(), search(mirror); };
  const auto on_fresh = [&](std::size_t) {
    ferry::Mirror made(device, *root);
    search(made);
  };
  hold_contest("round trip, a tree of " + std::to_string(count), host_clock(), 1, 0,
               {{"live Mirror", on_live, verify}, {"new Mirror", on_fresh, verify}}, 7);
}

}  // namespace
}  // namespace peers

int main() {
  return peers::run("cuda:0", [](const ferry::Device& device) {
    const ferry::Program program = device.compile(peers::source);
    peers::race_rows(device, program.kernel("bump"), 100'000, true);
    peers::race_rows(device, program.kernel("bump"), 1'000'000, false);
    peers::race_tree(device, program.kernel("search"), 1'000'000);
  });
}
