#include "backends/opencl/signatures.hpp"

#include <bit>
#include <map>

#include "backends/opencl/compiler.hpp"
#include "core/embedded.hpp"
#include "core/fail.hpp"

namespace ferry::embedded {
extern const EmbeddedFile probe_cl;
}

namespace ferry::backend::opencl {
namespace {

using enum Parameter::Role;

/// The parameters whose types the compiler must still describe, keyed by an expression for the
/// type.
using OpenTypes = std::map<std::string, std::vector<Parameter*>>;

Owned<cl_kernel> create_kernel(cl_program program, const std::string& symbol) {
  return create("reading a kernel", api().clCreateKernel, program, symbol.c_str());
}

/// PoCL puts a prefix on any name that is also a built-in function's, such as `step` or `dot`.
std::string as_written(const std::string& name) {
  constexpr std::string_view prefix = "_cl_";
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

/// A struct that is declared in a parameter list cannot be asked about.
bool has_a_name(std::string_view type) {
  return !contains(type, "(unnamed") && !contains(type, "(anonymous");
}

/// Fills in `parameter`, or leaves its type in `open`.
void read_parameter(cl_kernel kernel, cl_uint index, Parameter& parameter, OpenTypes& open) {
  const auto get = api().clGetKernelArgInfo;
  const auto space = query<cl_uint>(get, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto access = query<cl_uint>(get, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto qualifiers = query<cl_bitfield>(get, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  std::string type = query_text(get, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  const bool has_star = type.ends_with('*');
  if (has_star) type = trim(type.substr(0, type.size() - 1));
  // The specification asks for "uint", and some drivers write it out.
  if (type.starts_with("unsigned ")) type.erase(1, type.find(' '));

  parameter.name = as_written(query_text(get, kernel, index, CL_KERNEL_ARG_NAME));
  parameter.type_name = type;
  if (access != CL_KERNEL_ARG_ACCESS_NONE || type == "sampler_t" || type == "queue_t") {
    parameter.role = unsupported;
    return;
  }
  if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    parameter.role = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? shared : buffer;
    parameter.is_const =
        space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
  }
  if (const std::optional<BuiltInType> known = built_in_type(type)) {
    const std::size_t size = known->lane.size * std::bit_ceil(known->lanes);  // float3 is a float4.
    parameter.type = {known->is_number ? known->lane.kind : ElementType::Kind::structure, size};
    parameter.alignment = size;
  } else if (type != "void" && has_a_name(type)) {
    const bool names_pointer = parameter.role != value && !has_star;
    open[names_pointer ? fmt::format("__typeof__(*({})0)", type) : type].push_back(&parameter);
  }
}

/// Builds and runs a kernel that describes the types. False if it does not compile.
bool ask_compiler(const Context& context, Source source, const OpenTypes& types) {
  source.text += embedded::probe_cl.text;
  source.text += "__kernel void ferry_probe(__global unsigned long* ferry_facts) {\n";
  for (std::size_t index = 0; const auto& [type, parameters] : types) {
    source.text += fmt::format("  FERRY_DESCRIBE({}, {})\n", index++, type);
  }
  source.text += "}\n";
  Owned<cl_program> program;
  try {
    program = build(context, source, ArgumentInfo::dropped);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::compile) throw;
    return false;
  }

  struct Facts {
    cl_ulong kind, size, alignment;
  };
  constexpr std::string_view doing = "probing a kernel's parameter types";
  std::vector<Facts> facts(types.size());
  const std::size_t bytes = facts.size() * sizeof(Facts);
  const Owned<cl_kernel> kernel = create_kernel(program.get(), "ferry_probe");
  const Owned<cl_mem> output = context.create_buffer(CL_MEM_WRITE_ONLY, bytes);
  cl_mem handle = output.get();
  cl_command_queue queue = context.service_queue();
  check(api().clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &handle), doing);
  context.launch(queue, kernel.get(), {});
  check(api().clEnqueueReadBuffer(queue, handle, CL_TRUE, 0, bytes, facts.data(), 0, nullptr,
                                  nullptr),
        doing);

  for (auto fact = facts.begin(); const auto& [type, parameters] : types) {
    for (Parameter* parameter : parameters) {
      parameter->type = {static_cast<ElementType::Kind>(fact->kind), fact->size};
      parameter->alignment = fact->alignment;
    }
    ++fact;
  }
  return true;
}

}  // namespace

std::vector<Signature> list_kernels(cl_program program) {
  // NVIDIA's driver crashes if asked for the names of no kernels.
  if (query<std::size_t>(api().clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 0) return {};
  std::vector<Signature> signatures;
  for (const std::string& symbol :
       split(query_text(api().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ';')) {
    const auto count = query<cl_uint>(api().clGetKernelInfo, create_kernel(program, symbol).get(),
                                      CL_KERNEL_NUM_ARGS);
    signatures.push_back({as_written(symbol), symbol, std::vector<Parameter>(count)});
  }
  return signatures;
}

void read_parameters(const Context& context, const Source& source, cl_program program,
                     std::vector<Signature>& signatures) {
  OpenTypes open;
  for (Signature& signature : signatures) {
    const Owned<cl_kernel> kernel = create_kernel(program, signature.symbol);
    for (cl_uint index = 0; index < signature.parameters.size(); ++index) {
      read_parameter(kernel.get(), index, signature.parameters[index], open);
    }
  }
  // An incomplete type has no size to ask for. It stays unknown, and should not hide the others.
  if (!open.empty() && !ask_compiler(context, source, open) && open.size() > 1) {
    for (const auto& type : open) ask_compiler(context, source, {type});
  }
}

}  // namespace ferry::backend::opencl
