#include "support/devices.hpp"

#include <algorithm>

namespace test {

std::vector<std::string> device_ids() {
  const std::vector<ferry::DeviceInfo> devices = ferry::list_devices().devices;
  std::vector<std::string> ids(devices.size());
  std::ranges::transform(devices, ids.begin(), &ferry::DeviceInfo::id);
  return ids;
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, ':', '_');
  return name;
}

ferry::Device open_for_good(const std::string& id) {
  static std::vector<ferry::Device> kept;
  return kept.emplace_back(ferry::Device::open(id));
}

void OnDevice::need_kernels() const {
  if (info.language != ferry::Language::none) return;
  [] { GTEST_SKIP() << "it compiles no kernels"; }();
  // GoogleTest takes this for a result that has been reported.
  throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

void OnDevice::TearDown() {
  device.wait();
  const std::vector<int> values{1, 2, 3};
  EXPECT_EQ(device.upload(values).download(), values);
}

}  // namespace test
