"""Ferry's sums beside CUB, PyTorch, torch.compile and XLA, as shares of a device copy."""

import argparse
import ctypes
import math
from pathlib import Path

import torch

from racing import TYPES, Contender, Ferry, allocating, compiled_peers, machine, race, writing

# A type, a shape, and the axes that go. Each sum is of floats.
CASES: list[tuple[str, tuple[int, ...], tuple[int, ...]]] = [
    ("f32", (1 << 28,), (0,)),
    ("f32", (16383, 16385), (0,)),
    ("f32", (16383, 16385), (1,)),
    ("f32", (1 << 26, 3), (0,)),
    ("f32", (1 << 26, 3), (1,)),
    ("f32", (255, 1001, 999), (1,)),
    ("f32", (1 << 21, 100), (1,)),
    ("f32", (256, 256, 56, 56), (0, 2, 3)),
    ("f16", (65537, 4097), (1,)),
    ("u8", (64, 1080, 1920, 3), (1, 2)),
]


def cub(folder: Path, like: torch.Tensor, source: torch.Tensor) -> Contender:
    """It sums only along the last axis."""
    library = ctypes.CDLL(str(folder.resolve() / "libpeers_cub.so"))
    room = torch.empty(1 << 20, device="cuda", dtype=torch.uint8)

    def run(out: torch.Tensor, runs: int) -> None:
        target, rows, spare = (ctypes.c_void_p(array.data_ptr()) for array in (out, source, room))
        size = ctypes.c_size_t(room.nbytes)
        if library.peers_cub_sum(target, rows, out.numel(), source.shape[-1], spare, size, runs):
            raise RuntimeError("CUB failed")

    return writing(like, run)


def race_sum(folder: Path, name: str, shape: tuple[int, ...], axes: tuple[int, ...]) -> None:
    source = (torch.rand(shape, device="cuda") * 100).to(TYPES[name])
    want = source.sum(axes, dtype=torch.float64).float()

    def in_torch(x: torch.Tensor) -> torch.Tensor:
        return x.sum(axes, dtype=torch.float32)

    contenders = {
        "Ferry": Ferry(folder).contender("sum", want, source, axes, name.encode()),
        "PyTorch": allocating(lambda: in_torch(source)),
    } | compiled_peers(source, in_torch, lambda x: x.sum(axes, dtype="float32"))
    if name == "f32" and axes == (len(shape) - 1,):
        contenders["CUB"] = cub(folder, want, source)
    race(
        f"{name} {' x '.join(map(str, shape))} over {','.join(map(str, axes))}",
        math.prod(shape) * source.itemsize + want.nbytes,
        contenders,
        lambda got: torch.allclose(got, want, rtol=1e-5, atol=0),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", type=Path, default=Path("build/lib"))
    options = parser.parse_args()
    print(machine())
    for case in CASES:
        race_sum(options.libraries, *case)


if __name__ == "__main__":
    main()
