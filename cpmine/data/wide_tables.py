"""A table with one row for each transaction and its items in the columns."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, encode
from cpmine.data.table import Column, Table, delimiter_hint
from cpmine.data.transactions import Entries
from cpmine.errors import DataError, Place, quoted, unknown
from cpmine.query.model import Bins, DataSpec
from cpmine.query.values import Value, as_text, identity

_WITH_COMMA = re.compile(r"[-+]?[\d.]+(,[\d.]+)+")
_FLAGS = {"true": 1, "false": 0}


def metadata_of(table: Table, spec: DataSpec) -> Table:
    """The columns that stay attributes of the rows: `id` and those named in `metadata`."""
    for name in (*spec.metadata, *filter(None, spec.bins)):
        if table.find(name) is None:
            cause = unknown("column", name, table.columns) + delimiter_hint(table.columns)
            raise DataError(cause, Place(table.source))
    kept = {table.find(name) for name in (*spec.metadata, "id")}
    return replace(table, columns={k: column for k, column in table.columns.items() if k in kept})


def wide_entries(table: Table, spec: DataSpec) -> Entries:
    if len(table.columns) == 1 and (hint := delimiter_hint(table.columns)):
        raise DataError(f"the table has only one column.{hint}", Place(table.source, 1))
    bins = {name and table.find(name): each for name, each in spec.bins.items()}
    attributes = metadata_of(table, spec).columns
    owners, codes = [np.zeros(0, int)], [np.zeros(0, int)]
    names: dict[str, int] = {}
    for name, column in table.columns.items():
        if name in attributes:
            continue
        if not name:
            cause = "a column has no name. If it numbers the rows, name it id."
            raise DataError(cause, Place(table.source, 1))
        cells = encode(column.values)
        items = list(_item_names(name, column, cells, bins))
        if clash := names.keys() & set(items):
            raise DataError(f"two columns give the item {quoted(min(clash))}.", Place(table.source))
        numbers = [-1 if item is None else names.setdefault(item, len(names)) for item in items]
        by_row = np.array(numbers, int)[cells.codes]
        owners.append(np.flatnonzero(by_row >= 0))
        codes.append(by_row[by_row >= 0])
    return Entries(np.concatenate(owners), Coded(np.concatenate(codes), list(names)))


def _item_names(
    name: str, column: Column, cells: Coded, bins: dict[str | None, Bins]
) -> Iterator[str | None]:
    """The item that each different cell gives, if any."""
    values: list[Any] = list(map(identity, cells.names))
    flags = [
        _FLAGS.get(each.casefold(), each) if isinstance(each, str) else each for each in values
    ]
    if name not in bins and set(flags) <= {0, 1, None}:
        return (name if flag else None for flag in flags)
    text = next((code for code, each in enumerate(values) if isinstance(each, str)), None)
    if text is not None and name in bins:
        cause = f"{name} has bins, but {quoted(values[text])} is not a number."
        raise DataError(cause, column.locate(int(np.argmax(cells.codes == text))))
    texts = [each for each in values if isinstance(each, str)]
    if None in bins and texts and all(map(_WITH_COMMA.fullmatch, texts)):
        cause = f"{name}: the comma in {quoted(texts[0])} may mark decimals or thousands. "
        raise DataError(
            f"{cause}Set `decimal`, or remove it.",
            column.locate(list(column.values).index(texts[0])),
        )
    if text is not None:
        return (None if each is None else f"{name}={as_text(each)}" for each in cells.names)
    cuts = _cuts(bins.get(name, bins.get(None, ())), values, np.bincount(cells.codes).tolist())
    if not cuts:
        return (None if each is None else f"{name}={as_text(each)}" for each in values)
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
