"""From expressions to a bounds program."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from cpmine.data.rows import Rows, is_local
from cpmine.errors import CpmineError
from cpmine.jit import Array
from cpmine.languages.space import Space
from cpmine.planning import program, tallies
from cpmine.planning.intervals import INFINITY, INTERVAL, LARGEST_WHOLE
from cpmine.planning.program import Program
from cpmine.query.expressions import (
    IN_ORDER,
    TRUE,
    Aggregate,
    Attribute,
    Constant,
    Expression,
    Operation,
    Primitive,
    apply,
    is_condition,
    number,
)
from cpmine.query.values import (
    LARGEST_NUMBER,
    Approximate,
    Number,
    UnusableValueError,
    Value,
    as_float,
    as_number,
    identity,
)
from cpmine.query.vocabulary import PrimitiveInfo

Interval = tuple[float, float, float, bool]

_OPERATIONS = {
    "+": program.ADD,
    "*": program.MULTIPLY,
    "/": program.DIVIDE,
    "min": program.LEAST,
    "and": program.LEAST,
    "max": program.GREATEST,
    "or": program.GREATEST,
    ">=": program.AT_LEAST,
    ">": program.ABOVE,
    "negative": program.NEGATE,
    "not": program.NOT,
    "abs": program.ABSOLUTE,
    "floor": program.FLOOR,
    "sqrt": program.SQUARE_ROOT,
    "log": program.LOGARITHM,
}
_FUNCTIONS = {
    "count": tallies.COUNT,
    "distinct": tallies.DISTINCT,
    "sum": tallies.SUM,
    "min": tallies.MINIMUM,
    "max": tallies.MAXIMUM,
    "avg": tallies.AVERAGE,
    "var": tallies.VARIANCE,
    "last": tallies.LAST,
}
_LEFT_OUT = Constant(())
_LARGEST_VALUE = 10**100
_HIGHEST_POWER = 16


@dataclass(frozen=True)
class Column:
    """The value of each element of a set in some aggregate, NaN where it is left out."""

    set_name: str
    values: Array
    denominator: float
    distinct: bool


def interval_of(value: Number | None) -> Interval:
    if value is None:
        return INFINITY, -INFINITY, 1.0, True
    if isinstance(value, float):
        return value, value, 1.0, False
    nearest = as_float(value)
    if isinstance(value, Approximate):
        return (
            math.nextafter(nearest, -INFINITY),
            math.nextafter(nearest, INFINITY),
            INFINITY,
            False,
        )
    low = nearest if nearest <= value else math.nextafter(nearest, -INFINITY)
    high = nearest if nearest >= value else math.nextafter(nearest, INFINITY)
    return low, high, value.denominator if value.denominator <= LARGEST_WHOLE else INFINITY, False


class Compiler:
    """Gives each expression a register. Equal expressions share one."""

    def __init__(self, space: Space, rows: Rows, order: Expression | None = None) -> None:
        """`order` is the sort key in which the search adds elements, if the query has one."""
        self.space, self.order = space, order
        self.delays: list[tuple[int, int, bool]] = []
        self.set_names = list(space.language.sets)
        self.instructions: list[tuple[int, int, int, int, int]] = []
        self.registers: list[Interval] = [interval_of(None)] * len(self.set_names)
        self.columns: list[Column] = []
        self.primitives: dict[int, Primitive] = {}
        self.unbounded: set[int] = set()
        """Registers of expressions that have no rule here. They are evaluated on each pattern."""
        self.rows = rows
        self._register_of: dict[Expression, int] = {}
        self._column_of: dict[tuple[Any, ...], int] = {}

    def register(self, expression: Expression) -> int:
        if expression not in self._register_of:
            self._register_of[expression] = self._compile(expression)
        return self._register_of[expression]

    def preset(self, interval: Interval) -> int:
        self.registers.append(interval)
        return len(self.registers) - 1

    def emit(self, operation: int, left: int, right: int, test: int = 0) -> int:
        result = self.preset(interval_of(None))
        self.instructions.append((operation, result, left, right, test))
        return result

    def needed_by(self, registers: list[int]) -> set[int]:
        """These registers and all that they read. A tally counts as the size of its set."""
        reads = {target: [source] for source, target, _ in self.delays}
        for operation, result, left, right, test in self.instructions:
            reads[result] = [left, right, test] if operation == program.CHOOSE else [left, right]
            if operation == program.AGGREGATE:
                reads[result] = [self.set_names.index(self.columns[left].set_name)]
        needed, waiting = set(), list(registers)
        while waiting:
            if (register := waiting.pop()) not in needed:
                needed.add(register)
                waiting += reads.get(register, [])
        return needed

    def build(
        self, checks: list[int], outputs: list[int], allowed: dict[str, Array], also: list[int]
    ) -> Program:
        """A program for just these registers, where each set draws on its `allowed` rows."""
        needed = self.needed_by([*checks, *outputs, *also])
        wanted = np.zeros(len(self.registers), np.int8)
        wanted[list(self.needed_by(outputs))] |= program.FOR_OUTPUTS
        wanted[list(self.needed_by([*checks, *also]))] |= program.FOR_CHECKS
        kept = [each for each in self.instructions if each[1] in needed]
        instructions = np.array(kept, program.INSTRUCTION)
        aggregates = instructions["operation"] == program.AGGREGATE
        used, positions = np.unique(instructions["left"][aggregates], return_inverse=True)
        instructions["left"][aggregates] = positions
        columns = [self.columns[each] for each in used]
        pools = np.zeros(len(columns), tallies.TALLY)
        first_value = 0
        for pool, column in zip(pools, columns, strict=True):
            pool["set"], pool["first_value"] = self.set_names.index(column.set_name), first_value
            pool["denominator"], pool["distinct"] = column.denominator, column.distinct
            repeats = self.space.domains[column.set_name].repeats
            _fill_pool(pool, column.values[allowed[column.set_name]], repeats)
            first_value += len(column.values)
        return Program(
            instructions,
            np.array(self.registers, INTERVAL),
            pools.copy(),
            pools,
            np.concatenate([np.zeros(0), *(column.values for column in columns)]),
            np.zeros(1 + max((len(c.values) for c in columns if c.distinct), default=0), np.int64),
            np.array([(register, 0, 0, False) for register in checks], program.CHECK),
            np.array(outputs, np.int64),
            wanted,
            np.array([each for each in self.delays if each[1] in needed], program.DELAY),
            np.zeros(1, program.GOAL),
            np.zeros(0, np.int64),
            np.zeros(0),
        )

    def _compile(self, expression: Expression) -> int:
        match expression:
            case Constant(Fraction() | float() | bool() | None as value):
                if not isinstance(value, Fraction) or abs(value) <= LARGEST_NUMBER:
                    return self.preset(interval_of(as_number(value)))
            case Primitive():
                register = self.preset(_range_of(expression.info))
                self.primitives[register] = expression
                return register
            case Aggregate("count", element, _, Constant(True)):
                return self.set_names.index(element.set_name)
            case Aggregate(function) if is_local(expression):
                return self.emit(program.AGGREGATE, self._column(expression), _FUNCTIONS[function])
            case Operation("claim", (condition, _)):
                return self.register(condition)
            case Operation(operator, (value, order)) if operator in IN_ORDER:
                if (
                    order == self.order
                    and (ordered := self._in_order(expression, value)) is not None
                ):
                    return ordered
            case Operation("if", operands):
                test, then, otherwise = map(self.register, operands)
                return self.emit(program.CHOOSE, then, otherwise, test)
            case Operation(operator, operands) if operator in _OPERATIONS:
                operation, registers = _OPERATIONS[operator], list(map(self.register, operands))
                if len(registers) == 1:
                    return self.emit(operation, registers[0], registers[0])
                return reduce(lambda left, right: self.emit(operation, left, right), registers)
            case Operation() if simpler := in_simpler_operations(expression):
                return self.register(simpler)
        return self._without_bounds(expression)

    def _in_order(self, operation: Operation, value: Expression) -> int | None:
        if operation.operator == "last":
            assert isinstance(value, Attribute)
            last = Aggregate("last", value.element, value, TRUE)
            return self.register(last) if is_tallied(last, self.rows) else None
        source, target = self.register(value), self._unknown(value)
        if operation.operator == "prefix":
            self.delays.append((source, target, False))
            return target
        size = self.set_names.index(self.space.language.member_set or "")
        is_empty = self.emit(program.AT_LEAST, self.register(number(0)), size)
        source = self.emit(program.GREATEST, is_empty, self.emit(program.LEAST, source, target))
        self.delays.append((source, target, True))
        return source

    def _without_bounds(self, expression: Expression) -> int:
        self.unbounded.add(register := self._unknown(expression))
        return register

    def _unknown(self, expression: Expression) -> int:
        interval: Interval = (-INFINITY, INFINITY, INFINITY, True)
        if is_condition(expression):
            interval = (0.0, 1.0, 1.0, False)
        elif isinstance(expression, Aggregate) and expression.function in ("count", "distinct"):
            interval = (0.0, 2.0**31, 1.0, False)
        return self.preset(interval)

    def _column(self, aggregate: Aggregate) -> int:
        distinct = aggregate.function == "distinct"
        key = aggregate.element, aggregate.value, aggregate.condition, distinct
        if key not in self._column_of:
            self._column_of[key] = len(self.columns)
            convert = _present if distinct else _summable
            values = self.rows.for_each(aggregate.element, term_of(aggregate), convert)
            self.columns.append(_make_column(aggregate.element.set_name, values, distinct))
        return self._column_of[key]


def _range_of(info: PrimitiveInfo) -> Interval:
    if info.function:
        return -float(LARGEST_NUMBER), float(LARGEST_NUMBER), INFINITY, False
    return (
        0.0,
        1.0 if info.is_condition else INFINITY if info.may_be_infinite else float(LARGEST_NUMBER),
        1.0 if info.is_whole else INFINITY,
        False,
    )


def registers_by_name(primitives: Mapping[int, Primitive]) -> dict[str, int]:
    return {each.name: register for register, each in primitives.items()}


def term_of(aggregate: Aggregate) -> Expression:
    """What one element adds: its value, or an empty tuple if the aggregate leaves it out."""
    return apply("if", aggregate.condition, aggregate.value, _LEFT_OUT)


def is_tallied(aggregate: Aggregate, rows: Rows) -> bool:
    """Whether every value that the aggregate meets is a finite number."""
    try:
        rows.for_each(aggregate.element, term_of(aggregate), _summable)
    except CpmineError:
        return False
    return True


def _present(value: Value) -> Value:
    return None if isinstance(value, tuple) else identity(value)


def _summable(value: Value) -> Any:
    if isinstance(value, tuple):
        return None
    given: Any = as_number(value)
    if given is None:
        cause = "there is no value to aggregate (leave such rows out with `not missing(...)`)"
        raise UnusableValueError(None, cause)
    if abs(given) > _LARGEST_VALUE or 0 < abs(given) * _LARGEST_VALUE < 1:
        raise UnusableValueError(value, "an aggregate takes sizes from 1e-100 to 1e100, or 0")
    return given


def _make_column(set_name: str, values: list[Any], distinct: bool) -> Column:
    # Rows that were evaluated together share one object, and hashing a Fraction is slow.
    different = {id(value): value for value in values if value is not None}
    denominator = 1
    if distinct:
        numbers = {value: rank for rank, value in enumerate(set(different.values()), 1)}
        floats = {key: float(numbers[value]) for key, value in different.items()}
    else:
        floats = {key: float(value) for key, value in different.items()}
        for each in {value.denominator for value in different.values()}:
            denominator = min(math.lcm(denominator, each), 2**60)
    column = np.array([floats.get(id(value), math.nan) for value in values], float)
    return Column(set_name, column, denominator if denominator < 2**53 else INFINITY, distinct)


def _fill_pool(pool: Any, values: Array, repeats: bool) -> None:
    present = values[~np.isnan(values)]
    totals: dict[str, float] = {
        "offered": len(present),
        "skipped": len(values) - len(present),
        "gain": present[present > 0].sum(),
        "loss": present[present < 0].sum(),
    }
    for name, total in totals.items():
        pool[name] = total * INFINITY if repeats and total else total
    pool["open_lowest"] = present.min(initial=INFINITY)
    pool["open_highest"] = present.max(initial=-INFINITY)
    pool["value_count"] = len(set(present.tolist())) if pool["distinct"] else 0


def in_simpler_operations(operation: Operation) -> Expression | None:
    match operation.operator, operation.operands:
        case "==", (left, right):
            return apply("and", apply(">=", left, right), apply(">=", right, left))
        case "!=", (left, right):
            return apply("or", apply(">", left, right), apply(">", right, left))
        case "missing", (value,):
            return apply("not", apply(">=", value, Constant(-INFINITY)))
        case "in", (value, Constant(choices)) if not any(isinstance(c, str) for c in choices):
            return apply("or", Constant(False), *(apply("==", value, Constant(c)) for c in choices))
        case "**", (base, Constant(Fraction() as exponent)):
            if exponent.denominator == 1 and 0 < abs(exponent) <= _HIGHEST_POWER:
                factor = base if exponent.numerator % 2 else apply("abs", base)
                power = apply("*", number(1), *[factor] * abs(exponent.numerator))
                return power if exponent > 0 else apply("/", number(1), power)
            if exponent == Fraction(1, 2):
                return apply("sqrt", base)
    return None
