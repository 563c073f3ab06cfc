#include "backends/cuda/module.hpp"

namespace ferry::backend::cuda {
namespace {

class CudaModule final : public Module {
 public:
  CudaModule(const Context& context, const std::string& code) : context_(context) {
    check(Current(context)->load_module(&module_, code.c_str()), "loading a compiled program");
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
  const Context& context_;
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

  // Past 48 KiB, shared memory has to be asked for. Asking costs a launch that needs less nothing.
  const int most = attribute(context.device(), DeviceAttribute::max_shared_bytes_on_request);
  check(driver().set_function_attribute(function, FunctionAttribute::max_dynamic_shared_bytes,
                                        most - static_bytes),
        "raising a kernel's shared memory limit");
}

std::unique_ptr<Module> load_module(const Context& context, const std::string& code) {
  return std::make_unique<CudaModule>(context, code);
}

}  // namespace ferry::backend::cuda
