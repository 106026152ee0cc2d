"""Does the data have what the query reads?"""

import logging
from collections.abc import Collection, Mapping

from cpmine.data.rows import require_attribute
from cpmine.data.table import Table
from cpmine.errors import DataError, QueryError, counted, quoted, unknown
from cpmine.query.expressions import Attribute, Constant, Operation
from cpmine.query.model import Query
from cpmine.query.operators import equal
from cpmine.query.values import Value, as_text, has_unread_comma, interpreted

_log = logging.getLogger("cpmine")


def check_tables(
    query: Query, tables: Mapping[str, Table], with_side_tables: Collection[str]
) -> None:
    check_attributes(query, tables, {})
    if not query.data.file.is_lenient:
        require_values(query, tables, with_side_tables)
    # That one snapshot lacks a value is no slip.
    if not query.settings.per_time:
        warn_of_absent_values(query, tables)


def check_attributes(
    query: Query, tables: Mapping[str, Table], advice: Mapping[tuple[str, str], str]
) -> None:
    """`advice` says, by set and attribute, how to get one that is absent."""
    for part in query.parts():
        if isinstance(part, Attribute):
            set_name = part.element.set_name
            require_attribute(part, tables[set_name], advice.get((set_name, part.name)))
    for attribute in query.hidden_attributes:
        if attribute.name in tables[attribute.element.set_name].columns:
            cause = f"{attribute.name} is both a column and a name of the query. Rename one."
            raise QueryError(cause, attribute.place)


def _guarded(query: Query) -> set[str]:
    """The attributes that the query asks `missing` of."""
    return {
        operand.name.casefold()
        for part in query.parts()
        if isinstance(part, Operation) and part.operator == "missing"
        for operand in part.operands
        if isinstance(operand, Attribute)
    }


def _warn_of_records_without_values(query: Query, tables: Mapping[str, Table]) -> None:
    """A molecule that was never tested would count as inactive."""
    read = (p for p in query.parts() if isinstance(p, Attribute) and p.element.set_name == "cover")
    for name in {each.name for each in read if each.name.casefold() not in _guarded(query)}:
        if count := sum(value is None for value in tables["cover"][name].values):
            cause = f"{name} is missing in {counted(count, 'record')}, which fail every comparison"
            _log.warning(
                "warning: %s. `where: not missing(%s)` in `data` leaves them out.", cause, name
            )


def require_values(query: Query, tables: Mapping[str, Table], set_names: Collection[str]) -> None:
    """Each element must have each attribute that the query reads and never asks `missing` of."""
    guarded = _guarded(query)
    for part in dict.fromkeys(query.parts()):
        if isinstance(part, Attribute) and part.element.set_name in set_names:
            table, name = tables[part.element.set_name], part.name
            absent = [] if name.casefold() in guarded else table[name].absent_rows
            if absent:
                item = quoted(table["name"].texts()[absent[0]])
                others = f" or {len(absent) - 1:,} more" if absent[1:] else ""
                cause = f"it has no row for {item}{others}, but {part.place} reads {name}."
                hint = " Add the rows, or say what to do with `missing(...)`."
                raise DataError(cause + hint, table[name].locate(absent[0]))


def warn_of_absent_values(query: Query, tables: Mapping[str, Table]) -> None:
    """A label or value that no row has is usually a slip, though the query is valid."""
    _warn_of_records_without_values(query, tables)
    for part in dict.fromkeys(query.parts()):
        match part:
            case Operation("==" | "!=" | "in", (Attribute() as attribute, Constant(wanted))):
                table = tables[attribute.element.set_name]
                present = set(table[attribute.name].values) - {None}
                numbers = set(map(interpreted, present))
                for value in wanted if isinstance(wanted, tuple) else (wanted,):
                    if present and value not in present and value not in numbers:
                        _warn_unless_equal(attribute, value, present)


def _warn_unless_equal(attribute: Attribute, value: Value, present: set[Value]) -> None:
    # Comparing a number with such a cell is an error, which names its row.
    if not isinstance(value, str) and any(map(has_unread_comma, map(as_text, present))):
        return
    if not isinstance(value, bool) and not any(equal(each, value) for each in present):
        names = sorted(map(as_text, present))[:2000]
        hint = unknown(attribute.name, as_text(value), names).partition('". ')[2]
        cause = f"nothing has the {attribute.name} {quoted(as_text(value))}"
        _log.warning("%s: warning: %s. %s", attribute.place, cause, hint)
