// libFuzzer's way into the parsers. FERRY_FUZZ names one; each may only return or throw an Error.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>

#include "backends/cuda/probe.hpp"
#include "backends/cuda/signatures.hpp"
#include "backends/cuda/variables.hpp"
#include "backends/opencl/log.hpp"
#include "check/oclgrind/oclgrind.hpp"
#include "check/options.hpp"
#include "check/selection.hpp"
#include "compiler/driver/nvcc_flags.hpp"
#include "compiler/driver/option_files.hpp"
#include "compiler/out_of_scope.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "executor/gpu.hpp"
#include "executor/printf.hpp"
#include "launch/parameter_names.hpp"
#include "launch/values.hpp"
#include "ndarray/npy.hpp"
#include "ndarray/permute_file.hpp"
#include "source/directives.hpp"
#include "source/encoding.hpp"
#include "source/host_code.hpp"
#include "source/pasted.hpp"
#include "source/structs.hpp"
#include "source/system_headers.hpp"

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

/// The path of a file that holds `text`, until the next call.
std::string file_with(std::string_view text) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, text.data(), text.size(), 0) == std::ssize(text));
  return fmt::format("/proc/self/fd/{}", file);
}

void fuzz_npy(std::string_view text) {
  attempt([&] {
    const NpyHeader header = parse_npy_header(text);
    const std::string written = format_npy_header(header);
    const NpyHeader again = parse_npy_header(written.substr(written.find('{', 10)));
    require(again.type == header.type && again.shape == header.shape);
  });
  attempt([&] { read_array(file_with(text), {}); });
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

void fuzz_declarations(std::string_view text) {
  source::find_structs({"input", {std::string(text)}, {}});
  for (const char* const kernel : {"", "k<int>"}) {
    std::string blanked(text);
    require(source::blank_host_code({&blanked}, kernel) <= text.size());
    require(blanked.size() == text.size() &&
            std::ranges::count(blanked, '\n') == std::ranges::count(text, '\n'));
  }
}

/// What compilers and Oclgrind print, which quotes the user's text.
void fuzz_logs(std::string_view text) {
  check::read_oclgrind_log(text, {{"input.cl", std::string(text)}});
  require(check::without_oclgrind_reports(text).size() <= text.size() + 1);
  compiler::find_out_of_scope(text);
  backend::opencl::with_users_lines(text, {"input.cl", std::string(text)});
  attempt([&] { source::read_dependencies(file_with(text), {"/own"}); });
}

/// A kernel's printf. Its arguments are zeros, which also serve as null strings.
void fuzz_format(std::string_view text) {
  const std::string format(text);
  // A width of a billion is valid, and takes as many bytes.
  const auto is_digit = [](char c, char) { return std::isdigit(static_cast<unsigned char>(c)); };
  if (!std::ranges::search_n(format, 5, '0', is_digit).empty()) return;
  const std::vector<std::byte> arguments(sizeof(double) * format.size());
  const executor::Printed printed = executor::format_packed(format.c_str(), arguments.data());
  require(contains(format, "%") || printed.text == format.substr(0, format.find('\0')));
}

void fuzz_options(std::string_view text) {
  // A path could name any of this machine's files.
  if (contains(text, "/")) return;
  const std::string option(text);
  attempt([&] { compiler::parse_nvcc_flags(split(text, ' ')); });
  attempt([&] { compiler::gather_arguments({"@" + file_with(text)}); });
  attempt([&] { require(executor::parse_gpu(option).multiprocessors != 0); });
  attempt([&] { check::parse_kinds(text); });
  attempt([&] { check::Selection::parse(option, option, option).blocks_of("k", 1); });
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
      {"declarations", fuzz_declarations},
      {"format", fuzz_format},
      {"logs", fuzz_logs},
      {"npy", fuzz_npy},
      {"options", fuzz_options},
      {"source", fuzz_source},
      {"signatures", fuzz_signatures},
      {"values", fuzz_values}}.at(environment("FERRY_FUZZ"));
  parser({reinterpret_cast<const char*>(data), size});
  return 0;
}
