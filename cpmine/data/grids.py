"""The rows of a file as they are written, before any of them is a header."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from cpmine.query.model import FileSpec


class Grid(NamedTuple):
    """Trimmed cells, without blank rows. One flat list is faster than a list for each row."""

    cells: list[str]
    lengths: list[int]
    lines: list[int]
    decimal: str = ".,"
    """The marks that numbers may have if the query names none; see `TextColumn`."""

    @staticmethod
    def of(numbered_rows: Iterable[tuple[int, Sequence[str]]], spec: FileSpec) -> "Grid":
        cells: list[str] = []
        lengths, lines = [], []
        first = spec.region.header_row or 1
        for line, row in numbered_rows:
            if line >= first and "".join(row).strip():
                cells += row
                lengths.append(len(row))
                lines.append(line)
        return Grid(list(map(str.strip, cells)), lengths, lines)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        ends = accumulate(self.lengths)
        for line, end, length in zip(self.lines, ends, self.lengths, strict=True):
            yield line, self.cells[end - length : end]
