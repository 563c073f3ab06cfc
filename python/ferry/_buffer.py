"""Arrays in a device's memory."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ferry import _arrays, _core
from ferry._arrays import DType, ShapeLike
from ferry._errors import Error

if TYPE_CHECKING:
    from ferry._device import Device


class Buffer(_core.Buffer):
    """A contiguous array in a device's memory, from `Device.allocate` or `Device.upload`.

    On `cpu` and on CUDA, other libraries can share it, as by `torch.from_dlpack(buffer)`.
    """

    device: "Device"
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __init__(self, device: "Device", shape: ShapeLike, dtype: DType) -> None:
        self.device, self.shape, self.dtype = (
            device,
            _arrays.as_shape(shape),
            _arrays.numpy_dtype(dtype),
        )
        super().__init__(device._core, self.shape, self.dtype)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a buffer with no axes has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<ferry.Buffer of {self.dtype}, shape {self.shape}, on {self.device.id}>"

    def upload(self, array: object) -> None:
        """Replaces the contents with those of an array of this shape and dtype."""
        source = _arrays.contiguous(array)
        description, dtype = _arrays.describe(source), _arrays.dtype_of(source)
        if (description.shape, dtype) != (self.shape, self.dtype):
            raise Error(f"{self!r} cannot take an array of {dtype}, shape {description.shape}")
        is_here = description.device == self.device.id
        _core.copy(self.device._core, self, source if is_here else _arrays.on_host(source))

    def download(self) -> NDArray[Any]:
        """Waits for the work on the buffer, and returns a copy of it."""
        array = np.empty(self.shape, self.dtype)
        _core.copy(self.device._core, array, self)
        return array

    def fill(self, value: object) -> None:
        """Sets every element."""
        _core.fill(self, np.array(value, self.dtype).tobytes())

    def __getitem__(self, rows: slice) -> "Buffer":
        """Returns a view of some of the first axis. On `sim`, a kernel is held to its bounds."""
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise Error(f"a buffer takes one slice with no step, and got {rows!r}")
        start, stop, _ = rows.indices(len(self))
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        return self._view(start * row_bytes, (max(stop - start, 0), *self.shape[1:]), self.dtype)

    def reshape(self, shape: ShapeLike) -> "Buffer":
        """Returns a view of the same elements with another shape."""
        extents = _arrays.as_shape(shape)
        if math.prod(extents) != self.size:
            raise Error(f"{self!r} cannot have the shape {extents}")
        return self._view(0, extents, self.dtype)

    def view(self, dtype: DType) -> "Buffer":
        """Returns a view of the same bytes as another type. The last axis changes to fit."""
        other = _arrays.numpy_dtype(dtype)
        *outer, last = self.shape or (1,)
        count, rest = divmod(last * self.dtype.itemsize, other.itemsize or 1)
        if rest:
            raise Error(f"the rows of {self!r} are not a whole number of {other}")
        return self._view(0, (*outer, count), other)

    def _view(self, first_byte: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> "Buffer":
        view = Buffer.__new__(Buffer)
        view.device, view.shape, view.dtype = self.device, shape, dtype
        _core.Buffer.__init__(view, self, first_byte, shape, dtype)
        return view

    def __array__(self, dtype: DType = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a buffer becomes NumPy's array only by a download")
        return np.asarray(self.download(), dtype)

    def __dlpack__(self, *, stream: int | None = None, **options: object) -> object:
        self.device.wait()  # After which the contents are ready for any stream.
        return self._export().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._export().__dlpack_device__()
