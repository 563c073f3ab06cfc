#pragma once

#include <cstddef>
#include <ferry/grid.hpp>
#include <string>
#include <vector>

namespace ferry {

/// The language of a device's kernels.
enum class Language { none, cuda, opencl };

struct DeviceInfo {
  enum class Kind { cpu, gpu, accelerator };

  std::string id;       ///< "cpu", "sim", "cuda:0", "opencl:1", "mlu:0"
  std::string backend;  ///< "cpu", "sim", "cuda", "opencl", "mlu"
  std::string name;
  std::string driver;
  Kind kind = Kind::cpu;
  Language language = Language::none;
  /// Whether the device simulates other hardware, in which case its timings mean nothing.
  bool simulated = false;

  std::size_t compute_units = 0;
  std::size_t memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::size_t cache_bytes = 0;  ///< The largest cache, as the driver reports it.
  double clock_hertz = 0;  ///< A compute unit's top clock rate, or 0 if the driver does not say.
  double memory_bytes_per_second = 0;  ///< The theoretical peak, or 0 if the driver does not say.
  bool unified_memory = false;
  bool has_double = true;
  /// Whether a Mirror stores real pointers on this device. If not, it stores offsets.
  bool has_pointers = true;

  std::size_t max_block_threads = 0;
  Dim3 max_block;
  Dim3 max_blocks;
  std::size_t max_shared_bytes = 0;
  /// When false, shared memory is ordinary cached memory, and staging a tile there gains nothing.
  bool has_fast_shared = true;
  /// A view that is passed to a user's kernel must start at a multiple of this many bytes.
  std::size_t view_alignment = 1;
};

struct Inventory {
  struct Unavailable {
    std::string backend;  ///< The backend's name, or the id of one of its devices.
    std::string reason;
  };

  std::vector<DeviceInfo> devices;
  std::vector<Unavailable> unavailable;
};

/// Lists this machine's devices, and the reason why any backend has none. It opens no device.
FERRY_API Inventory list_devices();

}  // namespace ferry
