"""One launch, with poison in its outputs and guard bands around its arrays."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import SupportsIndex

import numpy as np

from ferry import _arrays, _core, _errors
from ferry._arrays import Array, DType, ShapeLike
from ferry._compare import Report, Tolerance, compare, compare_within, tolerance
from ferry._errors import Error, Finding
from ferry._kernel import Dim, Kernel
from ferry.testing import _rounding
from ferry.testing._failure import Failure, Writer


@dataclass(frozen=True)
class _Output:
    shape: tuple[int, ...]
    dtype: DType
    before: Array = None
    """What an inout() holds at the start."""


def out(shape: ShapeLike, dtype: DType = np.float32) -> _Output:
    """An argument that the kernel has to write in full, and must not read first.

    The result is a tensor for a dtype of PyTorch's, and otherwise NumPy's array.
    """
    return _Output(_arrays.as_shape(shape), dtype)


def inout(array: object) -> _Output:
    """An argument that the kernel may update. It gets a copy, so `array` stays as it is."""
    before = _arrays.on_host(array)
    return _Output(_arrays.describe(before).shape, before.dtype, before)


class Launch:
    """A kernel's arguments and threads, as for `launch`."""

    def __init__(
        self,
        *arguments: object,
        grid: Dim | None = None,
        threads: Dim | None = None,
        block: Dim | None = None,
        shared: SupportsIndex | None = None,
    ) -> None:
        self.arguments = arguments
        self.geometry = (grid, threads, block, shared)


def _is_array(argument: object) -> bool:
    return hasattr(argument, "__dlpack__")


def _shaped_like(want: object, got: Array) -> object:
    """A kernel knows no shapes, so one array may be flat where the other is not."""
    if want is None or isinstance(want, int | float | complex):
        return want
    array = _arrays.on_host(want)
    is_flat = min(array.ndim, got.ndim) <= 1 and math.prod(array.shape) == math.prod(got.shape)
    return array.reshape(got.shape) if is_flat else array


