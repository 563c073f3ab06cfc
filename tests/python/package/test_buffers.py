import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ferry


@pytest.mark.parametrize("dtype", ["bool", "int16", "bfloat16", "complex128", "i4,f8"])
def test_a_round_trip_keeps_shape_and_type(device, dtype):
    buffer = device.allocate((3, 5), dtype)
    array = np.arange(15).reshape(5, 3).T.astype(buffer.dtype)
    buffer.upload(array)
    back = device.upload(buffer).download()
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, (3, 5), array.tobytes())


def test_views_share_their_memory(device, kernels):
    buffer = device.allocate((4, 2), np.float32)
    buffer.fill(1)
    kernels["twice"](buffer[1:3], np.ones(4, np.float32), 4, threads=4)
    buffer[-1:].view(np.int32).reshape(2).fill(0)
    assert_array_equal(buffer, [[1, 1], [2, 2], [2, 2], [0, 0]])


def test_numpy_shares_a_buffer_on_cpu():
    buffer = ferry.Device("cpu").upload(np.zeros(4, np.int32))
    shared = np.from_dlpack(buffer[1:])
    buffer.fill(3)
    del buffer
    assert shared.tolist() == [3, 3, 3]


def test_misuse_is_refused(on_sim):
    buffer = ferry.Device("cpu").allocate(4, np.float32)
    for message, attempt in {
        "cannot take an array of float64": lambda: buffer.upload(np.zeros(4)),
        r"shape \(5,\)": lambda: buffer.upload(np.zeros(5, np.float32)),
        "no step": lambda: buffer[::2],
        "cannot have the shape": lambda: buffer.reshape(5),
        "negative": lambda: buffer.device.allocate(-1, np.float32),
        "is no dtype": lambda: buffer.device.allocate(1, "floaty"),
        r"out\): it is on cpu, and the work is on sim": lambda: on_sim["twice"](
            buffer, buffer, 4, threads=4
        ),
    }.items():
        with pytest.raises(ferry.Error, match=message):
            attempt()


def test_a_download_of_what_a_kernel_left_unwritten_is_a_fault(on_sim):
    out = on_sim.device.allocate(100, np.float32)
    on_sim["twice"](out, np.ones(100, np.float32), 96, threads=96)
    with pytest.raises(ferry.Error, match="unwritten-output"):
        out.download()
