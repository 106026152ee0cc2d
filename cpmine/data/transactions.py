"""Transactions as flat arrays, in memory that follows the number of entries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, Integers, distinct
from cpmine.data.rows import noting_dropped, rows_meeting
from cpmine.data.table import Table, with_ids, with_targets
from cpmine.patterns.ragged import Ragged
from cpmine.query.model import Coding, DataSpec
from cpmine.query.values import name_of


@dataclass(frozen=True)
class Entries:
    """Each mention of an item in a transaction. A long table has a row for each, repeats too."""

    transactions: Integers
    items: Coded
    table: Table | None = None

    def take(self, rows: Any) -> Entries:
        table = self.table and self.table.take(rows)
        return Entries(self.transactions[rows], self.items.take(rows), table)


@dataclass(frozen=True)
class Transactions:
    """Items are numbered in the order of their names."""

    ids: Sequence[Any]
    table: Table
    item_ids: Sequence[Any]
    item_table: Table
    baskets: Ragged
    supports: Integers
    entries: Entries
    entry_table: Table
    codings: Mapping[str, Coding] | None = None
    """For a wide table, how each column gave its items."""
    item_columns: Mapping[str, int] = field(default_factory=dict)
    """For the items of which a row can have only one, a number above 0 for their column."""

    @cached_property
    def holders(self) -> Ragged:
        """For each item, the transactions that have it."""
        owners = self.baskets.owners.astype(np.int32)
        return Ragged.grouping(self.baskets.items, len(self.item_ids), owners)


def assemble(
    ids: Sequence[Any],
    table: Table,
    entries: Entries,
    sides: Mapping[str, Table],
    spec: DataSpec | None = None,
) -> Transactions:
    """Join the side tables, and apply the `targets` and the `where` of `spec`."""
    table = with_ids(with_targets(table, spec.targets if spec else {}), ids)
    if "transactions" in sides:
        table = table.joined("id", sides["transactions"])
    if spec and spec.where:
        kept = rows_meeting(table, spec.where)
        new_number = np.full(table.length, -1)
        new_number[kept] = np.arange(len(kept))
        entries = replace(entries, transactions=new_number[entries.transactions])
        entries = entries.take(np.flatnonzero(entries.transactions >= 0))
        ids, table = [ids[row] for row in kept], noting_dropped(table.take(kept), table.length)
    item_ids, names, items = _in_name_order(entries.items)
    width = max(1, len(names))
    pairs = distinct(entries.transactions.astype(np.int64) * width + items)
    starts = np.searchsorted(pairs, np.arange(len(ids) + 1) * width)
    baskets = Ragged(starts, (pairs % width).astype(np.int32))
    supports = np.bincount(baskets.items, minlength=len(names))
    item_table = (
        Table(table.source, len(names))
        .with_column("name", lambda: names)
        .with_column("support", lambda: list(map(Fraction, supports.tolist())))
        .with_column("frequency", lambda: [Fraction(each, len(ids)) for each in supports.tolist()])
    )
    if "items" in sides:
        item_table = item_table.joined("name", sides["items"])
    if entries.table is None:
        owners = np.repeat(np.arange(len(ids), dtype=np.int32), baskets.lengths)
        entries = Entries(owners, Coded(baskets.items, names), Table(table.source, len(pairs)))
    else:
        entries = Entries(entries.transactions, Coded(items, names), entries.table)
    tables = _lend_columns(table, item_table, entries)
    return Transactions(ids, tables[0], item_ids, tables[1], baskets, supports, entries, tables[2])


def _in_name_order(items: Coded) -> tuple[list[Any], list[str], Integers]:
    """The user's own object and the name of each item that occurs, and new codes for them."""
    used = np.flatnonzero(np.bincount(items.codes, minlength=len(items.names))).tolist()
    texts = [name_of(items.names[code]) for code in used]
    original = {text: items.names[code] for text, code in zip(texts, used, strict=True)}
    number = {name: code for code, name in enumerate(sorted(original))}
    new_codes = np.zeros(len(items.names), np.int32)
    new_codes[used] = [number[text] for text in texts]
    return [original[name] for name in number], list(number), new_codes[items.codes]


def _lend_columns(table: Table, items: Table, entries: Entries) -> tuple[Table, Table, Table]:
    """An entry has the attributes of its item and transaction. They have those of its row."""
    rows = entries.table
    assert rows is not None
    owners, item_of = entries.transactions, entries.items.codes
    own = {
        name: column
        for name, column in rows.columns.items()
        if name.casefold() not in ("id", "item")
    }
    lent = {name: column.take(owners) for name, column in table.columns.items()}
    lent |= {name: column.take(item_of) for name, column in items.columns.items()}
    return (
        table.with_defaults(
            {k: c.shared_by(owners, table.length, k, "id") for k, c in own.items()}
        ),
        items.with_defaults(
            {k: c.shared_by(item_of, items.length, k, "item") for k, c in own.items()}
        ),
        rows.with_defaults({"item": lent["name"], **lent}),
    )
