from pathlib import Path

import pytest

import ferry

pytest_plugins = ["pytester"]

KERNELS = Path(__file__).with_name("kernels.cu")
GPUS = [info.id for info in ferry.list_devices() if info.backend == "cuda"][:1]


@pytest.fixture(scope="session", params=["cpu", "sim", *GPUS])
def device(request):
    return ferry.Device(request.param)


@pytest.fixture(scope="session")
def kernels(device):
    return device.compile_file(KERNELS)


@pytest.fixture(scope="session")
def on_sim():
    return ferry.Device("sim").compile_file(KERNELS)


@pytest.fixture(scope="session")
def line_of():
    lines = KERNELS.read_text().splitlines()
    return lambda fault: 1 + [line.endswith(f"FAULT: {fault}") for line in lines].index(True)
