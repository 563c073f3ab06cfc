// Run as `hosts KERNEL STEP...`. The kernel reads `in` and writes `out`, and the steps say how the
// host fills the one and fetches the other.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

enum { count = 16 };

static const char* source =
    "#define BUFFERS global const float* in, global float* out\n"
    "#define I get_global_id(0)\n"
    "kernel void twice(BUFFERS) { out[I] = 2 * in[I]; }\n"
    "kernel void literal(BUFFERS) { out[I] = ((float4)(1, in[I], 3, 4)).y; }\n"
    "kernel void joined(BUFFERS) { float2 v = in[I]; out[I] = ((float4)(v, v)).y; }\n"
    "kernel void pixel(read_only image2d_t in, global float* out) {\n"
    "  out[I] = read_imagef(in, (int2)(I, 0)).x;\n"
    "}\n"
    "kernel void sine(BUFFERS) { float c; out[I] = sincos(in[I], &c) + c; }\n";

static float values[count];
static float results[count];
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem in;
static cl_mem out;

static void upload(size_t first, size_t last, cl_bool blocks) {
  clEnqueueWriteBuffer(queue, in, blocks, first * sizeof(float), (last - first) * sizeof(float),
                       values + first, 0, NULL, NULL);
}

static void map(void) {
  float* host = clEnqueueMapBuffer(queue, in, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, sizeof values,
                                   0, NULL, NULL, NULL);
  for (int i = 0; i < count; ++i) host[i] = 1;
  clEnqueueUnmapMemObject(queue, in, host, 0, NULL, NULL);
}

static void make_image(void) {
  const cl_image_format format = {CL_R, CL_FLOAT};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, count, 1};
  in = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, values, NULL);
}

static void launch(void) {
  const size_t threads = count;
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &in);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, NULL, 0, NULL, NULL);
}

static void take(const char* step) {
  static cl_event fetched;
#define STEP(name, action) \
  if (strcmp(step, name) == 0) action
  STEP("upload", upload(0, count, CL_TRUE));
  STEP("start-upload", upload(0, count, CL_FALSE));
  STEP("first-half", upload(0, count / 2, CL_TRUE));
  STEP("second-half", upload(count / 2, count, CL_TRUE));
  STEP("fill", clEnqueueFillBuffer(queue, in, values, 4, 0, sizeof values, 0, NULL, NULL));
  STEP("fill-out", clEnqueueFillBuffer(queue, out, values, 4, 0, sizeof values, 0, NULL, NULL));
  STEP("wrap", in = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof values, values, NULL));
  STEP("map", map());
  STEP("image", make_image());
  STEP("launch", launch());
  STEP("start-read",
       clEnqueueReadBuffer(queue, out, CL_FALSE, 0, sizeof results, results, 0, NULL, &fetched));
  STEP("flush", clFlush(queue));
  STEP("finish", clFinish(queue));
  STEP("wait", clWaitForEvents(1, &fetched));
  STEP("use", printf("%g\n", results[3]));
  STEP("change", values[3] = 1);
  STEP("silence", freopen("/dev/null", "w", stderr));
}

int main(int argc, char** argv) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  kernel = clCreateKernel(program, argv[1], NULL);
  in = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof values, NULL, NULL);
  out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof results, NULL, NULL);
  for (int i = 2; i < argc; ++i) take(argv[i]);
  return 0;
}
