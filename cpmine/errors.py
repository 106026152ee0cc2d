"""Errors that name the place and the cause."""

import difflib
import importlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

_LONGEST_EXCERPT = 160


@dataclass(frozen=True)
class Place:
    """A file or object, and if known a line of it with a stretch to underline."""

    source: str
    line: int | None = None
    text: str = ""
    column: int = 0
    width: int = 0

    def __str__(self) -> str:
        return self.source if self.line is None else f"{self.source}:{self.line}"

    def within(self, offset: int, width: int) -> Place:
        return replace(self, column=self.column + offset, width=width)

    def excerpt(self) -> str:
        skipped = max(0, self.column - _LONGEST_EXCERPT // 2, _indent(self.text))
        shown = self.text[skipped : skipped + _LONGEST_EXCERPT].rstrip()
        if not shown:
            return ""
        lines = "\n    " + "".join(c if c.isprintable() else " " for c in shown)
        if self.width:
            start = max(0, self.column - skipped)
            lines += "\n    " + " " * start + "^" * max(1, min(self.width, len(shown) - start))
        return lines


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


class CpmineError(Exception):
    """A mistake in a query, its data or the way it was run."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(f"{place}: {cause}{place.excerpt()}" if place else cause)
        self.cause = cause
        self.place = place


class QueryError(CpmineError):
    """A mistake in a query or in a file of definitions."""


class DataError(CpmineError):
    """Data that cannot be read, or that does not hold what the query needs."""


class AbsentAttributeError(QueryError):
    """A query that reads an attribute which the data lacks."""

    def __init__(self, cause: str, place: Place | None, attribute: str) -> None:
        super().__init__(cause, place)
        self.attribute = attribute


class TooLargeError(QueryError):
    """A query that a solver cannot hold, for its size or for the size of its numbers."""


class SolverError(CpmineError):
    """A solver could not go on. What it found until then stands."""

    stopped_by = "error"


class UndecidedError(SolverError):
    """The search ran to its end, but some patterns were past a limit."""

    stopped_by = "undecided"


class MemoryLimitError(SolverError):
    """Going on would take more memory than the run may have."""

    stopped_by = "memory"


def quoted(text: str) -> str:
    """Users' text in double quotes, with nothing left that a terminal would act on."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and suggest the nearest one or list them."""
    names = sorted(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    cause = f"unknown {what} {quoted(name)}."
    if close := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"{cause} Did you mean {quoted(folded[close[0]])}?"
    if not names:
        return f"{cause} There are none."
    listed = (each if each.isidentifier() else quoted(each) for each in names[:25])
    return f"{cause} Choose from: {', '.join(listed)}{', ...' if len(names) > 25 else '.'}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def optional_module(name: str, user: str, package: str = "") -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        cause = f"{user} needs {package or name}. Install it with: pip install {package or name}"
        raise CpmineError(cause) from None
