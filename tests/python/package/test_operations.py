import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal

import ferry

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
shapes = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5)


def small_numbers(shape, dtype):
    return np.random.default_rng(1).integers(0, 50, shape).astype(dtype)


@seeded
@given(st.data(), shapes, st.sampled_from(["u1", "f2", "i8", "c16", "u1,u1,u1", ">f4"]))
def test_permute_agrees_with_numpy(data, shape, dtype):
    x = small_numbers(shape, dtype).T
    axes = data.draw(st.permutations(range(len(shape))))
    assert_array_equal(ferry.permute(x, axes), x.transpose(axes))


@seeded
@given(st.data(), shapes, st.sampled_from(["i1", "u2", "f2", "f4", "f8"]))
def test_reductions_agree_with_numpy(data, shape, dtype):
    x = small_numbers(shape, dtype)
    axes = data.draw(st.none() | arrays.valid_tuple_axes(len(shape)))
    wide = x.astype(np.float64)
    assert_array_equal(ferry.sum(x, axes), wide.sum(axes))
    assert ferry.dot(x, x) == (wide * wide).sum()
    if x.size:
        assert_array_equal(ferry.min(x, axes), x.min(axes), strict=True)
        assert_array_equal(ferry.max(x, axes), x.max(axes), strict=True)


def test_an_image_becomes_planes_of_floats(device):
    image = small_numbers((4, 5, 3), np.uint8)
    planes = ferry.permute(
        device.upload(image), (2, 0, 1), dtype="float32", scale=[1, 2, 4], offset=-1, axis=-1
    )
    assert planes.device == device
    assert_array_equal(planes, (image * [1, 2, 4] - 1).transpose(2, 0, 1))


def test_a_host_array_goes_to_the_device_that_is_named(device):
    x, out = np.array([-1.5, 2.5, 300], np.float32), np.zeros(3, np.uint8)
    assert ferry.convert(x, out=out, device=device) is out
    assert out.tolist() == [0, 2, 255]


def test_misuse_is_refused():
    x = np.zeros((2, 2), np.float32)
    for message, attempt in {
        "do not name each": lambda: ferry.permute(x, (0, 0)),
        "not all among": lambda: ferry.sum(x, 2),
        "out has the shape": lambda: ferry.permute(x, out=np.zeros(4, np.float32)),
        "one type, and got int32 and float32": lambda: ferry.permute(
            x, out=np.zeros((2, 2), np.int32)
        ),
        "out has the dtype": lambda: ferry.convert(x, np.int8, out=x),
        "overlap": lambda: ferry.permute(x, out=x),
        "out: it is a view that is not": lambda: ferry.permute(x, out=x.copy().T),
        "integers and floats, and got bool": lambda: ferry.sum(x > 0),
        "one shape": lambda: ferry.dot(x, x[0]),
    }.items():
        with pytest.raises(ferry.Error, match=message):
            attempt()
