// The language of kernels: all that device code has without an #include.
#pragma once

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
//
#include <ferry_sim/atomics.h>
#include <ferry_sim/integers.h>
#include <ferry_sim/keywords.h>
#include <ferry_sim/launch.h>
#include <ferry_sim/reals.h>
#include <ferry_sim/rounding.h>
#include <ferry_sim/threads.h>
