"""Calling a plug-in measure on the elements of a pattern."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from cpmine.data.table import Table
from cpmine.errors import CpmineError, QueryError, unknown
from cpmine.query.expressions import Primitive
from cpmine.query.values import LARGEST_NUMBER, as_number, from_python, interpreted


class ElementView:
    """An item or vertex. Its attributes are ints, floats, text, or None where missing."""

    def __init__(self, table: Table, row: int) -> None:
        self._table, self._row = table, row

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self._table.find(name) is None:
            raise AttributeError(unknown("attribute", name, self._table.columns))
        value = interpreted(self._table[name].values[self._row])
        if isinstance(value, Fraction):
            return int(value) if value.denominator == 1 else float(value)
        return str(value) if isinstance(value, str) else value


def call_plug_in(primitive: Primitive, table: Table, rows: Iterable[int]) -> Fraction:
    assert primitive.info.function is not None
    # `prefix` reaches the empty set, which is no pattern.
    if not (elements := [ElementView(table, row) for row in sorted(rows)]):
        return Fraction(0)
    try:
        result = primitive.info.function(elements)
    except Exception as failure:
        cause = f"the plug-in {primitive.name} raised {failure!r}."
        raise CpmineError(cause, primitive.place) from failure
    value = from_python(result)
    number = None if isinstance(value, str) else as_number(value)
    if not isinstance(number, Fraction) or abs(number) > LARGEST_NUMBER:
        cause = f"the plug-in {primitive.name} must return a finite number, not {result!r}."
        raise QueryError(cause, primitive.place)
    return number
