"""The time of 100 small pytest cases on sim with a warm cache, beside a `ferry launch` for each."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ferry

PACKAGE = Path(ferry.__file__).absolute().parent

KERNEL = """__global__ void row_sums(float* sums, const float* x, int cols) {
  float sum = 0;
  for (int col = threadIdx.x; col < cols; col += 32) sum += x[blockIdx.x * cols + col];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}"""

# Each case asks for its kernel anew, as the simplest tests do.
TESTS = """
import subprocess, sys
import numpy as np, pytest
from ferry.testing import launch, out, random

pytestmark = [
    pytest.mark.parametrize("rows", range(1, 11)),
    pytest.mark.parametrize("cols", [1, 7, 31, 32, 33, 64, 100, 255, 256, 1000]),
]

def test_in_process(ferry_device, rows, cols):
    kernel, x = ferry_device.compile_file("kernel.cu")["row_sums"], random((rows, cols), low=0)
    launch(kernel, out(rows), x, cols, grid=rows, block=32, expect=x.sum(1))

def test_by_command(rows, cols):
    x = random((rows, cols), low=0)
    np.save("x.npy", x)
    np.save("sums.npy", x.sum(1))
    words = f"launch kernel.cu sums=out:{rows} x=x.npy cols={cols} --grid {rows} --block 32"
    subprocess.run([COMMAND, *words.split(), "--expect", "sums=sums.npy"], check=True)
"""


def seconds_of(test: str, folder: str) -> float:
    """Of the whole run of pytest, which has to pass."""
    plugin = ["-p", "no:ferry", "-p", "ferry._pytest_plugin"]
    start = time.perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-m", "pytest", "-q", *plugin, f"test_cases.py::{test}"],
        cwd=folder,
        env={**os.environ, "FERRY_DEVICE": "sim", "PYTHONPATH": str(PACKAGE.parent)},
        text=True,
    )
    if "100 passed" not in printed:
        raise SystemExit(printed)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.cu").write_text(KERNEL)
        Path(folder, "test_cases.py").write_text(
            f"COMMAND = {str(PACKAGE / 'bin/ferry')!r}\n{TESTS}"
        )
        seconds_of("test_in_process", folder)
        ours, by_command = (
            seconds_of(test, folder) for test in ("test_in_process", "test_by_command")
        )
    print(f"in process {ours:.2f} s, by the command {by_command:.2f} s: {by_command / ours:.1f} x")


if __name__ == "__main__":
    main()
