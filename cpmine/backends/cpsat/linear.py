"""Linear expressions with exact coefficients."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from cpmine.backends.gates import TRUE, Literal

Rational = int | Fraction


@dataclass(frozen=True)
class Linear:
    terms: dict[int, Rational] = field(default_factory=dict)
    """From a variable to its coefficient, which is never 0."""
    constant: Rational = 0

    @staticmethod
    def weighted(weights: Iterable[tuple[Literal, Rational]]) -> Linear:
        terms: dict[int, Rational] = {}
        constant: Rational = 0
        for literal, weight in weights:
            if literal < 0:
                literal, constant, weight = ~literal, constant + weight, -weight
            terms[literal] = terms.get(literal, 0) + weight
        constant += terms.pop(TRUE, 0)
        return Linear({variable: c for variable, c in terms.items() if c}, constant)

    @staticmethod
    def count(*literals: Literal) -> Linear:
        return Linear.weighted((literal, 1) for literal in literals)

    def __add__(self, other: Linear | Rational) -> Linear:
        if not isinstance(other, Linear):
            return Linear(self.terms, self.constant + other)
        both = [*self.terms.items(), *other.terms.items()]
        return Linear(Linear.weighted(both).terms, self.constant + other.constant)

    def __mul__(self, factor: Rational) -> Linear:
        factor = plain(factor)
        terms = {variable: c * factor for variable, c in self.terms.items()} if factor else {}
        return Linear(terms, self.constant * factor)

    def __neg__(self) -> Linear:
        return self * -1

    def __sub__(self, other: Linear | Rational) -> Linear:
        return self + -other

    def __hash__(self) -> int:
        return hash((frozenset(self.terms.items()), self.constant))

    def factored(self, with_constant: bool) -> tuple[Fraction, Linear]:
        """A positive factor, and the rest in the smallest whole numbers."""
        numbers = {*self.terms.values(), self.constant if with_constant else 0}
        common = math.gcd(*(each.numerator for each in numbers)) or 1
        scale = math.lcm(*(each.denominator for each in numbers))
        terms: dict[int, Rational] = {
            variable: c * scale // common for variable, c in self.terms.items()
        }
        factor = Fraction(common, scale)
        return factor, Linear(terms, plain(self.constant / factor))


ZERO, ONE = Linear(), Linear(constant=1)


def plain(number: Rational) -> Rational:
    """Arithmetic on an int is many times faster than on a Fraction."""
    return number.numerator if number.denominator == 1 else number
