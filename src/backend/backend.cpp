#include "backend/backend.hpp"

#include "core/fail.hpp"

namespace ferry::backend {
namespace {

[[noreturn]] void no_kernels() {
  fail(Error::Kind::unsupported, "this device does not compile kernels",
       "Open another: `ferry devices` lists them.");
}

[[noreturn]] void no_handles() {
  fail(Error::Kind::unsupported, "this device has no native handles");
}

}  // namespace

void Queue::launch(const Kernel&, const Geometry&, std::span<const Binding>) { no_kernels(); }
void Queue::run_on_host(const std::function<void()>&) {
  fail(Error::Kind::unsupported, "this device does not run host tasks");
}
void* Queue::native() const { no_handles(); }

std::string Device::compiler_identity() { no_kernels(); }
Binary Device::compile(const Source&) { no_kernels(); }
std::unique_ptr<Module> Device::load(const Binary&) { no_kernels(); }

Borrowed Device::borrow_memory(void*) { no_handles(); }
std::unique_ptr<Queue> Device::borrow_queue(void*) { no_handles(); }
void* Device::native() const { no_handles(); }

}  // namespace ferry::backend
