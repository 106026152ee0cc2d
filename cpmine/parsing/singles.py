"""Attributes of a set's only element, such as `effect.sign`, as aggregates over that set."""

from dataclasses import replace

from cpmine.query.expressions import (
    TRUE,
    Aggregate,
    Attribute,
    Element,
    Expression,
    Operation,
    is_condition,
)

_SINGLE = -3


def only_element(set_name: str) -> Element:
    return Element(set_name, _SINGLE)


def with_singles_bound(expression: Expression) -> Expression:
    """A test of the attribute, which may be text, becomes `any`; a number becomes `max`."""
    match expression:
        case Attribute(element) if element.depth == _SINGLE:
            return Aggregate("max", element, expression, TRUE)
        case Aggregate(_, _, value, condition):
            value, condition = with_singles_bound(value), with_singles_bound(condition)
            return replace(expression, value=value, condition=condition)
        case Operation(operator, operands):
            tested = [
                each
                for each in (operands if is_condition(expression) else ())
                if isinstance(each, Attribute) and each.element.depth == _SINGLE
            ]
            bound: Expression = Operation(
                operator, tuple(o if o in tested else with_singles_bound(o) for o in operands)
            )
            for element in dict.fromkeys(each.element for each in tested):
                bound = Aggregate("any", element, bound, TRUE)
            return bound
    return expression
