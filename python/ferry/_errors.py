"""Exceptions, warnings, and the checker's findings in them."""

import json
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

_MOST_FINDINGS_SHOWN = 20
_NO_LINE = "(no source line)"


@dataclass(frozen=True)
class Finding:
    """One fault that the checker or a guarded launch has found. `str()` gives all that is known."""

    kind: str
    """Such as "out-of-bounds" or "race"."""
    message: str
    severity: str = "error"
    file: str = ""
    """Empty if no line is known."""
    line: int = 0
    cause: str = field(default="", repr=False)
    """What usually lies behind it, and the cure."""
    details: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """The finding as `ferry check --json` has it, with its kernel, block, thread and memory."""

    def __str__(self) -> str:
        text = self.details.get("text", f"{self.kind}: {self.message}\n  cause: {self.cause}")
        return str(text).rstrip()


class Error(Exception):
    """Every failure. Its text says what failed, on which device, and what to try."""

    kind: str
    """bad-argument, unavailable, unsupported, out-of-memory, compile, fault or system."""
    findings: list[Finding]
    """For a fault on `sim`: the errors first, and then the warnings."""
    device: str = ""
    code: str = ""
    """The vendor's name for the failure, if it has one."""
    device_lost: bool = False
    """Whether the device and all that it held are gone. After any other error it stays usable."""

    def __init__(
        self, message: str, kind: str = "bad-argument", findings: Sequence[Finding] = ()
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.findings = list(findings)


class KernelWarning(UserWarning):
    """A finding that is no error, such as where a NaN was made, or a check that was skipped."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


def _users_frame() -> tuple[int, str, int]:
    """Returns the stack level, file and line of the innermost caller in the user's code."""
    level, frame = 1, sys._getframe(1)
    libraries = ("ferry", "torch", "contextlib")
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in libraries:
        level, frame = level + 1, frame.f_back
    return level, frame.f_code.co_filename, frame.f_lineno


def _read_finding(details: dict[str, Any]) -> Finding:
    keys = ("kind", "message", "severity", "file", "line", "cause")
    finding = Finding(**{key: details[key] for key in keys}, details=details)
    if finding.file or "kernel" in details:
        return finding
    # It was Python that asked for the copy, and the checker does not know its lines.
    _, file, line = _users_frame()
    text = details["text"].replace(_NO_LINE, f"{file}:{line}", 1)
    details = {**details, "file": file, "line": line, "text": text}
    return replace(finding, file=file, line=line, details=details)


def warn(warning: Warning) -> None:
    warnings.warn(warning, stacklevel=_users_frame()[0])


def describe(findings: Sequence[Finding]) -> str:
    """Returns their text, with a count in place of any that would be too many to read."""
    texts = [str(finding) for finding in findings[:_MOST_FINDINGS_SHOWN]]
    if len(findings) > len(texts):
        texts.append(f"and {len(findings) - len(texts)} more, which are in .findings")
    return "\n\n".join(texts)


def tell(news: str) -> None:
    """Raises or warns of what the C++ side has sent as JSON."""
    __tracebackhide__ = True
    parsed = json.loads(news)
    findings = [_read_finding(details) for details in parsed["findings"]]
    failure = parsed["failure"]
    if any(finding.severity == "error" for finding in findings):
        # Any failure follows from these, unless it is of another kind.
        more = f"\n\n{failure['message']}" if failure and failure["kind"] != "fault" else ""
        error = Error(
            f"the checker found a fault:\n\n{describe(findings)}{more}", "fault", findings
        )
        error.device = "sim"
        raise error
    for finding in findings:
        warn(KernelWarning(finding))
    for text in parsed["skipped"]:
        skipped = Finding("skipped", text, "warning", details={"text": text})
        warn(KernelWarning(skipped))
    if failure:
        error = Error(failure["message"], failure["kind"])
        error.device, error.code = failure["device"], failure["code"]
        error.device_lost = failure["device_lost"]
        raise error
