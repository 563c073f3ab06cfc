#pragma once

#include "check/launch_observer.hpp"

namespace ferry::check {

/// Makes the observer that forwards the events of one worker's blocks to the engine.
std::unique_ptr<executor::BlockObserver> make_block_observer(LaunchObserver& launch,
                                                             ferry_sim::Block& worker);

}  // namespace ferry::check
