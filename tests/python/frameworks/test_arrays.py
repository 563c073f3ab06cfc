"""PyTorch's, JAX's and CuPy's arrays, on the host and on any GPU."""

import numpy as np
import pytest
import torch

import ferry
from ferry.testing import assert_matches, launch, out

SOURCE = """
__global__ void twice(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
__global__ void where(long long* address, const float* in) { *address = (long long)in; }
// Takes long enough for other streams to overtake it.
__global__ void slow_fill(float* out, float value) {
  for (const long long start = clock64(); clock64() - start < 100000000;) {}
  out[threadIdx.x] = value;
}"""

HAS_GPU = torch.cuda.is_available()
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="PyTorch has no GPU")
# Where the kernel runs, and where the arrays are.
PLACES = [("cpu", "cpu"), ("sim", "cpu"), *([("cuda", "cuda"), ("cuda", "cpu")] * HAS_GPU)]


def kernels_on(device_id):
    return ferry.Device(device_id).compile(SOURCE)


@pytest.mark.parametrize(("device_id", "place"), PLACES)
def test_a_kernel_runs_on_tensors(device_id, place):
    twice = kernels_on(device_id)["twice"]
    x = torch.randn(3, 50, device=place, requires_grad=True)
    y = torch.zeros(4, 50, device=place)
    twice(y[1:], x, x.numel(), threads=x.numel())
    assert_matches(y, torch.cat([torch.zeros(1, 50, device=place), 2 * x]))
    with pytest.raises(ferry.Error, match=r"in\): it is a view that is not contiguous"):
        twice(y, x.t(), 1, threads=1)
    with pytest.raises(ferry.Error, match=r"in\): it takes float32, and got bfloat16"):
        twice(y, x.bfloat16(), 1, threads=1)
    assert torch.equal(
        launch(twice, out(150, torch.float32), x, 150, threads=150), 2 * x.flatten().cpu()
    )


@pytest.mark.parametrize("place", ["cpu", *["cuda"] * HAS_GPU])
def test_a_tensor_on_the_device_is_not_copied(place):
    x, address = torch.zeros(64, device=place)[8:], np.zeros(1, np.int64)
    kernels_on(place)["where"](address, x, grid=1, block=1)
    assert address[0] == x.data_ptr()


@pytest.mark.parametrize("place", ["cpu", *["cuda"] * HAS_GPU])
def test_operations_return_tensors(place):
    x = torch.randn(4, 5, 6, device=place).bfloat16()
    assert torch.equal(ferry.permute(x, (2, 0, 1)), x.permute(2, 0, 1))
    assert torch.equal(ferry.convert(x.transpose(0, 1), "float32"), x.transpose(0, 1).float())
    assert torch.equal(ferry.max(x, (0, -1)), x.amax((0, -1)))
    torch.testing.assert_close(ferry.sum(x), x.float().sum())
    buffer = ferry.Device(place).upload(x)
    assert torch.equal(torch.from_dlpack(buffer[1:]), x[1:])


def test_a_pending_conjugate_is_not_taken_for_its_memory():
    x = torch.randn(4, dtype=torch.complex64).conj()
    assert torch.equal(ferry.permute(x), x)
    with pytest.raises(ferry.Error, match="does not hold its values yet"):
        kernels_on("cpu")["twice"](x, None, 0, threads=0)


def test_jax_arrays_are_inputs_only():
    jax = pytest.importorskip("jax")
    x = jax.numpy.arange(12.0).reshape(3, 4)
    twice = kernels_on("cuda" if x.device.platform == "gpu" else "sim")["twice"]
    y = np.zeros((3, 4), np.float32)
    twice(y, x + 1, x.size, threads=x.size)
    assert_matches(y, 2 * (x + 1))
    with pytest.raises(ferry.Error, match=r"out\): it is read-only"):
        twice(x, y, x.size, threads=x.size)
    turned = ferry.permute(x)
    assert isinstance(turned, jax.Array) and turned.device == x.device
    assert_matches(turned, x.T)
    assert ferry.sum(x) == 66


@needs_gpu
def test_work_keeps_the_order_of_each_librarys_stream():
    cupy = pytest.importorskip("cupy")
    kernels = kernels_on("cuda")
    slow_fill, twice = kernels["slow_fill"], kernels["twice"]
    x, y, z = (
        torch.zeros(32, device="cuda"),
        cupy.zeros(32, cupy.float32),
        torch.zeros(32, device="cuda"),
    )
    buffer = kernels.device.upload(x)
    kernels.device.wait()
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        slow_fill(x, 1, grid=1, block=32)
        assert not torch.cuda.current_stream().query()
        x += 1
        twice(y, x, 32, threads=32)
        y += 1
        twice(buffer, y, 32, threads=32)
        twice(z, buffer, 32, threads=32)
        assert_matches(z, 20)


@needs_gpu
def test_cupy_arrays_are_used_in_place():
    cupy = pytest.importorskip("cupy")
    kernels = kernels_on("cuda")
    x, address = cupy.arange(24, dtype=cupy.float32).reshape(4, 6), np.zeros(1, np.int64)
    kernels["where"](address, x[1:], grid=1, block=1)
    assert address[0] == x[1:].data.ptr
    with pytest.raises(ferry.Error, match="not contiguous"):
        kernels["where"](address, x.T, grid=1, block=1)
    with pytest.raises(ferry.Error, match="it is on cuda:0, and the work is on cpu"):
        ferry.permute(x, device="cpu")
    turned = ferry.permute(x)
    assert isinstance(turned, cupy.ndarray)
    assert_matches(turned, x.T)
    assert_matches(cupy.from_dlpack(kernels.device.upload(x)), x)
