"""The rows of a file as they are written, before any of them is a header."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, repeat
from typing import Any, NamedTuple, cast

import numpy as np
lazy import pyarrow
lazy from pyarrow import compute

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
    def of(rows: Iterable[Sequence[str]], first_line: int, cells_span_lines: bool) -> Grid:
        # No line of Python runs for each row. None ends one.
        numbers: dict[Any, int] = defaultdict(count().__next__, {None: -1})
        parts = chain([[""]], chain.from_iterable(zip(rows, repeat((None,)))))
        marked = np.fromiter(map(numbers.__getitem__, chain.from_iterable(parts)), np.int32)[1:]
        ends, codes, written = np.flatnonzero(marked < 0), marked[marked >= 0], list(numbers)[1:]
        starts = np.append(0, ends - np.arange(len(ends)))
        lines = first_line + np.arange(len(ends))
        if cells_span_lines and "\n" in "".join(written):
            lines += _totals(np.array([cell.count("\n") for cell in written])[codes])[starts[:-1]]
        return _trimmed(Coded(codes, written), starts, lines)

    @staticmethod
    def of_plain_text(text: str, delimiter: str, first_line: int) -> Grid:
        """For text without quotes, not parted by spaces. It is twice as fast on a large file."""
        # A blank first row gives BLANK its code.
        content = f"\n{text}".encode()
        buffers = map(pyarrow.py_buffer, (np.array([0, len(content)]), content))
        whole = pyarrow.LargeStringArray.from_buffers(1, *buffers)
        rows = compute.split_pattern(compute.split_pattern(whole, "\n").values, delimiter)
        cells = rows.values.dictionary_encode()
        codes, starts = (cast(Integers, np.from_dlpack(a)) for a in (cells.indices, rows.offsets))
        coded = Coded(codes, cells.dictionary.to_pylist())
        return _trimmed(coded, starts, first_line - 1 + np.arange(len(rows)))

    @property
    def lengths(self) -> Integers:
        return np.diff(self.starts)

    def row(self, number: int) -> list[str]:
        return self.cells.take(slice(*self.starts[number : number + 2])).tolist()

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((int(line), self.row(number)) for number, line in enumerate(self.lines))

    def above(self, row: int) -> Grid:
        cells = self.cells.take(slice(self.starts[row]))
        return Grid(cells, self.starts[: row + 1], self.lines[:row], self.decimal)


def _trimmed(cells: Coded, starts: Integers, lines: Integers) -> Grid:
    if (trimmed := list(map(str.strip, cells.names))) != cells.names:
        cells = encode(trimmed).take(cells.codes)
    lengths, blanks = np.diff(starts), np.flatnonzero(cells.codes == BLANK)
    is_filled = (
        np.bincount(np.searchsorted(starts, blanks, "right") - 1, minlength=len(lengths)) < lengths
    )
    cells = cells.take(np.repeat(is_filled, lengths))
    return Grid(cells, _totals(lengths[is_filled]), lines[is_filled])


def _totals(counts: Any) -> Integers:
    np.cumsum(counts, out=(totals := np.zeros(len(counts) + 1, np.int64))[1:])
    return totals
