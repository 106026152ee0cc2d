"""Workbooks and Parquet. Their cells become the text that a CSV export would have."""

import io
import math
from datetime import datetime, time
from typing import Any
from unicodedata import normalize

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError
lazy import pyarrow
lazy from pyarrow import parquet

from cpmine.data.coded import encode
from cpmine.data.columns import Column, Deferred
from cpmine.data.grids import Grid
from cpmine.data.table import Table
from cpmine.data.text_columns import text_column
from cpmine.errors import DataError, Place, quoted, unknown
from cpmine.query.model import FileSpec
from cpmine.text_files import read_bytes

# Fifteen digits hide the noise of a spreadsheet's arithmetic.
_AS_A_SHEET_SHOWS = ".15g"


def read_workbook(spec: FileSpec) -> Grid:
    assert spec.path is not None
    place, wanted = Place(str(spec.path)), spec.region.sheet
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(spec.path)))
        if wanted and wanted not in book.sheet_names:
            raise DataError(unknown("sheet", wanted, book.sheet_names), place)
        names = [wanted] if wanted else book.sheet_names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [sheet for sheet in sheets if sheet.height]
    except CalamineError as failure:
        raise DataError(f"this is not a workbook that can be read: {failure}.", place) from None
    if filled[1:]:
        listed = ", ".join(quoted(sheet.name) for sheet in filled)
        raise DataError(f"it has several sheets: {listed}. Choose one with `sheet`.", place)
    rows = filled[0].to_python(skip_empty_area=False, preserve_errors=True) if filled else []
    first = spec.region.header_row or 1
    written = ([_as_written(cell, spec.decimal) for cell in row] for row in rows[first - 1 :])
    return Grid.of(written, first, cells_span_lines=False)


def read_parquet(spec: FileSpec) -> Table:
    assert spec.path is not None
    source = str(spec.path)
    try:
        stored = parquet.ParquetFile(pyarrow.BufferReader(read_bytes(spec.path))).read()
    except (pyarrow.ArrowException, OSError) as failure:
        raise DataError(f"this is not valid Parquet: {failure}", Place(source)) from None
    names = [_as_written(name).strip() for name in stored.column_names]
    if len(set(names)) < len(names):
        raise DataError("two columns have the same name.", Place(source))
    columns = {
        name: _parquet_column(name, cells, spec)
        for name, cells in zip(names, stored.columns, strict=True)
        # pandas stores an index that has no name under this one.
        if not name.startswith("__index_level_")
    }
    return Table(source, stored.num_rows, columns)


def _parquet_column(name: str, cells: Any, spec: FileSpec) -> Column:
    source, types = str(spec.path), pyarrow.types

    def as_text() -> Column:
        kind = cells.type.value_type if types.is_dictionary(cells.type) else cells.type
        if types.is_nested(kind):
            cause = f"the column {quoted(name)} holds collections. Give each value a row."
            raise DataError(cause, Place(source))
        plain = cells.cast(kind).combine_chunks()
        if types.is_float32(kind):
            # Only Arrow knows that a float32 0.7 is 0.7.
            plain = plain.cast(pyarrow.string()).cast(pyarrow.float64())
        if types.is_primitive(kind) or types.is_string(kind) or types.is_large_string(kind):
            plain = plain.dictionary_encode(null_encoding="encode")
            codes, values = plain.indices.to_numpy(), plain.dictionary.to_pylist()
        else:
            codes, values = encode(plain.to_pylist())
        if types.is_float16(kind):
            values = [each and float(str(np.float16(each))) for each in values]
        texts = [_as_written(each, ".", "").strip() for each in values]
        decimal = spec.decimal if spec.is_decimal_stated and str in map(type, values) else ".,"
        return text_column(encode(texts).take(codes), source, range(1, len(cells) + 1), decimal)

    return Deferred(as_text, lambda row: Place(source, row + 1))


def _as_written(cell: Any, decimal: str = ".", precision: str = _AS_A_SHEET_SHOWS) -> str:
    match cell:
        case str():
            return normalize("NFC", cell)
        case float() if cell.is_integer() and abs(cell) < 1e18:
            return str(int(cell))
        case float():
            return "" if math.isnan(cell) else format(cell, precision).replace(".", decimal)
        case bool():
            return str(cell).lower()
        case datetime() if cell.time() == time() and not cell.tzinfo:
            return str(cell.date())
        case bytes():
            return cell.decode(errors="backslashreplace")
        case CellError():
            return cell.value
    return "" if cell is None else str(cell)
