"""A CP-SAT model built from gates.

Every gate has an output for all of its inputs, and only one. So the pattern determines every
variable, and is one solution.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ortools.sat.python import cp_model

from cpmine.backends.cpsat.linear import ZERO, Linear, Rational
from cpmine.backends.gates import FALSE, TRUE, Gates, Literal
from cpmine.errors import TooLargeError

MOST_TERMS = 5_000_000
# CP-SAT overflows silently past 64 bits, and reports bounds as floats.
LARGEST_SUM = 2**53
_UNBOUNDED = 2**62


class Model(Gates):
    def __init__(self, most_terms: float = MOST_TERMS) -> None:
        super().__init__()
        self.cp = cp_model.CpModel()
        self.ranges: list[tuple[int, int]] = []
        self.terms, self.most_terms = 0, most_terms
        self._width = 0
        """CP-SAT also needs the ranges of all the variables to add up within 64 bits."""
        self._proto: Any = self.cp.proto
        self.functions: set[str] = set()
        """The kinds of constraint that it has beside clauses and linear ones."""
        self.variable(1, 1)

    def variable(self, low: int = 0, high: int = 1) -> int:
        self._width += max(high - low, -low, high)
        if self._width > _UNBOUNDED:
            exact_integer(self._width)
        self._proto.variables.add().domain.extend((exact_integer(low), exact_integer(high)))
        self.ranges.append((low, high))
        return len(self.ranges) - 1

    def span(self, linear: Linear) -> tuple[Rational, Rational]:
        low = high = linear.constant
        for variable, coefficient in linear.terms.items():
            least, most = self.ranges[variable][:: 1 if coefficient > 0 else -1]
            low, high = low + coefficient * least, high + coefficient * most
        return low, high

    def magnitude(self, linear: Linear) -> int:
        """No partial sum of the terms is larger."""
        sizes = (_size(c) * max(1, *map(abs, self.ranges[v])) for v, c in linear.terms.items())
        return sum(sizes, _size(linear.constant))

    def spend(self, terms: int) -> None:
        self.terms += terms
        if self.terms > self.most_terms:
            cause = f"the model for CP-SAT would have over {self.most_terms:,} terms. "
            raise TooLargeError(cause + "Narrow the query down, or use another back end.")

    def require(self, *alternatives: Literal) -> None:
        if TRUE not in alternatives:
            self.spend(len(alternatives))
            self._proto.constraints.add().bool_or.literals.extend(alternatives)

    def imply_all(self, condition: Literal, literals: Sequence[Literal]) -> None:
        self._constraint(condition).bool_and.literals.extend(literals)

    def is_negative(self, linear: Linear) -> Literal:
        low, high = self.span(linear)
        if low >= 0 or high < 0:
            return FALSE if low >= 0 else TRUE
        whole = linear.factored(with_constant=False)[1]
        whole = Linear(whole.terms, math.floor(whole.constant))
        if len(whole.terms) == 1 and self.ranges[variable := min(whole.terms)] == (0, 1):
            return variable if whole.constant >= 0 else ~variable
        if (key := ("negative", whole)) not in self._gates:
            self._gates[key] = output = self.variable()
            self._gates["negative", -whole - 1] = ~output
            self._bound(whole, -_UNBOUNDED, -1, output)
            self._bound(whole, 0, _UNBOUNDED, ~output)
        return self._gates[key]

    def is_positive(self, linear: Linear) -> Literal:
        return self.is_negative(-linear)

    def is_zero(self, linear: Linear) -> Literal:
        return ~self.any_of((self.is_negative(linear), self.is_positive(linear)))

    def within(self, linear: Linear, low: int, high: int) -> Linear:
        """Require a whole expression to lie in a range, and give a variable that says so."""
        least, most = self.span(linear)
        low, high = max(low, int(least)), min(high, int(most))
        result = Linear({self.variable(low, max(low, high)): 1})
        self.equate(result, linear)
        self.require(TRUE if low <= high else FALSE)
        return result

    def equate(self, left: Linear, right: Linear, condition: Literal = TRUE) -> None:
        self._bound((left - right).factored(with_constant=True)[1], 0, 0, condition)

    def choose(self, test: Literal, then: Linear, otherwise: Linear) -> Linear:
        if test in (TRUE, FALSE):
            return then if test == TRUE else otherwise
        if not (difference := then - otherwise).terms:
            return otherwise + Linear.count(test) * difference.constant
        factor = _common_factor((then, otherwise))
        if (key := ("choose", test, then, otherwise)) not in self._gates:
            ends = [end / factor for side in (then, otherwise) for end in self.span(side)]
            self._gates[key] = output = self.variable(int(min(ends)), int(max(ends)))
            self.equate(Linear({output: factor}), then, test)
            self.equate(Linear({output: factor}), otherwise, ~test)
        return Linear({self._gates[key]: factor})

    def product(self, left: Linear, right: Linear) -> Linear:
        if not left.terms or not right.terms:
            return right * left.constant if not left.terms else left * right.constant
        (left_factor, first), (right_factor, second) = map(self._as_variable, (left, right))
        if (key := ("product", *sorted((first, second)))) not in self._gates:
            ends = [a * b for a in self.ranges[first] for b in self.ranges[second]]
            low = max(0, min(ends)) if first == second else min(ends)
            self._gates[key] = output = self.variable(low, max(ends))
            factors = [Linear({each: 1}) for each in (first, second)]
            self._function("int_prod", output, factors)
        return Linear({self._gates[key]: 1}) * (left_factor * right_factor)

    def maximum(self, candidates: Sequence[Linear]) -> Linear:
        factor = _common_factor(candidates)
        if (key := ("maximum", *candidates)) not in self._gates:
            whole = [each * (1 / factor) for each in candidates]
            lows, highs = zip(*map(self.span, whole), strict=True)
            self._gates[key] = output = self.variable(int(max(lows)), int(max(highs)))
            self._function("lin_max", output, whole)
        return Linear({self._gates[key]: 1}) * factor

    def absolute(self, linear: Linear) -> Linear:
        low, high = self.span(linear)
        if low >= 0 or high <= 0:
            return linear if low >= 0 else -linear
        return self.maximum([linear, -linear, ZERO])

    def floor_quotient(self, dividend: Linear, divisor: Linear) -> Linear:
        """The divisor is not negative. Where it is 0, the result is of no use."""
        factor = _common_factor((dividend, divisor))
        dividend, divisor = dividend * (1 / factor), divisor * (1 / factor)
        if self.span(divisor)[0] < 1:
            divisor = self.maximum([divisor, ZERO + 1])
        ends = [a // b for a in self.span(dividend) for b in self.span(divisor)]
        quotient = Linear({self.variable(min(ends), max(ends)): 1})
        remainder = dividend - self.product(quotient, divisor)
        self._bound(remainder, 0, _UNBOUNDED)
        self._bound(divisor - remainder, 1, _UNBOUNDED)
        return quotient

    def set_objective(self, objective: Linear, copy: Any) -> Fraction:
        """Give a copy of the model an objective. Return what its value is to be multiplied by."""
        factor, whole = objective.factored(with_constant=False)
        if whole.terms:
            self.write(-Linear(whole.terms), copy.proto.objective)
            copy.proto.objective.scaling_factor = -1
        return factor

    def _as_variable(self, linear: Linear) -> tuple[Fraction, int]:
        factor, whole = linear.factored(with_constant=True)
        if not whole.constant and list(whole.terms.values()) == [1]:
            return factor, min(whole.terms)
        if (key := ("variable", whole)) not in self._gates:
            self._gates[key] = output = self.variable(*map(int, self.span(whole)))
            self.equate(Linear({output: 1}), whole)
        return factor, self._gates[key]

    def _constraint(self, condition: Literal) -> Any:
        constraint = self._proto.constraints.add()
        if condition != TRUE:
            constraint.enforcement_literal.append(condition)
        return constraint

    def _bound(self, whole: Linear, low: int, high: int, condition: Literal = TRUE) -> None:
        constraint, constant = self._constraint(condition).linear, int(whole.constant)
        self.write(whole, constraint)
        constraint.domain.extend((low - constant, high - constant))

    def _function(self, name: str, output: int, arguments: Sequence[Linear]) -> None:
        constraint = getattr(self._constraint(TRUE), name)
        self.functions.add(name)
        self.write(Linear({output: 1}), constraint.target)
        for argument in arguments:
            self.write(argument, written := constraint.exprs.add())
            written.offset = int(argument.constant)

    def write(self, whole: Linear, target: Any) -> None:
        """Put the terms into a part of a proto."""
        exact_integer(self.magnitude(whole))
        self.spend(len(whole.terms))
        variables = sorted(whole.terms)
        target.vars.extend(variables)
        target.coeffs.extend([int(whole.terms[each]) for each in variables])


def _size(number: Rational) -> int:
    return math.ceil(max(number, -number))


def exact_integer(number: Rational) -> int:
    if _size(number) > LARGEST_SUM:
        raise TooLargeError(
            "scaled to whole numbers, this needs values over 2^53, more than CP-SAT holds exactly. "
            "Round the numbers to fewer digits, or use another back end."
        )
    return int(number)


def _common_factor(linears: Sequence[Linear]) -> Fraction:
    numbers = {c for each in linears for c in (*each.terms.values(), each.constant)}
    return Linear(dict(enumerate(numbers))).factored(with_constant=False)[0]
