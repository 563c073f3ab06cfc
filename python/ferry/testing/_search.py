"""The search for the smallest sizes at which a test fails."""

import bisect
import contextlib
import math
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from random import Random

import numpy as np

from ferry._compare import Report, tolerance
from ferry._errors import Error, KernelWarning, warn
from ferry._kernel import Kernel
from ferry.testing import _guarded, _random, _sizes
from ferry.testing._failure import Failure
from ferry.testing._random import Pattern

Sizes = tuple[int, ...]
Case = tuple[Sizes, Pattern]

_MOST_TRIED_IN_TURN = 1100
_FEWEST_TRIES = 20


@dataclass(frozen=True)
class Searched:
    """How far a search has got with no failure."""

    tried: int
    largest: dict[str, int]
    """Each size's greatest value in any of those tries."""
    skipped: int
    """How many more there was no time for."""


class _Tries:
    """Runs a test at most once for any case, and not at all if there is no time for it."""

    def __init__(self, test: Callable[..., object], names: Iterable[str], seed: int) -> None:
        self.outcomes: dict[Case, BaseException | None] = {}
        self.skipped: set[Case] = set()
        self._test, self._names, self._seed = test, list(names), seed
        self._largest = (0, 0.0)
        self._deadline = self._most_for_one = 0.0
        self._is_device_lost = False
        self._warnings: dict[object, Warning] = {}

    def allow(self, seconds: float) -> None:
        self._deadline, self._most_for_one = time.monotonic() + seconds, seconds / 8

    def named(self, sizes: Sizes) -> dict[str, int]:
        return dict(zip(self._names, sizes, strict=True))

    def is_out_of_time(self) -> bool:
        return self._is_device_lost or time.monotonic() > self._deadline

    def fails(self, case: Case) -> bool:
        if case not in self.outcomes and case not in self.skipped:
            is_too_long = self.is_out_of_time() or self._estimate(case[0]) > self._most_for_one
            if self.outcomes and is_too_long:
                self.skipped.add(case)
            else:
                with warnings.catch_warnings(record=True) as caught:
                    self.outcomes[case] = self._run(*case)
                for each in caught:
                    self._keep(each.message)
        return self.outcomes.get(case) is not None

    def _keep(self, warning: Warning | str) -> None:
        """A finding's text differs from size to size, so Python would show every repeat."""
        key: object = str(warning)
        if isinstance(warning, KernelWarning) and warning.finding.file:
            key = (warning.finding.kind, warning.finding.file, warning.finding.line)
        self._warnings.setdefault(key, Warning(warning) if isinstance(warning, str) else warning)

    def give_warnings(self) -> None:
        for warning in self._warnings.values():
            warn(warning)

    def _estimate(self, sizes: Sizes) -> float:
        """The time of the largest try so far, scaled by the product of the sizes."""
        volume, seconds = self._largest
        # A tiny try's time is all overhead.
        return seconds * math.prod(sizes) / volume if volume >= 4096 else 0

    def _run(self, sizes: Sizes, pattern: Pattern) -> BaseException | None:
        pytest, simulator = sys.modules.get("pytest"), sys.modules.get("ferry.torch")
        failures = (Exception, pytest.fail.Exception) if pytest else (Exception,)
        _random.restart(self._seed, *sizes, pattern=pattern)
        start = time.monotonic()
        try:
            try:
                verdict = self._test(**self.named(sizes))
            finally:
                if simulator:
                    simulator.raise_findings()
        except failures as error:
            self._is_device_lost = isinstance(error, Error) and error.device_lost
            return error
        finally:
            _random.restart(self._seed)
        if isinstance(verdict, Report | bool | np.bool_) and not verdict:
            return Failure(f"the test returned: {verdict}")
        if self.outcomes:  # The first try may have waited for a compiler.
            self._largest = max(self._largest, (math.prod(sizes), time.monotonic() - start))
        return None

    def smallest_failure(self) -> Case | None:
        failures = (case for case, error in self.outcomes.items() if error is not None)
        return min(failures, key=lambda case: (math.prod(case[0]), case[0]), default=None)

    def clearer_cause(self, smallest: BaseException) -> str:
        """A few wrong elements show no pattern, so this gives the cause of the largest mismatch."""
        reports = [
            (error.report.mismatches, sizes, error.report)
            for (sizes, _), error in self.outcomes.items()
            if isinstance(error, Failure) and error.report is not None
        ]
        if not isinstance(smallest, Failure) or smallest.report is None:
            return ""
        _, sizes, report = max(reports, key=lambda each: each[0])
        if report.cause in (smallest.report.cause, "unknown"):
            return ""
        where = _show(self.named(sizes))
        return f"\nAt {where}, the cause is {report.cause}: {report.particulars}\n  {report.advice}"


