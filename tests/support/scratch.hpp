#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// A folder that lasts for a scope.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(std::string_view name) const;
  /// Makes the folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;
  /// The files anywhere below, by their names relative to this folder.
  std::vector<std::string> files() const;

 private:
  std::string root_;
};

/// Sets an environment variable for a scope.
class Variable {
 public:
  Variable(const char* name, const std::string& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace test
