from collections.abc import Callable, Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias, overload

import numpy as np

_Dim: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
_Tolerance: TypeAlias = tuple[float, float, int, float] | None
_Index: TypeAlias = tuple[int, int, int]

version: str

class _Exported(Protocol):
    def __dlpack__(self, **options: object) -> object: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

class Device:
    def describe(self) -> dict[str, Any]: ...
    def wait(self) -> None: ...
    def measure(
        self, functions: Sequence[Callable[[], object]], samples: int, runs: int, stream: int, /
    ) -> list[tuple[float, float]]: ...

class Buffer:
    @overload
    def __init__(self, device: Device, shape: Sequence[int], dtype: np.dtype[Any], /) -> None: ...
    @overload
    def __init__(
        self, whole: Buffer, first_byte: int, shape: Sequence[int], dtype: np.dtype[Any], /
    ) -> None: ...
    def _export(self) -> _Exported: ...

class SharedCount:
    def __init__(self, count: int, /) -> None: ...

class Program:
    kernel_names: list[str]
    log: str
    from_cache: bool

class Kernel:
    name: str
    signature: str
    parameter_names: list[str]
    max_block_threads: int
    _source: str
    def __init__(self, program: Program, name: str, /) -> None: ...
    def __call__(
        self,
        *arguments: object,
        grid: _Dim = None,
        threads: _Dim = None,
        block: _Dim = None,
        shared: SupportsIndex | None = None,
    ) -> None: ...

class Comparison:
    def describe(self) -> dict[str, Any]: ...
    def picture(self) -> bytes | None: ...

class Trial:
    def __init__(
        self,
        kernel: Kernel,
        arguments: list[object],
        roles: Sequence[str],
        grid: _Dim,
        threads: _Dim,
        block: _Dim,
        shared: SupportsIndex | None,
        /,
    ) -> None: ...
    def run(self, tolerance: _Tolerance, /) -> list[list[str]]: ...
    def fetch(self, position: int, to: object, /) -> None: ...
    def find_unwritten(self, position: int, /) -> Comparison | None: ...
    def find_writer(
        self, position: int, byte: int, /
    ) -> tuple[str, int, str, _Index, _Index] | None: ...

def list_devices() -> list[dict[str, Any]]: ...
def open_device(id: str, /) -> Device: ...
def describe(array: object, /) -> tuple[tuple[int, ...], str | None, int, str | None, bool]: ...
def compile(
    device: Device,
    text: bytes | None,
    name: str,
    include_dirs: Sequence[str],
    defines: Sequence[str],
    flags: Sequence[str],
    instances: Sequence[str],
) -> Program: ...
def copy(device: Device, to: object, source: object, /) -> None: ...
def fill(buffer: Buffer, element: bytes, /) -> None: ...
def permute(device: Device, out: object, x: object, axes: Sequence[int], /) -> None: ...
def convert(
    device: Device,
    out: object,
    x: object,
    axes: Sequence[int] | None,
    scale: Sequence[float],
    offset: Sequence[float],
    axis: int | None,
) -> None: ...
def reduce(device: Device, out: object, x: object, axes: Sequence[int], name: str, /) -> None: ...
def dot(device: Device, out: object, x: object, y: object, /) -> None: ...
def compare(
    got: object, want: object, tolerance: _Tolerance, is_all_written: bool, /
) -> Comparison: ...
def on_simulated_write(function: Callable[[Any], None], /) -> None: ...
def relative_tolerance(dtype: str, /) -> float: ...
def sim_folder() -> str: ...
def build_extension(
    arguments: Sequence[str],
    system_folders: Sequence[str],
    header: str,
    header_folders: Sequence[str],
    /,
) -> bytes: ...
