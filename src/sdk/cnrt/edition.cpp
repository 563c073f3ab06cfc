#include "sdk/cnrt/status.hpp"

const ferry::cnrt::Edition ferry::cnrt::edition = Edition::FERRY_CNRT_EDITION;
