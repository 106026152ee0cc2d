"""Batches as Arrow tables, and listings back from them."""

import json
from dataclasses import asdict, is_dataclass
from typing import Any

import numpy as np
import pyarrow

from cpmine.errors import CpmineError
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import render
from cpmine.results.cells import as_json, column_values, sorted_covers
from cpmine.results.layout import Layout, Shown
lazy from cpmine.languages.subgraph.space import Occurrence


class ArrowTables:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        has_cover = any(column.kind == "cover" for column in layout.columns)
        ids = layout.space.record_ids() if has_cover else ()
        kinds = set(map(type, ids))
        is_plain = kinds == {str} or (kinds == {int} and max(map(abs, ids)) < 2**63)
        self._ids = pyarrow.array(ids) if is_plain else None
        self.encodings: dict[str, dict[str, bool]] = {}
        """For each column whose type depends on its values, what `restored` needs to know."""

    @property
    def has_fixed_types(self) -> bool:
        """Whether every batch gives a table with the same types."""
        return not any(map(self._is_inferred, self._layout.columns))

    def table(self, batch: Batch) -> Any:
        texts = pyarrow.array([], pyarrow.large_string())
        if len(batch):
            written = render(self._layout.space.text(batch.codes))
            buffers = map(pyarrow.py_buffer, (written.starts, written.items))
            texts = pyarrow.LargeStringArray.from_buffers(len(batch), *buffers)
        columns = {column.name: self._array(batch, column) for column in self._layout.columns}
        return pyarrow.table({"pattern": texts, **columns})

    def _is_inferred(self, column: Shown) -> bool:
        return bool(column.listing) and (column.kind != "cover" or self._ids is None)

    def _array(self, batch: Batch, column: Shown) -> Any:
        if self._is_inferred(column):
            return self._inferred(column, column_values(self._layout, batch, column))
        if self._ids is not None and column.kind == "cover":
            covers = sorted_covers(batch)
            return pyarrow.LargeListArray.from_arrays(covers.starts, self._ids.take(covers.items))
        values = column_values(self._layout, batch, column)
        if column.kind == "whole" and (np.abs(values) >= 2.0**63).any():
            raise CpmineError(
                f"{column.name} is too large for 64 bits. Show `({column.name}) / 1`."
            )
        array = pyarrow.array(values, from_pandas=True)
        return array.cast(pyarrow.int64()) if column.kind == "whole" else array

    def _inferred(self, column: Shown, cells: list[Any]) -> Any:
        members = cells if column.kind == "label" else [each for cell in cells for each in cell]
        encoding = {"tuples": any(isinstance(each, tuple) for each in members), "json": False}
        self.encodings[column.name] = encoding
        if any(map(is_dataclass, members[:1])):
            cells = [list(map(asdict, cell)) for cell in cells]
        try:
            return pyarrow.array(cells)
        except pyarrow.ArrowException, OverflowError:
            # A column has one type, and ids may have several.
            encoding["json"] = True
            return pyarrow.array(list(map(as_json, cells)))


def restored(array: Any, encoding: dict[str, bool]) -> list[Any]:
    """The cells of a listing or a label, as they were."""
    cells = array.to_pylist()
    cells = list(map(json.loads, cells)) if encoding.get("json") else cells
    first = next((cell[0] for cell in cells if isinstance(cell, list) and cell), None)
    if isinstance(first, dict):
        return [[Occurrence(*map(_as_tuple, each.values())) for each in cell] for cell in cells]
    return [list(map(_as_tuple, cell)) for cell in cells] if encoding.get("tuples") else cells


def _as_tuple(value: Any) -> Any:
    return tuple(map(_as_tuple, value)) if isinstance(value, list) else value
