"""PyTorch's CUDA extensions, built and checked on a machine with no GPU.

    with ferry.torch.simulate():
        extension = torch.utils.cpp_extension.load("add", ["add.cu"])
        x = torch.randn(1000, device="cuda")
        ferry.testing.assert_matches(extension.add(x, x), x + x)

`python -m ferry.torch SCRIPT` and `pytest --ferry-torch` do so for code that is left as it is.
"""

import contextlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any
from unittest import mock

import torch
from torch.utils import cpp_extension

from ferry import _core
from ferry._errors import Error
from ferry.torch import _cuda, _extensions, _operators
from ferry.torch._runtime import Runtime

__all__ = ["is_simulating", "load", "load_inline", "raise_findings", "simulate"]

_runtime: Runtime | None = None
_is_simulating = False


def is_simulating() -> bool:
    """Returns whether this is within `simulate()`."""
    return _is_simulating


def raise_findings() -> None:
    """Raises what the checker has found and not yet told, as any operator on the device does."""
    __tracebackhide__ = True
    if _runtime:
        _runtime.raise_findings()


def _start() -> Runtime:
    global _runtime
    if _runtime is None:
        if torch.cuda.is_available():
            raise Error(
                "PyTorch has a GPU, which it would lose for the rest of this process\n"
                "To check on the CPU, hide it: set CUDA_VISIBLE_DEVICES to an empty value."
            )
        runtime = Runtime()
        runtime.attach(_extensions.build_backend())
        _operators.register(runtime)
        _core.on_simulated_write(runtime.count_as_written)
        _runtime = runtime
    return _runtime


@contextlib.contextmanager
def simulate() -> Iterator[None]:
    """Gives PyTorch a CUDA device that runs on the CPU, under the checker.

    Within it, `.cuda()` and `device="cuda"` work, and `torch.utils.cpp_extension.load` and
    `load_inline` build with Ferry. A fault in an extension's kernel raises `ferry.Error`. It holds
    for all threads. Afterwards its tensors can still be brought to the CPU.
    """
    global _is_simulating
    if _is_simulating:
        yield
        raise_findings()
        return
    runtime = _start()
    with contextlib.ExitStack() as stack:
        for owner, stand_ins in {
            **_cuda.stand_ins(runtime),
            **_extensions.stand_ins(runtime),
        }.items():
            for name, stand_in in stand_ins.items():
                stack.enter_context(mock.patch.object(owner, name, stand_in, create=True))
        # Autograd has no thread for a device that comes after its first use.
        stack.enter_context(torch.autograd.set_multithreading_enabled(False))
        stack.enter_context(torch.backends.cudnn.flags(enabled=False))
        stack.enter_context(runtime.allocating())
        _is_simulating = True
        try:
            yield
        finally:
            _is_simulating = False
            raise_findings()


def load(*arguments: Any, **options: Any) -> ModuleType:  # noqa: ANN401
    """As `torch.utils.cpp_extension.load`, built with Ferry. Use the result within `simulate()`."""
    with simulate():
        module: ModuleType = cpp_extension.load(*arguments, **options)
        return module


def load_inline(*arguments: Any, **options: Any) -> ModuleType:  # noqa: ANN401
    """As `torch.utils.cpp_extension.load_inline`, likewise."""
    with simulate():
        module: ModuleType = cpp_extension.load_inline(*arguments, **options)
        return module
