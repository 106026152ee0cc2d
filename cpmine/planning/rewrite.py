"""Equivalent forms of an expression that the bounds program does better on."""

from collections.abc import Iterable
from fractions import Fraction
from functools import partial, reduce

from cpmine.data.rows import Rows, attributes_in, is_local
from cpmine.languages.space import Space
from cpmine.planning.compiler import is_tallied
from cpmine.query.expressions import (
    TRUE,
    Aggregate,
    Constant,
    Expression,
    Operation,
    Primitive,
    apply,
    number,
)

_SMALLEST_FACTOR = 1e-20


def simplify(expression: Expression, space: Space, rows: Rows) -> Expression:
    """Bind primitives to the data, fold constants, and put aggregates in their best form."""
    return _merge_sums(rows.fold(_rewrite(rows.fold(expression), space, rows)), space)


def _rewrite(expression: Expression, space: Space, rows: Rows) -> Expression:
    match expression:
        case Primitive():
            bound = space.bind(expression)
            return bound if isinstance(bound, Primitive) else _rewrite(bound, space, rows)
        case Operation("*") if fused := _with_product_fused(expression, space):
            return _rewrite(fused, space, rows)
        case Operation(operator, operands):
            return Operation(
                operator, tuple(_rewrite(operand, space, rows) for operand in operands)
            )
        case Aggregate(function, element, value, condition):
            inner = Aggregate(
                function, element, _rewrite(value, space, rows), _rewrite(condition, space, rows)
            )
            return _quantifier(inner, rows) if function in ("any", "all") else inner
    return expression


def _factors(expression: Expression) -> list[Expression]:
    if isinstance(expression, Operation) and expression.operator == "*":
        return [factor for operand in expression.operands for factor in _factors(operand)]
    return [expression]


def _with_product_fused(product: Expression, space: Space) -> Expression | None:
    """Put one primitive in the place of those whose product it is."""
    factors, known = _factors(product), space.language.primitives
    for name, info in known.items():
        parts = [Primitive(each, known[each]) for each in info.product_of]
        if parts and all(part in factors for part in parts):
            for part in parts:
                factors.remove(part)
            return reduce(partial(apply, "*"), [Primitive(name, info), *factors])
    return None


def _quantifier(aggregate: Aggregate, rows: Rows) -> Expression:
    if not is_local(aggregate) and (extreme := _as_extreme(aggregate, rows)):
        return extreme
    if aggregate.function == "any":
        return apply(">=", _count(aggregate, aggregate.value), number(1))
    return apply(">=", number(0), _count(aggregate, apply("not", aggregate.value)))


def _count(aggregate: Aggregate, test: Expression) -> Aggregate:
    return Aggregate("count", aggregate.element, TRUE, apply("and", aggregate.condition, test))


def _as_extreme(aggregate: Aggregate, rows: Rows) -> Expression | None:
    """`all(x.a <= measure for x in set)` says that `max(x.a for x in set) <= measure`."""
    comparison, element = aggregate.value, aggregate.element
    if not isinstance(comparison, Operation) or comparison.operator not in (">", ">="):
        return None
    for side in (0, 1):
        own, other = comparison.operands[side], comparison.operands[1 - side]
        if any(each.element.depth <= element.depth for each in attributes_in(other)):
            continue
        known = apply("not", apply("missing", own))
        function = "max" if (side == 0) == (aggregate.function == "any") else "min"
        extreme = Aggregate(function, element, own, apply("and", aggregate.condition, known))
        if not is_local(extreme) or not is_tallied(extreme, rows):
            continue
        holds = apply(comparison.operator, *((other, extreme) if side else (extreme, other)))
        if aggregate.function == "any":
            return holds
        none_known = apply(">=", number(0), _count(aggregate, known))
        none_missing = apply(">=", number(0), _count(aggregate, apply("missing", own)))
        return apply("and", none_missing, apply("or", none_known, holds))
    return None


def _merge_sums(expression: Expression, space: Space) -> Expression:
    """Make one sum of `a * count(...) - b * len(...)` over one set: apart, their bounds add up."""
    if not isinstance(expression, Operation):
        return expression
    if expression.operator == "+":
        terms = _linear_terms(expression, Fraction(1))
        sums = [
            (factor, term)
            for factor, term in terms
            if isinstance(term, Aggregate) and _is_sum(term, space)
        ]
        if len(sums) > 1 and len({term.element for _, term in sums}) == 1:
            shares = (
                apply("if", term.condition, apply("*", number(factor), term.value), number(0))
                for factor, term in sums
            )
            merged = Aggregate("sum", sums[0][1].element, _total(shares), TRUE)
            others = (
                apply("*", number(f), _merge_sums(t, space)) for f, t in terms if (f, t) not in sums
            )
            return _total([merged, *others])
    return Operation(
        expression.operator, tuple(_merge_sums(each, space) for each in expression.operands)
    )


def _total(terms: Iterable[Expression]) -> Expression:
    return reduce(lambda left, right: apply("+", left, right), terms)


def _is_sum(aggregate: Aggregate, space: Space) -> bool:
    is_stored = space.language.sets[aggregate.element.set_name].is_stored
    return is_stored and aggregate.function in ("count", "sum") and is_local(aggregate)


def _linear_terms(expression: Expression, factor: Fraction) -> list[tuple[Fraction, Expression]]:
    match expression:
        case Operation("+", operands):
            return [term for operand in operands for term in _linear_terms(operand, factor)]
        case Operation("negative", (operand,)):
            return _linear_terms(operand, -factor)
        case Operation("*", (Constant(scale), operand) | (operand, Constant(scale))):
            if (
                type(scale) is Fraction
                and _SMALLEST_FACTOR < abs(factor * scale) < 1 / _SMALLEST_FACTOR
            ):
                return _linear_terms(operand, factor * scale)
    return [(factor, expression)]
