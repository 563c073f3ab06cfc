#include "compiler/driver/nvcc_flags.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <span>

#include "compiler/driver/option_files.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "executor/gpu.hpp"
#include "source/system_headers.hpp"

namespace ferry::compiler {
namespace fs = std::filesystem;
namespace {

using Language = Translation::Language;
using Goal = BuildRequest::Goal;
using Text = const std::string&;

bool is_among(std::string_view words, Text word) {
  return std::ranges::count(split(words, ' '), word) != 0;
}

bool starts_with_any(std::string_view prefixes, Text word) {
  return std::ranges::any_of(split(prefixes, ' '),
                             [&](Text prefix) { return word.starts_with(prefix); });
}

/// Matches whole names, since a project's own library may start like one, as cuda_utils does.
bool is_toolkits_library(Text name) {
  return is_among(
      "cuda cudart cudadevrt cublas cublasLt cufft cufftw curand cusparse cusolver cudnn culibos "
      "nvrtc nvJitLink nvToolsExt nvidia-ml nccl cndrv cutil cutil_x86_64 nppc nppi npps",
      name.substr(0, name.find("_static")));
}

struct Parser {
  BuildRequest request;
  std::vector<int> architectures;
  bool forwards_unknown = false;
  std::optional<Language> forced_language;

  BuildRequest finish() {
    // Given several architectures, the device runs the newest that is no newer than itself.
    request.device.architecture = static_cast<int>(executor::gpu().architecture);
    std::ranges::sort(architectures);
    const auto too_new = std::ranges::upper_bound(architectures, request.device.architecture);
    if (!architectures.empty())
      request.device.architecture = too_new == architectures.begin() ? *too_new : too_new[-1];
    // As under nvcc, -x holds for the files before it too.
    for (BuildRequest::Input& input : request.inputs) {
      if (input.language && forced_language) input.language = forced_language;
    }
    if (std::ranges::all_of(request.inputs, [](const auto& input) {
          return !input.language && input.text.starts_with('-');
        }))
      refuse("no input file was named");
    return request;
  }

  void add_include_dirs(Text list) {
    std::error_code ignored;
    // A folder's own name may have a comma.
    for (Text dir : fs::exists(list, ignored) ? std::vector{list} : split(list, ',')) {
      const fs::path real = fs::weakly_canonical(dir, ignored);
      const bool is_searched_anyway = real == "/usr/include" || real == "/usr/local/include";
      if (!source::is_toolkit_folder(real) && !is_searched_anyway)
        request.include_dirs.push_back(dir);
    }
  }

  void add_libraries(Text list) {
    for (Text name : split(list, ',')) {
      if (name == "OpenCL") {
        request.links_opencl = true;
      } else if (name == "cnrt") {
        request.links_cnrt = true;
      } else if (!is_toolkits_library(name)) {
        request.inputs.push_back({"-l" + name});
      }
    }
  }

  void add_host_flags(Text quoted) {
    // nvcc passes these through a shell, so some builds quote them twice.
    std::string list = quoted;
    std::erase(list, '"');
    for (Text group : split(list, ' ')) {
      const bool keeps_commas = starts_with_any("-Wl, -fsanitize=", group);
      for (Text flag : keeps_commas ? std::vector{group} : split(group, ','))
        request.host_flags.push_back(flag);
    }
  }

  void add_linker_flags(Text list) {
    for (Text flag : split(list, ',')) request.inputs.push_back({"-Wl," + flag});
  }

  /// Adds a list of macros. nvcc splits it at each comma that is not escaped or in a string. Ferry
  /// also keeps commas within brackets.
  void define(Text list) {
    request.defines.emplace_back();
    bool is_in_string = false;
    int depth = 0;
    for (std::size_t at = 0; at < list.size(); ++at) {
      const std::string_view next = std::string_view(list).substr(at, 1);
      if (next == "," && !is_in_string && depth == 0) {
        request.defines.emplace_back();
      } else if (next == "\\" && at + 1 < list.size()) {
        if (list[++at] != ',') request.defines.back() += next;
        request.defines.back() += list[at];
      } else {
        is_in_string ^= next == "\"";
        if (!is_in_string) depth += contains("([{", next) - contains(")]}", next);
        request.defines.back() += next;
      }
    }
    std::erase(request.defines, "");
  }

