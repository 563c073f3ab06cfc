// libFuzzer's way into the parsers. FERRY_FUZZ names one; each may only return or throw an Error.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "backends/cuda/probe.hpp"
#include "backends/cuda/signatures.hpp"
#include "backends/cuda/variables.hpp"
#include "compiler/driver/nvcc_flags.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "launch/parameter_names.hpp"
#include "launch/values.hpp"
#include "ndarray/npy.hpp"
#include "ndarray/permute_file.hpp"
#include "source/directives.hpp"
#include "source/encoding.hpp"
#include "source/pasted.hpp"

namespace ferry {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void attempt(const auto& parse) {
  try {
    parse();
  } catch (const Error&) {
    // A refusal is a right answer.
  }
}

void fuzz_npy(std::string_view text) {
  attempt([&] {
    const NpyHeader header = parse_npy_header(text);
    const std::string written = format_npy_header(header);
    const NpyHeader again = parse_npy_header(written.substr(written.find('{', 10)));
    require(again.type == header.type && again.shape == header.shape);
  });
  static const int file = memfd_create("npy", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, text.data(), text.size(), 0) == std::ssize(text));
  attempt([&] { read_array(fmt::format("/proc/self/fd/{}", file), {}); });
}

void fuzz_source(std::string_view text) {
  attempt([&] {
    const std::string decoded =
        source::with_plain_spaces(source::with_comments_ended(source::decode(text, "input")));
    source::find_lookalikes(decoded, "input");
    source::find_includes(decoded);
  });
  require(std::ranges::count(source::with_plain_launches(std::string(text)), '\n') ==
          std::ranges::count(text, '\n'));
}

void fuzz_signatures(std::string_view text) {
  attempt([&] { to_string(backend::Signature{"k", "k", backend::read_probe(text)}); });
  backend::built_in_type(text);
  backend::cuda::find_entries(text);
  backend::cuda::with_variables_at(text, [](const std::string&) { return 4096; });
  const source::Tokens tokens(text, source::Tokens::Stage::raw);
  for (const launch::KernelDefinition& kernel : launch::find_kernels(tokens))
    launch::names_of(tokens, kernel);
}

void fuzz_values(std::string_view text) {
  // A path could name any of this machine's files.
  if (contains(text, "/")) return;
  attempt([&] { parse_axes(text); });
  attempt([&] { compiler::parse_nvcc_flags(split(text, ' ')); });
  bool is_huge = false;
  for (const std::string& word : split(text, ':'))
    attempt([&] { is_huge |= element_count(parse_shape(word)) > 4096; });
  if (is_huge) return;

  using enum ElementType::Kind;
  using Role = backend::Parameter::Role;
  const std::map<std::string, ElementType> types{
      {"float", {floating, 4}},      {"bool", {boolean, 1}},
      {"long", {signed_integer, 8}}, {"uchar", {unsigned_integer, 1}},
      {"half", {structure, 2}},      {"float3", {structure, 12}},
      {"void", {structure, 0}},      {"std::complex<float>", {structure, 8}}};
  for (const auto& entry : types) {
    for (const Role role : {Role::value, Role::buffer, Role::shared})
      attempt([&] { launch::parse_value(text, {role, "x", entry.first, entry.second}, 1); });
  }
}

}  // namespace
}  // namespace ferry

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ferry;
  static const auto parser = std::map<std::string, void (*)(std::string_view)>{
      {"npy", fuzz_npy},
      {"source", fuzz_source},
      {"signatures", fuzz_signatures},
      {"values", fuzz_values}}.at(environment("FERRY_FUZZ"));
  parser({reinterpret_cast<const char*>(data), size});
  return 0;
}
