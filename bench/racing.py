"""What the benchmarks that run beside PyTorch and XLA have in common."""

import ctypes
import os
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import jax
import torch

# JAX would take most of the GPU's memory at its first use.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

TYPES = {"u8": torch.uint8, "f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32}
SAMPLE_BYTES = 32 << 30  # About 10 ms, beside which a wait for the device is nothing.
POISON = 0xA5


@dataclass
class Contender:
    run: Callable[[int], object]  # Queues this many runs.
    result: Callable[[], torch.Tensor]


def repeated(call: Callable[[], object]) -> Callable[[int], None]:
    def run(runs: int) -> None:
        for _ in range(runs):
            call()

    return run


def writing(like: torch.Tensor, run: Callable[[torch.Tensor, int], object]) -> Contender:
    """For one that writes to an output that it is given, which is poisoned first."""
    out = torch.empty(like.shape, dtype=like.dtype, device="cuda")
    out.view(-1).view(torch.uint8).fill_(POISON)
    return Contender(lambda runs: run(out, runs), lambda: out)


def allocating(call: Callable[[], object]) -> Contender:
    """For one that returns a new array. The last one is its result."""
    last: list[object] = [None]

    def run(runs: int) -> None:
        for _ in range(runs):
            last[0] = None
            last[0] = call()
        jax.block_until_ready(last[0])

    return Contender(run, lambda: torch.from_dlpack(last[0]))


def compiled_peers(
    source: torch.Tensor,
    in_torch: Callable[[torch.Tensor], torch.Tensor],
    in_jax: Callable[[jax.Array], jax.Array],
) -> dict[str, Contender]:
    torch.compiler.reset()
    compiled = torch.compile(in_torch, dynamic=False)
    jitted = jax.jit(in_jax)
    jax_source = jax.device_put(source.cpu().numpy())
    return {
        "torch.compile": allocating(lambda: compiled(source)),
        "XLA": allocating(lambda: jitted(jax_source)),
    }


def seconds_of(contender: Contender, runs: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    contender.run(runs)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / runs


def race(
    title: str,
    traffic: int,
    contenders: dict[str, Contender],
    is_right: Callable[[torch.Tensor], bool],
    samples: int = 9,
) -> dict[str, object]:
    """Gives each one's speed as a share of that of a copy that reads and writes `traffic` bytes."""
    original = torch.randint(256, (traffic // 2,), device="cuda", dtype=torch.uint8)
    copy = writing(original, lambda out, runs: repeated(lambda: out.copy_(original))(runs))
    first_call = seconds_of(contenders["Ferry"], 1)
    everyone = {"copy": copy} | contenders
    times: dict[str, list[float]] = {name: [] for name in everyone}
    for _ in range(1 + samples):
        for name, contender in everyone.items():
            times[name].append(seconds_of(contender, SAMPLE_BYTES // traffic))

    wrong = [name for name, each in contenders.items() if not is_right(each.result())]
    if wrong or not torch.equal(copy.result(), original):
        raise RuntimeError(f"{wrong or 'the copy'} is wrong on {title}")
    medians = {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
    limit = medians.pop("copy")
    shares = {name: round(limit / seconds, 3) for name, seconds in medians.items()}
    print(title, shares, flush=True)
    return {
        "case": title,
        "copy_gb_per_second": round(traffic / limit / 1e9),
        "first_call_seconds": round(first_call, 3),
        "shares": shares,
    }


def machine() -> dict[str, object]:
    versions = {"CUDA": torch.version.cuda, "PyTorch": torch.__version__, "JAX": jax.__version__}
    return {"device": torch.cuda.get_device_name(), "versions": versions}


class Request(ctypes.Structure):
    """As in peers_ops.cpp."""

    _fields_ = (
        ("out", ctypes.c_void_p),
        ("source", ctypes.c_void_p),
        ("rank", ctypes.c_size_t),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("axis_count", ctypes.c_size_t),
        ("axes", ctypes.POINTER(ctypes.c_int64)),
        ("runs", ctypes.c_size_t),
    )


class Ferry:
    def __init__(self, folder: Path) -> None:
        self.library = ctypes.CDLL(str(folder.resolve() / "libpeers_ops.so"))
        self.library.peers_suite.restype = ctypes.c_char_p

    def contender(
        self,
        name: str,
        like: torch.Tensor,
        source: torch.Tensor,
        axes: Sequence[int],
        *more: object,
    ) -> Contender:
        """`name` is a function of peers_ops.cpp, and `more` its arguments after the request."""
        function = getattr(self.library, f"peers_{name}")
        function.restype = ctypes.c_char_p
        lists = [
            field
            for numbers in (source.shape, axes)
            for field in (len(numbers), (ctypes.c_int64 * len(numbers))(*numbers))
        ]

        def run(out: torch.Tensor, runs: int) -> None:
            request = Request(out.data_ptr(), source.data_ptr(), *lists, runs)
            if error := function(ctypes.byref(request), *more):
                raise RuntimeError(error.decode())

        return writing(like, run)