  void undefine(Text list) {
    for (Text name : split(list, ',')) {
      std::erase_if(request.defines, [&](Text defined) {
        return defined.substr(0, defined.find_first_of("=(")) == name;
      });
      request.host_flags.push_back("-U" + name);
    }
  }

  /// "sm_80" or "arch=compute_80,code=sm_80"; "native" and the like leave the default.
  void set_architecture(Text name) {
    const std::size_t digits = name.find_first_of("0123456789");
    if (digits == std::string::npos) return;
    int number = 0;
    std::from_chars(name.data() + digits, name.data() + std::min(digits + 3, name.size()), number);
    architectures.push_back(number * 10);
  }

  void set_default_stream(Text name) {
    if (!is_among("legacy null per-thread", name))
      refuse(fmt::format("--default-stream takes legacy or per-thread, and got {}", name));
    if (name == "per-thread") request.defines.emplace_back("CUDA_API_PER_THREAD_DEFAULT_STREAM");
  }

  void set_language(Text name) {
    if (!is_among("cu c++ c", name)) refuse(fmt::format("-x takes cu, c++ or c, and got {}", name));
    forced_language = name == "cu" ? Language::cuda : name == "c" ? Language::c : Language::cpp;
  }

  void add_file(Text path) {
    const std::string extension = fs::path(path).extension();
    if (is_among(".o .obj .a .so", extension) ||
        contains(fs::path(path).filename().string(), ".so.")) {
      // The compiler would take @name for a file of options.
      request.inputs.push_back({fs::path(".") / path});
    } else if (forced_language || is_among(".cu .CU", extension)) {
      request.inputs.push_back({path, forced_language.value_or(Language::cuda)});
    } else if (is_among(".c .cpp .cc .cxx .C", extension)) {
      request.inputs.push_back({path, extension == ".c" ? Language::c : Language::cpp});
    } else {
      refuse(fmt::format("{} is not a .cu, .cpp or .c source, an object or a library", path),
             extension == ".cl"
                 ? "Name only the host program, which reads its kernels itself."
                 : "If it is CUDA C++, say -x cu. A program's own arguments go after --.");
    }
  }
};

struct Option {
  enum class Value { none, follows, may_be_attached };

