#pragma once

#include <functional>
#include <string>

#include "compiler/frontend/side.hpp"

// What a compilation depends on, as lines of text: "file DIGEST PATH" for each file that is read,
// with "system" for "file" if it is a system header, and "fact TEXT" for each other thing that the
// preprocessor learns.
namespace ferry::compiler {

/// Has the preprocessor append those lines to `inputs` as it goes.
void record_inputs(clang::Preprocessor& preprocessor, std::string& inputs);

/// Calls `on_large`, once, when the preprocessor has done far more than for any usual source.
void watch_size(clang::Preprocessor& preprocessor, std::function<void()> on_large);

/// Runs only the preprocessor, and returns the lines, or nullopt if its output is over
/// `most_bytes`.
std::optional<std::string> find_inputs(Clang& clang, std::size_t most_bytes);

}  // namespace ferry::compiler
