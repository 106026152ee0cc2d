"""Tables from files of any kind: the header, and the rows below it."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from cpmine.data.csv_files import read_csv
from cpmine.data.grids import Grid
from cpmine.data.table import Column, Table, delimiter_hint
from cpmine.data.text_columns import TextColumn
from cpmine.data.typed_files import read_parquet, read_workbook
from cpmine.errors import DataError, Place, quoted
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
    if not grid.lines:
        skips = " from `header_row` on" * bool(spec.region.header_row)
        raise DataError(f"the file is empty{skips}.", Place(source))
    _refuse_title(grid, source)
    grid = grid if spec.region.totals == "keep" else _without_total(grid, spec)
    flat = grid.cells if len(set(grid.lengths)) == 1 else _squared(grid, source)
    _refuse_second_header(flat, grid.lines, source)
    header, lines = flat[: grid.lengths[0]], grid.lines[1:]
    columns: dict[str, Column] = {}
    for position, name in enumerate(header):
        cells = flat[len(header) + position :: len(header)]
        if not name and not any(cells):
            continue
        if name in columns:
            cause = (
                f"two columns are named {quoted(name)}." if name else "two columns have no name."
            )
            raise DataError(cause, Place(source, grid.lines[0]))
        columns[name] = TextColumn(cells, source, lines, grid.decimal)
    return Table(source, len(lines), columns).renamed(spec)


def _refuse_title(grid: Grid, source: str) -> None:
    filled = {line: sum(map(bool, row)) for line, row in islice(grid.rows(), 20)}
    fullest, names = max(filled, key=filled.__getitem__), filled[grid.lines[0]]
    # One column may lack a name, as the index that pandas writes does.
    is_short = names < filled[fullest] - 1 or (names == 1 < filled[fullest] and grid.cells[0])
    if is_short and not delimiter_hint(grid.cells[1 : grid.lengths[0]]):
        cause = "this row has too few names for a header. If it is a title, say which row is the "
        cause += f"header, as in `header_row: {fullest}`."
        raise RegionError(cause, Place(source, grid.lines[0]), "header_row", fullest)


def _without_total(grid: Grid, spec: FileSpec) -> Grid:
    """Notes may follow the total."""
    end, found = len(grid.cells), None
    for row in range(len(grid.lines) - 1, 1, -1)[:_MOST_ROWS_OF_A_FOOTER]:
        label = next(filter(None, grid.cells[end - grid.lengths[row] : end]))
        end -= grid.lengths[row]
        if _TOTAL.fullmatch(label) and grid.cells.count(label) == 1:
            found = row, end
    if found is None:
        return grid
    row, end = found
    if not spec.region.totals:
        cause = "this row looks like a total. End the table above it with `totals: skip`, or read "
        place = Place(str(spec.path), grid.lines[row])
        raise RegionError(f"{cause}it as data with `totals: keep`.", place, "totals", "skip")
    return Grid(grid.cells[:end], grid.lengths[:row], grid.lines[:row], grid.decimal)


def _refuse_second_header(cells: list[str], lines: list[int], source: str) -> None:
    """Exports that were joined end to end have one each."""
    width = len(cells) // len(lines)
    for row, first in enumerate(cells[width::width] if width > 1 else (), 1):
        if first == cells[0] and cells[row * width : (row + 1) * width] == cells[:width]:
            raise DataError("this row repeats the header. Remove it.", Place(source, lines[row]))


def _squared(grid: Grid, source: str) -> list[str]:
    """Rows may differ from the header only by empty cells at the end."""
    header, squared = grid.cells[: grid.lengths[0]], []
    for line, row in grid.rows():
        if any(row[len(header) :]) or len(row) < len(header) - header.count(""):
            cause = f"this row has {len(row)} cells, but the header on line {grid.lines[0]} has "
            hint = delimiter_hint(header) or " `header_row` skips notes above the header."
            raise DataError(f"{cause}{len(header)}.{hint}", Place(source, line))
        squared += row[: len(header)] + [""] * (len(header) - len(row))
    return squared
