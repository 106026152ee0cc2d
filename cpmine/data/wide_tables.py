"""A table with one row for each transaction and its items in the columns."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from cpmine.data.coded import Coded
from cpmine.data.columns import Column
from cpmine.data.table import Table, delimiter_hint
from cpmine.data.transactions import Entries
from cpmine.errors import DataError, Place, quoted, unknown
from cpmine.query.model import Bins, Coding, DataSpec
from cpmine.query.values import Cell, Value, as_text, has_unread_comma, interpreted, is_code

_WHOLE_WITH_POINT = re.compile(r"\.0*$")
_FLAGS = {"true": 1, "false": 0}


def metadata_of(table: Table, spec: DataSpec) -> Table:
    """The columns that stay attributes of the rows: `id` and those named in `metadata`."""
    needed = () if spec.file.is_lenient else spec.metadata
    for name in (*needed, *filter(None, spec.bins), *(spec.codings or ())):
        if table.find(name) is None:
            cause = unknown("column", name, table.columns) + delimiter_hint(table.columns)
            raise DataError(cause, Place(table.source))
    kept = {table.find(name) for name in (*spec.metadata, *spec.targets, "id")}
    return replace(table, columns={k: column for k, column in table.columns.items() if k in kept})


def wide_entries(table: Table, spec: DataSpec) -> tuple[Entries, dict[str, Coding], dict[str, int]]:
    """The entries, and the `codings` and `item_columns` of `Transactions`."""
    if len(table.columns) == 1 and (hint := delimiter_hint(table.columns)):
        raise DataError(f"the table has only one column.{hint}", Place(table.source, 1))
    bins = {name and table.find(name): each for name, each in spec.bins.items()}
    attributes, codings = metadata_of(table, spec).columns, dict(spec.codings or {})
    owners, codes = [np.zeros(0, int)], [np.zeros(0, int)]
    names: dict[str, int] = {}
    item_columns: dict[str, int] = {}
    for name in list(codings) or [name for name in table.columns if name not in attributes]:
        if not name:
            cause = "a column has no name. If it numbers the rows, name it id."
            raise DataError(cause, Place(table.source, 1))
        cells = table[name].coded_values()
        if name not in codings:
            codings[name] = _coding_of(name, cells, bins)
        items = list(_item_names(name, table[name], cells, codings[name]))
        if clash := names.keys() & set(items):
            raise DataError(f"two columns give the item {quoted(min(clash))}.", Place(table.source))
        numbers = [-1 if item is None else names.setdefault(item, len(names)) for item in items]
        if codings[name] != "flag":
            item_columns |= dict.fromkeys(filter(None, items), len(owners))
        by_row = np.array(numbers, int)[cells.codes]
        owners.append(np.flatnonzero(by_row >= 0))
        codes.append(by_row[by_row >= 0])
    return (
        Entries(np.concatenate(owners), Coded(np.concatenate(codes), list(names))),
        codings,
        item_columns,
    )


def _as_flag(value: Value) -> Any:
    return _FLAGS.get(value.casefold(), value) if isinstance(value, str) else value


def _coding_of(name: str, cells: Coded, bins: dict[str | None, Bins]) -> Coding:
    values = list(map(interpreted, cells.names))
    if name not in bins and set(map(_as_flag, values)) <= {0, 1, None}:
        return "flag"
    if texts := [each for each in values if isinstance(each, str)]:
        # One slip, or a comma as in 1,200, must not quietly cost a column its bins.
        is_numeric = len(values) > 10 * len(texts) or all(map(has_unread_comma, texts))
        is_binned = name in bins or (None in bins and is_numeric)
        return "number" if is_binned else "text"
    cuts = _cuts(bins.get(name, bins.get(None, ())), values, np.bincount(cells.codes).tolist())
    return list(map(str, cuts)) or ("text" if _are_codes(cells.names) else "number")


def _are_codes(cells: Sequence[Value]) -> bool:
    """As numbers, 01234 would lose its zero, and 3.1 and 3.10 would be one item."""
    written = {Cell(_WHOLE_WITH_POINT.sub("", each)) for each in cells if isinstance(each, Cell)}
    return any(map(is_code, written)) or len(set(map(interpreted, written))) < len(written)


def _item_names(name: str, column: Column, cells: Coded, coding: Coding) -> Iterator[str | None]:
    """The item that each different cell gives, if any."""
    values: list[Any] = list(cells.names if coding == "text" else map(interpreted, cells.names))
    values = list(map(_as_flag, values)) if coding == "flag" else values
    for code, each in enumerate(values if coding != "text" else ()):
        if isinstance(each, str):
            hint = " (see `decimal`)" * has_unread_comma(each)
            has = "had numbers" if coding == "flag" else "has bins"
            cause = f"{name} {has}, but {quoted(each)} is not a number{hint}."
            raise DataError(cause, column.locate(int(np.argmax(cells.codes == code))))
    if coding == "flag":
        return (name if flag == 1 else None for flag in values)
    if isinstance(coding, str):
        return (None if each is None else f"{name}={as_text(each)}" for each in values)
    cuts = list(map(Fraction, coding))
    edges = list(map(as_text, cuts))
    inner = (f"{low}<={name}<{high}" for low, high in pairwise(edges))
    labels = [f"{name}<{edges[0]}", *inner, f"{name}>={edges[-1]}"]
    return (None if each is None else labels[bisect_right(cuts, each)] for each in values)


def _cuts(bins: Bins, values: Sequence[Value], counts: Sequence[int]) -> list[Any]:
    if not isinstance(bins, int):
        return list(bins)
    present = sorted(
        pair for pair in zip(values, counts, strict=True) if isinstance(pair[0], Fraction)
    )
    ends = np.cumsum([count for _, count in present])
    quantiles = (
        np.searchsorted(ends, ends[-1:] * np.arange(1, bins) // bins, side="right")
        if present
        else []
    )
    # A cut at the lowest value would leave an empty bin, so it moves to the next one.
    return [
        present[each][0] for each in sorted({max(1, q) for q in quantiles}) if each < len(present)
    ]
