"""The arithmetic of the expression language on a model: fractions, infinities and undefined."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

from cpmine.backends.cpsat.linear import ONE, ZERO, Linear, plain
from cpmine.backends.cpsat.model import Model
from cpmine.backends.gates import FALSE, TRUE, Literal
from cpmine.query.values import Number


@dataclass(frozen=True)
class Ratio:
    """Where it is `defined`, the denominator is not negative, and 0 stands for an infinity."""

    numerator: Linear
    denominator: Linear = ONE
    defined: Literal = TRUE
    may_be_infinite: bool = False

    @staticmethod
    def of(value: Number | None) -> Ratio:
        if value is None:
            return Ratio(ZERO, ONE, FALSE)
        if isinstance(value, float):
            return Ratio(ONE if value > 0 else -ONE, ZERO, TRUE, True)
        return Ratio(ZERO + plain(value))

    @property
    def is_linear(self) -> bool:
        return self.denominator == ONE

    @property
    def is_plain(self) -> bool:
        return self.is_linear and self.defined == TRUE

    def __neg__(self) -> Ratio:
        return replace(self, numerator=-self.numerator)

    def read(self, value_of: Callable[[Linear], Fraction]) -> Number | None:
        if not value_of(Linear.count(self.defined)):
            return None
        above, below = value_of(self.numerator), value_of(self.denominator)
        return above / below if below else math.copysign(math.inf, above)


class Arithmetic:
    def __init__(self, model: Model) -> None:
        self._model = model

    def add(self, left: Ratio, right: Ratio) -> Ratio:
        if left.denominator == right.denominator and not left.may_be_infinite:
            return self._result(left.numerator + right.numerator, left.denominator, left, right)
        below = self._model.product(left.denominator, right.denominator)
        return self._result(self.excess(left, -right), below, left, right)

    def multiply(self, left: Ratio, right: Ratio) -> Ratio:
        above = self._model.product(left.numerator, right.numerator)
        below = self._model.product(left.denominator, right.denominator)
        return self._result(above, below, left, right)

    def divide(self, left: Ratio, right: Ratio) -> Ratio:
        model, divisor = self._model, right.numerator
        above = model.choose(model.is_negative(divisor), -right.denominator, right.denominator)
        inverse = Ratio(above, model.absolute(divisor), right.defined, True)
        if model.span(inverse.denominator)[0] > 0:
            inverse = replace(inverse, may_be_infinite=False)
        if left.denominator == right.denominator == above and not left.may_be_infinite:
            return self._result(left.numerator, inverse.denominator, left, inverse)
        return self.multiply(left, inverse)

    def absolute(self, value: Ratio) -> Ratio:
        return replace(value, numerator=self._model.absolute(value.numerator))

    def floor(self, value: Ratio) -> Ratio:
        quotient = Ratio(self._model.floor_quotient(value.numerator, value.denominator))
        infinite = self._is_infinite(value)
        return replace(self.choose(infinite, value, quotient), defined=value.defined)

    def greatest(self, left: Ratio, right: Ratio) -> Ratio:
        if left.is_linear and right.is_linear:
            result = Ratio(self._model.maximum([left.numerator, right.numerator]))
        else:
            result = self.choose(self._model.is_negative(self.excess(left, right)), right, left)
        return replace(result, defined=self._model.all_of((left.defined, right.defined)))

    def least(self, left: Ratio, right: Ratio) -> Ratio:
        return -self.greatest(-left, -right)

    def choose(self, test: Literal, then: Ratio, otherwise: Ratio) -> Ratio:
        model = self._model
        if test in (TRUE, FALSE):
            return then if test == TRUE else otherwise
        sides = ((~test, then.defined), (test, otherwise.defined))
        return Ratio(
            model.choose(test, then.numerator, otherwise.numerator),
            model.choose(test, then.denominator, otherwise.denominator),
            model.all_of(map(model.any_of, sides)),
            then.may_be_infinite or otherwise.may_be_infinite,
        )

    def compare(self, left: Ratio, right: Ratio, strictly: bool) -> Literal:
        """`left >= right`, or `left > right`."""
        model, excess = self._model, self.excess(left, right)
        holds = model.is_positive(excess) if strictly else ~model.is_negative(excess)
        return model.all_of((left.defined, right.defined, holds))

    def excess(self, left: Ratio, right: Ratio) -> Linear:
        """Has the sign of `left - right`, and is 0 for two equal infinities."""
        model = self._model
        if left.denominator == right.denominator and not left.may_be_infinite:
            return left.numerator - right.numerator
        crossed = model.product(left.numerator, right.denominator)
        crossed -= model.product(right.numerator, left.denominator)
        if not (left.may_be_infinite and right.may_be_infinite):
            return crossed
        signs = Linear.count(model.is_positive(left.numerator), model.is_negative(right.numerator))
        both = model.all_of(map(self._is_infinite, (left, right)))
        return model.choose(both, signs - 1, crossed)

    def _is_infinite(self, value: Ratio) -> Literal:
        return ~self._model.is_positive(value.denominator) if value.may_be_infinite else FALSE

    def _result(self, above: Linear, below: Linear, *operands: Ratio) -> Ratio:
        """0 over 0 is what every undefined operation comes to."""
        model, conditions = self._model, [each.defined for each in operands]
        if not below.terms and below.constant > 0:
            return Ratio(above * (1 / Fraction(below.constant)), ONE, model.all_of(conditions))
        infinite = any(each.may_be_infinite for each in operands)
        if infinite and (finite := model.is_positive(below)) != TRUE:
            conditions.append(model.any_of((finite, ~model.is_zero(above))))
        return Ratio(above, below, model.all_of(conditions), infinite)
