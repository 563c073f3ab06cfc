"""Random inputs."""

import enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ferry import _arrays
from ferry._arrays import DType, ShapeLike


class Pattern(enum.Enum):
    """Numbers that are spread evenly hide some bugs, so a search tries the others too.

    A maximum that starts from 0 is wrong only for negative numbers, and one that drops a row's last
    element only if that is the greatest.
    """

    EVEN = enum.auto()
    NEGATIVE = enum.auto()
    POSITIVE = enum.auto()
    GREATEST_LAST = enum.auto()
    GREATEST_FIRST = enum.auto()


_generator = np.random.default_rng(0)
_pattern = Pattern.EVEN


def restart(*seeds: int, pattern: Pattern = Pattern.EVEN) -> None:
    """Starts the numbers of `random` afresh."""
    global _generator, _pattern
    _generator, _pattern = np.random.default_rng([abs(seed) for seed in seeds]), pattern


def _arrange(numbers: NDArray[Any], pattern: Pattern) -> None:
    """Puts each row's greatest at one end, and its least at the other."""
    if pattern not in (Pattern.GREATEST_LAST, Pattern.GREATEST_FIRST) or numbers.size < 2:
        return
    rows = numbers.reshape(-1, numbers.shape[-1])
    each, greatest_end = np.arange(len(rows)), -1 if pattern is Pattern.GREATEST_LAST else 0
    for end, find in ((greatest_end, np.argmax), (~greatest_end, np.argmin)):
        at = find(rows, axis=1)
        rows[each, end], rows[each, at] = rows[each, at], rows[each, end]


def random(
    shape: ShapeLike,
    dtype: DType = np.float32,
    *,
    low: float | None = None,
    high: float | None = None,
    seed: int | None = None,
) -> NDArray[Any]:
    """Returns numbers from `low` up to `high`: by default -1 and 1, or 0 and 100 for integers.

    With no `seed`, each call gives other numbers, which start afresh for each test under pytest.
    Some tries of a search make them all negative or all positive, if no bound is given, and some
    put the extremes at the ends of each row.
    """
    generator = _generator if seed is None else np.random.default_rng(seed)
    pattern = _pattern if seed is None else Pattern.EVEN
    kind, extents = _arrays.numpy_dtype(dtype), _arrays.as_shape(shape)
    numbers: NDArray[Any]
    if kind.kind in "biu":
        end = (2 if kind.kind == "b" else 100) if high is None else int(high)
        numbers = generator.integers(int(low or 0), end, extents)
    else:
        if low is None and high is None:
            low, high = {Pattern.NEGATIVE: (-1, 0), Pattern.POSITIVE: (0, 1)}.get(pattern, (-1, 1))
        bounds = (-1 if low is None else low, 1 if high is None else high)
        numbers = generator.uniform(*bounds, extents)
        if kind.kind == "c":
            numbers = numbers + 1j * generator.uniform(*bounds, extents)
    _arrange(numbers, pattern)
    return numbers.astype(kind)
