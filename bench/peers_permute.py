"""Ferry's permute beside PyTorch, torch.compile, XLA and cuBLAS, as shares of a device copy."""

import argparse
import ctypes
import json
import math
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# JAX would take most of the GPU's memory at once.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import torch

TYPES = {"u8": torch.uint8, "f16": torch.float16, "f32": torch.float32}
SAMPLE_BYTES = 16 << 30  # About 10 ms, beside which a wait for the device is nothing.
POISON = 0xA5


@dataclass(frozen=True)
class Case:
    type: str
    element_bytes: int
    shape: tuple[int, ...]
    axes: tuple[int, ...]

    @property
    def title(self) -> str:
        return f"{self.type} {' x '.join(map(str, self.shape))} to {','.join(map(str, self.axes))}"

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.element_bytes

    # An element's bytes are one more axis, which gives the same plan as a type of its size.
    @property
    def byte_shape(self) -> tuple[int, ...]:
        return (*self.shape, self.element_bytes)

    @property
    def byte_axes(self) -> tuple[int, ...]:
        return (*self.axes, len(self.axes))


@dataclass
class Contender:
    run: Callable[[int], object]  # Queues this many runs.
    is_right: Callable[[], bool]


def repeated(call: Callable[[], object]) -> Callable[[int], None]:
    def run(runs: int) -> None:
        for _ in range(runs):
            call()

    return run


def seconds_of(contender: Contender, runs: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    contender.run(runs)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / runs


class Ferry:
    def __init__(self, path: Path) -> None:
        self.library = ctypes.CDLL(str(path))
        self.library.peers_suite.restype = ctypes.c_char_p
        self.library.peers_permute.restype = ctypes.c_char_p
        self.library.peers_permute.argtypes = [ctypes.c_void_p] * 4 + [ctypes.c_size_t] * 2

    def suite(self) -> list[Case]:
        cases = []
        for line in self.library.peers_suite().decode().splitlines():
            name, *extents, _, axes = line.replace(" x ", " ").split()
            shape = tuple(map(int, extents))
            cases.append(Case(name, TYPES[name].itemsize, shape, tuple(map(int, axes.split(",")))))
        return cases

    def permute(self, out: torch.Tensor, source: torch.Tensor, case: Case, runs: int) -> None:
        rank = len(case.byte_shape)
        numbers = ctypes.c_int64 * rank
        shape, axes = numbers(*case.byte_shape), numbers(*case.byte_axes)
        error = self.library.peers_permute(
            out.data_ptr(), source.data_ptr(), shape, axes, rank, runs
        )
        if error:
            raise RuntimeError(error.decode())


class Arena:
    """One case's input, and a poisoned output for each contender."""

    def __init__(self, case: Case) -> None:
        self.case = case
        if case.type in ("f16", "f32"):  # A peer that multiplies by one need not keep a NaN's bits.
            values = torch.rand(math.prod(case.shape), device="cuda", dtype=TYPES[case.type]) + 1
            self.bytes = values.view(torch.uint8)
        else:
            self.bytes = torch.randint(256, (case.size,), device="cuda", dtype=torch.uint8)
        self.want = self.bytes.view(case.byte_shape).permute(case.byte_axes).flatten()

    def contender(self, run: Callable[[torch.Tensor, int], object]) -> Contender:
        out = torch.full_like(self.bytes, POISON)
        return Contender(lambda runs: run(out, runs), lambda: torch.equal(out, self.want))

    def copy(self) -> Contender:
        out = torch.full_like(self.bytes, POISON)
        return Contender(
            repeated(lambda: out.copy_(self.bytes)), lambda: torch.equal(out, self.bytes)
        )

    def ferry(self, ferry: Ferry) -> Contender:
        return self.contender(lambda out, runs: ferry.permute(out, self.bytes, self.case, runs))

    def peers(self) -> dict[str, Contender]:
        case = self.case
        source = self.bytes.view(TYPES[case.type]).view(case.shape)
        turned = source.permute(case.axes)

        def eager(out: torch.Tensor, runs: int) -> None:
            target = out.view(source.dtype).view(turned.shape)
            repeated(lambda: target.copy_(turned))(runs)

        torch.compiler.reset()
        compiled = torch.compile(lambda x: x.permute(case.axes).contiguous(), dynamic=False)
        jitted = jax.jit(lambda x: x.transpose(case.axes))
        jax_source = jax.device_put(source.cpu().numpy())
        peers = {
            "PyTorch": self.contender(eager),
            "torch.compile": self.allocating(lambda: compiled(source)),
            "XLA": self.allocating(lambda: jitted(jax_source)),
        }
        if case.type == "f32" and len(case.shape) == 2:
            peers["cuBLAS"] = self.contender(self.geam)
        return peers

    def allocating(self, call: Callable[[], object]) -> Contender:
        """For a peer that returns a new array. The last one is verified."""
        last: list[object] = [None]

        def run(runs: int) -> None:
            for _ in range(runs):
                last[0] = None
                last[0] = call()
            jax.block_until_ready(last[0])

        def is_right() -> bool:
            got = torch.from_dlpack(last[0])
            return bool(
                got.is_contiguous() and torch.equal(got.flatten().view(torch.uint8), self.want)
            )

        return Contender(run, is_right)

    def geam(self, out: torch.Tensor, runs: int) -> None:
        cublas = ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}")
        handle = ctypes.c_void_p(torch.cuda.current_blas_handle())
        one, zero = (ctypes.byref(ctypes.c_float(value)) for value in (1, 0))
        source, target = (ctypes.c_void_p(array.data_ptr()) for array in (self.bytes, out))
        rows, cols = self.case.shape
        for _ in range(runs):
            if cublas.cublasSgeam(
                handle, 1, 0, rows, cols, one, source, cols, zero, target, rows, target, rows
            ):
                raise RuntimeError("cublasSgeam failed")


