// What ferry.torch needs.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/call.hpp"
#include "bindings/dlpack.hpp"
#include "compiler/driver/program_build.hpp"
#include "core/installation.hpp"

namespace ferry::python {
namespace {

using Arguments = std::vector<std::string>;

/// A library, from nvcc's arguments. The other two are a compiler::CommonHeader's.
nb::bytes build_extension(const Arguments& arguments, const Arguments& system_folders,
                          const std::string& header, const Arguments& header_folders) {
  const std::string library = unlocked([&] {
    compiler::BuildRequest request = compiler::parse_nvcc_flags(arguments);
    request.product = compiler::Product::extension;
    // PyTorch has loaded GCC's OpenMP runtime, and clang's code would need LLVM's. The loops run
    // serially.
    std::erase(request.host_flags, "-fopenmp");
    request.common_header = {header, header_folders};
    for (const std::string& folder : system_folders)
      request.host_flags.push_back("-isystem" + folder);
    return compiler::ProgramBuild(std::move(request)).link();
  });
  return nb::bytes(library.data(), library.size());
}

}  // namespace

void bind_extensions(nb::module_& module) {
  module.def("sim_folder", [] { return sim_folder().string(); });
  module.def("on_simulated_write",
             [](nb::callable function) { dlpack::on_simulated_write = function.release(); });
  module.def("build_extension", build_extension);
}

}  // namespace ferry::python
