#include <ferry_torch/cuda.h>
