// Pointers that are followed on the side where they mean nothing.
#include "cases.h"
#include "device_array.h"

__global__ void double_values(int* values) {
  values[threadIdx.x] *= 2;  // host_argument: host-pointer-on-device
}
CASE(host_argument) {
  std::vector<int> host(32, 3);
  DeviceArray<int> device(host);
  double_values<<<1, 32>>>(fixed ? device.get() : host.data());
  return all_are(device.download(), 6);
}

struct Row {
  int length;
  int* cells;
};

__global__ void fill_row(Row row) {
  row.cells[threadIdx.x] = row.length;  // stack_in_struct: host-pointer-on-device
}
CASE(stack_in_struct) {
  int host[8] = {};
  DeviceArray<int> device(8);
  fill_row<<<1, 8>>>(Row{8, fixed ? device.get() : host});
  return all_are(device.download(), 8);
}

__global__ void sum_row(int* sum, const Row* row) {
  for (int i = 0; i < row->length; ++i) {
    *sum += row->cells[i];  // shallow_copy: host-pointer-on-device
  }
}
CASE(shallow_copy) {
  std::vector<int> host = counting(8);
  DeviceArray<int> device(host);
  DeviceArray<Row> row(1, Row{8, fixed ? device.get() : host.data()});
  DeviceArray<int> sum(1);
  sum_row<<<1, 1>>>(sum, row);
  return sum.at(0) == 28;
}

__global__ void number_rows(int** rows) {
  rows[blockIdx.x][threadIdx.x] = blockIdx.x;  // pointer_table: host-pointer-on-device
}
CASE(pointer_table) {
  std::vector<int> host(64);
  DeviceArray<int> device(host);
  DeviceArray<int*> rows(
      std::vector<int*>{device.get(), (fixed ? device.get() : host.data()) + 32});
  number_rows<<<2, 32>>>(rows);
  return device.at(63) == 1;
}

template <class Body>
__global__ void for_each_thread(Body body) {
  body(threadIdx.x);
}
CASE(lambda_capture) {
  std::vector<int> host(32);
  DeviceArray<int> device(host);
  int* out = fixed ? device.get() : host.data();
  const auto set_one = [=] __device__(int i) {
    out[i] = 1;  // lambda_capture: host-pointer-on-device
  };
  for_each_thread<<<1, 32>>>(set_one);
  return all_are(device.download(), 1);
}

// In host code, the name of a __device__ variable is not its address on the device.
__device__ int table[32];
__global__ void fill_table(int* entries) {
  entries[threadIdx.x] = 9;  // symbol_argument: host-pointer-on-device
}
CASE(symbol_argument) {
  void* address = table;
  if (fixed) cudaGetSymbolAddress(&address, table);
  fill_table<<<1, 32>>>(static_cast<int*>(address));
  std::vector<int> got(32);
  cudaMemcpyFromSymbol(got.data(), table, 32 * sizeof(int));
  return all_are(got, 9);
}

CASE(host_reads) {
  DeviceArray<int> values(counting(8));
  if (fixed) return values.at(3) == 3;
  const int* device = values;
  return device[3] == 3;  // host_reads: device-pointer-on-host
}

CASE(host_writes) {
  Row* row = nullptr;
  const int length = 8;
  cudaMalloc(&row, sizeof(Row));
  if (fixed) {
    cudaMemcpy(&row->length, &length, sizeof length, cudaMemcpyHostToDevice);
  } else {
    row->length = length;  // host_writes: device-pointer-on-host
  }
  return cudaFree(row) == cudaSuccess;
}

CASE(host_memcpy) {
  DeviceArray<int> values(256, 5);
  std::vector<int> got(256);
  const size_t bytes = got.size() * sizeof(int);
  if (fixed) {
    cudaMemcpy(got.data(), values, bytes, cudaMemcpyDeviceToHost);
  } else {
    memcpy(got.data(), values, bytes);  // host_memcpy: device-pointer-on-host
  }
  return all_are(got, 5);
}

__device__ int answer;
__global__ void find_answer() { answer = 42; }
CASE(host_reads_symbol) {
  find_answer<<<1, 1>>>();
  cudaDeviceSynchronize();
  int got = 0;
  if (fixed) {
    cudaMemcpyFromSymbol(&got, answer, sizeof got);
  } else {
    got = answer;  // host_reads_symbol: device-pointer-on-host
  }
  return got == 42;
}

// A struct may carry a host pointer, so long as no kernel follows it.
struct Mirrored {
  int* host;
  int* device;
};
__global__ void fill_device_side(Mirrored array) { array.device[threadIdx.x] = 1; }
CASE(carried_host_pointer) {
  std::vector<int> host(32);
  DeviceArray<int> device(host);
  fill_device_side<<<1, 32>>>(Mirrored{host.data(), device.get()});
  return all_are(device.download(), 1);
}

__managed__ int managed_total;
__global__ void add_both(const int* pinned, const int* registered) {
  managed_total += *pinned + *registered;
}
CASE(memory_of_both_sides) {
  int* pinned = nullptr;
  int* mapped = nullptr;
  std::vector<int> ordinary(1024, 2);
  cudaMallocHost(&pinned, sizeof(int));
  cudaHostRegister(ordinary.data(), ordinary.size() * sizeof(int), cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&mapped, ordinary.data(), 0);
  *pinned = 1;
  managed_total = 4;
  add_both<<<1, 1>>>(pinned, mapped);
  cudaDeviceSynchronize();
  cudaHostUnregister(ordinary.data());
  cudaFreeHost(pinned);
  return managed_total == 7;
}

CASE(result_on_device) {
  DeviceArray<int*> rows(1);
  int* row = nullptr;
  cudaMalloc(fixed ? &row : rows.get(), 4);  // result_on_device: device-pointer-on-host then leak
  return cudaFree(row) == cudaSuccess;
}

CASE(device_text_printed) {
  const std::vector<char> word{'a', '\0'};
  DeviceArray<char> text(word);
  const char* const shown = fixed ? word.data() : text.get();
  printf("%f %s\n", 1.0, shown);  // device_text_printed: device-pointer-on-host
  return true;
}
