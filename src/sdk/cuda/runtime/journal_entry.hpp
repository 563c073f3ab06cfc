#pragma once

#include <ferry_sim/api.h>

#include "sim/executor.hpp"
#include "standins/journal.hpp"

namespace ferry::cudart {

using standins::journal;

/// A launch's place in the journal, if it has one.
class JournalEntry {
 public:
  explicit JournalEntry(const sim::Launch& launch);

  void finish(cudaError_t status, double seconds = 0) const;

 private:
  standins::Journal::Launch* entry_ = nullptr;
};

}  // namespace ferry::cudart