class Trial:
    """A launch that has run several times, and has kept to its arrays."""

    def __init__(self, kernel: Kernel, launch: Launch, bounds: Tolerance) -> None:
        __tracebackhide__ = True
        self._names, self._bounds = kernel.parameter_names, bounds
        self._inputs: dict[int, object] = {}
        self._results: dict[int, Array] = {}
        arguments, roles = [], []
        for position, argument in enumerate(launch.arguments):
            role = "input"
            if isinstance(argument, _Output):
                self._results[position] = _arrays.empty_on_host(argument.shape, argument.dtype)
                role = "out" if argument.before is None else "inout"
                argument = self._results[position] if role == "out" else argument.before
            if role != "out":
                self._inputs[position] = argument
            arguments.append(_arrays.on_host(argument) if _is_array(argument) else argument)
            roles.append(role)
        self._core = _core.Trial(kernel, arguments, roles, *launch.geometry)
        problems = self._core.run(bounds)
        findings = [self._finding_of(*problem) for problem in problems]
        if findings:
            raise Failure(f"{kernel.name}: {_errors.describe(findings)}", findings)
        for position, result in self._results.items():
            self._core.fetch(position, result)
            if gaps := self._core.find_unwritten(position):
                raise self._mismatch(position, Report(gaps))

    def _finding_of(self, kind: str, message: str, advice: str) -> Finding:
        if kind == "changed-input":
            advice += " If it is meant to, pass ferry.testing.inout(array)."
        return Finding(
            kind, message, cause=advice.replace("zeros:SHAPE", "ferry.testing.inout(array)")
        )

    def results(self) -> Array:
        results = tuple(self._results.values())
        return results[0] if len(results) == 1 else results

    def expect_as(self, reference: Callable[..., object], sizes: Mapping[str, int]) -> None:
        """Unless a tolerance is given, the reference also tells which errors are only rounding."""
        __tracebackhide__ = True

        def call(change: Callable[[Array], Array]) -> tuple[object, ...]:
            inputs = {
                at: change(each) if _is_array(each) else each for at, each in self._inputs.items()
            }
            try:
                expected = self._call(reference, inputs, sizes)
            except Exception as error:
                raise Error(f"the reference raised {type(error).__name__}: {error}") from error
            return self._one_for_each_output(expected)

        wanted = call(lambda array: array)
        if self._bounds is not None:
            return self.expect(wanted)
        pairs = zip(self._results.values(), wanted, strict=True)
        reports = [compare(got, want) for got, want in pairs if want is not None]
        if all(reports):
            return None
        with np.errstate(all="ignore"):
            others = [call(change) for change in (_rounding.without_signs, *_rounding.shakes())]
        excused = functools.partial(_rounding.excused, [*filter(_is_array, self._inputs.values())])
        try:
            return self.expect(tuple(map(excused, self._results.values(), wanted, *others)))
        except Failure:
            if not any(report.cause == "scaled" for report in reports):
                raise
        # Excusing some of the elements has hidden a pattern that covers them all.
        return self.expect(wanted)

    def _call(
        self, reference: Callable[..., object], inputs: dict[int, object], sizes: Mapping[str, int]
    ) -> object:
        """By name if its parameters are all sizes or the kernel's, and else with the arrays."""
        named = {self._names[position]: value for position, value in inputs.items()} | dict(sizes)
        parameters = (
            inspect.signature(reference).parameters if inspect.isfunction(reference) else {}
        )
        required = [name for name, each in parameters.items() if each.default is each.empty]
        if required and all(name in named for name in required):
            return reference(**{name: named[name] for name in parameters if name in named})
        return reference(*filter(_is_array, inputs.values()))

    def _one_for_each_output(self, expected: object) -> tuple[object, ...]:
        wanted = expected if isinstance(expected, tuple) else (expected,)
        if len(wanted) != len(self._results) or all(want is None for want in wanted):
            count = sum(want is not None for want in wanted)
            raise Error(
                f"{len(self._results)} of the arguments are marked with out() or inout(), "
                f"and {count} results are expected"
            )
        return tuple(map(_shaped_like, wanted, self._results.values()))

    def expect(self, expected: object) -> None:
        """`expected` is an array, or a tuple with one or None for each output."""
        __tracebackhide__ = True
        wanted = self._one_for_each_output(expected)
        for (position, got), want in zip(self._results.items(), wanted, strict=True):
            is_all_written = position not in self._inputs
            if want is not None and not (
                report := compare_within(got, want, self._bounds, is_all_written)
            ):
                raise self._mismatch(position, report, _rounding.advice(report, got, want))

    def _mismatch(self, position: int, report: Report, advice: str = "") -> Failure:
        text, writer = f"{self._names[position]}: {report}", None
        if report.first and report.cause != "shape":
            byte = report.first.index * _arrays.describe(self._results[position]).itemsize
            if found := self._core.find_writer(position, byte):
                writer = Writer(*found)
                text += f"\nThe first wrong element was written by {writer}"
        failure = Failure(text + advice)
        failure.report, failure.writer = report, writer
        return failure


def launch(
    kernel: Kernel,
    *arguments: object,
    grid: Dim | None = None,
    threads: Dim | None = None,
    block: Dim | None = None,
    shared: SupportsIndex | None = None,
    expect: object = None,
    rtol: float | None = None,
    atol: float | None = None,
    ulps: int | None = None,
) -> Array:
    """Launches a kernel under guard, and returns its output, or a tuple if it has several.

    Each output is marked with `out` or `inout`. It raises `Failure` if the kernel leaves part of an
    output unwritten, strays outside an array, changes an input, gives another result on another
    run, or does not match `expect`. On `sim`, the checker's errors come first, as `ferry.Error`.
    """
    __tracebackhide__ = True
    planned = Launch(*arguments, grid=grid, threads=threads, block=block, shared=shared)
    trial = Trial(kernel, planned, tolerance(rtol, atol, ulps))
    if expect is not None:
        trial.expect(expect)
    return trial.results()
