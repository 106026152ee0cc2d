"""Expressions over the rows of tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from cpmine.data.table import Table
from cpmine.errors import AbsentAttributeError, DataError, QueryError, quoted, unknown
from cpmine.query.evaluate import evaluate
from cpmine.query.expressions import (
    Aggregate,
    Attribute,
    Constant,
    Element,
    Expression,
    Operation,
    Primitive,
    walk,
)
from cpmine.query.model import DATA_ROW, Clause
from cpmine.query.values import UnusableValueError, Value, as_truth


class Rows:
    """The data as the subject of an expression. Its only whole set is `dataset`."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self.tables = tables
        self._last_read: tuple[Attribute, int] | None = None

    def elements(self, set_name: str) -> Sequence[int]:
        return range(self.tables[set_name].length)

    def attribute(self, attribute: Attribute, row: int) -> Value:
        value = self.tables[attribute.element.set_name][attribute.name].values[row]
        if isinstance(value, str) or value is None:
            self._last_read = attribute, row
        return value

    def primitive(self, primitive: Primitive) -> Value:
        raise TypeError(f"{primitive.name} needs a pattern")

    def with_members(self, rows: list[int]) -> Rows:
        raise TypeError("an order needs a pattern")

    def value(self, expression: Expression) -> Value:
        try:
            return evaluate(expression, self, {})
        except UnusableValueError as failure:
            if self._last_read is None:
                raise QueryError(f"{failure}.") from None
            attribute, row = self._last_read
            raise self._blame(attribute, row, failure) from None

    def for_each(
        self, element: Element, expression: Expression, convert: Callable[[Value], Value]
    ) -> list[Value]:
        """The value at every row. Rows that agree on what it reads are evaluated once."""
        table = self.tables[element.set_name]
        read = [each for each in attributes_in(expression) if each.element == element]
        columns = [table[name].values for name in {each.name for each in read}]
        known: dict[tuple[Value, ...], Value] = {}
        values = []
        keys = zip(*columns, strict=True) if columns else [()] * table.length
        for row, key in enumerate(keys):
            if key not in known:
                try:
                    known[key] = convert(evaluate(expression, self, {element: row}))
                except UnusableValueError as failure:
                    culprits = (a for a in read if self.attribute(a, row) == failure.value)
                    if (culprit := next(culprits, read[0] if read else None)) is None:
                        raise QueryError(f"{failure}.") from None
                    raise self._blame(culprit, row, failure) from None
            values.append(known[key])
        return values

    def fold(self, expression: Expression) -> Expression:
        """Replace each part that depends on no pattern and no outer element by its value."""
        match expression:
            case Operation(operator, operands):
                expression = Operation(operator, tuple(map(self.fold, operands)))
                if all(isinstance(operand, Constant) for operand in expression.operands):
                    return Constant(self.value(expression))
            case Aggregate(function, element, value, condition):
                expression = Aggregate(function, element, self.fold(value), self.fold(condition))
                if element.set_name == DATA_ROW.set_name and is_local(expression):
                    return Constant(self._total(expression))
        return expression

    def _total(self, aggregate: Aggregate) -> Value:
        if aggregate.function == "count":
            return Fraction(sum(self.chosen(aggregate.element, aggregate.condition)))
        return self.value(aggregate)

    def chosen(self, element: Element, condition: Expression) -> list[bool]:
        return list(map(bool, self.for_each(element, condition, as_truth)))

    def _blame(self, attribute: Attribute, row: int, failure: UnusableValueError) -> DataError:
        table = self.tables[attribute.element.set_name]
        key = "id" if "id" in table.columns else next(iter(table.columns))
        owner = f"{key} {quoted(table[key].texts()[row])}"
        cause = f"{attribute.name} of {owner}: {failure}. It is used at {attribute.place}."
        return DataError(cause, table[attribute.name].locate(row))


def attributes_in(expression: Expression) -> list[Attribute]:
    return [part for part in walk(expression) if isinstance(part, Attribute)]


def is_local(aggregate: Aggregate) -> bool:
    """Whether the inside of an aggregate speaks of nothing but its own element."""
    inside = (part for side in (aggregate.value, aggregate.condition) for part in walk(side))
    return all(
        isinstance(part, Constant | Operation)
        or (isinstance(part, Attribute) and part.element == aggregate.element)
        for part in inside
    )


def require_attribute(attribute: Attribute, table: Table, advice: str | None = None) -> None:
    if table.find(name := attribute.name) is None:
        cause = unknown("attribute", name, table.columns)
        if advice:
            cause = f"the {attribute.element.set_name} have no {name}. {advice}"
        elif "" in table.columns:
            cause += " A column has no name. If the header is lower down, set `header_row`."
        elif not all(map(str.isidentifier, table.columns)):
            cause += f" `columns: {{{name}: ...}}` gives a column a name that can be used."
        raise AbsentAttributeError(cause, attribute.place, name)


def noting_dropped(table: Table, before: int) -> Table:
    note = f"the `where` of `data` dropped {before - table.length:,} of {before:,} rows"
    return replace(table, notes=(*table.notes, note))


def rows_meeting(table: Table, clauses: Sequence[Clause]) -> list[int]:
    """The rows that pass `data.where`. Each test sees only what the ones before it left."""
    kept = list(range(table.length))
    for clause in clauses:
        for attribute in attributes_in(clause.expression):
            require_attribute(attribute, table)
        rows = Rows({DATA_ROW.set_name: table.take(kept)})
        passed = rows.chosen(DATA_ROW, rows.fold(clause.expression))
        kept = [row for row, passes in zip(kept, passed, strict=True) if passes]
        if table.length and not kept:
            raise DataError("no row of the data meets this.", clause.place)
    return kept
