#pragma once

#include <string>

namespace ferry {

/// A shared library that is never unloaded, since drivers run threads and exit handlers that
/// outlive any owner.
class Library {
 public:
  /// Throws Error::Kind::unavailable with the loader's reason.
  explicit Library(const std::string& name_or_path);

  /// Throws, naming the symbol, if the library lacks it.
  template <class Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(address_of(symbol));
  }

  bool has(const char* symbol) const;

  /// The file that the loader chose.
  std::string path() const;

 private:
  void* address_of(const char* symbol) const;

  void* handle_;
};

}  // namespace ferry
