#include "backends/cpu/pending_faults.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::backend::cpu {

void PendingFaults::add(std::string message) {
  // Each event copies the list, and a loop with no wait could make it any length.
  constexpr std::size_t most_kept = 100;
  forget_thrown();
  if (std::ranges::any_of(faults_, [&](const auto& fault) { return fault->message == message; }))
    return;
  if (faults_.size() >= most_kept) {
    ++faults_.back()->left_out;
    return;
  }
  faults_.push_back(std::make_shared<Fault>());
  faults_.back()->message = std::move(message);
}

void PendingFaults::follow(const PendingFaults& other) {
  for (const std::shared_ptr<Fault>& fault : other.faults_) {
    if (std::ranges::count(faults_, fault) == 0) faults_.push_back(fault);
  }
  forget_thrown();
}

void PendingFaults::throw_once() const {
  std::vector<std::string> messages;
  for (const std::shared_ptr<Fault>& fault : faults_) {
    if (fault->is_thrown.exchange(true)) continue;
    messages.push_back(fault->message);
    if (fault->left_out != 0)
      messages.push_back(fmt::format("and {} after these", counted(fault->left_out, "more fault")));
  }
  if (!messages.empty()) fail(Error::Kind::fault, join(messages, "\n"));
}

void PendingFaults::forget_thrown() {
  std::erase_if(faults_, [](const auto& fault) { return fault->is_thrown.load(); });
}

}  // namespace ferry::backend::cpu
