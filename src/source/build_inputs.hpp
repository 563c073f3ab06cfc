#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a cache key needs in order to stand for a compilation by g++ or clang++.
namespace ferry::source {

/// Describes what `command`, a compiler with its flags, would really run. It sees through wrappers
/// such as ccache, files of options and -march=native, and adds the size and ctime of each program,
/// plugin or other file that is named.
std::string describe_toolchain(std::vector<std::string> command, bool is_c);

/// Preprocessed text without the paths that differ from run to run: that of the `folder` in which
/// it was made, and the first of its `include_dirs`, which has a Unit's copies of the headers.
std::string without_scratch(std::string text, const std::string& folder,
                            const std::vector<std::string>& include_dirs);

/// Whether preprocessed text may have the assembler read a file, by .incbin or .include.
bool has_assembler_includes(std::string_view text);

}  // namespace ferry::source
