"""Shows where a struct of NumPy's or of ctypes' has its numbers.

A kernel's struct is probed by setting each of its numbers to one constant, whose bytes differ from
type to type (include/ferry/detail/marks.hpp). This does the same on the host, so that a launch can
compare the two.
"""

import ctypes
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray


def marked_bytes(source: object, struct_bytes: int, mark: int) -> bytes:
    """One struct with each number set to `mark`, or no bytes if its members are not known.

    `source` is a struct, an array of structs, or the name of a type of which the struct is a row.
    """
    if isinstance(source, ctypes.Structure):
        return _marked(type(source), struct_bytes, mark)
    dtype = source if isinstance(source, str) else getattr(source, "dtype", None)
    return b"" if dtype is None else _marked(dtype, struct_bytes, mark)


@functools.lru_cache(maxsize=256)
def _marked(description: str | type | np.dtype[Any], struct_bytes: int, mark: int) -> bytes:
    try:
        dtype = np.dtype(description)
    except TypeError:  # NumPy has no dtype for bfloat16, or for ctypes' pointers and bit-fields.
        return b""
    struct = np.zeros(struct_bytes // dtype.itemsize, dtype)
    _mark(struct, mark)
    return struct.tobytes() if any(struct.tobytes()) else b""


def _mark(members: NDArray[Any], mark: int) -> None:
    for name in members.dtype.names or ():
        _mark(members[name], mark)
    if members.dtype.kind == "c":
        _mark(members.real, mark)
        _mark(members.imag, mark)
    # Bytes and 16-bit floats match anything, as they do in C++.
    elif members.itemsize >= {"i": 2, "u": 2, "f": 4}.get(members.dtype.kind, np.inf):
        members[...] = np.uint64(mark).astype(members.dtype)