  std::string_view names;
  Value value;
  void (*apply)(Parser& parser, Text value);
};

void ignore(Parser&, Text) {}

template <Goal Wanted>
void aim(Parser& parser, Text) {
  parser.request.goal = Wanted;
}

template <std::string BuildRequest::*Field>
void set(Parser& parser, Text value) {
  parser.request.*Field = value;
}

template <void (Parser::*Method)(Text)>
void call(Parser& parser, Text value) {
  (parser.*Method)(value);
}

template <auto Field>
void switch_device(Parser& parser, Text value) {
  if (!value.empty() && !is_among("true false", value))
    refuse(fmt::format("{} is neither true nor false", value));
  parser.request.device.*Field = value != "false";
}

using enum Option::Value;

constexpr std::array arithmetic_options{
    Option{"-fmad --fmad", follows, switch_device<&DeviceOptions::fuses>},
    Option{"-ftz --ftz", follows, switch_device<&DeviceOptions::flushes>},
    Option{"-use_fast_math --use_fast_math", none, switch_device<&DeviceOptions::has_fast_math>},
    // These only permit less precision, so ignoring them is correct.
    Option{"-prec-div --prec-div -prec-sqrt --prec-sqrt", follows, ignore},
};

constexpr std::array nvcc_options{
    Option{"-c --compile -dw --device-w", none, aim<Goal::compile>},
    Option{"-dc --device-c", none,
           [](Parser& p, Text) {
             p.request.goal = Goal::compile;
             p.request.device.is_relocatable = true;
           }},
    Option{"-rdc --relocatable-device-code", follows,
           switch_device<&DeviceOptions::is_relocatable>},
    Option{"-default-stream --default-stream", follows, call<&Parser::set_default_stream>},
    Option{"-dlink --device-link", none, aim<Goal::device_link>},
    Option{"-lib --lib", none, aim<Goal::archive>},
    Option{"-M -MM --generate-dependencies --generate-nonsystem-dependencies", none,
           aim<Goal::dependencies>},
    Option{"-MD -MMD --generate-dependencies-with-compile", none,
           [](Parser& p, Text) { p.request.writes_dependencies = true; }},
    Option{"-MP --generate-dependency-targets", none,
           [](Parser& p, Text) { p.request.has_phony_headers = true; }},
    Option{"-MF --dependency-output", follows, set<&BuildRequest::dependency_file>},
    Option{"-MT --dependency-target-name", follows, set<&BuildRequest::dependency_target>},
    Option{"-o --output-file", may_be_attached, set<&BuildRequest::output>},
    Option{"-odir --output-directory", follows, set<&BuildRequest::object_folder>},
    Option{"-run --run", none, [](Parser& p, Text) { p.request.runs = true; }},
    Option{"-v --verbose", none, [](Parser& p, Text) { p.request.is_verbose = true; }},
    Option{"-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
           "-forward-unknown-opts --forward-unknown-opts",
           none, [](Parser& p, Text) { p.forwards_unknown = true; }},
    Option{"--check", none, [](Parser& p, Text) { p.request.build = Build::checked; }},
    Option{"-ccbin --compiler-bindir", follows, set<&BuildRequest::compiler>},
    Option{"-std --std", follows, set<&BuildRequest::standard>},
    Option{"-x --x", follows, call<&Parser::set_language>},
    Option{"-arch --gpu-architecture -gencode --generate-code", follows,
           call<&Parser::set_architecture>},
    Option{"-I --include-path -isystem --system-include", may_be_attached,
           call<&Parser::add_include_dirs>},
    Option{"-D --define-macro", may_be_attached, call<&Parser::define>},
    Option{"-U --undefine-macro", may_be_attached, call<&Parser::undefine>},
    Option{"-include --pre-include", follows,
           [](Parser& p, Text file) {
             p.request.host_flags.insert(p.request.host_flags.end(), {"-include", file});
           }},
    Option{"-l --library", may_be_attached, call<&Parser::add_libraries>},
    Option{"-L --library-path", may_be_attached,
           [](Parser& p, Text dir) { p.request.inputs.push_back({"-L" + dir}); }},
    Option{"-shared --shared", none,
           [](Parser& p, Text) { p.request.inputs.push_back({"-shared"}); }},
    Option{"-Xcompiler --compiler-options", follows, call<&Parser::add_host_flags>},
    Option{"-Xlinker --linker-options", follows, call<&Parser::add_linker_flags>},
    Option{"-g --debug", none, [](Parser& p, Text) { p.add_host_flags("-g"); }},
    Option{"-G --device-debug", none,
           [](Parser& p, Text) {
             p.add_host_flags("-g -O0");
             p.request.device.is_for_debugger = true;
           }},
    Option{"-w --disable-warnings", none, [](Parser& p, Text) { p.add_host_flags("-w"); }},
    Option{"-O --optimize -t --threads -m --machine", may_be_attached, ignore},
    Option{
        "-keep-dir --keep-dir -split-compile --split-compile -code --gpu-code -cudart --cudart "
        "-cudadevrt --cudadevrt -maxrregcount --maxrregcount -Werror --Werror "
        "-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcudafe -Xfatbin -diag-suppress "
        "--diag-suppress -diag-error --diag-error -diag-warn --diag-warn -dopt --dopt -Xcicc "
        "-compress-mode --compress-mode -static-global-template-stub --static-global-template-stub "
        "-device-entity-has-hidden-visibility --device-entity-has-hidden-visibility",
        follows, ignore},
    Option{
        "-save-temps --save-temps -err-no --display-error-number -noeh --no-exceptions -lineinfo "
        "--generate-line-info -extended-lambda --extended-lambda -expt-extended-lambda "
        "--expt-extended-lambda -expt-relaxed-constexpr --expt-relaxed-constexpr -link --link "
        "-dlto -restrict --restrict -res-usage --resource-usage -src-in-ptx --source-in-ptx -keep "
        "--keep -no-compress --no-compress -Wreorder --Wreorder -Wext-lambda-captures-this "
        "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -forward-unknown-to-host-linker "
        "--forward-unknown-to-host-linker -allow-unsupported-compiler --allow-unsupported-compiler "
        "-extra-device-vectorization --extra-device-vectorization",
        none, ignore},
    Option{"-ptx --ptx -cubin --cubin -fatbin --fatbin", none,
           [](Parser&, Text) {
             fail(Error::Kind::unsupported,
                  "Ferry compiles for the CPU, and makes no PTX, cubin or fatbin");
           }},
};

const Option* find_among(std::span<const Option> options, Text name) {
  const auto found = std::ranges::find_if(
      options, [&](const Option& option) { return is_among(option.names, name); });
  return found == options.end() ? nullptr : &*found;
}

const Option* find_option(Text name) {
  const Option* const arithmetic = find_among(arithmetic_options, name);
  return arithmetic ? arithmetic : find_among(nvcc_options, name);
}

/// Returns whether the flag is one for a C compiler, which nvcc would accept only after -Xcompiler.
bool is_host_flag(Text flag) {
  return starts_with_any(
      "-W -f -march= -mtune= -mavx -msse -mfma -pthread -pg -pedantic -ggdb -g1 -g2 -g3", flag);
}

}  // namespace

BuildRequest parse_nvcc_flags(const std::vector<std::string>& given) {
  const std::vector<std::string> arguments = gather_arguments(given);
  Parser parser;
  for (auto at = arguments.begin(); at != arguments.end(); ++at) {
    Text argument = *at;
    const std::string name = argument.substr(0, argument.find('='));
    const Option* const option = find_option(name);
    const Option* const letter = find_option(argument.substr(0, 2));
    const bool has_next = at + 1 != arguments.end();
    // nvcc's own -Werror is followed by a kind of warning.
    const bool is_hosts_werror =
        argument == "-Werror" && (!has_next || at[1].starts_with('-') || contains(at[1], "."));
    const bool has_attached_value = letter && letter->value == may_be_attached;
    const bool is_forwarded = parser.forwards_unknown && !option && !has_attached_value;
    if (!argument.starts_with('-')) {
      parser.add_file(argument);
    } else if (is_forwarded || (is_host_flag(argument) && (!option || is_hosts_werror))) {
      parser.add_host_flags(argument);
    } else if (option && option->value != none && name == argument) {
      if (!has_next) refuse(fmt::format("{} needs a value", name));
      option->apply(parser, *++at);
    } else if (option) {
      option->apply(parser, name == argument ? "" : argument.substr(name.size() + 1));
    } else if (has_attached_value) {
      letter->apply(parser, argument.substr(2));
    } else {
      refuse(
          fmt::format("{} is not an option that Ferry knows", argument),
          "An option for the host compiler goes after -Xcompiler, and a program's own after --.");
    }
  }
  return parser.finish();
}

DeviceOptions take_device_options(std::vector<std::string>& flags) {
  Parser parser;
  std::erase_if(flags, [&](Text flag) {
    const std::size_t sign = flag.find('=');
    const Option* const option = find_among(arithmetic_options, flag.substr(0, sign));
    if (option) option->apply(parser, sign == npos ? "" : flag.substr(sign + 1));
    return option != nullptr;
  });
  return parser.request.device;
}

}  // namespace ferry::compiler
