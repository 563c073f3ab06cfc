"""Ferry's permute beside PyTorch, torch.compile, XLA and cuBLAS, as shares of a device copy."""

import argparse
import ctypes
import json
import math
import os
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

import jax
import torch

from racing import TYPES, Ferry, allocating, compiled_peers, machine, race, repeated, writing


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


# Each with its output's type, a scale and an offset.
CONVERSIONS = [
    (Case("u8", 1, (64, 1080, 1920, 3), (0, 3, 1, 2)), "f16", 1 / 255, -0.5),
    (Case("u8", 1, (512, 223, 225, 3), (0, 3, 1, 2)), "f32", 1 / 255, -0.5),
    (Case("f32", 4, (8191, 8193), (1, 0)), "bf16", 0.5, 1),
    (Case("f16", 2, (64, 3, 1080, 1920), (0, 2, 3, 1)), "u8", 255, -255),
]


def suite(ferry: Ferry) -> list[Case]:
    cases = []
    for line in ferry.library.peers_suite().decode().splitlines():
        name, *extents, _, axes = line.replace(" x ", " ").split()
        shape = tuple(map(int, extents))
        cases.append(Case(name, TYPES[name].itemsize, shape, tuple(map(int, axes.split(",")))))
    return cases


def random_array(case: Case) -> torch.Tensor:
    if case.type in ("f16", "f32"):  # A peer that multiplies by one need not keep a NaN's bits.
        return torch.rand(case.shape, device="cuda", dtype=TYPES[case.type]) + 1
    element = () if case.type == "u8" else (case.element_bytes,)
    return torch.randint(256, case.shape + element, device="cuda", dtype=torch.uint8)


def geam(out: torch.Tensor, source: torch.Tensor, runs: int) -> None:
    cublas = ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}")
    handle = ctypes.c_void_p(torch.cuda.current_blas_handle())
    one, zero = (ctypes.byref(ctypes.c_float(value)) for value in (1, 0))
    matrix, target = (ctypes.c_void_p(array.data_ptr()) for array in (source, out))
    rows, cols = source.shape
    for _ in range(runs):
        if cublas.cublasSgeam(
            handle, 1, 0, rows, cols, one, matrix, cols, zero, target, rows, target, rows
        ):
            raise RuntimeError("cublasSgeam failed")


def race_permute(ferry: Ferry, case: Case, *, with_peers: bool) -> dict[str, object]:
    source = random_array(case)
    # An element's bytes are one more axis, which gives the same plan as a type of its size.
    source_bytes = source.view(torch.uint8).view(*case.shape, case.element_bytes)
    byte_axes = (*case.axes, len(case.axes))
    want = source_bytes.permute(byte_axes).flatten()
    contenders = {"Ferry": ferry.contender("permute", want, source_bytes, byte_axes)}
    if with_peers:
        turned = source.permute(case.axes)
        contenders["PyTorch"] = writing(
            turned, lambda out, runs: repeated(lambda: out.copy_(turned))(runs)
        )
        contenders |= compiled_peers(
            source, lambda x: x.permute(case.axes).contiguous(), lambda x: x.transpose(case.axes)
        )
        if case.type == "f32" and len(case.shape) == 2:
            contenders["cuBLAS"] = writing(turned, lambda out, runs: geam(out, source, runs))

    def is_right(got: torch.Tensor) -> bool:
        return bool(got.is_contiguous() and torch.equal(got.flatten().view(torch.uint8), want))

    return race(case.title, 2 * case.size, contenders, is_right, 9 if with_peers else 3)


def race_conversion(
    ferry: Ferry, case: Case, to: str, scale: float, offset: float
) -> dict[str, object]:
    source = random_array(case)

    def in_torch(x: torch.Tensor) -> torch.Tensor:
        scaled = x.permute(case.axes).float() * scale + offset
        rounded = scaled.round().clamp(0, 255) if to == "u8" else scaled
        return rounded.to(TYPES[to]).contiguous()

    def in_jax(x: jax.Array) -> jax.Array:
        scaled = x.transpose(case.axes).astype("float32") * scale + offset
        rounded = scaled.round().clip(0, 255) if to == "u8" else scaled
        return rounded.astype(str(TYPES[to]).removeprefix("torch."))

    want = in_torch(source)
    how = (to.encode(), case.type.encode(), ctypes.c_double(scale), ctypes.c_double(offset))
    contenders = {
        "Ferry": ferry.contender("convert", want, source, case.axes, *how),
        "PyTorch": allocating(lambda: in_torch(source)),
    } | compiled_peers(source, in_torch, in_jax)
    # Some fuse the multiply and the add, which may move a float by one step.
    step = 0 if to == "u8" else torch.finfo(want.dtype).eps

    def is_right(got: torch.Tensor) -> bool:
        return bool(
            got.is_contiguous() and torch.allclose(got, want, rtol=step, atol=step / 8 + 1e-7)
        )

    return race(f"{case.title}, as {to}", case.size + want.nbytes, contenders, is_right)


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
    parser.add_argument("--libraries", type=Path, default=Path("build/lib"))
    parser.add_argument("--random-cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2026)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as cache:
        os.environ["FERRY_CACHE_DIR"] = cache  # So that each first call compiles.
        ferry = Ferry(options.libraries)
        generator = random.Random(options.seed)
        drawn = [random_case(generator) for _ in range(options.random_cases)]
        report = machine() | {
            "seed": options.seed,
            "conversions": [race_conversion(ferry, *each) for each in CONVERSIONS],
            "suite": [race_permute(ferry, case, with_peers=True) for case in suite(ferry)],
            "random": [race_permute(ferry, case, with_peers=False) for case in drawn],
        }
    options.report.write_text(json.dumps(report).replace('{"case"', '\n{"case"') + "\n")


if __name__ == "__main__":
    main()
