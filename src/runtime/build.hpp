#pragma once

#include "backends/backend.hpp"
#include "source/unit.hpp"

namespace ferry::detail {

struct Build {
  std::shared_ptr<const backend::Module> module;
  std::vector<backend::Signature> kernels;
  std::string log;
  bool from_cache;
};

/// Loads `unit` onto the device: from the cache on disk, else by compiling it and storing it there.
Build build(backend::Device& device, const source::Unit& unit,
            const std::vector<std::string>& flags, const std::vector<std::string>& requests,
            backend::Modules earlier = {});

/// From now on, this process takes the system's headers to stay as they were at a source's first
/// hit in the cache. It is for tests, each of which may ask for the same source, and would wait for
/// the preprocessor.
void read_system_headers_once();

}  // namespace ferry::detail
