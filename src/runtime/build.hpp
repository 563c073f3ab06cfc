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

/// Makes this process assume that the system's headers do not change after a source's first cache
/// hit. This is for tests, which ask for the same source many times and would otherwise wait for
/// the preprocessor each time.
void read_system_headers_once();

}  // namespace ferry::detail
