"""The built-in operations.

Each runs where its input is, and returns an array of the input's library, with no gradient. The
host's arrays are worked on by `cpu`, unless `device` names another. `out` receives the result.
"""

import functools
import sys
from collections.abc import Callable, Sequence

import numpy as np

from ferry import _arrays, _core
from ferry._arrays import Array, DType, ShapeLike
from ferry._device import Device
from ferry._errors import Error

_device_named = functools.cache(Device)


class _Input:
    """An operation's first input, which decides where it runs and what it returns."""

    def __init__(self, given: object, device: Device | str | None) -> None:
        self.array = _arrays.contiguous(given)
        self.shape, self.number, _, self.place, _ = _arrays.describe(self.array)
        self.library = _arrays.library_of(self.array)
        chosen = device or self.place or "cpu"
        self.device = chosen if isinstance(chosen, Device) else _device_named(chosen)

    def axes(self, axes: ShapeLike) -> tuple[int, ...]:
        given, rank = _arrays.whole_numbers(axes, "an axis"), len(self.shape)
        if not all(-rank <= axis < rank for axis in given):
            raise Error(f"the axes {given} are not all among the {rank} of the shape {self.shape}")
        return tuple(axis % rank for axis in given)

    def produce(
        self,
        shape: tuple[int, ...],
        dtype: DType,
        out: Array,
        work: Callable[..., None],
        *more: object,
    ) -> Array:
        """Has `work` fill `out`, or else a new array. With no `dtype`, that has the input's."""
        if out is not None and _arrays.describe(out).shape != shape:
            raise Error(
                f"out has the shape {_arrays.describe(out).shape}, and the result has {shape}"
            )
        result = self._allocate(shape, dtype) if out is None else out
        work(self.device._core, result, self.array, *more)
        if out is not None:
            return out
        if self.library == "jax":
            jax = sys.modules["jax"]
            if self.place:
                return jax.dlpack.from_dlpack(result)
            return jax.device_put(result, self.array.device)
        return (
            np.asarray(result)[()] if not shape and self.library in ("numpy", "ferry") else result
        )

    def _allocate(self, shape: tuple[int, ...], dtype: DType) -> Array:
        if self.library == "torch":
            if dtype is not None and _arrays.library_of(dtype) != "torch":
                dtype = getattr(sys.modules["torch"], _arrays.numpy_dtype(dtype).name)
            return self.array.new_empty(shape, dtype=dtype)
        dtype = _arrays.dtype_of(self.array) if dtype is None else _arrays.numpy_dtype(dtype)
        if self.library == "cupy":
            with self.array.device:
                return sys.modules["cupy"].empty(shape, dtype)
        if self.library == "jax" and sys.modules["jax"].dtypes.canonicalize_dtype(dtype) != dtype:
            raise Error(f"the result is {dtype}, which JAX would cut\nPass a dtype, or enable x64.")
        return self.device.allocate(shape, dtype) if self.place else np.empty(shape, dtype)

    def sum_dtype(self) -> str:
        """64 bits for an integer, and at least a float for any other."""
        name = self.number or ""
        if "int" in name:
            return name.rstrip("0123456789") + "64"
        return "float64" if name == "float64" else "float32"


def _coefficients(given: float | Sequence[float] | Array) -> list[float]:
    return [float(each) for each in np.ravel(given.tolist() if hasattr(given, "tolist") else given)]


def _check_dtype(out: Array, dtype: DType) -> None:
    if (
        out is not None
        and dtype is not None
        and _arrays.dtype_of(out) != _arrays.numpy_dtype(dtype)
    ):
        raise Error(f"out has the dtype {out.dtype}, and {dtype} is asked for")


def permute(
    x: Array,
    axes: ShapeLike | None = None,
    *,
    dtype: DType = None,
    scale: float | Sequence[float] | None = None,
    offset: float | Sequence[float] | None = None,
    axis: int | None = None,
    out: Array = None,
    device: Device | str | None = None,
) -> Array:
    """Returns a contiguous array whose axis i is the axis `axes[i]` of `x`, by default in reverse.

    With `dtype`, `scale` or `offset`, it converts in the same pass, as `convert` does.
    """
    source = _Input(x, device)
    rank = len(source.shape)
    order = source.axes(range(rank)[::-1] if axes is None else axes)
    if sorted(order) != list(range(rank)):
        raise Error(f"the axes {order} do not name each of the {rank} axes of {source.shape} once")
    shape = tuple(source.shape[each] for each in order)
    _check_dtype(out, dtype)
    if dtype is None and scale is None and offset is None:
        return source.produce(shape, None, out, _core.permute, order)
    how = (
        _coefficients(1 if scale is None else scale),
        _coefficients(0 if offset is None else offset),
    )
    return source.produce(shape, dtype, out, _core.convert, order, *how, axis)


def convert(
    x: Array,
    dtype: DType = None,
    *,
    scale: float | Sequence[float] = 1,
    offset: float | Sequence[float] = 0,
    axis: int | None = None,
    out: Array = None,
    device: Device | str | None = None,
) -> Array:
    """Returns `x * scale + offset` as `dtype`, rounded to the nearest. An integer saturates.

    The scale and the offset may each have one number for each index of the input's `axis`.
    """
    source = _Input(x, device)
    _check_dtype(out, dtype)
    how = _coefficients(scale), _coefficients(offset)
    return source.produce(source.shape, dtype, out, _core.convert, None, *how, axis)


def _reduce(name: str, source: _Input, axis: ShapeLike | None, dtype: DType, out: Array) -> Array:
    axes = source.axes(range(len(source.shape)) if axis is None else axis)
    shape = tuple(extent for each, extent in enumerate(source.shape) if each not in axes)
    return source.produce(shape, dtype, out, _core.reduce, axes, name)


def sum(
    x: Array,
    axis: ShapeLike | None = None,
    *,
    dtype: DType = None,
    out: Array = None,
    device: Device | str | None = None,
) -> Array:
    """Returns the sum over one axis, several, or all. It is pairwise, and the same on every run.

    By default it has 64 bits for integers, and is at least a float32 for floats.
    """
    source = _Input(x, device)
    _check_dtype(out, dtype)
    return _reduce("sum", source, axis, source.sum_dtype() if dtype is None else dtype, out)


def min(
    x: Array,
    axis: ShapeLike | None = None,
    *,
    out: Array = None,
    device: Device | str | None = None,
) -> Array:
    """Returns the least over one axis, several, or all. Any NaN makes it NaN."""
    return _reduce("min", _Input(x, device), axis, None, out)


def max(
    x: Array,
    axis: ShapeLike | None = None,
    *,
    out: Array = None,
    device: Device | str | None = None,
) -> Array:
    """Returns the greatest over one axis, several, or all. Any NaN makes it NaN."""
    return _reduce("max", _Input(x, device), axis, None, out)


def dot(
    x: Array,
    y: Array,
    *,
    dtype: DType = None,
    out: Array = None,
    device: Device | str | None = None,
) -> Array:
    """Returns the sum of `x * y`, for arrays of one shape and type. Its dtype is as for `sum`."""
    source, other = _Input(x, device), _arrays.contiguous(y)
    if _arrays.describe(other).shape != source.shape:
        raise Error(
            f"dot takes one shape, and got {source.shape} and {_arrays.describe(other).shape}"
        )
    _check_dtype(out, dtype)
    dtype = source.sum_dtype() if dtype is None else dtype
    return source.produce((), dtype, out, _core.dot, other)
