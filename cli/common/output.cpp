#include "cli/common/output.hpp"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/common/color.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"

namespace ferry::cli {
namespace {

constexpr int schema = 1;

enum class Reader { may_leave, must_stay };

void print(const std::string& text, Reader reader) {
  if (std::fputs(text.c_str(), stdout) == EOF || std::fflush(stdout) != 0) {
    // The reader has left, as `head` does. The report and the exit status are still wanted.
    if (errno == EPIPE && reader == Reader::may_leave) return;
    fail(Error::Kind::system,
         "cannot write to standard output: " + std::generic_category().message(errno));
  }
}

/// --json is easily taken for a flag with no value, and then names the user's source or array.
bool may_be_replaced(const std::filesystem::path& path) {
  std::error_code ignored;
  if (path.extension() == ".json" || is_standard_output(path) || !is_regular_file(path, ignored))
    return true;
  std::string start(16, ' ');
  return InputFile(path).read(start.data(), start.size()) == 0 ||
         start.starts_with("{\n  \"schema\"");
}

}  // namespace

void Output::check_report(const std::vector<std::string>& files) const {
  if (!has_report() || takes_stdout()) return;
  for (const std::string& file : files) {
    if (!file.empty() && is_same_file(file, json_path_))
      refuse("the report would replace " + file, "Give --json another path.");
  }
  if (!may_be_replaced(json_path_))
    refuse(fmt::format("the report would replace {}, which is no report", json_path_),
           "--json takes a path of its own, or - for standard output.");
  check_output(json_path_);
}

void Output::void_old_report() const {
  std::error_code ignored;
  if (!takes_stdout() && !is_standard_output(json_path_) &&
      std::filesystem::is_regular_file(json_path_, ignored))
    report_failure("the command has not come to its end");
}

void Output::line(std::string_view prefix, std::string_view text) const {
  if (takes_stdout()) return;
  std::string line = fmt::format(
      "{}{}", prefix, join(split(text, '\n'), fmt::format("\n{:{}}", "", prefix.size())));
  line.erase(line.find_last_not_of(' ') + 1);
  print(colored_for(stdout, printable(line) + "\n"), Reader::may_leave);
}

void Output::table(const std::vector<std::vector<std::string>>& rows) const {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string text;
    for (std::size_t i = 0; i < row.size(); ++i)
      text += fmt::format("{:{}}", row[i], widths[i] + 2);
    line(text);
  }
}

void Output::report(const Json& body) const {
  if (!has_report()) return;
  Json report{{"schema", schema}};
  report.update(body);
  // Drivers' names and logs need not be UTF-8.
  const std::string text = report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  takes_stdout() ? print(text, Reader::must_stay) : write_file(json_path_, text);
}

void Output::failure(const std::exception& error) const noexcept {
  std::fprintf(stderr, "ferry: %s\n", error.what());
  report_failure(error.what());
}

void Output::report_failure(const char* message,
                            const std::vector<std::string>& files) const noexcept {
  try {
    check_report(files);
    Json body = blank_ ? blank_() : Json::object();
    body["error"] = message;
    report(body);
  } catch (const std::exception&) {
    // Writing the report may be the very thing that failed.
  }
}

Status Output::attempt(const std::function<Status()>& job) const noexcept {
  try {
    return job();
  } catch (const std::exception& error) {
    failure(error);
    return Status::not_done;
  }
}

}  // namespace ferry::cli
