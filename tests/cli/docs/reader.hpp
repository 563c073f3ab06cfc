#pragma once

#include "cli/docs/pages.hpp"

namespace test {

/// Does what a page tells its reader to do, in a folder that has the examples, and with the
/// built programs on the PATH.
///
/// - A block whose first line is a comment with a file's name is saved as that file.
/// - A `diff` block edits the saved file that has its old lines.
/// - In a `console` block, each command after a `$` is run. It has to print the lines that follow
///   it, in that order, where `...` stands for any text. If none follow, it has to succeed.
/// - Any other block is only for reading.
class Reader : public Project {
 public:
  Reader();

  void follow(const std::string& page_text);
  /// Runs a command where the last one ended, and merges its standard error into its output.
  Finished type(const std::string& command);
  const std::string& last_command() const { return last_command_; }

 private:
  void apply(const std::string& diff) const;
  void replay(const std::string& console);

  std::string folder_ = path("ferry");
  Words saved_files_;
  std::string last_command_;
};

}  // namespace test
