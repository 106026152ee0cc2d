"""Expressions, run by Python itself on numbers that follow the documented rules."""

import ast
import math
import operator
from fractions import Fraction
from functools import cache, reduce


def _binary(function, flipped=False):
    def method(self, other):
        left, right = self.value, Exact(other).value
        if left is None or right is None:
            return UNDEFINED
        return Exact(function(right, left) if flipped else function(left, right))

    return method


def _comparison(function):
    def method(self, other):
        left, right = self.value, Exact(other).value
        return left is not None and right is not None and function(left, right)

    return method


def _divide(left, right):
    if right == 0:
        return None if left == 0 else math.copysign(math.inf, left)
    return left / right


def _floor_divide(left, right):
    quotient = Exact(_divide(left, right)).value
    return math.floor(quotient) if isinstance(quotient, Fraction) else quotient


@cache
def _exact(value):
    if value is None or value != value:
        return None
    return value if abs(value) == math.inf else Fraction(value)


class Exact:
    """A fraction, an infinity, or None for undefined."""

    def __init__(self, value):
        if isinstance(value, Exact):
            value = value.value
        elif type(value) is not Fraction:
            value = _exact(value)
        self.value = value

    __add__ = __radd__ = _binary(operator.add)
    __mul__ = __rmul__ = _binary(operator.mul)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, True)
    __truediv__, __rtruediv__ = _binary(_divide), _binary(_divide, True)
    __floordiv__ = _binary(_floor_divide)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def __hash__(self):
        return hash(self.value)

    def __mod__(self, other):
        return self - other * (self // other)

    def __pow__(self, exponent):
        return reduce(operator.mul, [self] * int(exponent.value))

    def __neg__(self):
        return 0 - self

    def __abs__(self):
        return -self if self < 0 else self


UNDEFINED = Exact(None)


def _extreme(pick):
    def function(*arguments):
        values = [Exact(each).value for each in (arguments if arguments[1:] else arguments[0])]
        return Exact(pick(values)) if values and None not in values else UNDEFINED

    return function


def _average(values):
    values = list(values)
    return sum(values, Exact(0)) / len(values)


def _variance(values):
    values = list(values)
    mean = _average(values)
    return _average((value - mean) * (value - mean) for value in values)


def _square_root(number):
    if not number >= 0 or number.value == math.inf:
        return number if number >= 0 else UNDEFINED
    top, bottom = number.value.as_integer_ratio()
    return Exact(Fraction(math.isqrt(top * bottom * 10**80), bottom * 10**40))


FUNCTIONS = {
    "Exact": lambda text: Exact(Fraction(text)),
    "len": lambda values: Exact(len(list(values))),
    "count": lambda values: Exact(len(list(values))),
    "distinct": lambda values: Exact(len(set(values))),
    "sum": lambda values: sum(values, Exact(0)),
    "min": _extreme(min),
    "max": _extreme(max),
    "avg": _average,
    "var": _variance,
    "sqrt": _square_root,
    "log": lambda number: Exact(math.log(number.value)) if number > 0 else UNDEFINED,
}


class _ExactLiterals(ast.NodeTransformer):
    def visit_Constant(self, node):
        if isinstance(node.value, str):
            return node
        return ast.Call(ast.Name("Exact", ast.Load()), [ast.Constant(repr(node.value))], [])


@cache
def _compiled(text):
    tree = _ExactLiterals().visit(ast.parse(text, mode="eval"))
    return compile(ast.fix_missing_locations(tree), "<expression>", "eval")


def value_of(text, pattern):
    """A bool for a condition; otherwise a Fraction, an infinity or None."""
    value = eval(_compiled(text), {**FUNCTIONS, **pattern.names})
    return value if isinstance(value, bool) else Exact(value).value
