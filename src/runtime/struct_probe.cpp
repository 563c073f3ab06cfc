#include "runtime/struct_probe.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/embedded.hpp"
#include "core/text.hpp"
#include "runtime/build.hpp"

namespace ferry::embedded {
extern const EmbeddedFile marks_hpp;
}

namespace ferry::detail {
namespace {

using Structs = std::span<const source::StructDefinition>;

constexpr std::string_view probe_name = "ferry_describe_structs";

/// C++ lets an explicit instantiation name a private member, and a friend can then hand it out.
constexpr std::string_view exposure_templates = R"(
template <int> struct ferry_key { friend __device__ constexpr auto ferry_exposed(ferry_key); };
template <int ferry_number, auto ferry_member> struct ferry_exposure {
  friend __device__ constexpr auto ferry_exposed(ferry_key<ferry_number>) { return ferry_member; }
};
)";

/// Each depends on more that may not compile than the one before.
enum class Detail { size, marks, members, targets };

/// What the probe writes for each member.
struct MemberRecord {
  ByteRange range;
  std::size_t target;  ///< The result of ferry_target.
};

/// Defines ferry_target(member), which is twice the size of the numbers that the member points to,
/// plus 1 if they are floating. For any other member it is 0.
std::string target_function(Language language, bool has_double) {
  const bool is_cuda = language == Language::cuda;
  std::vector<std::string> types{"float",    "short", "unsigned short", "int",
                                 "unsigned", "long",  "unsigned long"};
  if (has_double) types.emplace_back("double");
  if (is_cuda) types.insert(types.end(), {"long long", "unsigned long long"});
  std::string text =
      is_cuda ? "template <class Other> __device__ int ferry_target(const Other&) { return 0; }\n"
              : "#define ferry_target(member) 0";
  for (const std::string& type : types) {
    const std::string value =
        fmt::format("(2 * sizeof({}) + {:d})", type, type == "float" || type == "double");
    for (const std::string& target : {type, "const " + type}) {
      // _Generic would be the usual way in C, but NVIDIA's OpenCL never matches a pointer with it.
      text +=
          is_cuda
              ? fmt::format("__device__ int ferry_target({}*) {{ return {}; }}\n", target, value)
              : fmt::format(
                    " + __builtin_types_compatible_p(__typeof__(member), __global {}*) * {}",
                    target, value);
    }
  }
  return text + "\n";
}

/// The statements that write a MemberRecord. `place` names the member in the struct of that number.
std::string record_text(const source::StructDefinition::Member& member, const std::string& place,
                        std::size_t number, Detail detail) {
  const std::string target =
      detail == Detail::targets && member.holds_pointer
          ? fmt::format("ferry_target({}{})", place, member.has_data ? ".data" : "")
          : "0";
  return fmt::format(
      "*ferry_out++ = (FERRY_GLOBAL const char*)&{0} - (FERRY_GLOBAL const char*)ferry_{1};\n"
      "*ferry_out++ = sizeof({0});\n"
      "*ferry_out++ = {2};\n",
      place, number, target);
}

/// The kernel takes a MemberRecord for each member, and then one of each struct.
std::string probe_text(const DeviceInfo& device, Structs structs, Detail detail) {
  const Language language = device.language;
  // C initialises nested structs from a flat list too, and only warns of numbers that are left
  // over. They come from a variable, since a constant pointer crashes Rusticl 22.3's compiler.
  const std::string numbers = join(std::vector<std::string>(most_marks, "ferry_mark"));
  std::string parameters = "FERRY_GLOBAL ferry_u64* ferry_out";
  std::string body =
      language == Language::opencl ? fmt::format("ulong ferry_mark = {}ul;\n", mark_value) : "";
  std::string exposures;
  for (std::size_t i = 0; i < structs.size(); ++i) {
    const auto& [name, type, members] = structs[i];
    parameters += fmt::format(", FERRY_GLOBAL {}* ferry_{}", type, i);
    if (detail == Detail::size) continue;
    body += language == Language::cuda
                ? fmt::format("ferry::detail::mark_struct<{}>(ferry_{});\n", type, i)
                : fmt::format("{{ {0} ferry_marked = {{{1}}}; *ferry_{2} = ferry_marked; }}\n",
                              type, numbers, i);
    if (detail == Detail::marks) continue;
    for (const auto& member : members) {
      std::string place = fmt::format("ferry_{}->{}", i, member.name);
      if (!member.is_public) {
        const std::size_t key = body.size();
        exposures +=
            fmt::format("template struct ferry_exposure<{}, &{}::{}>;\n", key, name, member.name);
        place = fmt::format("(ferry_{}->*ferry_exposed(ferry_key<{}>()))", i, key);
      }
      body += record_text(member, place, i, detail);
    }
  }
  if (!exposures.empty()) exposures.insert(0, exposure_templates);
  const std::string helpers =
      exposures + (detail == Detail::targets ? target_function(language, device.has_double) : "");
  const std::string prelude =
      language == Language::opencl ? "#pragma clang diagnostic ignored \"-Weverything\"\n"
      : detail == Detail::size     ? ""
                               : "#define FERRY_IN_PROBE\n" + std::string(embedded::marks_hpp.text);
  return fmt::format("{}\n{}FERRY_KERNEL void {}({}) {{\n{}}}\n", prelude, helpers, probe_name,
                     parameters, body);
}

/// Runs one thread on buffers of zeros of these sizes, and returns what they then hold.
std::vector<std::string> run_probe(backend::Device& device, const backend::Kernel& kernel,
                                   const std::vector<std::size_t>& sizes) {
  std::vector<std::string> contents(sizes.size());
  std::vector<std::unique_ptr<backend::Memory>> buffers;
  std::vector<backend::Binding> bindings;
  const std::unique_ptr<backend::Queue> queue = device.create_queue();
  for (const std::size_t size : sizes) {
    const backend::Span span{buffers.emplace_back(device.allocate(size)).get(), 0, size};
    queue->fill(span, std::array<std::byte, 1>{});
    bindings.push_back({backend::Parameter::Role::buffer, nullptr, span});
  }
  queue->launch(kernel, {}, bindings);
  try {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      contents[i].resize(sizes[i]);
      queue->download(contents[i].data(), bindings[i].span);
    }
    queue->record()->wait();
  } catch (const Error&) {
    queue->finish();  // An earlier download may still be writing to `contents`.
    throw;
  }
  return contents;
}

