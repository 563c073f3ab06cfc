"""What differs among NumPy, PyTorch, CuPy and JAX. Ferry imports none but NumPy by itself."""

import operator
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from ferry import _core
from ferry._errors import Error

Array: TypeAlias = Any
"""A `Buffer`, or an array of NumPy, PyTorch, CuPy, JAX or any library that has DLPack."""
DType: TypeAlias = Any
"""NumPy's, PyTorch's, or a name such as "bfloat16"."""
ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]


class Description(NamedTuple):
    shape: tuple[int, ...]
    number: str | None
    """The type's name, if Ferry can calculate with it."""
    itemsize: int
    device: str | None
    """None for the host."""
    is_contiguous: bool


def describe(array: Array) -> Description:
    return Description(*_core.describe(array))


def library_of(thing: object) -> str:
    """Returns "numpy", "torch", "cupy", "jax", "ferry" or "", for an array or its dtype."""
    for cls in type(thing).__mro__:
        library = cls.__module__.partition(".")[0].removesuffix("lib")
        if library in ("numpy", "torch", "cupy", "jax", "ferry"):
            return library
    return ""


def whole_numbers(numbers: ShapeLike, what: str) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, numbers if isinstance(numbers, Iterable) else [numbers]))
    except TypeError:
        raise Error(f"{what} takes whole numbers, and got {numbers!r}") from None


def as_shape(shape: ShapeLike) -> tuple[int, ...]:
    extents = whole_numbers(shape, "a shape")
    if not all(0 <= extent < 2**63 for extent in extents):
        raise Error(f"{extents} is no shape: an extent is negative or too large")
    return extents


def numpy_dtype(dtype: DType) -> np.dtype[Any]:
    if library_of(dtype) == "torch":
        dtype = str(dtype).removeprefix("torch.")
    if isinstance(dtype, str) and dtype.startswith(("bfloat", "float8")):
        import ml_dtypes  # noqa: F401  It teaches NumPy those names.
    try:
        return np.dtype(dtype)
    except TypeError:
        raise Error(f"{dtype!r} is no dtype") from None


def dtype_of(array: Array) -> np.dtype[Any]:
    return numpy_dtype(array.dtype if library_of(array) else describe(array).number or "unknown")


def contiguous(thing: object) -> Array:
    """Returns an array of the same library and device that Ferry can read. It may be a copy."""
    array: Array = thing
    match library_of(array):
        case "torch":
            return array.detach().resolve_conj().resolve_neg().contiguous()
        case "cupy":
            return sys.modules["cupy"].asarray(array, order="C")
        case library if library != "numpy" and hasattr(array, "__dlpack__"):
            return array
    array = np.asarray(array)
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def on_host(thing: object) -> Array:
    """The same in the host's memory. A tensor stays one, and most others become NumPy's."""
    array: Array = thing
    match library_of(array):
        case "torch":
            array = array.detach().cpu()
        case "cupy":
            array = array.get()
        case "ferry" | "jax":
            array = np.asarray(array)
    return contiguous(array)


def empty_on_host(shape: tuple[int, ...], dtype: DType) -> Array:
    """Returns a tensor for a dtype of PyTorch's, and otherwise NumPy's array."""
    if library_of(dtype) == "torch":
        return sys.modules["torch"].empty(shape, dtype=dtype, device="cpu")
    return np.empty(shape, numpy_dtype(dtype))


def current_stream(ordinal: int) -> int:
    """Returns the CUDA stream that PyTorch or CuPy has been told to use, or else 0."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    stream = (
        torch and torch.cuda.is_initialized() and torch.cuda.current_stream(ordinal).cuda_stream
    )
    return int(stream or (cupy and cupy.cuda.get_current_stream(ordinal).ptr) or 0)
