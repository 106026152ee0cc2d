"""Tables from CSV and TSV files."""

import csv
import io
from collections.abc import Sequence
from itertools import accumulate

from cpmine.data.table import Column, Table, delimiter_hint
from cpmine.errors import DataError, Place, quoted, read_text
from cpmine.query.model import FileSpec
from cpmine.query.values import Cell, Value, is_numeral, parse_number

# In a column of numbers, these mean that there is no value. Elsewhere they are text.
_MISSING_MARKS = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}


def read_rows(
    spec: FileSpec, delimiter: str | None = None
) -> tuple[list[str], list[int], list[int]]:
    """The trimmed cells of a CSV or TSV file, and the length and line of each row but blank ones.

    One flat list is several times faster than a list for each row.
    """
    assert spec.path is not None
    delimiter = spec.delimiter or delimiter or ("\t" if spec.path.suffix.lower() == ".tsv" else ",")
    text = read_text(spec.path)
    if text.startswith("sep="):
        raise DataError("remove this `sep=` line, and set `delimiter`.", Place(str(spec.path), 1))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    cells: list[str] = []
    lengths, lines = [], []
    line = 1
    try:
        for row in reader:
            if "".join(row).strip():
                cells += row
                lengths.append(len(row))
                lines.append(line)
            line = reader.line_num + 1
    except csv.Error as failure:
        hint = delimiter_hint([text.partition("\n")[0].replace(delimiter, "")])
        cause = f"this row is not valid CSV: {failure}.{hint}"
        raise DataError(cause, Place(str(spec.path), line)) from None
    return list(map(str.strip, cells)), lengths, lines


def _squared(cells: list[str], lengths: list[int], lines: list[int], source: str) -> list[str]:
    """Rows may differ from the header only by empty cells at the end."""
    header, squared = cells[: lengths[0]], []
    for end, length, line in zip(accumulate(lengths), lengths, lines, strict=True):
        row = cells[end - length : end]
        if any(row[len(header) :]) or length < len(header) - header.count(""):
            cause = f"this row has {length} cells, but the header on line {lines[0]} has "
            hint = delimiter_hint(header) or " The header must be the first row."
            raise DataError(f"{cause}{len(header)}.{hint}", Place(source, line))
        squared += row[: len(header)] + [""] * (len(header) - length)
    return squared


def read_table(spec: FileSpec, delimiter: str | None = None) -> Table:
    """A CSV or TSV file with a header."""
    source, (flat, lengths, lines) = str(spec.path), read_rows(spec, delimiter)
    if not lines:
        raise DataError("the file is empty.", Place(source))
    flat = flat if len(set(lengths)) == 1 else _squared(flat, lengths, lines, source)
    header, row_lines = flat[: lengths[0]], lines[1:]
    columns: dict[str, Column] = {}
    for position, name in enumerate(header):
        cells = flat[len(header) + position :: len(header)]
        if not name and not any(cells):
            continue
        if name in columns and not name:
            cause = "several columns have no name. The header must be the first row."
            raise DataError(cause, Place(source, lines[0]))
        if name in columns:
            raise DataError(f"two columns are named {quoted(name)}.", Place(source, lines[0]))
        columns[name] = TextColumn(cells, source, row_lines, spec.decimal)
    return Table(source, len(row_lines), columns).renamed(spec)


class TextColumn(Column):
    """Cells of a file. As keys and ids they are exactly what the file says."""

    def __init__(
        self, cells: Sequence[str], source: str, lines: Sequence[int], decimal: str
    ) -> None:
        super().__init__(
            self._interpret, lambda row: Place(source, lines[row] if lines else None), self.texts
        )
        self._cells, self._decimal = cells, decimal

    def texts(self) -> list[str]:
        return list(self._cells)

    def _interpret(self) -> list[Value]:
        meaning = {cell: self._with_decimal_point(cell) for cell in set(self._cells) if cell}
        marks = {cell for cell in meaning if cell.casefold() in _MISSING_MARKS}
        others = meaning.keys() - marks if marks else ()
        if not others or not all(is_numeral(meaning[cell]) for cell in others):
            marks = set()
        return [None if cell in marks else meaning.get(cell) for cell in self._cells]

    def _with_decimal_point(self, cell: str) -> Cell:
        if self._decimal == ".":
            return Cell(cell)
        if "." in cell and parse_number(cell) is not None:
            cause = f"{quoted(cell)} has a point, but the decimal mark is a comma."
            raise DataError(cause, self.locate(self._cells.index(cell)))
        pointed = cell.replace(",", ".")
        return Cell(cell if parse_number(pointed) is None else pointed)
