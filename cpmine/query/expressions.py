"""Expressions with every name resolved and every definition expanded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from cpmine.errors import Place
from cpmine.query.vocabulary import PrimitiveInfo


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
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Operation:
    """One of `OPERATORS`, or `and`, `or`, `if` (test, then, else) or `in` (value, constants).

    Each of `IN_ORDER` has a value and a sort key over the `ordered_element`. A `claim` has a
    condition, said to be loose anti-monotone, and a constant `Claim`.
    """

    operator: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Aggregate:
    """`function(value for element in set if condition)`."""

    function: str
    element: Element
    value: Expression
    condition: Expression


@dataclass(frozen=True)
class Primitive:
    """A measure that the pattern language computes itself."""

    name: str
    info: PrimitiveInfo = field(compare=False, repr=False)
    argument: Any = None
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Listing:
    """A set, or the occurrences, as a column of the output."""

    name: str
    count: int | None = field(default=None, repr=False)
    """How many of its first elements to list, if not all."""


Expression = Constant | Element | Attribute | Operation | Aggregate | Primitive | Listing


@dataclass(frozen=True)
class Claim:
    name: str
    trusted: bool
    is_theorem: bool


TRUE = Constant(True)
IN_ORDER = ("last", "prefix", "every_prefix")
_CONDITIONS = {">", ">=", "==", "!=", "in", "not", "and", "or", "missing", "startswith"}
_CONDITIONS |= {"claim", "every_prefix"}


def ordered_element(member_set: str) -> Element:
    return Element(member_set, -1)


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


def speaks_of_pattern(expression: Expression) -> bool:
    return any(
        isinstance(part, Primitive)
        or (isinstance(part, Aggregate) and part.element.set_name != "dataset")
        for part in walk(expression)
    )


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
        case Operation("prefix" | "last", (value, _)):
            return is_condition(value)
        case Operation(operator):
            return operator in _CONDITIONS
        case Aggregate(function):
            return function in ("any", "all")
        case Primitive():
            return expression.info.is_condition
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
        case Aggregate("count" | "distinct"):
            return True
        case Primitive(_, info):
            return info.is_whole and not info.may_be_infinite and info.function is None
    return is_condition(expression)


def size_of(set_name: str) -> Aggregate:
    return Aggregate("count", Element(set_name, 0), TRUE, TRUE)
