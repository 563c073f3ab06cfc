#pragma once

#include <cstddef>
#include <string_view>

#include "sdk/simulator/heap.hpp"

namespace ferry::cnrt {

constexpr std::string_view device_name = "Ferry simulated MLU";
constexpr int clusters = 4;
constexpr int cores_per_cluster = 4;

/// Returns the value of FERRY_SIMULATED_MLUS, or 1 if that is unset.
int device_count();
void require_ordinal(int ordinal);
/// Returns whether FERRY_SIMULATE asks for an MLU220. Otherwise CNRT 4 simulates an MLU270.
bool is_mlu220();

/// Returns the calling thread's device, which is 0 until the thread chooses another.
int current_device();
void choose_device(int ordinal);
/// In a strict library, refuses a queue or a notifier whose device is not the calling thread's.
void require_current(int ordinal);

/// Returns the size of each device's memory.
std::size_t memory_bytes();
sdk::Heap& heap_of(int ordinal);
/// Returns whether the address is in any device's heap, allocated or not.
bool is_device_memory(const void* address);

}  // namespace ferry::cnrt
