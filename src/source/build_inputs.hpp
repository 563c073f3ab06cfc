#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a cache key needs in order to stand for a compilation by g++ or clang++.
namespace ferry::source {

/// What `command`, a compiler with its flags, would really run. That looks through wrappers such as
/// ccache, files of options and -march=native, and stamps each program, plugin or list it names.
std::string describe_toolchain(std::vector<std::string> command, bool is_c);

/// Preprocessed text without the paths of temporary folders, which differ from run to run.
std::string without_folders(std::string_view text, const std::vector<std::string>& folders);

/// Whether preprocessed text may have the assembler read a file, by .incbin or .include.
bool has_assembler_includes(std::string_view text);

}  // namespace ferry::source
