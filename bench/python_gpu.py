"""What Python adds on a CUDA GPU: a launch beside CuPy's RawKernel, and a permute beside C++."""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import cupy
import torch

import ferry
from peers_permute import Case, random_array, suite
from racing import Ferry, allocating, race

SOURCE = """extern "C" __global__ void add_to(float* sum, const float* a, const float* b, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] += a[i] * b[i];
}"""
LAUNCHES, ROUNDS = 500, 41


def race_launches(device: ferry.Device) -> None:
    """By the host's clock, in batches that are too short to fill the GPU's queue."""
    ours, theirs = device.compile(SOURCE)["add_to"], cupy.RawKernel(SOURCE, "add_to")
    a, b, c = (cupy.ones(32, cupy.float32) for _ in range(3))
    x, y, z = (torch.ones(32, device="cuda") for _ in range(3))
    count = cupy.int32(32)
    contenders: dict[str, Callable[[], object]] = {
        "CuPy's RawKernel": lambda: theirs((1,), (32,), (a, b, c, count)),
        "Ferry, on CuPy's arrays": lambda: ours(a, b, c, 32, grid=1, block=32),
        "Ferry, on tensors": lambda: ours(x, y, z, 32, grid=1, block=32),
    }
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, launch in contenders.items():
            start = time.perf_counter()
            for _ in range(LAUNCHES):
                launch()
            seconds[name].append((time.perf_counter() - start) / LAUNCHES)
            device.wait()
    ferry.testing.assert_matches(a, 1 + 2 * ROUNDS * LAUNCHES)
    ferry.testing.assert_matches(x, 1 + ROUNDS * LAUNCHES)
    peer = statistics.median(seconds["CuPy's RawKernel"])
    for name, samples in seconds.items():
        median = statistics.median(samples)
        print(f"{name:28}{median * 1e6:6.2f} µs{median / peer:6.2f} of RawKernel's time")


def race_permute(library: Ferry, case: Case) -> float:
    """From Python, each call also allocates its result."""
    x = random_array(case)
    want = x.permute(case.axes).contiguous()
    # The C++ side takes bytes, with those of an element as one more axis.
    as_bytes, axes = (
        x.view(torch.uint8).view(*case.shape, case.element_bytes),
        (*case.axes, len(case.axes)),
    )
    contenders = {
        "Ferry": library.contender("permute", want, as_bytes, axes),
        "from Python": allocating(lambda: ferry.permute(x, case.axes)),
    }
    shares = race(case.title, 2 * case.size, contenders, lambda got: torch.equal(got, want))[
        "shares"
    ]
    assert isinstance(shares, dict)
    return float(shares["from Python"] / shares["Ferry"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", type=Path, default=Path("build/lib"))
    library = Ferry(parser.parse_args().libraries)
    device = ferry.Device("cuda")
    print(device.info.name, f"CuPy {cupy.__version__}", f"PyTorch {torch.__version__}")
    race_launches(device)
    speeds = [race_permute(library, case) for case in suite(library)]
    print(f"Python over C++: mean {statistics.mean(speeds):.3f}, worst {min(speeds):.3f}")


if __name__ == "__main__":
    main()
