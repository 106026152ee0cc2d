"""The rows of a file as they are written, before any of them is a header."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, repeat
from typing import Any, NamedTuple

import numpy as np

from cpmine.data.coded import Coded, Integers, encode

BLANK = 0
"""The code of an empty cell."""


class Grid(NamedTuple):
    """Trimmed cells, without blank rows."""

    cells: Coded
    starts: Integers
    lines: Integers
    decimal: str = ".,"
    """The marks that numbers may have if the query names none; see `text_column`."""

    @staticmethod
    def of(rows: Iterable[Sequence[str]], first_line: int, cells_span_lines: bool) -> "Grid":
        # No line of Python runs for each row. None ends one.
        numbers: dict[Any, int] = defaultdict(count().__next__, {None: -1})
        parts = chain([[""]], chain.from_iterable(zip(rows, repeat((None,)))))
        marked = np.fromiter(map(numbers.__getitem__, chain.from_iterable(parts)), np.int32)[1:]
        ends, codes, written = np.flatnonzero(marked < 0), marked[marked >= 0], list(numbers)[1:]
        starts = np.append(0, ends - np.arange(len(ends)))
        lines = first_line + np.arange(len(ends))
        if cells_span_lines and "\n" in "".join(written):
            lines += _totals(np.array([cell.count("\n") for cell in written])[codes])[starts[:-1]]
        cells = Coded(codes, written)
        if (trimmed := list(map(str.strip, written))) != written:
            cells = encode(trimmed).take(codes)
        lengths, is_filled = np.diff(starts), np.diff(_totals(cells.codes != BLANK)[starts]) > 0
        cells = cells.take(np.repeat(is_filled, lengths))
        return Grid(cells, _totals(lengths[is_filled]), lines[is_filled])

    @property
    def lengths(self) -> Integers:
        return np.diff(self.starts)

    def row(self, number: int) -> list[str]:
        return self.cells.take(slice(*self.starts[number : number + 2])).tolist()

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((int(line), self.row(number)) for number, line in enumerate(self.lines))

    def above(self, row: int) -> "Grid":
        cells = self.cells.take(slice(self.starts[row]))
        return Grid(cells, self.starts[: row + 1], self.lines[:row], self.decimal)


def _totals(counts: Any) -> Integers:
    np.cumsum(counts, out=(totals := np.zeros(len(counts) + 1, np.int64))[1:])
    return totals
