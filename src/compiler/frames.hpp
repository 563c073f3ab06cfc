#pragma once

#include "compiler/edits.hpp"

namespace ferry::compiler {

/// Gives each loop of a device function a ferry_sim::Frame that counts its rounds, and the function
/// one if it uses volatile. By those, lanes that are at one access tell who is behind.
void add_frames(const Tokens& tokens, const Declaration& function, Range body, Edits& edits);

}  // namespace ferry::compiler
