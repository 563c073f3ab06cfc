#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace ferry::cli {

/// A script for bash, zsh or fish, made from the options that `app` has.
std::string completion_script(const CLI::App& app, const std::string& shell);

}  // namespace ferry::cli
