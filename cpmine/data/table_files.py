"""Tables from files of any kind: the header, and the rows below it."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from cpmine.data.coded import Coded, Integers
from cpmine.data.columns import Column
from cpmine.data.csv_files import read_csv
from cpmine.data.grids import BLANK, Grid
from cpmine.data.table import Table, delimiter_hint
from cpmine.data.text_columns import text_column
from cpmine.data.typed_files import read_parquet, read_workbook
from cpmine.errors import DataError, Place, counted, quoted
from cpmine.query.model import FileSpec
from cpmine.text_files import suffix_of

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOKS, ".parquet")
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt):?", re.IGNORECASE)
_MOST_ROWS_OF_A_FOOTER = 5


class RegionError(DataError):
    """Some rows look like no part of the table. A key of `data` with this value would skip them."""

    def __init__(self, cause: str, place: Place, key: str, value: int | str) -> None:
        super().__init__(cause, place)
        self.key, self.value = key, value


def read_grid(spec: FileSpec, delimiter: str | None = None) -> Grid:
    assert spec.path is not None
    if (suffix := suffix_of(spec.path)) == ".parquet":
        raise DataError("Parquet has a header, so it is `long` or `wide`.", Place(str(spec.path)))
    grid = read_workbook(spec) if suffix in WORKBOOKS else read_csv(spec, delimiter)
    return grid._replace(decimal=spec.decimal) if spec.is_decimal_stated else grid


def read_table(spec: FileSpec, delimiter: str | None = None) -> Table:
    assert spec.path is not None
    if suffix_of(spec.path) == ".parquet":
        return read_parquet(spec).renamed(spec)
    if spec.is_lenient and spec.region.header_row:
        # Other data need not have the title that the first had.
        untitled = replace(spec, region=replace(spec.region, header_row=None))
        with suppress(DataError):
            return read_table(untitled, delimiter)
    source, grid = str(spec.path), read_grid(spec, delimiter)
    if not len(grid.lines):
        skips = " from `header_row` on" * bool(spec.region.header_row)
        raise DataError(f"the file is empty{skips}.", Place(source))
    _refuse_title(grid, source)
    grid = grid if spec.region.totals == "keep" else without_total(grid, spec)
    square, names = _squared(grid, source), grid.cells.names
    _refuse_repeated_header(grid, square, source)
    columns: dict[str, Column] = {}
    for name, codes in zip(grid.row(0), square[1:].T, strict=True):
        if not name and (codes == BLANK).all():
            continue
        if name in columns:
            cause = (
                f"two columns are named {quoted(name)}." if name else "two columns have no name."
            )
            raise DataError(cause, Place(source, int(grid.lines[0])))
        columns[name] = text_column(Coded(codes, names), source, grid.lines[1:], grid.decimal)
    return Table(source, len(square) - 1, columns).renamed(spec)


def _refuse_repeated_header(grid: Grid, square: Integers, source: str) -> None:
    """Exports that were joined end to end have one each."""
    names, rows = grid.cells.names, np.arange(1, len(square) * (square.shape[1] > 1))
    for codes, name in zip(square.T, map(str.casefold, grid.row(0)), strict=True):
        used = np.flatnonzero(np.bincount(cells := codes[rows])).tolist()
        rows = rows[np.isin(cells, [code for code in used if names[code].casefold() == name])]
    if len(rows):
        cause = "this row repeats the header. Remove it."
        raise DataError(cause, Place(source, int(grid.lines[rows[0]])))


def _refuse_title(grid: Grid, source: str) -> None:
    filled = {line: sum(map(bool, row)) for line, row in islice(grid.rows(), 20)}
    fullest, (line, header) = max(filled, key=filled.__getitem__), next(grid.rows())
    # One column may lack a name, as the index that pandas writes does.
    is_short = filled[line] < filled[fullest] - 1 or (
        filled[line] == 1 < filled[fullest] and header[0]
    )
    if is_short and not delimiter_hint(header[1:]):
        cause = "this row has too few names for a header. If it is a title, say which row is the "
        cause += f"header, as in `header_row: {fullest}`."
        cause += " If there is one column, set `delimiter: tab`." * (filled[line] == 1)
        raise RegionError(cause, Place(source, line), "header_row", fullest)


def without_total(grid: Grid, spec: FileSpec) -> Grid:
    """Notes may follow a bare Total. With more words, which a name may have too, it is last."""
    for row in range(2, len(grid.lines))[-_MOST_ROWS_OF_A_FOOTER:]:
        label, (codes, names) = next(filter(None, grid.row(row))), grid.cells
        word = label.partition(" ")[0] if row == len(grid.lines) - 1 else label
        is_total = _TOTAL.fullmatch(label) or _TOTAL.fullmatch(word)
        if is_total and np.count_nonzero(codes == names.index(label)) == 1:
            if spec.region.totals:
                return grid.above(row)
            cause = "this row looks like a total. End the table above it with `totals: skip`, or "
            place = Place(str(spec.path), int(grid.lines[row]))
            raise RegionError(
                f"{cause}read it as data with `totals: keep`.", place, "totals", "skip"
            )
    return grid


def _squared(grid: Grid, source: str) -> Integers:
    """Codes by row and column. Rows may differ from the header only by empty cells at the end."""
    header, lengths, codes = grid.row(0), grid.lengths, grid.cells.codes
    if (lengths == len(header)).all():
        return codes.reshape(-1, len(header))
    rows = np.repeat(np.arange(len(lengths)), lengths)
    places = np.arange(len(codes)) - grid.starts[rows]
    named = max(position for position, name in enumerate(header, 1) if name)
    is_odd, fits = lengths < named, places < len(header)
    is_odd[rows[~fits & (codes != BLANK)]] = True
    for row in np.flatnonzero(is_odd)[:1]:
        cause = f"this row has {counted(int(lengths[row]), 'cell')}, but the header on line "
        hint = delimiter_hint(header) or " `header_row` skips notes above the header."
        cause += f"{grid.lines[0]} has {len(header)}.{hint}"
        raise DataError(cause, Place(source, int(grid.lines[row])))
    square = np.full((len(lengths), len(header)), BLANK)
    square[rows[fits], places[fits]] = codes[fits]
    return square
