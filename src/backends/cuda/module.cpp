#include "backends/cuda/module.hpp"

#include "backends/cuda/variables.hpp"

namespace ferry::backend::cuda {
namespace {

class CudaModule final : public Module {
 public:
  CudaModule(const Context& context, const Binary& binary, Modules earlier)
      : context_(context), earlier_(earlier.begin(), earlier.end()) {
    const Current api(context);
    std::optional<std::string> ptx = with_variables_at(
        binary.assembly, [&](const std::string& symbol) { return find_earlier(symbol); });
    Result result = api->load_module(&module_, ptx ? ptx->c_str() : binary.code.c_str());
    // A driver runs the cubins of a newer minor release, but refuses its PTX. That PTX seldom uses
    // anything new, so retry with a lower version number.
    while (result == Result::unsupported_ptx_version && ptx && lower_version(*ptx))
      result = api->load_module(&module_, ptx->c_str());
    check(result, "loading a compiled program");
  }

  ~CudaModule() override {
    const Current api(context_);
    api->finish_context();
    api->unload_module(module_);
  }

  std::unique_ptr<Kernel> find(const std::string& symbol) const override {
    const Current api(context_);
    CUfunc_st* function = nullptr;
    const Result result = api->find_function(&function, module_, symbol.c_str());
    if (result == Result::not_found) return nullptr;
    check(result, "loading a kernel");
    return std::make_unique<CudaKernel>(context_, function);
  }

 private:
  std::optional<std::uint64_t> find_earlier(const std::string& symbol) const {
    for (const std::shared_ptr<const Module>& other : earlier_) {
      Address address = 0;
      const Result result = driver().find_variable(
          &address, nullptr, static_cast<const CudaModule&>(*other).module_, symbol.c_str());
      if (result == Result::not_found) continue;
      check(result, "finding a __device__ variable");
      return address;
    }
    return {};
  }

  const Context& context_;
  std::vector<std::shared_ptr<const Module>> earlier_;  // This module may use their variables.
  CUmod_st* module_ = nullptr;
};

}  // namespace

CudaKernel::CudaKernel(const Context& context, CUfunc_st* function) : function_(function) {
  const auto read = [&](FunctionAttribute which) {
    int value = 0;
    check(driver().function_attribute(&value, which, function), "reading a kernel's limits");
    return value;
  };
  const int static_bytes = read(FunctionAttribute::static_shared_bytes);
  limits_ = {
      .max_block_threads = static_cast<std::size_t>(read(FunctionAttribute::max_block_threads)),
      .static_shared_bytes = static_cast<std::size_t>(static_bytes)};

  // A kernel must opt in to more than 48 KiB of shared memory. Opting in costs nothing for a launch
  // that needs less.
  const int most = attribute(context.device(), DeviceAttribute::max_shared_bytes_on_request);
  check(driver().set_function_attribute(function, FunctionAttribute::max_dynamic_shared_bytes,
                                        most - static_bytes),
        "raising a kernel's shared memory limit");
}

std::unique_ptr<Module> load_module(const Context& context, const Binary& binary, Modules earlier) {
  return std::make_unique<CudaModule>(context, binary, earlier);
}

}  // namespace ferry::backend::cuda
