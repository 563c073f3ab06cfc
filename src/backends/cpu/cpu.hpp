#pragma once

#include "backends/backend.hpp"

namespace ferry::check {
struct Party;
struct Report;
}  // namespace ferry::check

// Two devices on the processor, which differ only in their memory: `cpu` has the host's, and `sim`
// its own, as a GPU does.
namespace ferry::backend::cpu {

std::vector<DeviceInfo> list();
std::unique_ptr<Device> open(std::size_t index);

std::vector<DeviceInfo> list_sim();
std::unique_ptr<Device> open_sim(std::size_t index);
/// While `sink` is set, it gets what the checker finds on sim, and no finding is thrown or printed.
void divert_findings(std::function<void(const check::Report&)> sink);
/// Runs `work` on sim, and returns the last thread that stored to the first byte of `span`.
std::optional<check::Party> find_last_writer(Span span, const std::function<void()>& work);

}  // namespace ferry::backend::cpu
