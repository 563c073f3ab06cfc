"""Comparing a result with what was expected."""

import base64
import html
import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ferry import _arrays, _core
from ferry._errors import Error

Tolerance: TypeAlias = tuple[float, float, int, float] | None
"""The members of a ferry::Tolerance, or None for the type's own."""


@dataclass(frozen=True)
class Mismatch:
    """One element that differs."""

    index: int
    """In the flat array."""
    coordinates: tuple[int, ...]
    got: complex
    want: complex


class Report:
    """True when two arrays match. Printing it says how they do not, and why.

    A notebook also shows its picture.
    """

    def __init__(self, comparison: _core.Comparison) -> None:
        fields = comparison.describe()
        self.cause: str | None = fields["cause"]
        """None for a match, or else "unwritten", "transposed", "shifted", "scaled" and so on."""
        self.mismatches: int = fields["mismatches"]
        self.first: Mismatch | None = fields["first"] and Mismatch(*fields["first"])
        self.worst: Mismatch | None = fields["worst"] and Mismatch(*fields["worst"])
        self.region: tuple[slice, ...] = fields["region"]
        """The smallest box with every mismatch, as in `got[report.region]`."""
        self.particulars: str = fields["particulars"]
        self.advice: str = fields["advice"]
        self.excused: int = fields["excused"]
        """How many elements match only because they are sums whose terms cancel."""
        self._text: str = fields["text"].rstrip()
        self._comparison = comparison

    def __bool__(self) -> bool:
        return self.cause is None

    def __repr__(self) -> str:
        return self._text

    def picture(self) -> bytes | None:
        """Returns a PNG of got, expected and their difference, if they differ at one size."""
        return self._comparison.picture()

    def _repr_html_(self) -> str:
        text = f"<pre>{html.escape(self._text)}</pre>"
        if not (png := self.picture()):
            return text
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        return f'{text}<img src="{source}" alt="got, expected and their difference">'


def tolerance(rtol: float | None, atol: float | None, ulps: int | None) -> Tolerance:
    bounds = [bound for bound in (rtol, atol, ulps) if bound is not None]
    if not all(math.isfinite(bound) and bound >= 0 for bound in bounds):
        raise Error(f"a tolerance must be finite and not negative, and these are {bounds}")
    return (rtol or 0, atol or 0, ulps or 0, rtol or 0) if bounds else None


def compare(
    got: object,
    want: object,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    ulps: int | None = None,
) -> Report:
    """Compares two arrays of any libraries, on any devices. `want` may also be one number.

    By default, floats get the tolerance of the coarser type. With any of the keywords, they match
    if `|got - want| <= atol + rtol * |want|` or they are at most `ulps` steps apart, so `rtol=0`
    allows no error. Integers match when equal, and NaN matches only NaN.
    """
    return compare_within(got, want, tolerance(rtol, atol, ulps))


def compare_within(
    got: object, want: object, bounds: Tolerance, is_all_written: bool = False
) -> Report:
    """If `got` is known to be all written, its zeros are not taken for unwritten elements."""
    result = _arrays.on_host(got)
    if isinstance(want, int | float | complex):
        want = np.full(_arrays.describe(result).shape, want)
    return Report(_core.compare(result, _arrays.on_host(want), bounds, is_all_written))
