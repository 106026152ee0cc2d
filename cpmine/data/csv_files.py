"""The rows of CSV and TSV files."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice
from typing import Any

from cpmine.data.grids import Grid
from cpmine.data.table import delimiter_hint
from cpmine.errors import DataError, Place, quoted
from cpmine.query.model import FileSpec
from cpmine.text_files import read_text, suffix_of

_DELIMITERS = ",;\t"
_SNIFFED_CHARACTERS = 2000
_WORTH_ARROW = 4_000_000


def read_csv(spec: FileSpec, delimiter: str | None) -> Grid:
    assert spec.path is not None
    source, skipped = str(spec.path), (spec.region.header_row or 1) - 1
    text = "".join(read_text(spec.path).split("\n", skipped)[skipped:])
    first_line = text[:_SNIFFED_CHARACTERS].partition("\n")[0]
    if first_line.startswith("sep="):
        raise DataError("skip this `sep=` line with `header_row: 2`.", Place(source, 1))
    stated = spec.delimiter or delimiter or ("\t" if suffix_of(spec.path) == ".tsv" else None)
    mark = stated or _sniffed(text)

    def rows() -> Any:
        return csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True, strict=True)

    try:
        if len(text) > _WORTH_ARROW and '"' not in text and mark != " ":
            grid = Grid.of_plain_text(text, mark, skipped + 1)
        else:
            grid = Grid.of(rows(), skipped + 1, cells_span_lines=True)
    except csv.Error as failure:
        cause = (
            f"this row is not valid CSV: {failure}.{delimiter_hint([first_line.replace(mark, '')])}"
        )
        raise DataError(cause, Place(source, skipped + _lines_that_parse(rows()) + 1)) from None
    if not stated:
        _refuse_two_delimiters(grid, mark, source)
    return grid._replace(decimal=",.") if mark == ";" else grid


def _lines_that_parse(reader: Any) -> int:
    lines = 0
    with suppress(csv.Error):
        for _ in reader:
            lines = reader.line_num
    return lines


def _sniffed(text: str) -> str:
    """Judged on one line, a comma wins wherever it could part the cells."""
    line = re.search(rf"^.*[{_DELIMITERS}].*", text[:_SNIFFED_CHARACTERS], re.MULTILINE)
    return csv.Sniffer().sniff(line[0], _DELIMITERS).delimiter if line else ","


def _refuse_two_delimiters(grid: Grid, chosen: str, source: str) -> None:
    """Rows of baskets may have one item, so the first that has a mark need not tell."""
    rows = [row for _, row in islice(grid.rows(), 200)]
    parted = sum(len(row) > 1 for row in rows)
    for mark in _DELIMITERS.replace(chosen, ""):
        if len(rows) > 1 and sum(mark in "".join(row) for row in rows) >= parted > 0:
            cause = f"its rows could be parted at {quoted(chosen)} or at {quoted(mark)}. Say which "
            raise DataError(f"{cause}with `delimiter`.", Place(source, int(grid.lines[0])))
