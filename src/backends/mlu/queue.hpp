#pragma once

#include "backends/backend.hpp"
#include "backends/mlu/board.hpp"

namespace ferry::backend::mlu {

std::unique_ptr<Queue> create_queue(Board& board);
std::unique_ptr<Queue> borrow_queue(Board& board, QueueHandle handle);

}  // namespace ferry::backend::mlu
