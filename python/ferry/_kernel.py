"""Compiled programs and their kernels."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from ferry import _arrays, _core

if TYPE_CHECKING:
    from ferry._device import Device

Dim: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
"""A count, or the counts along x, y and z."""


def shared(count: SupportsIndex) -> _core.SharedCount:
    """An argument that gives each block `count` elements of shared memory.

    The parameter is a `__local T*` in OpenCL C, or a `FERRY_SHARED_ARRAY(T)` in either language.
    """
    return _core.SharedCount(*_arrays.as_shape([count]))


class Kernel(_core.Kernel):
    """A kernel of a `Program`. Calling it checks the arguments, and launches it.

        kernel(out, x, x.size, grid=24, block=64)     # As <<<24, 64>>>.
        kernel(out, x, x.size, threads=x.size)        # At least that many, in whole blocks.

    `shared` is the size in bytes of an `extern __shared__` array. A pointer takes an array or None.
    An array on the device is used in place, in the order of its library's current stream, and then
    the call does not wait. One on the host goes there and comes back.
    """

    def __init__(self, program: "Program", name: str) -> None:
        super().__init__(program._core, name)
        self.device = program.device

    def __repr__(self) -> str:
        return f"<ferry.Kernel {self.signature} on {self.device.id}>"


class Program:
    """Compiled source. `program["name"]` gives a kernel, and so does "scale<float, 4>"."""

    def __init__(self, device: "Device", compiled: _core.Program) -> None:
        self.device = device
        self.kernel_names = compiled.kernel_names
        """Without the templates that have no instance yet."""
        self.log = compiled.log
        """The compiler's warnings."""
        self.from_cache = compiled.from_cache
        self._core = compiled
        self._kernels: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = Kernel(self, name)
        return self._kernels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.kernel_names)

    def __repr__(self) -> str:
        return f"<ferry.Program of {', '.join(self) or 'no kernels'} on {self.device.id}>"