/// Nothing if it does not compile.
std::optional<std::vector<KernelStruct>> ask(backend::Device& device, const source::Unit& unit,
                                             const std::vector<std::string>& flags, Structs structs,
                                             Detail detail) {
  Build built;
  try {
    built = build(device, unit.followed_by(probe_text(device.info(), structs, detail)), flags, {});
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::compile) throw;
    return {};
  }
  const auto signature = std::ranges::find(built.kernels, probe_name, &backend::Signature::name);
  if (signature == built.kernels.end()) return {};

  std::vector<KernelStruct> answers(structs.size());
  std::vector<std::size_t> sizes{sizeof(MemberRecord)};
  for (std::size_t i = 0; i < structs.size(); ++i) {
    sizes.push_back(answers[i].bytes = signature->parameters[i + 1].type.size);
    sizes.front() += structs[i].members.size() * sizeof(MemberRecord);
  }
  if (detail == Detail::size || std::ranges::count(sizes, 0U) != 0) return answers;

  const std::vector<std::string> contents =
      run_probe(device, *built.module->find(signature->symbol), sizes);
  const char* next = contents.front().data();
  for (std::size_t i = 0; i < structs.size(); ++i) {
    answers[i].marked = contents[i + 1];
    if (detail == Detail::marks) continue;
    for (const auto& member : structs[i].members) {
      const auto [range, target] =
          load<MemberRecord>(std::exchange(next, next + sizeof(MemberRecord)));
      answers[i].members.push_back(
          {member.name, range, member.holds_pointer, target / 2, target % 2 == 1});
    }
  }
  return answers;
}

KernelStruct ask_alone(backend::Device& device, const source::Unit& unit,
                       const std::vector<std::string>& flags, Structs one) {
  for (const Detail detail : {Detail::targets, Detail::members, Detail::marks, Detail::size}) {
    if (auto answers = ask(device, unit, flags, one, detail)) return std::move(answers->front());
  }
  return {};
}

}  // namespace

std::vector<KernelStruct> probe_structs(backend::Device& device, const source::Unit& unit,
                                        const std::vector<std::string>& flags, Structs structs) {
  constexpr std::size_t most_at_once = 32;
  std::vector<KernelStruct> answers;
  for (Structs rest = structs; !rest.empty();) {
    const Structs batch = rest.first(std::min(rest.size(), most_at_once));
    rest = rest.subspan(batch.size());
    const auto together =
        batch.size() > 1 ? ask(device, unit, flags, batch, Detail::targets) : std::nullopt;
    for (std::size_t i = 0; i < batch.size(); ++i)
      answers.push_back(together ? (*together)[i]
                                 : ask_alone(device, unit, flags, batch.subspan(i, 1)));
  }
  return answers;
}

}  // namespace ferry::detail
