import ctypes

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ferry
import ferry.testing

BODY = np.dtype([("mass", "f4"), ("tag", "S1")], align=True)


def floats(count):
    return np.arange(count, dtype=np.float32)


@pytest.mark.parametrize(
    "geometry",
    [{"grid": 24, "block": 64}, {"threads": 1500}, {"threads": (1500,), "block": [96, 1]}],
)
def test_host_arrays_go_there_and_back(kernels, geometry):
    x, out = floats(1500).reshape(30, 50), np.zeros((30, 50), np.float32)
    kernels["twice"](out, x, x.size, **geometry)
    assert_array_equal(out, 2 * x)


@pytest.mark.parametrize("start", [0, 1, 4])
def test_a_slice_leaves_its_neighbours_alone(kernels, start):
    whole = np.full(20, -1, np.float32)
    kernels["twice"](whole[start : start + 8], floats(8), 8, threads=8)
    assert_array_equal(whole, np.r_[[-1] * start, 2 * floats(8), [-1] * (12 - start)])


def test_one_array_may_be_given_twice(kernels):
    x = floats(100)
    kernels["add_to"](x, x, x.size, threads=x.size)
    assert_array_equal(x, 2 * floats(100))


def test_an_overlapping_output_is_not_undone(kernels):
    x = floats(8)
    kernels["scratches_input"](x[4:], x, 4, threads=4)
    assert_array_equal(x, [0, 1, 2, 3, 0, 1, 2, 3])


def test_empty_arrays_and_grids_run_nothing(kernels):
    out = np.ones(3, np.float32)
    kernels["twice"](floats(0), floats(0), 0, threads=1)
    kernels["twice"](out, floats(3), 3, threads=0)
    assert_array_equal(out, 1)


class Body(ctypes.Structure):
    _fields_ = (("mass", ctypes.c_float), ("tag", ctypes.c_char))


@pytest.mark.parametrize("body", [np.array((2.5, b"a"), BODY)[()], Body(2.5, b"a")])
def test_values_take_their_parameters_types(kernels, body):
    out = np.zeros(8)
    kernels["values"](
        out, np.int8(-3), 2**64 - 1, 7, np.True_, 0.5, (1, 2), body, None, grid=1, block=1
    )
    assert_array_equal(out, [-3, 15, 7, 1, 0.5, 2, 2.5, 1])


class Swapped(ctypes.Structure):
    _fields_ = (("id", ctypes.c_int), ("mass", ctypes.c_float))


SWAPPED = np.dtype(Swapped)


@pytest.mark.parametrize("launcher", [ferry.Kernel.__call__, ferry.testing.launch])
@pytest.mark.parametrize(
    "bodies",
    [
        np.zeros(4, SWAPPED),
        np.zeros(4, [("both", [("pair", "i4", 2)])]),
        np.zeros((4, 2), np.int32),
        np.zeros(4, np.float64),
    ],
)
def test_structs_of_the_right_size_with_other_members_are_refused(kernels, launcher, bodies):
    with pytest.raises(ferry.Error, match="Body has a float at byte 0, in the member mass, in the"):
        launcher(kernels["make_bodies"], bodies, 4, threads=4)


@pytest.mark.parametrize("body", [np.zeros((), SWAPPED)[()], Swapped()])
def test_a_struct_by_value_with_other_members_is_refused(kernels, body):
    with pytest.raises(
        ferry.Error, match=r"\(Body body\).* a 32-bit integer at byte 0 on the host"
    ):
        kernels["values"](np.zeros(8), 0, 0, 0, False, 0, (0, 0), body, None, grid=1, block=1)


def test_the_bytes_of_a_struct_match_any_members(kernels):
    bodies = np.zeros(4, SWAPPED)
    kernels["make_bodies"](bodies.view(np.uint8), 4, threads=4)
    assert_array_equal(bodies["id"].view(np.float32), floats(4))


def test_vectors_structs_and_bfloat16(kernels):
    out, bodies = np.zeros((3, 4), np.float32), np.zeros(5, BODY)
    kernels["widen"](out, floats(3).astype(ml_dtypes.bfloat16), grid=1, block=3)
    kernels["make_bodies"](bodies, 5, threads=5)
    assert_array_equal(out, floats(3).repeat(4).reshape(3, 4))
    assert_array_equal(bodies["mass"], floats(5))


def test_shared_memory_and_templates(kernels):
    data = np.zeros(40, np.int32)
    kernels["fill<int>"](data[:4], 7, grid=1, block=4)
    kernels["reverse"](data, grid=1, block=40, shared=data.nbytes)
    assert_array_equal(data, [0] * 36 + [7] * 4)


