"""The fixtures and options that installing Ferry gives pytest."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator

import pytest

import ferry
from ferry.testing import _random


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ferry")
    group.addoption(
        "--ferry-device",
        metavar="ID",
        help="the device of the ferry_device fixture (default: FERRY_DEVICE, a CUDA GPU, or sim)",
    )
    group.addoption(
        "--ferry-torch",
        action="store_true",
        help="where PyTorch has no GPU, run the whole session within ferry.torch.simulate()",
    )


def _gpu_for_torch() -> contextlib.AbstractContextManager[None]:
    import torch

    from ferry.torch import is_simulating, simulate

    has_gpu = torch.cuda.is_available() and not is_simulating()
    return contextlib.nullcontext() if has_gpu else simulate()


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # A conftest.py or a test file may build its extension as it is imported.
    if early_config.known_args_namespace.ferry_torch:
        stack = contextlib.ExitStack()
        stack.enter_context(_gpu_for_torch())
        early_config.add_cleanup(stack.close)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Iterator[None]:
    """A fault that no tensor's use has brought out belongs to this test, and not to the next."""
    yield
    if simulator := sys.modules.get("ferry.torch"):
        simulator.raise_findings()


@functools.cache
def _default_device() -> str:
    gpus = [info.id for info in ferry.list_devices() if info.backend == "cuda"]
    return gpus[0] if gpus else "sim"


@pytest.fixture(scope="session")
def ferry_device(pytestconfig: pytest.Config) -> ferry.Device:
    """A CUDA GPU where there is one, and otherwise `sim`, which runs kernels under the checker."""
    chosen = pytestconfig.getoption("--ferry-device") or os.environ.get("FERRY_DEVICE")
    return ferry.Device(chosen or _default_device())


@pytest.fixture(scope="module")
def ferry_torch() -> Iterator[None]:
    """Makes `device="cuda"` and PyTorch's extensions work: on a GPU, or else under the checker."""
    with _gpu_for_torch():
        yield


def pytest_runtest_setup() -> None:
    _random.restart(0)
