"""Telling rounding from a bug, where there is a reference to ask.

A right sum whose terms cancel is far from the expected one, as a share of itself. But the expected
one moves as far when the inputs are changed by the tolerance, and so such an error is excused.

A softmax of large numbers also moves far, although a right kernel gets it nearly exact. So the
error has to be small as well, beside the largest result that the inputs give with no cancellation.
"""

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ferry import _arrays, _core
from ferry._arrays import Array
from ferry._compare import Report

_SHAKES = 4
_MARGIN = 2
_MOST_EXCUSED = 1e-3


def _tolerance_of(array: Array) -> float:
    """Zero unless it holds real floats."""
    number = _arrays.describe(array).number or ""
    return _core.relative_tolerance(number) if "float" in number else 0


def _as_doubles(thing: object) -> NDArray[Any]:
    array = _arrays.on_host(thing)
    return np.asarray(array.double() if _arrays.library_of(array) == "torch" else array, np.float64)


def _shake(generator: np.random.Generator, array: Array) -> Array:
    factors = 1 + _tolerance_of(array) * generator.choice([-1, 1], array.shape)
    match _tolerance_of(array) and _arrays.library_of(array):
        case "numpy":
            return (array * factors).astype(array.dtype)
        case "torch":
            return (array * sys.modules["torch"].as_tensor(factors, device=array.device)).to(
                array.dtype
            )
    return array


def shakes() -> list[Callable[[Array], Array]]:
    """Each changes the floats of an array, up or down at random, by their type's tolerance."""
    return [functools.partial(_shake, np.random.default_rng(seed)) for seed in range(_SHAKES)]


def without_signs(array: Array) -> Array:
    return abs(array) if _tolerance_of(array) else array


def excused(
    inputs: Iterable[Array], got: Array, want: object, unsigned: object, *shaken: object
) -> object:
    """Returns `want`, with each element of `got` that is about as near to it as the shaken ones.

    `unsigned` is the result for the inputs without their signs.
    """
    if (
        want is None
        or not _tolerance_of(got)
        or getattr(want, "shape", ()) not in ((), tuple(got.shape))
    ):
        return want
    result, exact = _as_doubles(got), _as_doubles(want)
    # Narrow inputs cannot be shaken by as little as a wide output's tolerance.
    share = _tolerance_of(got) / max(map(_tolerance_of, [got, *inputs]))
    sizes = abs(np.append(exact, _as_doubles(unsigned)))
    most = max(_MOST_EXCUSED, _MARGIN * _tolerance_of(got)) * sizes[np.isfinite(sizes)].max(
        initial=0
    )
    with np.errstate(invalid="ignore"):
        reach = np.max([abs(_as_doubles(other) - exact) for other in shaken], axis=0)
        allowed = np.minimum(_MARGIN * share * reach, most)
        is_excused = np.isfinite(reach) & (abs(result - exact) <= allowed)
    return np.where(is_excused, result, exact) if is_excused.any() else want


def advice(report: Report, got: Array, want: object) -> str:
    """For errors that are all tiny beside the largest expected value."""
    if report.worst is None or not _tolerance_of(got) or report.cause == "shape":
        return ""
    worst = abs(report.worst.got - report.worst.want)
    if not worst <= _tolerance_of(got) * abs(_as_doubles(want)).max():
        return ""
    return (
        f"\nNo error is over {worst:.1e}, which may be only rounding near zero: if so, pass atol."
    )
