"""From expressions to gates."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from cpmine.backends.cpsat.encodings import Encoded, NotEncodableError, is_first
from cpmine.backends.cpsat.linear import ONE, ZERO, Linear, plain
from cpmine.backends.cpsat.numbers import Arithmetic, Ratio
from cpmine.backends.gates import FALSE, TRUE, Literal
from cpmine.backends.members import Members
from cpmine.data.rows import Rows, is_local
from cpmine.errors import CpmineError
from cpmine.planning.compiler import in_simpler_operations, term_of
from cpmine.planning.drivers import ranks_by
from cpmine.query.expressions import (
    Aggregate,
    Attribute,
    Constant,
    Element,
    Expression,
    Operation,
    Primitive,
    apply,
    is_condition,
)
from cpmine.query.values import Approximate, Value, as_truth, identity, interpreted

_IRRATIONAL = {"sqrt": "a square root", "log": "a logarithm", "**": "a power"}
_TEXT = "text that depends on the pattern"


class Truth(NamedTuple):
    """The two differ only where a part has no encoding."""

    sure: Literal
    possible: Literal


class ExpressionCompiler:
    def __init__(self, pattern: Encoded, rows: Rows, left_out: list[str] | None = None) -> None:
        self.pattern, self._model, self._rows = pattern, pattern.model, rows
        self.arithmetic = Arithmetic(pattern.model)
        self.left_out = [] if left_out is None else left_out
        """What has been met that has no encoding."""
        self._known: dict[Expression, Ratio] = {}

    def of_part(self, kept: Members, known: int | None = None) -> ExpressionCompiler:
        return ExpressionCompiler(self.pattern.keeping(kept, known), self._rows, self.left_out)

    def truth(self, expression: Expression) -> Truth:
        model = self._model
        match expression:
            case Constant(value):
                return Truth(*[TRUE if as_truth(value) else FALSE] * 2)
            case Operation("and" | "or" as operator, operands):
                join = model.all_of if operator == "and" else model.any_of
                return Truth(*map(join, zip(*map(self.truth, operands), strict=True)))
            case Operation("not", (operand,)):
                sure, possible = self.truth(operand)
                return Truth(~possible, ~sure)
            case Operation("claim", (condition, _)):
                return self.truth(condition)
            case Operation("every_prefix", (condition, order)):
                return self._on_every_prefix(condition, order)
        try:
            return Truth(*[self._comparison(expression)] * 2)
        except NotEncodableError as failure:
            self.left_out.append(str(failure))
            return Truth(FALSE, TRUE)

    def number(self, expression: Expression) -> Ratio:
        if expression not in self._known:
            self._known[expression] = self._number(expression)
        return self._known[expression]

    def _exactly(self, condition: Expression) -> Literal:
        sure, possible = self.truth(condition)
        if sure != possible:
            raise NotEncodableError(self.left_out[-1])
        return sure

    def _comparison(self, expression: Expression) -> Literal:
        match expression:
            case Operation(">" | ">=" as operator, (left, right)):
                sides = self.number(left), self.number(right)
                return self.arithmetic.compare(*sides, strictly=operator == ">")
            case Operation("==" | "!=", (Constant(str()), other) | (other, Constant(str()))):
                # Beside a condition, a cell is read as true or false.
                if is_condition(other):
                    raise NotEncodableError(_TEXT)
        if isinstance(expression, Operation) and (simpler := in_simpler_operations(expression)):
            return self._exactly(simpler)
        value = self._calculate(expression)
        return self._model.all_of((value.defined, ~self._model.is_zero(value.numerator)))

    def _number(self, expression: Expression) -> Ratio:
        if is_condition(expression):
            return Ratio(Linear.count(self._exactly(expression)))
        return self._calculate(expression)

    def _calculate(self, expression: Expression) -> Ratio:
        arithmetic = self.arithmetic
        folds = {"+": arithmetic.add, "*": arithmetic.multiply, "/": arithmetic.divide}
        folds |= {"min": arithmetic.least, "max": arithmetic.greatest}
        maps: dict[str, Callable[[Ratio], Ratio]] = {"negative": Ratio.__neg__}
        maps |= {"abs": arithmetic.absolute, "floor": arithmetic.floor}
        match expression:
            case Constant(value):
                return _constant(value)
            case Primitive():
                return self.pattern.primitive(expression)
            case Aggregate("count", element, _, Constant(True)):
                return Ratio(self.pattern.size(element.set_name))
            case Aggregate():
                return self._aggregate(expression)
            case Operation("if", (test, then, otherwise)):
                return arithmetic.choose(self._exactly(test), *map(self.number, (then, otherwise)))
            case Operation("last", (Attribute(element) as attribute, order)):
                values = self._for_each(element, attribute)
                terms = [(has, values[row]) for row, has in self._is_last(order).items()]
                present = self._model.any_of(has for has, _ in terms)
                return self._only_if(present, self._sum([(h, _constant(v)) for h, v in terms]))
            case Operation("prefix", (value, order)):
                shorter = self.of_part({row: ~last for row, last in self._is_last(order).items()})
                present = self._model.any_of(self.pattern.members.values())
                return arithmetic.choose(present, shorter.number(value), Ratio(ZERO))
            case Operation(operator, operands) if operator in folds:
                return reduce(folds[operator], map(self.number, operands))
            case Operation(operator, (operand,)) if operator in maps:
                return maps[operator](self.number(operand))
        assert isinstance(expression, Operation)
        if simpler := in_simpler_operations(expression):
            return self.number(simpler)
        raise NotEncodableError(_IRRATIONAL.get(expression.operator, _TEXT))

    def _in_order(self, order: Expression) -> list[int]:
        return sorted(self.pattern.members, key=ranks_by(order, self._rows).__getitem__)

    def _is_last(self, order: Expression) -> Members:
        return is_first(self._model, self.pattern.members, self._in_order(order)[::-1])

    def _on_every_prefix(self, condition: Expression, order: Expression) -> Truth:
        rows, model, ends = self._in_order(order), self._model, []
        for count, row in enumerate(rows, 1):
            holds = self.of_part(dict.fromkeys(rows[:count], TRUE), row).truth(condition)
            ends.append([model.any_of((~self.pattern.members[row], each)) for each in holds])
        return Truth(*(model.all_of(end[side] for end in ends) for side in (0, 1)))

    def _for_each(self, element: Element, expression: Expression) -> list[Value]:
        try:
            return self._rows.for_each(element, expression, lambda value: value)
        except CpmineError:
            raise NotEncodableError("a value that is no number") from None

    def _aggregate(self, aggregate: Aggregate) -> Ratio:
        model, function = self._model, aggregate.function
        if function == "distinct":
            if not is_local(aggregate):
                raise NotEncodableError("`distinct` of values that depend on the pattern")
            groups = _grouped([(has, identity(v)) for has, v in self._local_terms(aggregate)])
            return Ratio(
                Linear.count(*(model.any_of(g) for v, g in groups.items() if v is not None))
            )
        if is_local(aggregate):
            ratios: dict[int, Ratio] = {}
            terms = [
                (has, ratios.get(id(value)) or ratios.setdefault(id(value), _constant(value)))
                for has, value in self._local_terms(aggregate)
            ]
        else:
            terms = list(self._unrolled_terms(aggregate))
        if function in ("min", "max"):
            return self._extreme(terms, 1 if function == "max" else -1)
        count = Linear.count(*(has for has, _ in terms))
        if function in ("count", "sum"):
            return Ratio(count) if function == "count" else self._sum(terms)
        total, multiply = self._sum(terms), self.arithmetic.multiply
        share = Ratio(ONE, count, model.is_positive(count))
        if function == "avg":
            return multiply(total, share)
        squares = self._sum([(has, multiply(value, value)) for has, value in terms])
        spread = self.arithmetic.add(multiply(squares, Ratio(count)), -multiply(total, total))
        return multiply(spread, multiply(share, share))

    def _local_terms(self, aggregate: Aggregate) -> list[tuple[Literal, Value]]:
        values = self._for_each(aggregate.element, term_of(aggregate))
        members = self.pattern.set(aggregate.element.set_name).items()
        return [(has, values[row]) for row, has in members if not isinstance(values[row], tuple)]

    def _unrolled_terms(self, aggregate: Aggregate) -> Iterator[tuple[Literal, Ratio]]:
        for row, has in self.pattern.set(aggregate.element.set_name).items():
            try:
                test, value = (
                    self._rows.fold(self._at_row(part, aggregate.element, row))
                    for part in (aggregate.condition, aggregate.value)
                )
            except CpmineError:
                raise NotEncodableError("a value that is no number") from None
            self._model.spend(100)
            yield self._model.all_of((has, self._exactly(test))), self.number(value)

    def _at_row(self, expression: Expression, element: Element, row: int) -> Expression:
        match expression:
            case Attribute(owner) if owner == element:
                return Constant(self._rows.attribute(expression, row))
            case Operation(operator, operands):
                return apply(operator, *(self._at_row(each, element, row) for each in operands))
            case Aggregate(function, inner, value, condition):
                parts = (self._at_row(each, element, row) for each in (value, condition))
                return Aggregate(function, inner, *parts)
        return expression

    def _sum(self, terms: list[tuple[Literal, Ratio]]) -> Ratio:
        fixed = Linear.weighted((has, v.numerator.constant) for has, v in terms if _is_fixed(v))
        others = (self.arithmetic.choose(h, v, Ratio(ZERO)) for h, v in terms if not _is_fixed(v))
        return reduce(self.arithmetic.add, others, Ratio(fixed))

    def _extreme(self, terms: list[tuple[Literal, Ratio]], sign: int) -> Ratio:
        """The highest of the values times the sign, times the sign."""
        model, result = self._model, Ratio.of(-float("inf"))
        if all(_is_fixed(value) for _, value in terms):
            groups = _grouped([(has, sign * value.numerator.constant) for has, value in terms])
            levels, reached, rungs = sorted(groups, reverse=True), FALSE, []
            for higher, lower in pairwise(levels):
                rungs.append((reached := model.any_of((reached, *groups[higher])), higher - lower))
            result = Ratio(Linear.weighted(rungs) + min(levels, default=0))
        else:
            for has, value in terms:
                highest = self.arithmetic.greatest(result, value if sign > 0 else -value)
                result = self.arithmetic.choose(has, highest, result)
        return self._only_if(model.any_of(has for has, _ in terms), result if sign > 0 else -result)

    def _only_if(self, condition: Literal, value: Ratio) -> Ratio:
        return replace(value, defined=self._model.all_of((value.defined, condition)))


def _constant(value: Value) -> Ratio:
    value = interpreted(value)
    if isinstance(value, Approximate | str):
        raise NotEncodableError(_TEXT if isinstance(value, str) else "an irrational number")
    return Ratio.of(Fraction(value) if isinstance(value, bool) else value)


def _is_fixed(value: Ratio) -> bool:
    return value.denominator is ONE and value.defined == TRUE and not value.numerator.terms


def _grouped(terms: list[tuple[Literal, Any]]) -> dict[Any, list[Literal]]:
    groups: dict[Any, list[Literal]] = {}
    for has, value in terms:
        groups.setdefault(plain(value) if isinstance(value, Fraction) else value, []).append(has)
    return groups
