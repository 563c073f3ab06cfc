#pragma once

#include <exception>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::cli {

using Json = nlohmann::ordered_json;

enum class Status { ok = 0, wrong_result = 1, not_done = 2 };

/// Where a command's results go: text for people, and the report that --json asks for.
class Output {
 public:
  /// Makes what a command's report holds even if nothing was done.
  using Blank = Json (*)();

  /// `json_path` is empty for no report, or "-" for standard output, which then gets no text.
  explicit Output(std::string json_path = "", Blank blank = nullptr)
      : json_path_(std::move(json_path)), blank_(blank) {}

  bool has_report() const { return !json_path_.empty(); }
  bool takes_stdout() const { return json_path_ == "-"; }

  /// Before the work: refuses a report that cannot be written, or would replace one of `files`
  /// or any other file that is no report.
  void check_report(const std::vector<std::string>& files) const;

  /// Replaces an existing report with a failure, so that an earlier run's report cannot pass for
  /// this run's, however this run ends.
  void void_old_report() const;

  /// Prints a line at once. The lines of a text that has several align with its first.
  void line(std::string_view prefix = "", std::string_view text = "") const;
  /// Prints rows with their columns aligned.
  void table(const std::vector<std::vector<std::string>>& rows) const;
  void report(const Json& body) const;
  /// Tells standard error, and the report, why the job could not be done.
  void failure(const std::exception& error) const noexcept;
  /// Writes the failure to the report only, unless check_report() refuses the path given `files`.
  void report_failure(const char* message,
                      const std::vector<std::string>& files = {}) const noexcept;
  /// Returns what `job` returns. If it throws, this calls failure() and returns Status::not_done.
  Status attempt(const std::function<Status()>& job) const noexcept;

 private:
  std::string json_path_;
  Blank blank_;
};

}  // namespace ferry::cli
