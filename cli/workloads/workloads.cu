// Compiles as CUDA C++ and as OpenCL C. The command builds these as a user would build a kernel.
#include <ferry/kernel.h>

FERRY_KERNEL void scalar_add(FERRY_GLOBAL const int* a, int b, FERRY_GLOBAL int* sum) {
  *sum = *a + b;
}

struct Row {
  FERRY_POINTER(int) values;
  ferry_u32 count;
};

struct JaggedArray {
  FERRY_POINTER(struct Row) rows;
  ferry_u32 count;
  FERRY_POINTER(const int) shift;
};

FERRY_KERNEL void shift_rows(FERRY_GLOBAL struct JaggedArray* array) {
  const ferry_u64 index = ferry_global_index(0);
  if (index >= array->count) return;
  const struct Row row = ferry_follow(struct Row, array, array->rows)[index];
  const int shift = *ferry_follow(const int, array, array->shift);
  for (ferry_u32 i = 0; i < row.count; ++i) ferry_follow(int, array, row.values)[i] += shift;
}

// The least that a kernel can do and still prove that it ran.
FERRY_KERNEL void count_launch(FERRY_GLOBAL ferry_u64* launches) { ++*launches; }
