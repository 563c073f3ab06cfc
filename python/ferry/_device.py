"""Devices."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ferry import _arrays, _core
from ferry._arrays import DType, ShapeLike
from ferry._buffer import Buffer
from ferry._errors import Error
from ferry._kernel import Program

StrPath: TypeAlias = str | os.PathLike[str]
Defines: TypeAlias = Mapping[str, object] | Sequence[str]


@dataclass(frozen=True)
class DeviceInfo:
    """What a device is, and its limits."""

    id: str
    """Such as cpu, sim, cuda:0, opencl:1 or mlu:0."""
    backend: str
    name: str
    driver: str
    kind: str
    """cpu, gpu or accelerator."""
    language: str
    """The language of its kernels: "cuda", "opencl" or "none"."""
    simulated: bool
    """Whether it simulates other hardware, in which case its timings mean nothing."""
    compute_units: int
    memory_bytes: int
    max_block_threads: int
    max_shared_bytes: int
    has_double: bool


@dataclass(frozen=True)
class Timing:
    """How long one call takes on a device."""

    seconds: float
    """The median over the samples."""
    spread: float
    """The samples' interquartile range, as a share of the median."""


def list_devices() -> list[DeviceInfo]:
    """Returns every device here. `ferry devices` also says why a backend has none."""
    return [DeviceInfo(**fields) for fields in _core.list_devices()]


def _words(given: StrPath | Sequence[StrPath]) -> list[str]:
    several = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(each) for each in several]


def _defines(defines: Defines) -> list[str]:
    if not isinstance(defines, Mapping):
        return _words(defines)
    return [
        name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
        for name, value in defines.items()
    ]


class Device:
    """A place where kernels run. It stays open until the process ends, and any thread may use it.

    `id` is one from `list_devices()`, a backend's name for its first device, "gpu" or "auto".
    On "sim", kernels run on the CPU under the checker.
    """

    def __init__(self, id: str = "auto") -> None:
        self._core = _core.open_device(id)
        self.info = DeviceInfo(**self._core.describe())
        self.id = self.info.id

    def __repr__(self) -> str:
        return f"ferry.Device({self.id!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def compile(
        self,
        source: str,
        *,
        name: str = "source",
        defines: Defines = (),
        include_dirs: Sequence[StrPath] = (),
        flags: Sequence[str] = (),
        instances: Sequence[str] = (),
    ) -> Program:
        """Compiles source in the device's language, or takes the result from the cache on disk.

        `name` is the file that messages and findings name. `flags` go to the device's compiler.
        `instances` are template kernels to compile with the rest, such as "scale<float>".
        """
        if not isinstance(source, str):
            raise Error(f"compile takes text, and got {source!r}\nFor a path, call compile_file.")
        options = (_words(include_dirs), _defines(defines), _words(flags), _words(instances))
        return Program(self, _core.compile(self._core, source.encode(), name, *options))

    def compile_file(
        self,
        path: StrPath,
        *,
        defines: Defines = (),
        include_dirs: Sequence[StrPath] = (),
        flags: Sequence[str] = (),
        instances: Sequence[str] = (),
    ) -> Program:
        """The same for a file. Host code that does not compile here is left out."""
        options = (_words(include_dirs), _defines(defines), _words(flags), _words(instances))
        return Program(self, _core.compile(self._core, None, os.fspath(path), *options))

    def allocate(self, shape: ShapeLike, dtype: DType) -> Buffer:
        """Returns device memory with unspecified contents."""
        return Buffer(self, shape, dtype)

    def upload(self, array: object) -> Buffer:
        """Returns a new buffer that holds a copy of the array."""
        source = _arrays.contiguous(array)
        buffer = self.allocate(_arrays.describe(source).shape, _arrays.dtype_of(source))
        buffer.upload(source)
        return buffer

    def wait(self) -> None:
        """Waits for all of the device's work, and raises `Error` if any of it has failed."""
        self._core.wait()

    def measure(
        self, *functions: Callable[[], object], samples: int = 15, runs_per_sample: int = 1
    ) -> list[Timing]:
        """Times the work that each function queues, by the device's clock and after a warm-up.

        The functions take turns, so that a drift in the machine's speed touches them all alike.
        Raise `runs_per_sample` until a sample outlasts the cost of a launch.
        """
        if samples < 1 or runs_per_sample < 1:
            raise Error("measure needs at least one sample of at least one run")
        backend, _, ordinal = self.id.partition(":")
        stream = _arrays.current_stream(int(ordinal)) if backend == "cuda" else 0
        timings = self._core.measure(functions, samples, runs_per_sample, stream)
        return [Timing(*timing) for timing in timings]
