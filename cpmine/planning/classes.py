"""The class of a constraint, derived from its expression and from the signs in the data."""

from dataclasses import dataclass

import numpy as np

from cpmine.jit import Array
from cpmine.planning import program, tallies
from cpmine.planning.compiler import Compiler
from cpmine.query.expressions import Aggregate, Constant, Expression, Operation, apply, number
from cpmine.query.vocabulary import Trend

CONVERTIBLE, LOOSE, SORTED = "convertible", "loose anti-monotone", "sorted closure"
_CONVERTIBLE = "with the best elements first, an average only gets worse"


@dataclass(frozen=True)
class ConstraintClass:
    name: str
    reason: str
    order: Expression | None = None
    """For a convertible constraint, the sort key that makes it anti-monotone on prefixes."""


def derive_trends(compiler: Compiler, ranges: Array, same_cover: bool = False) -> list[Trend]:
    """How each register may change as a pattern grows, or grows and keeps its cover.

    `ranges` are the registers over all the patterns in question.
    """
    language = compiler.space.language
    of_set = {
        name: Trend.FIXED if same_cover and info.trend == Trend.FALLS else info.trend
        for name, info in language.sets.items()
    }
    trends = [*of_set.values()] + [Trend.FIXED] * (len(ranges) - len(of_set))
    for register, primitive in compiler.primitives.items():
        trends[register] = primitive.info.trend
    for register in (*compiler.unbounded, *(target for _, target, _ in compiler.delays)):
        trends[register] = Trend.EITHER
    for operation, result, left, right, test in compiler.instructions:
        if operation == program.AGGREGATE:
            column = compiler.columns[left]
            trend = _aggregate_trend(right, of_set[column.set_name], column.values)
            if _elements_change(column.values, compiler.space.domains[column.set_name].variants):
                trend = Trend.EITHER
        elif operation == program.CHOOSE:
            trend = _choice_trend(trends[test], ranges[test], trends[left], trends[right])
        else:
            trend = _operation_trend(operation, trends[left], trends[right], *ranges[[left, right]])
        low, high, _, may_be_undefined = ranges[result]
        # A value that may appear or vanish is no longer ordered as the pattern grows.
        if may_be_undefined:
            trend = _unordered(trend)
        elif low == high:
            trend = Trend.FIXED
        trends[result] = trend
    return trends


def _unordered(trend: Trend) -> Trend:
    return Trend.EITHER if trend else Trend.FIXED


def _scaled(trend: Trend, low: float, high: float) -> Trend:
    """The trend of a value after it is multiplied by something in a range."""
    return trend if low >= 0 else trend.flipped() if high <= 0 else _unordered(trend)


def _elements_change(values: Array, variants: int) -> bool:
    """Whether an element may lose or change its value as it moves on to its next variant."""
    rows = values.reshape(-1, variants)
    return bool(np.any(~np.isnan(rows[:, :-1]) & (rows[:, :-1] != rows[:, 1:])))


def _aggregate_trend(function: int, of_set: Trend, values: Array) -> Trend:
    if function == tallies.SUM:
        return _scaled(of_set, np.nanmin(values, initial=0), np.nanmax(values, initial=0))
    if function in (tallies.AVERAGE, tallies.VARIANCE, tallies.LAST):
        return _unordered(of_set)
    return of_set.flipped() if function == tallies.MINIMUM else of_set


def _choice_trend(of_test: Trend, test: Array, then: Trend, otherwise: Trend) -> Trend:
    if test["low"] == test["high"]:
        return then if test["low"] else otherwise
    return _unordered(of_test) | then | otherwise


def _operation_trend(
    operation: int, first: Trend, second: Trend, left: Array, right: Array
) -> Trend:
    left_signs, right_signs = (left["low"], left["high"]), (right["low"], right["high"])
    match operation:
        case program.AT_LEAST | program.ABOVE:
            return first | second.flipped()
        case program.NEGATE | program.NOT:
            return first.flipped()
        case program.ABSOLUTE:
            return _scaled(first, *left_signs)
        case program.MULTIPLY:
            return _scaled(first, *right_signs) | _scaled(second, *left_signs)
        case program.DIVIDE:
            if right["low"] < 0 <= right["high"]:
                return _unordered(first | second)
            return _scaled(first, *right_signs) | _scaled(second.flipped(), *left_signs)
    return first | second


def classify(expression: Expression, trend: Trend, compiler: Compiler) -> ConstraintClass:
    if trend == Trend.FIXED:
        return ConstraintClass("constant", "on this data it does not change as a pattern grows")
    if trend == Trend.FALLS:
        return ConstraintClass("anti-monotone", "once false, it is false for every larger pattern")
    if trend == Trend.RISES:
        return ConstraintClass("monotone", "once true, it is true for every larger pattern")
    if isinstance(expression, Operation) and expression.operator == "claim":
        return ConstraintClass(LOOSE, "declared: a solution has a solution one element smaller")
    if compiler.needed_by([compiler.register(expression)]) & compiler.unbounded:
        return ConstraintClass("unclassified", "a part of it has no bounds")
    member_set, domains = compiler.space.language.member_set, compiler.space.domains
    growing = [member_set] if member_set else [name for name in domains if domains[name].repeats]
    match expression:
        case Operation("every_prefix"):
            return ConstraintClass(SORTED, "declared: it must hold on every prefix in its order")
        case Operation(">" | ">=", (Aggregate("avg", element, value), Constant())):
            if element.set_name in growing:
                return ConstraintClass(CONVERTIBLE, _CONVERTIBLE, apply("negative", value))
        case Operation(">" | ">=", (Constant(), Aggregate("avg", element, value))):
            if element.set_name in growing:
                return ConstraintClass(CONVERTIBLE, _CONVERTIBLE, apply("+", value, number(0)))
        case Operation(">" | ">=", (Constant(), Aggregate("var", element))):
            if element.set_name in growing:
                return ConstraintClass(LOOSE, "without its farthest element, a set varies no more")
    return ConstraintClass("piecewise", "its parts move in different directions, each with bounds")