def _shrink(tries: _Tries, case: Case, ranges: list[range | list[int]], tiles: list[int]) -> Case:
    """Lowers one size at a time for as long as the test still fails.

    Hypothesis shrinks its own choices, and a simpler choice is not always a smaller size. Bisection
    alone would not do either: a test that fails at 33 may pass at 64. So this tries the edges, then
    bisects, and with the time that is left tries the smallest sizes in turn. Another pattern of
    data may show the same bug at a smaller size, so each pattern that fails gets its turn.
    """

    def lower(start: Case, axis: int, tries_all: bool) -> Case:
        sizes, pattern = start
        allowed = _sizes.in_order(ranges[axis])

        def at(place: int) -> Sizes:
            return (*sizes[:axis], allowed[place], *sizes[axis + 1 :])

        def fails_at(place: int) -> bool:
            return tries.fails((at(place), pattern))

        best = bisect.bisect_left(allowed, sizes[axis])
        for place in range(_MOST_TRIED_IN_TURN) if tries_all else _sizes.edges(allowed, tiles):
            if place >= best or tries.is_out_of_time():
                break
            if fails_at(place):
                best = place
        return at(bisect.bisect_left(range(best), True, key=fails_at)), pattern

    def lower_all(start: Case, tries_all: bool) -> Case:
        lowered = start
        for axis in range(len(ranges)):
            lowered = lower(lowered, axis, tries_all)
        return start if lowered == start else lower_all(lowered, tries_all)

    for pattern in (case[1], *Pattern):
        if tries.fails((case[0], pattern)):
            lowered = lower_all((case[0], pattern), tries_all=False)
            case = case if lowered[0] == case[0] else lowered
    return lower_all(case, tries_all=True)


def _large_enough(sizes: range | list[int], size: int) -> int:
    """Returns a size, from `size` up, at which a mismatch has enough elements to show a pattern."""
    allowed = _sizes.in_order(sizes)
    return allowed[min(bisect.bisect_left(allowed, max(size, 37)), len(allowed) - 1)]


def _show(sizes: dict[str, int]) -> str:
    return ", ".join(f"{name}={size}" for name, size in sizes.items())


def _failure_at(sizes: dict[str, int], error: BaseException, remark: str) -> Failure:
    why = error if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    failure = Failure(
        f"the smallest sizes that were found to fail are {_show(sizes)}\n{why}{remark}"
    )
    if isinstance(error, Error):
        vars(failure).update(vars(error))
    failure.sizes = sizes
    return failure


def search(
    test: Callable[..., object],
    sizes: Mapping[str, range | list[int]],
    *,
    tiles: Iterable[int] = (),
    examples: int = 600,
    seconds: float = 20,
    seed: int = 0,
) -> Searched:
    """Calls `test` with many sizes, by name, and raises `Failure` for the smallest that fail.

    A test fails by raising, or by returning False or a `Report` that is false. The search favours
    the edges of warps, blocks and `tiles`. It stops after `examples` tries or `seconds`, passes
    over sizes that would take much of that time, and shrinks a failure for a third as long.
    """
    __tracebackhide__ = True
    import hypothesis

    if not sizes or examples < 1:
        raise Error("a search needs at least one size, and at least one example")
    ranges, tiles = list(sizes.values()), list(tiles)
    strategy = hypothesis.strategies.tuples(*(_sizes.sizes(each, tiles) for each in ranges))
    cases = hypothesis.strategies.tuples(strategy, hypothesis.strategies.sampled_from(Pattern))
    settings = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
    )
    tries = _Tries(test, sizes, seed)
    tries.allow(seconds)
    with contextlib.suppress(hypothesis.errors.NoSuchExample):
        hypothesis.find(cases, tries.fails, settings=settings, random=Random(seed))
    tries.give_warnings()
    if (found := tries.smallest_failure()) is None:
        largest = tuple(map(max, zip(*(tried for tried, _ in tries.outcomes), strict=True)))
        searched = Searched(len(tries.outcomes), tries.named(largest), len(tries.skipped))
        if searched.tried < min(searched.skipped, _FEWEST_TRIES):
            warn(UserWarning(f"the search had time for few sizes, so raise `seconds`: {searched}"))
        return searched

    tries.skipped.clear()
    tries.allow(seconds / 3)
    smallest, pattern = _shrink(tries, found, ranges, tiles)
    error = tries.outcomes[smallest, pattern]
    assert error is not None
    tries.allow(seconds / 3)
    tries.fails((tuple(map(_large_enough, ranges, smallest)), pattern))
    raise _failure_at(tries.named(smallest), error, tries.clearer_cause(error)) from (
        error.__cause__ if isinstance(error, Error) else error
    )


def check_sizes(
    kernel: Kernel,
    reference: Callable[..., object],
    launch: Callable[..., _guarded.Launch],
    sizes: Mapping[str, range | list[int]],
    *,
    rtol: float | None = None,
    atol: float | None = None,
    ulps: int | None = None,
    tiles: Iterable[int] = (),
    examples: int = 600,
    seconds: float = 20,
    seed: int = 0,
) -> Searched:
    """Searches for sizes at which a guarded launch of a kernel fails, or differs from `reference`.

    `launch` takes the sizes by name, and returns a `Launch`. `reference` takes that launch's input
    arrays in order, or else any of the sizes and the kernel's parameters by name. It returns the
    expected output, or a tuple of them. The numbers in the kernel's source count as `tiles` too.

    Unless `rtol`, `atol` or `ulps` is given, it allows the rounding error of terms that cancel.
    """
    __tracebackhide__ = True

    bounds = tolerance(rtol, atol, ulps)

    def test(**chosen: int) -> None:
        planned = launch(**chosen)
        if not isinstance(planned, _guarded.Launch):
            raise Error(f"launch has to return a ferry.testing.Launch, and gave {planned!r}")
        trial = _guarded.Trial(kernel, planned, bounds)
        trial.expect_as(reference, chosen)

    literals = {int(digits) for digits in re.findall(r"(?<![\w.])\d{1,7}(?![\d.])", kernel._source)}
    return search(
        test, sizes, tiles=[*tiles, *literals], examples=examples, seconds=seconds, seed=seed
    )