def race(case: Case, ferry: Ferry, *, with_peers: bool) -> dict[str, object]:
    arena = Arena(case)
    contenders = {"copy": arena.copy(), "Ferry": arena.ferry(ferry)}
    first_call = seconds_of(contenders["Ferry"], 1)
    if with_peers:
        contenders |= arena.peers()
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(10 if with_peers else 4):
        for name, contender in contenders.items():
            times[name].append(seconds_of(contender, SAMPLE_BYTES // case.size))
    for name, contender in contenders.items():
        if not contender.is_right():
            raise RuntimeError(f"{name} is wrong on {case.title}")
    medians = {name: statistics.median(samples[1:]) for name, samples in times.items()}
    copy = medians.pop("copy")
    return {
        "case": case.title,
        "copy_gb_per_second": round(2 * case.size / copy / 1e9),
        "first_call_seconds": round(first_call, 3),
        "shares": {name: round(copy / seconds, 3) for name, seconds in medians.items()},
    }


def random_case(generator: random.Random) -> Case:
    """2 to 7 axes of uneven lengths, elements of 1 to 8 bytes, and 64 MiB to 1 GiB in all."""
    rank = generator.randint(2, 7)
    element_bytes = generator.choice([1, 2, 4, 8] * 3 + [3, 5, 6, 7])
    while True:
        elements = 2 ** generator.uniform(26, 30) / element_bytes
        weights = [generator.uniform(0.15, 1) ** 1.5 for _ in range(rank)]
        shape = tuple(max(2, round(elements ** (weight / sum(weights)))) for weight in weights)
        axes = tuple(generator.sample(range(rank), rank))
        case = Case(f"{element_bytes}-byte", element_bytes, shape, axes)
        if axes != tuple(range(rank)) and 64 << 20 <= case.size <= 1 << 30:
            return case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the JSON file to write")
    parser.add_argument("--library", type=Path, default=Path("build/lib/libpeers_permute.so"))
    parser.add_argument("--random-cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2026)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as cache:
        os.environ["FERRY_CACHE_DIR"] = cache  # So that each first call compiles.
        ferry = Ferry(options.library.resolve())
        generator = random.Random(options.seed)
        drawn = [random_case(generator) for _ in range(options.random_cases)]
        report: dict[str, object] = {
            "device": torch.cuda.get_device_name(),
            "versions": {
                "CUDA": torch.version.cuda,
                "PyTorch": torch.__version__,
                "JAX": jax.__version__,
            },
            "seed": options.seed,
        }
        for part, cases in (("suite", ferry.suite()), ("random", drawn)):
            results = []
            for case in cases:
                results.append(race(case, ferry, with_peers=part == "suite"))
                print(case.title, results[-1]["shares"], flush=True)
            report[part] = results
    options.report.write_text(json.dumps(report).replace('{"case"', '\n{"case"') + "\n")


if __name__ == "__main__":
    main()
