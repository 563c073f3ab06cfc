"""Runs kernels on an accelerator or on the CPU, and says why when their results are wrong.

    kernel = ferry.Device("sim").compile(source)["twice"]
    kernel(out, x, x.size, threads=x.size)
    print(ferry.compare(out, 2 * x))

`ferry.testing` tests kernels, and `ferry.torch` checks PyTorch's extensions with no GPU.
"""

from ferry import _core, testing
from ferry._buffer import Buffer
from ferry._compare import Mismatch, Report, compare
from ferry._device import Device, DeviceInfo, Timing, list_devices
from ferry._errors import Error, Finding, KernelWarning
from ferry._kernel import Kernel, Program, shared
from ferry._operations import convert, dot, max, min, permute, sum

__version__ = _core.version

__all__ = [
    "Buffer",
    "Device",
    "DeviceInfo",
    "Error",
    "Finding",
    "Kernel",
    "KernelWarning",
    "Mismatch",
    "Program",
    "Report",
    "Timing",
    "compare",
    "convert",
    "dot",
    "list_devices",
    "max",
    "min",
    "permute",
    "shared",
    "sum",
    "testing",
]
