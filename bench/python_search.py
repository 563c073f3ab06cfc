"""How soon ferry.testing.check_sizes finds and shrinks each bug of sized_bugs.cu, on sim."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ferry
from ferry.testing import Failure, Launch, check_sizes, out, random


class Case(NamedTuple):
    reference: Callable[..., object]
    launch: Callable[..., Launch]
    sizes: Mapping[str, range]


def copy(geometry: Callable[[int], Mapping[str, int]]) -> Case:
    return Case(
        np.copy, lambda n: Launch(out(n), random(n), n, **geometry(n)), {"n": range(1, 100_000)}
    )


CASES = {
    "vector_tail": copy(lambda n: {"threads": (n + 3) // 4}),
    "full_last_block": copy(lambda n: {"threads": n, "block": 256}),
    "capped_grid": copy(lambda n: {"threads": min(n, 64 * 256), "block": 256}),
    "narrow_index": copy(lambda n: {"threads": n}),
    "partial_warp": Case(
        lambda x: x.sum(keepdims=True),
        lambda n: Launch(out(1), random(n, low=1, high=2), n, grid=1, block=(n + 31) // 32 * 32),
        {"n": range(1, 1025)},
    ),
    "second_round": copy(lambda n: {"grid": 1, "block": 128})._replace(reference=np.flip),
    "halo": copy(lambda n: {"threads": n, "block": 96})._replace(
        reference=lambda x: x + np.r_[x[1:], x[:1] * 0]
    ),
    "transpose": Case(
        np.transpose,
        lambda rows, cols: Launch(
            out((cols, rows)),
            random((rows, cols)),
            rows,
            cols,
            threads=(cols, rows),
            block=(16, 16),
        ),
        {"rows": range(1, 500), "cols": range(1, 500)},
    ),
    "matmul": Case(
        np.matmul,
        lambda m, n, k: Launch(
            out((m, n)),
            random((m, k), low=0),
            random((k, n), low=0),
            m,
            n,
            k,
            threads=(n, m),
            block=(8, 8),
        ),
        {"m": range(1, 200), "n": range(1, 200), "k": range(1, 200)},
    ),
    "row_maximum": Case(
        lambda x: x.max(1),
        lambda rows, cols: Launch(out(rows), random((rows, cols)), cols, grid=rows, block=32),
        {"rows": range(1, 100), "cols": range(1, 2000)},
    ),
}


def outcome(kernel: ferry.Kernel, case: Case) -> tuple[bool, str]:
    """Returns whether it failed, and a line that says how."""
    start = time.perf_counter()
    try:
        has_failed, text = False, f"passes {check_sizes(kernel, *case).tried} tries"
    except Failure as failure:
        kind = failure.report.cause if failure.report is not None else failure.findings[0].kind
        has_failed, text = True, f"{kind} at {failure.sizes}"
    return has_failed, f"{time.perf_counter() - start:5.1f} s  {text:52}"


def main() -> None:
    source, sim = Path(__file__).with_name("sized_bugs.cu"), ferry.Device("sim")
    faulty, fixed = (sim.compile_file(source, defines={"FIXED": flag}) for flag in (0, 1))
    print(f"{'':18}{'With the bug':61}Mended")
    found = false_alarms = 0
    for name, case in CASES.items():
        is_found, with_bug = outcome(faulty[name], case)
        is_false, mended = outcome(fixed[name], case)
        found, false_alarms = found + is_found, false_alarms + is_false
        print(f"{name:18}{with_bug}{mended.rstrip()}", flush=True)
    print(f"found {found} of {len(CASES)}, with {false_alarms} false alarms")


if __name__ == "__main__":
    main()
