"""A relation of any arity, from a table with one tuple a row."""

import keyword
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any
from unicodedata import normalize

import numpy as np

from cpmine.data.coded import Coded, Integers, first_rows, in_name_order, row_order
from cpmine.data.columns import Column
from cpmine.data.formats import format_of
from cpmine.data.frames import frame_table, with_named_index
from cpmine.data.rows import noting_dropped, rows_meeting
from cpmine.data.table import Table, delimiter_hint
from cpmine.data.table_files import TABLE_SUFFIXES, read_table
from cpmine.errors import DataError, Place, QueryError, quoted, unknown
from cpmine.query.model import DataSpec

MOST_COLUMNS = 32
_PRESENT = {"1", "1.0", "x", "X", "true", "True", "TRUE"}
_MARKS = {*_PRESENT, "", "0", "0.0", "false", "False", "FALSE"}


@dataclass(frozen=True)
class Relation:
    columns: Mapping[str, tuple[Table, Sequence[Any]]]
    """The elements of each in the order of their names, with the user's id for each."""
    tuples: Integers
    """Rows of elements. None is repeated."""
    notes: tuple[str, ...]


def load_relation(spec: DataSpec, data: Any, taken: Collection[str]) -> Relation:
    """No column may have a name that is `taken`."""
    table = _read(spec, data)
    if spec.codings:
        table = replace(table, columns={name: table.require(name) for name in spec.codings})
    columns, place = table.columns, Place(table.source, 1 if data is None else None)
    for position, name in enumerate(columns):
        is_repeat = name.casefold() in map(str.casefold, list(columns)[:position])
        _check_name(name, is_repeat or name in taken, place)
    if len(columns) > MOST_COLUMNS:
        raise DataError(
            f"it has {len(columns)} columns, and a relation at most {MOST_COLUMNS}.", place
        )
    coded = [in_name_order(_filled(name, column)) for name, column in columns.items()]
    rows = np.column_stack([each.codes for each in coded])
    rows = rows[row_order(rows[:, ::-1])]
    tuples = rows[np.append(True, (rows[1:] != rows[:-1]).any(axis=1))]
    elements = {}
    for position, (name, column) in enumerate(columns.items()):
        codes, names = coded[position]
        own = _elements(table.source, names, np.bincount(tuples[:, position]))
        elements[name] = own, column.originals_at(first_rows(codes, len(names)))
    for name, side in spec.tables.items():
        if (column_name := table.find(name)) is None:
            raise QueryError(unknown("column", name, columns), side.place)
        own, ids = elements[column_name]
        elements[column_name] = own.joined("name", read_table(side)), ids
    repeats = [f"repeated tuples: {len(rows) - len(tuples):,}"] * (len(rows) > len(tuples))
    return Relation(elements, tuples, (*table.notes, *repeats))


def _read(spec: DataSpec, data: Any) -> Table:
    roles = spec.file.columns
    file = replace(spec.file, columns={name: given for name, given in roles.items() if given})
    if data is None:
        format_of(spec, lambda path: None, dict.fromkeys(TABLE_SUFFIXES, "relation"), "relation")
        table = read_table(file)
    elif hasattr(data, "columns"):
        table = frame_table(with_named_index(data), file)[0]
    else:
        raise DataError(
            f"a pandas or Polars frame is needed, not {type(data).__name__}.", Place("data")
        )
    if not table.length:
        raise DataError("it holds no tuples.", Place(table.source))
    if spec.where:
        table = noting_dropped(table.take(rows_meeting(table, spec.where)), table.length)
    new_names = {given[0]: name for name, given in roles.items() if given}
    unwanted = [table.require(new_names.get(k, k)) for k, given in roles.items() if not given]
    if len(unwanted) == len(table.columns):
        raise QueryError("`columns` leaves out every column.", file.place)
    table = replace(table, columns={k: c for k, c in table.columns.items() if c not in unwanted})
    if spec.format == "wide":
        return _from_cross_table(table)
    marks = list(table.columns.values())[1:]
    if (
        not spec.format
        and marks[1:]
        and all(set(each.keys.take(slice(1000)).tolist()) <= _MARKS for each in marks)
    ):
        cause = "this looks like a cross table. Set `format` to wide if it is, or else to relation."
        raise DataError(cause, Place(table.source))
    return table


def _from_cross_table(table: Table) -> Table:
    """The first column names the objects. Each other one is an attribute."""
    objects, *marks = table.columns.values()
    rows, names = list[int](), list[str]()
    for name, column in zip(list(table.columns)[1:], marks, strict=True):
        for row, text in enumerate(column.texts()):
            if text not in _MARKS:
                cause = f"{name}: {quoted(text)} is none of 1, 0, x, true, false and empty."
                raise DataError(cause, column.locate(row))
            if text in _PRESENT:
                rows.append(row)
                names.append(name)
    if not rows:
        raise DataError("it holds no tuples.", Place(table.source))
    pairs = replace(table, length=len(rows), columns={"object": objects.take(rows)})
    return pairs.with_column("attribute", lambda: names)


def _check_name(name: str, is_taken: bool, place: Place) -> None:
    is_word = (
        name.isidentifier() and not keyword.iskeyword(name) and normalize("NFKC", name) == name
    )
    if not is_word or is_taken:
        why = "already means something in a query" if is_word else "is no name for an expression"
        fix = f" Rename it with `columns: {{my_name: {quoted(name)}}}`, or leave it out with "
        fix += f"`columns: {{{quoted(name)}: none}}`."
        raise DataError(f"the column {quoted(name)} {why}.{delimiter_hint([name]) or fix}", place)


def _filled(name: str, column: Column) -> Coded:
    hint = f"`where: not missing({name})` in `data` leaves such rows out."
    return column.require_filled(f"this row has no {name}. {hint}")


def _elements(source: str, names: Sequence[str], supports: Integers) -> Table:
    table = Table(source, len(names)).with_column("name", lambda: names)
    return table.with_column("support", lambda: list(map(Fraction, supports.tolist())))
