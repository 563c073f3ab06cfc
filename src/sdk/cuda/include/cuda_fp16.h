#pragma once

#include <ferry_sim/narrow.h>

FERRY_SIM_NARROW(__half, half, 10)
using half = __half;
using half2 = __half2;
