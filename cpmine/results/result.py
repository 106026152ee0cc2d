"""What `cpmine.mine` returns."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np

from cpmine.errors import CpmineError, unknown
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import strings
from cpmine.planning.plan import Plan
from cpmine.results import formats
from cpmine.results.cells import column_values
from cpmine.results.files import OutputFile, format_of
from cpmine.results.summary import Summary

_ROWS_AT_ONCE = 4096


class Pattern:
    """One pattern. Its columns of `show` are `pattern["name"]` and `pattern.name`."""

    def __init__(self, plan: Plan, code: np.ndarray, text: str, values: dict[str, Any]) -> None:
        self._space, self._code = plan.space, code
        self.text, self.values = text, values

    def __getitem__(self, column: str) -> Any:
        if column not in self.values:
            raise KeyError(unknown("column", column, self.values))
        return self.values[column]

    def __getattr__(self, column: str) -> Any:
        if column not in (values := vars(self).get("values", {})):
            raise AttributeError(unknown("column", column, values))
        return values[column]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[Any, ...]:
        return self.text, *(self.values[name] for name in self._space.language.label_columns)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Pattern({self.text!r}, {self.values})"

    @cached_property
    def cover(self) -> list[Any]:
        """The ids of the records that hold the pattern."""
        return self._space.listing(self._code, "cover")

    def occurrences(self) -> Iterator[Any]:
        """Each place where the pattern occurs, in the ids of the data, found as it is asked for."""
        return self._space.occurrences(self._code)

    def to_networkx(self) -> Any:
        """The pattern as a graph whose vertices and edges have a `label`."""
        return self._space.to_networkx(self._code)


class Result(Sequence[Pattern]):
    """The patterns of a query. They stay in columns until one is asked for."""

    def __init__(self, plan: Plan, batch: Batch, summary: Summary) -> None:
        self._plan, self._batch = plan, batch
        self.summary = summary

    @property
    def complete(self) -> bool:
        """Whether the search finished, so that no pattern is missing."""
        return self.summary.stopped_by is None

    @property
    def columns(self) -> list[str]:
        return ["pattern", *(column.text for column in self._plan.query.show)]

    def __len__(self) -> int:
        return len(self._batch)

    @overload
    def __getitem__(self, index: int) -> Pattern: ...

    @overload
    def __getitem__(self, index: slice) -> list[Pattern]: ...

    def __getitem__(self, index: int | slice) -> Pattern | list[Pattern]:
        try:
            rows = np.array(range(len(self))[index], int, ndmin=1)
        except IndexError:
            raise IndexError(f"there is no pattern {index}: {self.summary}") from None
        patterns = list(self._patterns(self._batch.take(rows)))
        return patterns if isinstance(index, slice) else patterns[0]

    def __iter__(self) -> Iterator[Pattern]:
        for batch in self._batch.in_slices(_ROWS_AT_ONCE):
            yield from self._patterns(batch)

    def __repr__(self) -> str:
        return f"<Result: {self.summary}>"

    def to_pandas(self) -> Any:
        try:
            import pandas
        except ImportError:
            raise CpmineError(
                "to_pandas needs pandas. Install it with: pip install pandas"
            ) from None
        texts = [
            text for batch in self._batch.in_slices(_ROWS_AT_ONCE) for text in self._texts(batch)
        ]
        shown = {c.text: column_values(self._plan, self._batch, c) for c in self._plan.query.show}
        frame = pandas.DataFrame({"pattern": pandas.array(texts, dtype="str"), **shown})
        frame.attrs["complete"] = self.complete
        return frame

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a .csv, .jsonl or .gspan file."""
        format_name = format_of(Path(path), self._plan.query.language.output_formats)
        with OutputFile(Path(path), self._plan.query.files()) as output:
            formats.write(output.stream, format_name, self._plan, [self._batch])

    def _texts(self, batch: Batch) -> list[str]:
        return strings(self._plan.space.text(batch.codes))

    def _patterns(self, batch: Batch) -> Iterator[Pattern]:
        names = self.columns[1:]
        columns = (
            _as_list(column_values(self._plan, batch, each)) for each in self._plan.query.show
        )
        for row, (text, *values) in enumerate(zip(self._texts(batch), *columns, strict=True)):
            yield Pattern(self._plan, batch.codes[row], text, dict(zip(names, values, strict=True)))


def _as_list(values: Any) -> list[Any]:
    if isinstance(values, list):
        return values
    return [None if math.isnan(value) else value for value in values.tolist()]
