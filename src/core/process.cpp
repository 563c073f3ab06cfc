#include "core/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <tuple>

#include "core/arithmetic.hpp"
#include "core/descriptor.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry {
namespace {

using Words = std::vector<std::string>;
constexpr std::size_t max_message_bytes = mib;

void add_inherited(std::vector<std::string>& variables) {
  const auto name_of = [](std::string_view variable) {
    return variable.substr(0, variable.find('='));
  };
  for (char** entry = environ; *entry; ++entry) {
    if (std::ranges::count(variables, name_of(*entry), name_of) == 0)
      variables.emplace_back(*entry);
  }
}

[[noreturn]] void fail_to_run(const std::string& program, int code) {
  fail(Error::Kind::system,
       fmt::format("cannot run {}: {}", program, std::generic_category().message(code)));
}

struct Pipe {
  explicit Pipe(const std::string& program) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_run(program, errno);
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  Descriptor reader;
  Descriptor writer;
};

/// Appends what the pipe holds, or waits for more. Returns false at its end.
bool read_some(int descriptor, std::string& bytes) {
  std::array<char, 64 * kib> chunk;
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, chunk.data(), chunk.size()));
  if (count > 0) bytes.append(chunk.data(), static_cast<std::size_t>(count));
  return count > 0;
}

/// A tool that runs under a shell, in a process group of its own. The shell does two things that
/// this process cannot. It writes the tool's exit status to descriptor 3, because waitpid tells
/// nothing to an application that ignores SIGCHLD. It also kills the whole group if the pipe on
/// descriptor 4 closes before a line arrives, which happens even when this process is killed.
class WatchedTool {
 public:
  enum class Streams { merged, apart };

  WatchedTool(const Words& arguments, Words variables, Streams streams)
      : name_(arguments.front()), out_(name_), err_(name_), status_(name_), lifeline_(name_) {
    Words command{"/bin/sh", "-c",
                  R"({ "$@" 3>&- 4<&-; echo $? >&3; } & )"
                  "exec >&- 2>&- 3>&-; read line <&4 || kill 0; wait",
                  "sh"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    variables.emplace_back("LC_ALL=C");
    add_inherited(variables);
    start(command, variables, streams == Streams::merged ? err_ : out_);
    for (Pipe* const pipe : {&out_, &err_, &status_}) pipe->writer = Descriptor();
  }
  WatchedTool(const WatchedTool&) = delete;
  WatchedTool& operator=(const WatchedTool&) = delete;
  ~WatchedTool() {
    lifeline_.writer = Descriptor();
    TEMP_FAILURE_RETRY(waitpid(shell_, nullptr, 0));
  }

  /// Gives nothing as soon as the product is over `max_product_bytes`.
  std::optional<FilterResult> finish(std::size_t max_product_bytes) {
    FilterResult result{};
    std::array pipes{pollfd{out_.reader.get(), POLLIN, 0}, pollfd{err_.reader.get(), POLLIN, 0}};
    auto& [out, err] = pipes;
    while (out.fd >= 0 || err.fd >= 0) {
      if (poll(pipes.data(), pipes.size(), -1) < 0) {
        if (errno != EINTR) fail_to_run(name_, errno);
        if (on_interrupted_wait) on_interrupted_wait();
        continue;
      }
      if (out.revents != 0 && !read_some(out.fd, result.product)) out.fd = -1;
      if (err.revents != 0 && !read_some(err.fd, result.messages)) err.fd = -1;
      if (result.product.size() > max_product_bytes) return {};
      result.messages.resize(std::min(result.messages.size(), max_message_bytes));
    }
    result.succeeded = exit_status(result.messages) == 0;
    return result;
  }

 private:
  void start(const Words& command, const Words& variables, const Pipe& standard_output) {
    const int error = spawn({.arguments = command,
                             .variables = variables,
                             .copied = {{STDOUT_FILENO, standard_output.writer.get()},
                                        {STDERR_FILENO, err_.writer.get()},
                                        {3, status_.writer.get()},
                                        {4, lifeline_.reader.get()}},
                             .opened = {{STDIN_FILENO, "/dev/null", O_RDONLY}},
                             .is_isolated = true},
                            shell_);
    if (error != 0) fail_to_run(name_, error);
  }

  /// Fails unless the tool has started, and has ended by itself.
  int exit_status(const std::string& messages) const {
    std::string line;
    if (!read_some(status_.reader.get(), line))
      fail(Error::Kind::system, name_ + " was ended from outside");
    std::ignore = write(lifeline_.writer.get(), "\n", 1);
    // A shell exits with 126 or 127 if it cannot run a program, and with 128 + N after signal N.
    const int status = std::stoi(line);
    if (status == 126 || status == 127)
      fail(Error::Kind::system, fmt::format("cannot run {}: {}", name_, trim(messages)));
    if (status > 128 && status < 128 + NSIG)
      fail(Error::Kind::system, fmt::format("{} was ended by signal {}", name_, status - 128));
    return status;
  }

  std::string name_;
  Pipe out_;
  Pipe err_;
  Pipe status_;
  Pipe lifeline_;
  pid_t shell_ = 0;
};

}  // namespace

ToolResult run_tool(const Words& arguments, Words variables) {
  WatchedTool tool(arguments, std::move(variables), WatchedTool::Streams::merged);
  FilterResult result = tool.finish(0).value_or(FilterResult{});
  return {result.succeeded, std::move(result.messages)};
}

std::optional<FilterResult> run_filter(const Words& arguments, Words variables,
                                       std::size_t max_product_bytes) {
  return WatchedTool(arguments, std::move(variables), WatchedTool::Streams::apart)
      .finish(max_product_bytes);
}

std::string find_program(const std::string& name) {
  const std::string path = environment("PATH");
  const std::vector<std::string> folders = contains(name, "/")
                                               ? std::vector<std::string>{"."}
                                               : split(path.empty() ? "/usr/bin:/bin" : path, ':');
  for (const std::string& folder : folders) {
    std::error_code ignored;
    const std::filesystem::path file =
        std::filesystem::absolute(std::filesystem::path(folder) / name, ignored);
    if (is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

}  // namespace ferry
