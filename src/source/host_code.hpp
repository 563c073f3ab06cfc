#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ferry::source {

/// Blanks the functions and classes that `wanted` does not need. `wanted` is a kernel's name with
/// any template arguments, or empty for all device code. `texts` are a source and its headers.
/// Lines and columns stay as they are. Returns where the source's last kernel ends.
///
/// This works on tokens, so that it serves every compiler. It keeps or blanks all declarations of a
/// name together, so blanking too much causes a compile error and not a change of meaning.
std::size_t blank_host_code(const std::vector<std::string*>& texts, std::string_view wanted);

/// Whether an #include of this name is surely of a library, and not of a project's own settings.
bool is_librarys_header(std::string_view name);

}  // namespace ferry::source
