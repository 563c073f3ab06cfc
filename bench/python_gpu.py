"""What Python adds on a CUDA GPU: a launch beside CuPy's RawKernel, and a permute beside C++."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import cupy
import torch

import ferry

SOURCE = """extern "C" __global__ void add_to(float* sum, const float* a, const float* b, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] += a[i] * b[i];
}"""
LAUNCHES, ROUNDS = 500, 41
TYPES = {"u8": torch.uint8, "f16": torch.float16, "f32": torch.float32}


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


def race_permute(device: ferry.Device, case: str, from_cpp: float) -> float:
    """`case` is as `ferry bench` prints it: "f32 8192 x 8192 to 1,0"."""
    kind, *extents, _, order = case.split()
    shape, axes = [int(each) for each in extents[::2]], [int(each) for each in order.split(",")]
    x = torch.randint(0, 256, shape, device="cuda", dtype=torch.uint8).to(TYPES[kind])
    if not torch.equal(ferry.permute(x, axes), x.permute(axes)):
        raise SystemExit(f"{case}: the result is wrong")
    (timing,) = device.measure(lambda: ferry.permute(x, axes), runs_per_sample=4)
    speed = from_cpp / timing.seconds
    print(f"{case:52}{timing.seconds * 1e6:8.1f} µs{speed:7.3f} of the speed from C++")
    return speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, default=Path("build/bin/ferry"))
    command = parser.parse_args().command
    device = ferry.Device("cuda")
    print(device.info.name)
    race_launches(device)
    words = [command, "bench", "permute", "--device", device.id, "--json", "-"]
    results = json.loads(subprocess.check_output(words))["results"]
    speeds = [race_permute(device, each["case"], each["seconds"]) for each in results]
    print(f"mean {statistics.mean(speeds):.3f}, worst {min(speeds):.3f}")


if __name__ == "__main__":
    main()
