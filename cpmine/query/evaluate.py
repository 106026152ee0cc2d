"""Exact evaluation. It defines what an expression means, and settles every close call."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, Protocol, cast

from cpmine.query.expressions import (
    IN_ORDER,
    TRUE,
    Aggregate,
    Attribute,
    Constant,
    Element,
    Expression,
    Operation,
    Primitive,
    walk,
)
from cpmine.query.operators import OPERATORS, equal
from cpmine.query.values import Value, as_number, as_truth, identity, interpreted


class Subject(Protocol):
    """What an expression speaks of. Elements are rows of their set's table."""

    def elements(self, set_name: str) -> Sequence[int]: ...

    def attribute(self, attribute: Attribute, row: int) -> Value: ...

    def primitive(self, primitive: Primitive) -> Value: ...

    def with_members(self, rows: list[int]) -> Subject:
        """The pattern that has only these of its members."""


def evaluate(expression: Expression, subject: Subject, rows: Mapping[Element, int]) -> Value:
    match expression:
        case Constant():
            constant: Value = expression.value
            return constant
        case Attribute():
            return subject.attribute(expression, rows[expression.element])
        case Operation():
            return _operate(expression, subject, rows)
        case Aggregate():
            return _aggregate(expression, subject, rows)
        case Primitive():
            return subject.primitive(expression)
    raise TypeError(f"{expression} has no value")


def constant_value(expression: Expression) -> Value:
    """The value of an expression that speaks of no data and no pattern, else None."""
    if all(isinstance(part, Constant | Operation) for part in walk(expression)):
        return evaluate(expression, cast(Subject, None), {})
    return None


def _operate(operation: Operation, subject: Subject, rows: Mapping[Element, int]) -> Value:
    if operation.operator in IN_ORDER:
        return _in_order(operation, subject, rows)
    values = (evaluate(operand, subject, rows) for operand in operation.operands)
    match operation.operator, operation.operands:
        case "and", _:
            return all(map(as_truth, values))
        case "or", _:
            return any(map(as_truth, values))
        case "if", (_, then, otherwise):
            return evaluate(then if as_truth(next(values)) else otherwise, subject, rows)
        case "in", (_, Constant(choices)):
            value = next(values)
            return any(equal(value, choice) for choice in choices)
    return OPERATORS[operation.operator](*values)


def sort_key(value: Value) -> tuple[int, Any]:
    """Numbers, then text, then undefined."""
    value = interpreted(value)
    return (2, 0) if value is None else (isinstance(value, str), value)


def _in_order(operation: Operation, subject: Subject, rows: Mapping[Element, int]) -> Value:
    value, order = operation.operands
    element = next(part.element for part in walk(order) if isinstance(part, Attribute))
    members = sorted(subject.elements(element.set_name))
    members.sort(key=lambda row: sort_key(evaluate(order, subject, {element: row})))
    if operation.operator == "last":
        return evaluate(value, subject, {**rows, element: members[-1]}) if members else None
    if operation.operator == "prefix":
        return evaluate(value, subject.with_members(members[:-1]), rows) if members else False
    prefixes = (subject.with_members(members[:end]) for end in range(1, len(members) + 1))
    return all(as_truth(evaluate(value, prefix, rows)) for prefix in prefixes)


def _aggregate(aggregate: Aggregate, subject: Subject, rows: Mapping[Element, int]) -> Value:
    if aggregate.function == "count" and aggregate.condition == TRUE:
        return Fraction(len(subject.elements(aggregate.element.set_name)))
    values = []
    for row in subject.elements(aggregate.element.set_name):
        inner = {**rows, aggregate.element: row}
        if as_truth(evaluate(aggregate.condition, subject, inner)):
            values.append(evaluate(aggregate.value, subject, inner))
    match aggregate.function:
        case "count":
            return Fraction(len(values))
        case "distinct":
            return Fraction(len(set(map(identity, values)) - {None}))
        case "any":
            return any(map(as_truth, values))
        case "all":
            return all(map(as_truth, values))
        case "sum":
            return _total(values)
        case "avg":
            return _mean(values)
        case "var":
            mean, times = _mean(values), OPERATORS["*"]
            squares = _mean([times(value, value) for value in values])
            return OPERATORS["+"](squares, OPERATORS["negative"](times(mean, mean)))
    return as_number(reduce(OPERATORS[aggregate.function], values)) if values else None


def _total(values: list[Value]) -> Value:
    return reduce(OPERATORS["+"], [Fraction(0), *values])


def _mean(values: list[Value]) -> Value:
    return OPERATORS["/"](_total(values), Fraction(len(values)))
