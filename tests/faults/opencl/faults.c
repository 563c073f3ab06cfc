// Run as `faults NAME faulty|fixed`, in the folder of faults.cl. NAME is a pair of kernels there,
// or one of the host's faults below. Oclgrind gives no line for a call that it refuses, so their
// markers only tell the kind.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { group_size = 32, count = 64 };

static const char embedded_source[] =
    "kernel void embedded_faulty(global const int* in, global int* out) {\n"
    "  out[get_global_id(0) + 1] = 7;\n"  // embedded: out-of-bounds
    "}\n"
    "kernel void embedded_fixed(global const int* in, global int* out) {\n"
    "  out[get_global_id(0)] = 7;\n"
    "}\n";

static void require(bool condition, const char* step) {
  if (condition) return;
  fprintf(stderr, "cannot %s\n", step);
  exit(1);
}

static const char* source_from_file(void) {
  static char text[1 << 16];
  FILE* file = fopen("faults.cl", "r");
  require(file && fread(text, 1, sizeof text - 1, file) > 0, "read faults.cl");
  fclose(file);
  return text;
}

static void run(cl_device_id device, const char* name, const char* form) {
  const bool is_faulty = strcmp(form, "faulty") == 0;
  const bool is_uneven = strcmp(name, "uneven_groups") == 0;  // uneven_groups: bad-launch
  const bool is_unset = strcmp(name, "unset_argument") == 0;  // unset_argument: bad-launch
  const bool is_long = strcmp(name, "long_copy") == 0;        // long_copy: bad-copy
  const bool is_null = strcmp(name, "null_release") == 0;     // null_release: bad-free
  char kernel_name[128] = "copy";
  if (!is_uneven && !is_unset && !is_long && !is_null)
    snprintf(kernel_name, sizeof kernel_name, "%s_%s", name, form);

  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  const char* source = strcmp(name, "embedded") == 0 ? embedded_source : source_from_file();
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  require(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS, "build the kernels");
  cl_kernel kernel = clCreateKernel(program, kernel_name, NULL);
  require(kernel, "find the kernel");

  cl_int values[count + 1];
  for (int i = 0; i < count; ++i) values[i] = i;
  const size_t bytes = count * sizeof(cl_int);
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, values, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &in);
  if (!(is_faulty && is_unset)) clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);

  const size_t global_size = count;
  const size_t local_size = is_faulty && is_uneven ? group_size - 1 : group_size;
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, &local_size, 0, NULL, NULL);
  const size_t copied = is_faulty && is_long ? sizeof values : bytes;
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, copied, values, 0, NULL, NULL);
  clFinish(queue);

  clReleaseMemObject(is_faulty && is_null ? NULL : out);
  clReleaseMemObject(in);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: faults NAME faulty|fixed\n", stderr);
    return 2;
  }
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
              clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
          "find an OpenCL device");
  run(device, argv[1], argv[2]);
  // A later context must not wipe out what was reported in the first.
  clReleaseContext(clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
  return 0;
}
