// An NVRTC for tests of how Ferry chooses and uses one. A copy of this library is the release that
// its file's name says, as in libnvrtc.so.12.9, and has that release's architectures.
//
// It reads no more of a source than its #include lines and whether it has a main(). Its code, and
// its log too, is the text "sm_90 by CUDA 12090", which the fake driver holds against the GPU.
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <sstream>
#include <string>
#include <vector>

namespace fake_nvrtc {

enum class Result : unsigned { success = 0, invalid_option = 5, compilation = 6, no_name = 10 };

struct Program {
  std::string source;
  std::string log{};
  std::string ptx{};
  std::string cubin{};
};

namespace {

/// 12090 is 12.9.
int own_version() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(own_version), &info);
  const std::filesystem::path file = std::filesystem::canonical(info.dli_fname);
  const auto last_number = [](const std::filesystem::path& name) {
    return std::stoi(name.extension().string().substr(1));
  };
  return last_number(file.stem()) * 1000 + last_number(file) * 10;
}

std::vector<int> own_architectures() {
  struct Range {
    int architecture, since, dropped_in;
  };
  constexpr int never = 99000;
  std::vector<int> architectures;
  for (const auto [architecture, since, dropped_in] :
       {Range{35, 0, 12000}, Range{52, 0, 13000}, Range{61, 0, 13000}, Range{70, 0, 13000},
        Range{75, 0, never}, Range{80, 11000, never}, Range{86, 11010, never},
        Range{90, 11080, never}, Range{120, 12080, never}}) {
    if (since <= own_version() && own_version() < dropped_in) architectures.push_back(architecture);
  }
  return architectures;
}

/// The first header that the source includes and no folder has, or empty.
std::string missing_header(const std::string& source, const std::vector<std::string>& folders) {
  const std::string directive = "#include ";
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(directive)) continue;
    const std::size_t start = directive.size() + 1;
    std::string name = line.substr(start, line.find_first_of("\">", start) - start);
    const auto has_it = [&](const std::filesystem::path& folder) { return exists(folder / name); };
    if (std::ranges::none_of(folders, has_it)) return name;
  }
  return "";
}

Result compile(Program& program, std::span<const char* const> options) {
  std::string target;
  std::vector<std::string> folders;
  for (const std::string option : options) {
    if (option.starts_with("-arch=")) target = option.substr(option.find('=') + 1);
    if (option.starts_with("-I")) folders.push_back(option.substr(2));
  }
  const std::string number = target.substr(target.find('_') + 1);
  if (std::ranges::count(own_architectures(), std::stoi(number)) == 0) {
    program.log = "nvrtc: error: no such architecture";
    return Result::invalid_option;
  }
  // Of these two messages, Ferry reads "open source file" with the name, and "JIT mode".
  if (const std::string header = missing_header(program.source, folders); !header.empty()) {
    program.log = "error: cannot open source file \"" + header + '"';
    return Result::compilation;
  }
  if (program.source.find(" main(") != std::string::npos) {
    program.log = "error: JIT mode takes no host function";
    return Result::compilation;
  }
  const std::string signature = " by CUDA " + std::to_string(own_version());
  program.log = target + signature;
  program.ptx = "compute_" + number + signature;
  if (target.starts_with("sm_")) program.cubin = target + signature;
  return Result::success;
}

template <class T>
Result give(T* to, T value) {
  *to = value;
  return Result::success;
}

/// A text's size counts its terminator.
std::size_t size_of(const std::string& text) { return text.empty() ? 0 : text.size() + 1; }

Result give_text(char* to, const std::string& text) {
  std::copy_n(text.c_str(), size_of(text), to);
  return Result::success;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Result nvrtcVersion(int* major, int* minor) {
  *major = own_version() / 1000;
  return give(minor, own_version() % 1000 / 10);
}
const char* nvrtcGetErrorString(Result /*result*/) { return "NVRTC_ERROR"; }
Result nvrtcGetNumSupportedArchs(int* count) {
  return give(count, static_cast<int>(own_architectures().size()));
}
Result nvrtcGetSupportedArchs(int* architectures) {
  std::ranges::copy(own_architectures(), architectures);
  return Result::success;
}

Result nvrtcCreateProgram(Program** program, const char* source, const char* /*name*/,
                          int /*header_count*/, const char* const* /*headers*/,
                          const char* const* /*header_names*/) {
  return give(program, new Program{source});
}
Result nvrtcDestroyProgram(Program** program) {
  delete *program;
  return give<Program*>(program, nullptr);
}
Result nvrtcCompileProgram(Program* program, int count, const char* const* options) {
  return compile(*program, {options, static_cast<std::size_t>(count)});
}

// It knows no C++, and so no kernel's symbol.
Result nvrtcAddNameExpression(Program* /*program*/, const char* /*name*/) {
  return Result::success;
}
Result nvrtcGetLoweredName(Program* /*program*/, const char* /*name*/, const char** /*symbol*/) {
  return Result::no_name;
}

Result nvrtcGetProgramLogSize(Program* program, std::size_t* size) {
  return give(size, size_of(program->log));
}
Result nvrtcGetProgramLog(Program* program, char* to) { return give_text(to, program->log); }
Result nvrtcGetPTXSize(Program* program, std::size_t* size) {
  return give(size, size_of(program->ptx));
}
Result nvrtcGetPTX(Program* program, char* to) { return give_text(to, program->ptx); }
Result nvrtcGetCUBINSize(Program* program, std::size_t* size) {
  return give(size, size_of(program->cubin));
}
Result nvrtcGetCUBIN(Program* program, char* to) { return give_text(to, program->cubin); }
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fake_nvrtc