@pytest.mark.parametrize("device_id", ["cpu", "sim", "opencl"])
def test_a_portable_kernel_with_defines(device_id):
    source = """
        #include <ferry/kernel.h>
        FERRY_KERNEL void scale(FERRY_GLOBAL int* data, FERRY_SHARED_ARRAY(int) staged) {
          const int i = (int)ferry_thread_index(0);
          staged[i] = data[i];
          data[i] = staged[i] * FACTOR;
        }"""
    data = np.arange(8, dtype=np.int32)
    kernel = ferry.Device(device_id).compile(source, defines={"FACTOR": 3})["scale"]
    kernel(data, ferry.shared(8), grid=1, block=8)
    assert_array_equal(data, 3 * np.arange(8))


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            (floats(4), np.zeros(4), 4),
            r"argument 2 \(const float\* in\): it takes float32, and got float64",
        ),
        ((floats(4).view(np.int32), floats(4), 4), r"\* out\): it takes float32, and got int32"),
        ((floats(4), floats(8)[::2], 4), r"\* in\): it is a view that is not contiguous"),
        (
            (floats(4).reshape(2, 2).T, floats(4), 4),
            r"\* out\): it is a view that is not contiguous",
        ),
        ((read_only(floats(4)), floats(4), 4), r"\* out\): it is read-only"),
        ((floats(4), floats(4).astype(">f4"), 4), r"\* in\): its bytes are in the other order"),
        ((floats(4), [1.0], 4), r"\* in\): it takes an array, and got list"),
        ((floats(4), np.array([None]), 4), r"\* in\): its elements are Python's objects"),
        ((floats(4), floats(4), floats(1)), r"\(int n\): it takes a number, and got ndarray"),
        ((floats(4), floats(4), "4"), r"\(int n\): it takes a number, and got str"),
        ((floats(4), floats(4), 2**31), r"\(int n\): 2147483648 does not fit in int32"),
        ((floats(4), floats(4), 2.5), r"\(int n\): 2.5 does not fit in int32"),
        ((floats(4), floats(4)), "takes 3 arguments, and got 2"),
    ],
)
def test_a_wrong_argument_is_named(kernels, arguments, message):
    with pytest.raises(ferry.Error, match=message) as raised:
        kernels["twice"](*arguments, threads=4)
    assert raised.value.kind == "bad-argument"


@pytest.mark.parametrize(
    ("geometry", "message"),
    [
        ({}, "either grid or threads"),
        ({"shared_mem": 4}, "takes grid, threads, block and shared, and got shared_mem"),
        ({"grid": 1}, "whose size is not given"),
        ({"grid": 1.5, "block": 1, "shared": 4}, "grid takes whole numbers"),
        ({"threads": -1, "shared": 4}, "threads takes whole numbers that are not negative"),
        ({"grid": (1, 1, 1, 1), "block": 1, "shared": 4}, "one to three numbers"),
        ({"grid": 1, "block": 2048, "shared": 4}, "over the device's limit"),
        ({"grid": 1, "block": 1}, "extern __shared__ array, whose size is not given"),
    ],
)
def test_a_wrong_geometry_is_refused(kernels, geometry, message):
    with pytest.raises(ferry.Error, match=message):
        kernels["reverse"](np.zeros(1, np.int32), **geometry)


def test_failures_have_their_kinds(on_sim):
    for kind, attempt in {
        "compile": lambda: on_sim.device.compile("__global__ void k() { undeclared(); }"),
        "bad-argument": lambda: on_sim["absent"],
        "unavailable": lambda: ferry.Device("cuda:99"),
        "out-of-memory": lambda: on_sim.device.allocate(2**50, np.uint8),
    }.items():
        with pytest.raises(ferry.Error) as raised:
            attempt()
        assert raised.value.kind == kind


def test_an_edited_header_is_compiled_again(tmp_path):
    source = tmp_path / "count.cu"
    source.write_text(
        '#include "step.h"\n__device__ int n; __global__ void k(int* out) { *out = n += STEP; }'
    )
    out = np.zeros(1, np.int32)
    for step in (1, 1, 1, 2):
        (tmp_path / "step.h").write_text(f"#define STEP {step}")
        ferry.Device("cpu").compile_file(source)["k"](out, grid=1, block=1)
        assert out[0] == step


def test_measure_times_each_function(device, kernels):
    calls = []
    x = device.upload(floats(64))
    functions = (lambda: calls.append(kernels["add_to"](x, x, 0, threads=64)),) * 2
    timings = device.measure(*functions, samples=3, runs_per_sample=2)
    assert [timing.seconds > 0 for timing in timings] == [True, True]
    assert len(calls) >= 2 * 3 * 2
