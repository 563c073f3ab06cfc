// Comes before a source that the library compiles, and lists its kernels.
#pragma once

#define FERRY_SIM_MODULE

#include <cuda_runtime.h>
#include <ferry_sim/probe.h>

namespace ferry_sim {

inline const Listing* last_listing = nullptr;

struct Listed : Listing {
  template <class... Parameters>
  explicit Listed(void (*stub)(Parameters...))
      : Listing{last_listing, reinterpret_cast<const void*>(stub),
                describe(reinterpret_cast<const void*>(stub)),
                &typeid(decltype(ferry_probe::ferry_describe(stub))*)} {
    last_listing = this;
  }
};

}  // namespace ferry_sim

extern "C" __attribute__((used, visibility("default"))) inline const ferry_sim::Listing*
ferry_kernels(ferry_sim::Monitor* monitor) {
  ferry_sim::monitor = monitor;
  return ferry_sim::last_listing;
}
