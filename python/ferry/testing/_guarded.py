"""One launch, with poison in its outputs and guard bands around its arrays."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ferry import _arrays, _core, _errors
from ferry._arrays import Array, DType, ShapeLike
from ferry._compare import Report, compare, tolerance
from ferry._errors import Error, Finding
from ferry._kernel import Dim, Kernel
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


def random(
    shape: ShapeLike,
    dtype: DType = np.float32,
    *,
    low: float | None = None,
    high: float | None = None,
    seed: int | None = None,
) -> NDArray[Any]:
    """Returns numbers from `low` up to `high`: by default -1 and 1, or 0 and 100 for integers.

    With no `seed`, each call gives other numbers, which start afresh for each test under pytest
    and for each try of a search.
    """
    generator = _generator if seed is None else np.random.default_rng(seed)
    kind, extents = _arrays.numpy_dtype(dtype), _arrays.as_shape(shape)
    if kind.kind in "biu":
        end = (2 if kind.kind == "b" else 100) if high is None else int(high)
        return generator.integers(int(low or 0), end, extents).astype(kind)
    bounds = (-1 if low is None else low, 1 if high is None else high)
    numbers: NDArray[Any] = generator.uniform(*bounds, extents)
    if kind.kind == "c":
        numbers = numbers + 1j * generator.uniform(*bounds, extents)
    return numbers.astype(kind)


_generator = np.random.default_rng(0)


def reseed(seed: int) -> None:
    """Starts the numbers of `random` afresh."""
    _generator.bit_generator.state = np.random.default_rng(seed).bit_generator.state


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


class Trial:
    """A launch that has run several times, and has kept to its arrays."""

    def __init__(self, kernel: Kernel, launch: Launch, bounds: Mapping[str, Any]) -> None:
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
        problems = self._core.run(tolerance(**bounds))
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

    def call_reference(self, reference: Callable[..., object], sizes: Mapping[str, int]) -> object:
        """By name if its parameters are all sizes or the kernel's, and else with the arrays."""
        named = {self._names[position]: value for position, value in self._inputs.items()} | dict(
            sizes
        )
        parameters = (
            inspect.signature(reference).parameters.values()
            if inspect.isfunction(reference)
            else ()
        )
        required = [each.name for each in parameters if each.default is each.empty]
        if required and all(name in named for name in required):
            return reference(
                **{each.name: named[each.name] for each in parameters if each.name in named}
            )
        return reference(*filter(_is_array, self._inputs.values()))

    def expect(self, expected: object) -> None:
        """`expected` is an array, or a tuple with one or None for each output."""
        __tracebackhide__ = True
        wanted = expected if isinstance(expected, tuple) else (expected,)
        if len(wanted) != len(self._results) or all(want is None for want in wanted):
            count = sum(want is not None for want in wanted)
            raise Error(
                f"{len(self._results)} of the arguments are marked with out() or inout(), "
                f"and {count} results are expected"
            )
        for (position, got), want in zip(self._results.items(), wanted, strict=True):
            if want is not None and not (report := compare(got, want, **self._bounds)):
                raise self._mismatch(position, report)

    def _mismatch(self, position: int, report: Report) -> Failure:
        text, writer = f"{self._names[position]}: {report}", None
        if report.first and report.cause != "shape":
            byte = report.first.index * _arrays.describe(self._results[position]).itemsize
            if found := self._core.find_writer(position, byte):
                writer = Writer(*found)
                text += f"\nThe first wrong element was written by {writer}"
        failure = Failure(text)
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
    trial = Trial(kernel, planned, {"rtol": rtol, "atol": atol, "ulps": ulps})
    if expect is not None:
        trial.expect(expect)
    return trial.results()
