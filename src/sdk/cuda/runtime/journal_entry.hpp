#pragma once

#include <ferry_sim/api.h>

#include "executor/executor.hpp"
#include "sdk/journal/journal.hpp"

namespace ferry::cudart {

using sdk::journal;

/// A launch's entry in the journal. It does nothing if there is no journal, or if that is full.
class JournalEntry {
 public:
  explicit JournalEntry(const executor::Launch& launch);

  void finish(cudaError_t status, double seconds = 0) const;

 private:
  sdk::Journal::Launch* entry_ = nullptr;
};

}  // namespace ferry::cudart
