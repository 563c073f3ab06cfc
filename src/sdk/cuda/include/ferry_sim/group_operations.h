#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

#define FERRY_SIM_GROUP_OPERATION(name, expression)                            \
  template <class Value>                                                       \
  struct name {                                                                \
    __device__ Value operator()(Value a, Value b) const { return expression; } \
  };
FERRY_SIM_GROUP_OPERATION(plus, a + b)
FERRY_SIM_GROUP_OPERATION(less, b < a ? b : a)
FERRY_SIM_GROUP_OPERATION(greater, a < b ? b : a)
FERRY_SIM_GROUP_OPERATION(bit_and, (a & b))
FERRY_SIM_GROUP_OPERATION(bit_or, a | b)
FERRY_SIM_GROUP_OPERATION(bit_xor, a ^ b)

}  // namespace cooperative_groups
