#pragma once

#include <filesystem>
#include <string>

#include "compiler/translation.hpp"

// Answers the questions that build systems ask nvcc about its toolkit, in nvcc's formats.
namespace ferry::compiler {

/// Returns the folder with bin/nvcc, include and lib64, which cmake/Toolkit.cmake makes.
std::filesystem::path toolkit_folder(Build build);

/// For --version.
std::string describe_version();
/// For -v: where the headers and the libraries are.
std::string describe_toolkit(Build build);
/// For -v too: the command by which a build system should link Ferry's objects.
std::string describe_link(const std::string& linker, Build build);

}  // namespace ferry::compiler
