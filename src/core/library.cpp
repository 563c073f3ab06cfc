#include "core/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "core/fail.hpp"

namespace ferry {

Library::Library(const std::string& name_or_path)
    : handle_(dlopen(name_or_path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (!handle_) fail(Error::Kind::unavailable, dlerror());
}

bool Library::has(const char* symbol) const { return dlsym(handle_, symbol) != nullptr; }

std::string Library::path() const {
  const link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

void* Library::address_of(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (!address) {
    fail(Error::Kind::unavailable, fmt::format("{} has no function {}", path(), symbol),
         "It is too old, or not the library that its name says.");
  }
  return address;
}

}  // namespace ferry
