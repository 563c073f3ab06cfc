#pragma once

#include <cstddef>
#include <string_view>

#include "sdk/simulator/heap.hpp"

namespace ferry::cnrt {

constexpr std::string_view device_name = "Ferry simulated MLU";
constexpr int clusters = 4;
constexpr int cores_per_cluster = 4;

/// FERRY_SIMULATED_MLUS, or 1.
int device_count();
void require_ordinal(int ordinal);
/// Whether FERRY_SIMULATE asks for that model. Otherwise CNRT 4 has an MLU270.
bool is_mlu220();

/// Each thread has its own choice, which starts at 0.
int current_device();
void choose_device(int ordinal);
/// Of a queue or a notifier that a call uses.
void require_current(int ordinal);

/// Of each device.
std::size_t memory_bytes();
sdk::Heap& heap_of(int ordinal);
/// Allocated or not.
bool is_device_memory(const void* address);

}  // namespace ferry::cnrt
