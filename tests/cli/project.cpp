#include "cli/project.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace test {

Words sanitizer_libraries() {
#ifdef __SANITIZE_ADDRESS__
  return {"-Wl,--no-as-needed,-l:libasan.so.8"};
#else
  return {};
#endif
}

bool has_processor_flag(const std::string& name) {
  std::ifstream file("/proc/cpuinfo");
  return std::find(std::istream_iterator<std::string>(file), {}, name) !=
         std::istream_iterator<std::string>();
}

std::string on_path(const std::string& name) {
  std::istringstream folders(std::getenv("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path file = std::filesystem::path(folder) / name;
    if (exists(file)) return file;
  }
  return {};
}

Ran Project::with_report(const std::string& name, Words arguments, const std::string& input) const {
  const Scratch elsewhere;
  Words command = name == "run" || name == "check" ? sanitizer_libraries() : Words{};
  command.insert(command.begin(), {name, "--json", elsewhere.path("report")});
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Finished finished = test::run("ferry", command, {path(""), input});
  return {finished, nlohmann::json::parse(elsewhere.read("report"), nullptr, false)};
}

Ran Project::run(Words arguments, const std::string& input) const {
  return with_report("run", std::move(arguments), input);
}

Ran Project::check(Words arguments) const { return with_report("check", std::move(arguments), ""); }

Ran Project::check_source(const std::string& source, Words arguments) const {
  write("main.cu", source);
  arguments.insert(arguments.begin(), "main.cu");
  return check(std::move(arguments));
}

Ran Project::run_source(const std::string& source, Words arguments) const {
  write("main.cu", source);
  arguments.insert(arguments.begin(), "main.cu");
  return run(std::move(arguments));
}

Finished Project::cc(Words arguments) const {
  Words command = sanitizer_libraries();
  command.insert(command.begin(), "cc");
  command.insert(command.end(), arguments.begin(), arguments.end());
  return execute("ferry", command);
}

Finished Project::execute(const std::string& program, Words arguments) const {
  return test::run(program, std::move(arguments), {path("")});
}

}  // namespace test
