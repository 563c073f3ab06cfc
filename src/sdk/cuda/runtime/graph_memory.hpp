#pragma once

#include "sdk/cuda/runtime/graph.hpp"

namespace ferry::cudart {

/// The memory of an allocation node. It has the same address in every launch, so it is kept while
/// any node refers to it or while it is live. It is live from a launch of that node until a free.
class GraphMemory : public std::enable_shared_from_this<GraphMemory> {
 public:
  explicit GraphMemory(std::size_t bytes);
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  /// Returns the graph memory that starts at this address, or null.
  static std::shared_ptr<GraphMemory> at(const void* start);
  /// cudaDeviceReset calls this, since it releases all memory itself.
  static void forget_all();

  void* start() const { return start_; }
  bool is_live() const;
  void set_live(bool is_live);

 private:
  void* start_;
  std::size_t bytes_;
  std::shared_ptr<GraphMemory> self_;
  std::shared_ptr<void> charge_;
};

NodeContent allocation_node(const cudaMemAllocNodeParams& wanted, const char* function);
NodeContent free_node(void* start, const char* function);

/// Frees a graph's memory in stream order. Returns false if `start` is not a graph's memory.
bool free_graph_memory(void* start, cudaStream_t stream, const char* function);

}  // namespace ferry::cudart
