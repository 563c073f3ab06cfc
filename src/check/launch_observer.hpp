#pragma once

#include "check/engine.hpp"

namespace ferry::check {

/// Passes on to the rules what the executor tells of a launch.
std::unique_ptr<executor::Observer> make_launch_observer(Engine& engine, OperationPtr operation,
                                                         const executor::Launch& launch);

}  // namespace ferry::check
