"""Columns that are worked out when they are first needed, and know where each row came from."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, Integers, encode, first_rows
from cpmine.data.lazy import Lazy
from cpmine.errors import DataError, Place
from cpmine.query.values import Cell, Value, from_python, identity, name_of

RowNumbers = Sequence[int | None] | Integers
"""None, or in an array -1, stands for a row that has no value."""
_Reader = Callable[["Column"], Sequence[Any]]
_TEXTS, _ORIGINALS, _VALUES = methodcaller("texts"), methodcaller("originals"), attrgetter("values")


class Column:
    def __init__(
        self,
        load: Callable[[], Sequence[Value]],
        locate: Callable[[int], Place],
        originals: Callable[[], Sequence[Any]] | None = None,
    ) -> None:
        """`originals` are the user's own objects, or the text exactly as a file has it."""
        self._load, self.locate = load, locate
        self.originals = originals or (lambda: self.values)
        self._values: Sequence[Value] | None = None
        self.absent_rows: Sequence[int] = ()
        """The rows that a side table had no match for."""

    @property
    def values(self) -> Sequence[Value]:
        if self._values is None:
            self._values = self._load()
        return self._values

    def texts(self) -> list[str]:
        """The column as keys and names."""
        originals = self.originals()
        if set(map(type, originals)) <= {str, int}:
            return list(map(str.strip, map(str, originals)))
        return [each.strip() if isinstance(each, str) else name_of(each) for each in originals]

    @cached_property
    def keys(self) -> Coded:
        """Its texts. Here and in the next two, names are in the order in which they first occur."""
        return self.coded(_TEXTS)

    def coded_values(self) -> Coded:
        return self.coded(_VALUES)

    def coded_originals(self) -> Coded:
        return self.coded(_ORIGINALS)

    def coded(self, read: _Reader) -> Coded:
        return encode(read(self))

    def originals_at(self, rows: Integers) -> list[Any]:
        return _picked(self.originals(), rows)

    def ids(self) -> list[Any]:
        """The user's own object for each of its different keys."""
        return self.originals_at(first_rows(self.keys.codes, len(self.keys.names)))

    def require_filled(self, cause: str) -> Coded:
        """Its keys, none of which may be empty."""
        if "" in self.keys.names:
            raise DataError(cause, self.locate(self.keys.row_of("")))
        return self.keys

    def shared_by(self, groups: Integers, group_count: int, name: str, what: str) -> Column:
        """One value for each group of rows. To read it is an error if a group's rows disagree."""

        def load() -> Sequence[Value]:
            (codes, values), firsts = self.coded_values(), first_rows(groups, group_count)
            alike = encode(list(map(identity, values))).codes[codes]
            for row in np.flatnonzero(alike != alike[firsts[groups]])[:1].tolist():
                first = self.locate(int(firsts[groups[row]]))
                cause = f"{name} differs from {first}, which has the same {what}."
                raise DataError(cause, self.locate(row))
            return self.take(firsts).values

        return Column(load, lambda group: self.locate(int(np.argmax(groups == group))))

    def take(self, rows: RowNumbers) -> Column:
        return Selection(self, rows)


class Selection(Column):
    """Rows of another column. Those of a file are a selection of its different cells."""

    def __init__(
        self, base: Column, rows: RowNumbers, locate: Callable[[int], Place] | None = None
    ) -> None:
        super().__init__(
            lambda: _picked(base.values, self._rows),
            locate or self._locate_in_base,
            lambda: base.originals_at(self._rows),
        )
        self._base, self._given = base, rows
        if base.absent_rows:
            self.absent_rows = np.flatnonzero(np.isin(self._rows, base.absent_rows)).tolist()

    @cached_property
    def _rows(self) -> Integers:
        if isinstance(self._given, np.ndarray):
            return self._given
        return np.array([-1 if row is None else row for row in self._given], int)

    def _locate_in_base(self, row: int) -> Place:
        own = int(self._rows[row])
        return self._base.locate(own) if own >= 0 else Place(self._base.locate(0).source)

    def coded(self, read: _Reader) -> Coded:
        if self._rows.min(initial=0) < 0:
            return super().coded(read)
        whole = self._base.keys if read is _TEXTS else self._base.coded(read)
        return whole.take(self._rows).compacted()

    def originals_at(self, rows: Integers) -> list[Any]:
        return self._base.originals_at(np.append(self._rows, -1)[rows])


class Deferred(Column):
    """A column that is not even opened unless it is read."""

    def __init__(self, open_column: Callable[[], Column], locate: Callable[[int], Place]) -> None:
        self._opened = opened = Lazy(open_column)
        super().__init__(lambda: opened().values, locate, lambda: opened().originals())

    def coded(self, read: _Reader) -> Coded:
        return self._opened().coded(read)

    def originals_at(self, rows: Integers) -> list[Any]:
        return self._opened().originals_at(rows)


def _picked(values: Sequence[Any], rows: Integers) -> list[Any]:
    if rows.min(initial=0) < 0:
        return [None if row < 0 else values[row] for row in rows.tolist()]
    return Coded(rows, values).tolist()


def object_column(values: Sequence[Any], locate: Callable[[int], Place]) -> Column:
    def load() -> list[Value]:
        convert = lru_cache(maxsize=1 << 16, typed=True)(_as_cell)
        return [convert(each) if isinstance(each, Hashable) else str(each) for each in values]

    return Column(load, locate, lambda: values)


def _as_cell(value: Any) -> Value:
    converted = from_python(value)
    return Cell(converted.strip()) or None if isinstance(converted, str) else converted
