"""Attributes of elements, as named columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cpmine.data.columns import Column, RowNumbers, object_column
from cpmine.errors import DataError, Place, QueryError, quoted, unknown
from cpmine.query.model import FileSpec
from cpmine.query.values import Value, as_text, from_python

_DELIMITERS = {";": '";"', "\t": "tab", ",": '","', "|": '"|"'}


@dataclass(frozen=True)
class Table:
    source: str
    length: int
    columns: Mapping[str, Column] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What the summary should say about it."""

    def find(self, name: str) -> str | None:
        """The column of that name, or the only one that differs from it in letter case alone."""
        if name in self.columns:
            return name
        alike = [each for each in self.columns if each.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else None

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.find(name) or name]

    def take(self, rows: RowNumbers) -> Table:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, length=len(rows), columns=columns)

    def with_column(self, name: str, load: Callable[[], Sequence[Value]]) -> Table:
        column = Column(load, lambda row: Place(self.source))
        return replace(self, columns={**self.columns, name: column})

    def with_defaults(self, columns: Mapping[str, Column]) -> Table:
        """Add the columns whose names are still free."""
        free = {name: column for name, column in columns.items() if self.find(name) is None}
        return replace(self, columns={**self.columns, **free})

    def require(self, name: str) -> Column:
        if self.find(name) is None:
            hint = delimiter_hint(self.columns) or f" Name it with `columns: {{{name}: ...}}`."
            raise DataError(unknown("column", name, self.columns) + hint, Place(self.source, 1))
        return self[name]

    def renamed(self, spec: FileSpec) -> Table:
        """Apply `columns`. A renamed column keeps its position."""
        names: dict[str, list[str]] = {}
        notes = self.notes
        for name, originals in spec.columns.items():
            if len(originals) != 1:
                raise QueryError(f"`columns` must name one column for {name}.", spec.place)
            if (original := self.find(originals[0])) is None:
                if spec.is_lenient:
                    notes += (f"it has no column {quoted(originals[0])} for the {name}",)
                    continue
                cause = unknown("column", originals[0], self.columns) + delimiter_hint(self.columns)
                raise DataError(cause, Place(self.source))
            names.setdefault(original, []).append(name)
        kept = {
            old: [old] for old in self.columns if not any(old in n for n in names.values())
        } | names
        columns = {new: column for old, column in self.columns.items() for new in kept.get(old, ())}
        return replace(self, columns=columns, notes=notes)

    def joined(self, key: str, side: Table) -> Table:
        """Add the columns of a side table, whose first column holds values of `key`."""
        (key_name, side_keys), *added = side.columns.items()
        if not added:
            cause = "a side table needs a key column and at least one more."
            raise DataError(cause + delimiter_hint(side.columns), Place(side.source, 1))
        row_of: dict[str, int] = {}
        for row, text in enumerate(side_keys.texts()):
            if row_of.setdefault(text, row) != row:
                first = side_keys.locate(row_of[text])
                there = f"on line {first.line}" if first.line else f"at {first}"
                cause = f"{key_name} {quoted(text)} is already {there}."
                raise DataError(cause, side_keys.locate(row))
        keys = self[key].texts()
        rows = [row_of.get(text) for text in keys]
        if keys and all(row is None for row in rows):
            cause = f"its first column, {quoted(key_name)}, holds no {key} of the data, such as "
            raise DataError(f"{cause}{quoted(keys[0])}.", Place(side.source))
        for name, _ in added:
            if self.find(name) is not None:
                cause = f"the data already has {quoted(name)}. Rename this column with `columns`."
                raise DataError(cause, Place(side.source, 1))
        notes = self.notes
        if unmatched := [text for text, row in zip(keys, rows, strict=True) if row is None]:
            share = f"{len(unmatched):,} of {len(keys):,} {key}s"
            notes += (f"{side.source} has no row for {share}, such as {quoted(unmatched[0])}",)
        taken = {name: column.take(rows) for name, column in added}
        absent = [position for position, row in enumerate(rows) if row is None]
        for column in taken.values():
            column.absent_rows = absent
        return replace(self, columns={**self.columns, **taken}, notes=notes)


def delimiter_hint(names: Iterable[str]) -> str:
    for mark, written in _DELIMITERS.items():
        if any(mark in name for name in names):
            return f" If that is how its columns are separated, set `delimiter: {written}`."
    return ""


def with_ids(table: Table, ids: Sequence[Any]) -> Table:
    if "id" in table.columns:
        return table
    return table.with_column("id", lambda: [as_text(from_python(each)) for each in ids])


def with_targets(table: Table, targets: Mapping[str, Sequence[Any]]) -> Table:
    """Add columns that have a value for each row in turn, in place of any of the same name."""
    for name, values in targets.items():
        if len(values) != table.length:
            cause = f"it has {table.length:,} records, but {name} has {len(values):,} values."
            raise DataError(cause, Place(table.source))
        column = object_column(values, lambda row: Place(f"y[{row}]"))
        table = replace(table, columns={**table.columns, table.find(name) or name: column})
    return table
