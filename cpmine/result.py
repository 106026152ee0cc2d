"""What `cpmine.mine` returns."""

import io
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np

from cpmine import writing
from cpmine.errors import CpmineError, optional_module, unknown
from cpmine.languages.space import Space
from cpmine.languages.subgraph.notation import parse_pattern
from cpmine.patterns.batch import Batch
from cpmine.results.cells import column_list, column_values, pattern_texts
from cpmine.results.files import OutputFile, format_of
from cpmine.results.layout import Delivery, Layout
from cpmine.results.summary import Summary
lazy from cpmine.languages.subgraph.fragments import smarts_of
lazy from cpmine.report.notebook import preview
lazy from cpmine.report.pictures import picture_of
lazy from cpmine.results.arrow import ArrowTables
lazy from cpmine.results.graphs import graph_of, result_graph
lazy from cpmine.results.parquet import read_result

_ROWS_AT_ONCE = 4096


class Pattern:
    """One pattern. Its columns of `show` are `pattern["name"]` and `pattern.name`."""

    def __init__(self, space: Space, code: np.ndarray, text: str, values: dict[str, Any]) -> None:
        self._space, self._code = space, code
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

    @property
    def smarts(self) -> str:
        """For a fragment, a SMARTS that RDKit matches to just the molecules of its cover."""
        if "smarts" in self.values:
            return str(self.values["smarts"])
        if "labelling" not in self._space.learnt:
            raise CpmineError("only subgraphs of molecules have SMARTS.")
        return smarts_of(parse_pattern(self.text), self._space.learnt["labelling"])

    def to_networkx(self) -> Any:
        """The pattern as a graph."""
        return graph_of(self._space, self._code, self.text)

    def _repr_svg_(self) -> str | None:
        return picture_of(self._space, self._code, self.text)


class Result(Sequence[Pattern]):
    """The patterns of a query. They stay in columns until one is asked for."""

    def __init__(self, layout: Layout, batch: Batch, summary: Summary) -> None:
        self._layout, self._batch = layout, batch
        self.summary = summary

    @property
    def query(self) -> str:
        """As YAML, with the params that were set and the definitions that it used."""
        return self._layout.origin().query

    @property
    def versions(self) -> dict[str, str]:
        """Of cpmine and the libraries that mined it."""
        return dict(self._layout.origin().versions)

    @property
    def complete(self) -> bool:
        """Whether the search finished, so that no pattern is missing."""
        return self.summary.stopped_by is None

    @property
    def columns(self) -> list[str]:
        return ["pattern", *(column.name for column in self._layout.columns)]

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

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds what a saved result does."""
        writing.write(stream := io.BytesIO(), "parquet", self.delivery())
        return from_parquet, (stream.getvalue(), Path.cwd() / "a pickle")

    def _repr_html_(self) -> str:
        return preview(self.delivery())

    def to_pandas(self) -> Any:
        pandas, layout = optional_module("pandas", "to_pandas"), self._layout
        texts = pandas.array(pattern_texts(layout, self._batch), dtype="str")
        shown = {each.name: column_values(layout, self._batch, each) for each in layout.columns}
        frame = pandas.DataFrame({"pattern": texts, **shown})
        frame.attrs["complete"] = self.complete
        return frame

    def to_polars(self) -> Any:
        polars = optional_module("polars", "to_polars")
        return polars.from_arrow(ArrowTables(self._layout).table(self._batch))

    def to_networkx(self) -> Any:
        """All the patterns as one multigraph, whose vertices have their pattern's columns."""
        return result_graph(self._layout, self._batch, self.summary)

    def write(self, path: str | os.PathLike[str]) -> None:
        """The extension gives the format. `cpmine.load` reads a .parquet file back."""
        format_name = format_of(Path(path), self._layout.space.language.output_formats)
        with OutputFile(Path(path), self._layout.inputs) as output:
            writing.write(output.stream, format_name, self.delivery(Path(path).parent))
            if not self.complete:
                output.mark_partial(str(self.summary))

    def delivery(self, folder: Path = Path()) -> Delivery:
        return Delivery(self._layout, [self._batch], lambda: self.summary, folder)

    def _patterns(self, batch: Batch) -> Iterator[Pattern]:
        layout, names = self._layout, self.columns[1:]
        columns = (column_list(layout, batch, each) for each in layout.columns)
        for row, (text, *values) in enumerate(
            zip(pattern_texts(layout, batch), *columns, strict=True)
        ):
            yield Pattern(
                layout.space, batch.codes[row], text, dict(zip(names, values, strict=True))
            )


def from_parquet(content: bytes, path: Path) -> Result:
    return Result(*read_result(content, path))
