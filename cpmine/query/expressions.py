"""Expressions with every name resolved and every definition expanded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from cpmine.errors import Place


@dataclass(frozen=True)
class Constant:
    value: Any
    """A `Value`, a tuple of them, or a literal of the pattern language."""
    sort: type = field(init=False)
    """Keeps True apart from 1."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "sort", type(self.value))


@dataclass(frozen=True)
class Element:
    """The variable of a generator. `depth` counts the generators around it."""

    set_name: str
    depth: int


@dataclass(frozen=True)
class Attribute:
    element: Element
    name: str
    place: Place | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Operation:
    """One of `OPERATORS`, or `and`, `or`, `if` (test, then, else) or `in` (value, constants)."""

    operator: str
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Aggregate:
    """`function(value for element in set if condition)`."""

    function: str
    element: Element
    value: "Expression"
    condition: "Expression"


@dataclass(frozen=True)
class Primitive:
    """A measure that the pattern language computes itself."""

    name: str
    is_condition: bool
    argument: Any = None
    place: Place | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Listing:
    """A set, or the occurrences, as a column of the output."""

    name: str


Expression = Constant | Element | Attribute | Operation | Aggregate | Primitive | Listing

TRUE = Constant(True)
_CONDITIONS = {">", ">=", "==", "!=", "in", "not", "and", "or", "missing", "startswith"}


def number(value: int | Fraction) -> Constant:
    return Constant(Fraction(value))


def apply(operator: str, *operands: Expression) -> Operation:
    return Operation(operator, operands)


def parts(expression: Expression) -> tuple[Expression, ...]:
    if isinstance(expression, Aggregate):
        return expression.value, expression.condition
    return expression.operands if isinstance(expression, Operation) else ()


def walk(expression: Expression) -> Iterator[Expression]:
    waiting = [expression]
    while waiting:
        yield (current := waiting.pop())
        waiting.extend(reversed(parts(current)))


def conjuncts(expression: Expression) -> list[Expression]:
    if isinstance(expression, Operation) and expression.operator == "and":
        return [each for operand in expression.operands for each in conjuncts(operand)]
    return [expression]


def is_condition(expression: Expression) -> bool:
    match expression:
        case Constant(value):
            return isinstance(value, bool)
        case Operation("if", (_, then, otherwise)):
            return is_condition(then) and is_condition(otherwise)
        case Operation(operator):
            return operator in _CONDITIONS
        case Aggregate(function):
            return function in ("any", "all")
        case Primitive():
            return expression.is_condition
    return False


def is_whole(expression: Expression) -> bool:
    """Whether a measure is sure to be a finite integer, whatever the data."""
    match expression:
        case Constant(Fraction() as value):
            return value.denominator == 1
        case Operation("+" | "*" | "negative" | "abs" | "min" | "max", operands):
            return all(map(is_whole, operands))
        case Operation("if", (_, then, otherwise)):
            return is_whole(then) and is_whole(otherwise)
        case Aggregate("count" | "distinct") | Primitive():
            return True
    return is_condition(expression)
