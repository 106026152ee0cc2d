"""Sequences as flat arrays, from a file, a frame or lists."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np

from cpmine.data.coded import Integers, encode, row_order
from cpmine.data.columns import object_column
from cpmine.data.formats import format_of
from cpmine.data.frames import frame_table
from cpmine.data.lazy import Lazy
from cpmine.data.spmf import read_spmf
from cpmine.data.table import Table
from cpmine.data.table_files import TABLE_SUFFIXES, read_table
from cpmine.data.times import read_times, with_iso_times
from cpmine.data.transaction_sources import from_long_table
from cpmine.data.transactions import Entries, Transactions, assemble
from cpmine.errors import DataError, Place, QueryError
from cpmine.query.model import Duration, Query
from cpmine.query.values import name_of

UNLIMITED = 1 << 61


@dataclass(frozen=True)
class Steps:
    """Entries are sorted by sequence, time and item, and none is repeated."""

    owners: Integers
    times: Integers
    """Of each step, as whole numbers from 0 on."""
    starts: Integers
    items: Integers

    @staticmethod
    def of(owners: Integers, times: Integers, items: Integers) -> Steps:
        gaps, changes = np.diff(times), np.diff(owners)
        # Files are mostly in order already, and sorting would take most of the time to read them.
        if (
            (changes < 0) | (changes == 0) & ((gaps < 0) | (gaps == 0) & (np.diff(items) < 0))
        ).any():
            order = row_order(np.column_stack((owners, times, items)))
            owners, times, items = owners[order], times[order], items[order]
        opens = (np.diff(owners, prepend=-1) != 0) | (np.diff(times, prepend=-1) != 0)
        kept = opens | (np.diff(items, prepend=-1) != 0)
        starts = np.flatnonzero(np.append(opens[kept], True))
        return Steps(owners[opens], times[opens], starts, items[kept].astype(np.int32))

    @property
    def step_of_entry(self) -> Integers:
        return np.repeat(np.arange(len(self.owners)), np.diff(self.starts))


@dataclass(frozen=True)
class Sequences:
    records: Transactions
    """Each sequence as the set of its items, with the tables of both."""
    steps: Steps
    shown_times: Callable[[], Mapping[int, Any]] | None
    """The user's own form of each time, unless times are just positions."""
    max_gap: int
    max_span: int


def load_sequences(query: Query, data: Any, is_one: bool = False) -> Sequences:
    """If it `is_one` sequence, a table needs no `id` or `time`, and a list is its steps."""
    spec = query.data
    if is_one and not hasattr(data, "columns") and not isinstance(data, Mapping | None):
        data = [data]
    sides = {name: read_table(table) for name, table in spec.tables.items()}
    if "sequences" in sides:
        sides["transactions"] = sides.pop("sequences")
    of_suffix = {".spmf": "spmf", ".txt": "spmf", **dict.fromkeys(TABLE_SUFFIXES, "long")}
    if hasattr(data, "columns"):
        return _from_table(frame_table(data, spec.file)[0], query, sides, is_one)
    if data is None and format_of(spec, lambda _: None, of_suffix, "spmf or long") == "long":
        return _from_table(read_table(spec.file), query, sides, is_one)
    if (spec.file.columns or spec.times.window or spec.times.format) and not spec.file.is_lenient:
        cause = "`columns`, `window` and `time_format` need a table with a header."
        raise QueryError(cause, spec.file.place)
    ids: Sequence[Any]
    if data is None:
        assert spec.file.path is not None
        entries, positions, count = read_spmf(spec.file.path)
        ids, source = range(1, count + 1), str(spec.file.path)
    else:
        (entries, positions, ids), source = _from_lists(data), "data"
    if not ids:
        raise DataError("it holds no sequences.", Place(source))
    column: Any = positions
    rows = Table(source, len(positions), {"time": object_column(column, lambda _: Place(source))})
    records = assemble(ids, Table(source, len(ids)), replace(entries, table=rows), sides, spec)
    gap, span = map(_in_steps, (query.settings.max_gap, query.settings.max_span))
    times = np.asarray(records.entry_table["time"].originals(), int)
    return Sequences(records, _steps(records, times), None, gap, span)


def _steps(records: Transactions, times: Integers) -> Steps:
    return Steps.of(records.entries.transactions, times, records.entries.items.codes)


def _in_steps(limit: Duration | None) -> int:
    if limit and limit.has_unit:
        raise QueryError("these sequences have no times, so give a number of steps.", limit.place)
    return UNLIMITED if limit is None else min(UNLIMITED, math.floor(limit.amount))


def _from_table(table: Table, query: Query, sides: Mapping[str, Table], is_one: bool) -> Sequences:
    if is_one:
        order, only = (
            object_column(range(n), lambda _: Place(table.source)) for n in (table.length, 1)
        )
        table = table.with_defaults({"id": only.take(np.zeros(table.length, int)), "time": order})
    table.require("time")
    records = from_long_table(with_iso_times(table, query.data.times), query.data, sides)
    if not records.ids:
        raise DataError("it holds no sequences.", Place(table.source))
    read = read_times([records.entry_table["time"]], query.data.times, with_empty=False)
    limits = query.settings.max_gap, query.settings.max_span
    ticks: Sequence[int] = range(len(read.moments))
    gap = span = UNLIMITED
    if any(limits) and ticks:
        scale = math.lcm(*set(map(attrgetter("denominator"), read.moments)))
        ticks = [int((each - read.moments[0]) * scale) for each in read.moments]
        if ticks[-1] >= UNLIMITED:
            raise DataError("its times have over 18 digits. Round them.", Place(table.source))
        gap, span = (
            min(UNLIMITED, math.floor(read.length_of(each) * scale)) if each else UNLIMITED
            for each in limits
        )
    steps = _steps(records, np.array(ticks, int)[read.codes[0]])
    return Sequences(
        records, steps, Lazy(lambda: dict(zip(ticks, read.shown(), strict=True))), gap, span
    )


def _from_lists(data: Any) -> tuple[Entries, Integers, Sequence[Any]]:
    """A step is one item, or a list or set of them."""
    is_keyed = hasattr(data, "items")
    pairs = list(
        data.items() if is_keyed else enumerate(data if isinstance(data, Iterable) else [data])
    )
    rows: list[tuple[int, int]] = []
    items = []
    for owner, (key, steps) in enumerate(pairs):
        if isinstance(steps, str | bytes | Mapping | set) or not isinstance(steps, Iterable):
            cause = f"a sequence is a list of steps, not {type(steps).__name__}."
            raise DataError(cause, Place(f"data[{key!r}]"))
        for position, step in enumerate(steps):
            is_one = isinstance(step, str | bytes) or not isinstance(step, Iterable)
            items += (own := [step] if is_one else list(step))
            rows += [(owner, position)] * len(own)
    try:
        coded = encode(items)
    except TypeError as failure:
        raise DataError(f"an item is text or a number ({failure}).", Place("data")) from None
    named = np.array([bool(name_of(name)) for name in coded.names], bool)[coded.codes]
    owners, positions = np.array(rows, int).reshape(-1, 2)[named].T
    return Entries(owners, coded.take(named)), positions, [key for key, _ in pairs]
