"""Tables from files of any kind: the header, and the rows below it."""

import re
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
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


class RegionError(DataError):
    """The first or the last row looks like no part of the table. A key of `data` would skip it."""

    def __init__(self, cause: str, place: Place, key: str, row: int) -> None:
        super().__init__(cause, place)
        self.key, self.row = key, row


def read_grid(spec: FileSpec, delimiter: str | None = None) -> Grid:
    assert spec.path is not None
    if (suffix := suffix_of(spec.path)) == ".parquet":
        raise DataError("Parquet has a header, so it is `long` or `wide`.", Place(str(spec.path)))
    grid = read_workbook(spec) if suffix in WORKBOOKS else read_csv(spec, delimiter)
    is_stated = spec.is_decimal_stated and suffix not in WORKBOOKS
    return grid._replace(decimal=spec.decimal) if is_stated else grid


def read_table(spec: FileSpec, delimiter: str | None = None) -> Table:
    assert spec.path is not None
    if suffix_of(spec.path) == ".parquet":
        return read_parquet(spec).renamed(spec)
    source, grid = str(spec.path), read_grid(spec, delimiter)
    if not grid.lines:
        skips = " from `header_row` on" * bool(spec.region.header_row)
        raise DataError(f"the file is empty{skips}.", Place(source))
    _refuse_title(grid, source)
    if not spec.region.last_row:
        _refuse_total(grid, source)
    flat = grid.cells if len(set(grid.lengths)) == 1 else _squared(grid, source)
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


def _refuse_total(grid: Grid, source: str) -> None:
    label = next(filter(None, grid.cells[-grid.lengths[-1] :]))
    if len(grid.lines) > 2 and _TOTAL.fullmatch(label) and grid.cells.count(label) == 1:
        before, last = grid.lines[-2:]
        cause = f"this row looks like a total. Leave it out with `last_row: {before}`, or keep it "
        raise RegionError(
            f"{cause}with `last_row: {last}`.", Place(source, last), "last_row", before
        )


def _squared(grid: Grid, source: str) -> list[str]:
    """Rows may differ from the header only by empty cells at the end."""
    header, squared = grid.cells[: grid.lengths[0]], []
    for line, row in grid.rows():
        if any(row[len(header) :]) or len(row) < len(header) - header.count(""):
            cause = f"this row has {len(row)} cells, but the header on line {grid.lines[0]} has "
            hint = delimiter_hint(header) or " `header_row` and `last_row` skip titles and notes."
            raise DataError(f"{cause}{len(header)}.{hint}", Place(source, line))
        squared += row[: len(header)] + [""] * (len(header) - len(row))
    return squared
