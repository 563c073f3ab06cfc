"""How a test fails."""

from collections.abc import Sequence
from dataclasses import dataclass

from ferry._compare import Report, compare
from ferry._errors import Error, Finding


@dataclass(frozen=True)
class Writer:
    """The thread that was the last to store to an element."""

    file: str
    line: int
    source: str
    block: tuple[int, int, int]
    thread: tuple[int, int, int]

    def __str__(self) -> str:
        place = f"block {self.block}, thread {self.thread}, at {self.file}:{self.line}"
        return f"{place}\n{self.line:>8} | {self.source}"


class Failure(Error, AssertionError):
    """A kernel's result is wrong, or it has done what it must not."""

    report: Report | None = None
    """If an output does not match."""
    writer: Writer | None = None
    """On `sim`, of that output's first wrong element, if any thread wrote it."""
    sizes: dict[str, int] | None = None
    """From a search: the smallest that fail."""

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message, "fault", findings)


def assert_matches(
    got: object,
    want: object,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    ulps: int | None = None,
) -> None:
    """Raises `Failure`, with the cause of the mismatch, unless `ferry.compare` finds a match."""
    __tracebackhide__ = True
    report = compare(got, want, rtol=rtol, atol=atol, ulps=ulps)
    if not report:
        failure = Failure(str(report))
        failure.report = report
        raise failure
