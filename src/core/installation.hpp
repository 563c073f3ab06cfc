#pragma once

#include <filesystem>

namespace ferry {

/// The folder lib/ferry/sim of this installation or build, with what users' programs include and
/// link.
const std::filesystem::path& sim_folder();

}  // namespace ferry
