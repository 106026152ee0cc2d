"""From the `data` of a query, or an object in memory, to transactions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, encode
from cpmine.data.columns import object_column
from cpmine.data.formats import format_of
from cpmine.data.frames import frame_table
from cpmine.data.item_lines import read_item_lines
from cpmine.data.rows import noting_dropped, rows_meeting
from cpmine.data.table import Table, delimiter_hint, with_ids, with_targets
from cpmine.data.table_files import read_grid, read_table, without_total
from cpmine.data.transactions import Entries, Transactions, assemble
from cpmine.data.wide_tables import metadata_of, wide_entries
from cpmine.errors import DataError, Place, QueryError, quoted
from cpmine.query.model import Coding, DataSpec, FileSpec
from cpmine.query.values import name_of
from cpmine.text_files import suffix_of

_NO_ID = "this row has no id. Fill it in, or leave such rows out with `where: not missing(id)`."
_CHOICES = "baskets (one a line), long (id, item) or wide (a column for each item)"


@dataclass(frozen=True)
class Found:
    """The patterns of another query, as items of its records."""

    ids: Sequence[Any]
    table: Table
    entries: Entries
    measures: Table
    """A row for each pattern."""
    codings: Mapping[str, Coding] | None = None
    """Of the innermost data."""


def load_transactions(
    spec: DataSpec, data: Any, check: Callable[[Transactions], None]
) -> Transactions:
    """`data` replaces the path. `check` sees the columns as early as they are known."""
    sides = {name: read_table(table) for name, table in spec.tables.items()}
    if isinstance(data, Found):
        found = assemble(data.ids, data.table, data.entries, sides, spec)
        row_of = {text: row for row, text in enumerate(data.entries.items.names)}
        measures = data.measures.take([row_of[text] for text in found.item_ids])
        found = replace(
            found, item_table=found.item_table.with_defaults(measures.columns), codings=data.codings
        )
    elif data is not None:
        found = _from_memory(data, spec, sides)
    else:
        found = _from_file(spec, sides, check)
    if not found.ids:
        raise DataError("it holds no transactions.", Place(found.table.source))
    check(found)
    return found


def _implied_format(spec: DataSpec) -> str | None:
    is_wide = spec.bins or spec.metadata or spec.codings
    return "wide" if is_wide else "long" if "item" in spec.file.columns else None


def _from_file(
    spec: DataSpec, sides: Mapping[str, Table], check: Callable[[Transactions], None]
) -> Transactions:
    form = format_of(spec, lambda path: _implied_format(spec), {".dat": "baskets"}, _CHOICES)
    path = spec.file.path
    assert path is not None
    if form != "baskets":
        return _from_table(read_table(spec.file), None, form, spec, sides)
    _refuse_column_keys(spec)
    if spec.file.delimiter or suffix_of(path) not in (".dat", ".txt"):
        grid = read_grid(spec.file)
        grid = without_total(grid, spec.file) if spec.file.region.totals == "skip" else grid
        entries = _entries_of(grid.cells.compacted(), grid.lengths)
    else:
        # The columns are known beforehand, so a mistake need not wait for a kernel to compile.
        check(assemble([], Table(str(path), 0), _entries_of(encode([]), []), sides))
        entries = read_item_lines(path)
    count = int(entries.transactions.max(initial=-1)) + 1
    _refuse_misread_baskets(entries, count, spec.file)
    return assemble(range(1, count + 1), Table(str(path), count), entries, sides, spec)


def _refuse_misread_baskets(entries: Entries, count: int, file: FileSpec) -> None:
    names, place = entries.items.names, Place(str(file.path))
    if [names[code].casefold() for code in entries.items.codes[:2]] == ["id", "item"]:
        raise DataError("it starts with the header of `format: long`.", place)
    if file.delimiter:
        return
    parted = sum(bool(delimiter_hint([name])) for name in names)
    if len(entries.transactions) == count and 2 * parted > len(names):
        raise DataError(f"every basket has one item.{delimiter_hint(names)}", place)
    suffix = file.path and suffix_of(file.path)
    # Commas in names, as in "Cola 0,5l", make a file with semicolons look like one with commas.
    has_other_mark = np.array([";" in name or "\t" in name for name in names], bool)
    if suffix == ".csv" and 10 * has_other_mark[entries.items.codes].sum() > count:
        example = names[int(has_other_mark.argmax())]
        cause = f"it has items such as {quoted(example)}. Say what parts them with `delimiter`."
        raise DataError(cause, place)
    if suffix in (".txt", ".dat") and "," in "".join(names):
        cause = 'it has commas. Set `delimiter` to "," or " " to say what parts the items.'
        raise DataError(cause, place)


def _refuse_column_keys(spec: DataSpec) -> None:
    if (spec.file.columns or spec.bins or spec.metadata) and not spec.file.is_lenient:
        cause = "`columns`, `bins` and `metadata` need a table with a header."
        raise QueryError(cause, spec.file.place)


def _entries_of(items: Coded, lengths: Any) -> Entries:
    owners = np.repeat(np.arange(len(lengths)), np.array(lengths, int))
    return _without_blanks(Entries(owners, items))


def _without_blanks(entries: Entries) -> Entries:
    named = np.array([bool(name_of(name)) for name in entries.items.names], bool)
    return entries if named.all() else entries.take(np.flatnonzero(named[entries.items.codes]))


def _from_table(
    table: Table, index: Sequence[Any] | None, form: str, spec: DataSpec, sides: Mapping[str, Table]
) -> Transactions:
    if form == "wide":
        ids = table["id"].originals() if table.find("id") else index or range(1, table.length + 1)
        rows = with_ids(with_targets(metadata_of(table, spec), spec.targets), ids)
        rows = rows.joined("id", sides["transactions"]) if "transactions" in sides else rows
        if spec.where:
            kept = rows_meeting(rows.with_defaults(table.columns), spec.where)
            rows = noting_dropped(rows.take(kept), rows.length)
            ids, table = [ids[row] for row in kept], table.take(kept)
        item_table = {name: side for name, side in sides.items() if name == "items"}
        if table.find("id"):
            table["id"].require_filled(_NO_ID)
        entries, codings, item_columns = wide_entries(table, spec)
        return replace(
            assemble(ids, rows, entries, item_table), codings=codings, item_columns=item_columns
        )
    if spec.bins or spec.metadata:
        raise QueryError("`bins` and `metadata` are for `format: wide`.", spec.file.place)
    return from_long_table(table, spec, sides)


def from_long_table(table: Table, spec: DataSpec, sides: Mapping[str, Table]) -> Transactions:
    table.require("item")
    table.require("id")
    if spec.where:
        readable = table
        for name, key in (("items", "item"), ("transactions", "id")):
            readable = readable.joined(key, sides[name]) if name in sides else readable
        table = noting_dropped(table.take(rows_meeting(readable, spec.where)), table.length)
    owners = table["id"].require_filled(_NO_ID)
    entries = _without_blanks(Entries(owners.codes, table["item"].coded_originals(), table))
    rows = Table(table.source, len(owners.names), notes=table.notes)
    return assemble(table["id"].ids(), rows, entries, sides, replace(spec, where=()))


def _from_memory(data: Any, spec: DataSpec, sides: Mapping[str, Table]) -> Transactions:
    if hasattr(data, "columns"):
        table, index = frame_table(data, spec.file)
        form = spec.format or _implied_format(spec) or ("long" if table.find("item") else "wide")
        if form == "baskets":
            raise DataError("a frame is `long` or `wide`. Pass baskets as a list.", Place("data"))
        notes = () if spec.format else (f"the frame is read as `format: {form}`",)
        return _from_table(replace(table, notes=(*table.notes, *notes)), index, form, spec, sides)
    _refuse_column_keys(spec)
    is_dense = isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf"
    if is_dense or hasattr(data, "tocsr"):
        count, entries = data.shape[0], _matrix_entries(data)
        return assemble(range(count), Table("data", count), entries, sides, spec)
    pairs = list(
        data.items()
        if hasattr(data, "items")
        else enumerate(data if isinstance(data, Iterable) else [data])
    )
    for key, basket in pairs:
        if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
            cause = f"a basket is a list or set of items, not {type(basket).__name__}."
            raise DataError(cause, Place(f"data[{key!r}]"))
    try:
        baskets = [list(basket) for _, basket in pairs]
        entries = _entries_of(encode(list(chain.from_iterable(baskets))), list(map(len, baskets)))
    except TypeError as failure:
        raise DataError(f"an item is text or a number ({failure}).", Place("data")) from None
    return assemble([key for key, _ in pairs], Table("data", len(pairs)), entries, sides, spec)


def _matrix_entries(matrix: Any) -> Entries:
    """Items are column numbers, and each cell that is not 0 is an entry with that `value`."""
    if hasattr(matrix, "tocsr"):
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    rows, columns = matrix.nonzero()
    values = matrix.data if hasattr(matrix, "tocsr") else np.asarray(matrix)[rows, columns]
    rows, columns, values = (each[~np.isnan(values)] for each in (rows, columns, values))
    value = object_column(values, lambda entry: Place(f"data[{rows[entry]}, {columns[entry]}]"))
    table = Table("data", len(rows), {"value": value})
    return Entries(rows, Coded(columns, range(matrix.shape[1])), table)
