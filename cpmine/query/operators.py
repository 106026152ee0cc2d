"""Exact comparison and arithmetic on values."""

import decimal
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from cpmine.errors import quoted
from cpmine.query.values import (
    Approximate,
    Cell,
    Number,
    UnusableValueError,
    Value,
    as_date,
    as_float,
    as_number,
    as_text,
    as_truth,
    from_python,
    has_unread_comma,
    identity,
    parse_number,
    without_noise,
)

_IRRATIONAL = decimal.Context(prec=70, traps=[])


def _comparable(left: Any, right: Any) -> tuple[Any, Any]:
    exact = not isinstance(left, Approximate) and not isinstance(right, Approximate)
    if exact or not isinstance(left, Fraction) or not isinstance(right, Fraction):
        return left, right
    return without_noise(left), without_noise(right)


def _in_order_of_text(left: str, right: str) -> tuple[Any, Any]:
    """A cell and a date compare as dates. Text in figures that is no date would sort wrongly."""
    dates = as_date(left), as_date(right)
    if not any(dates) or not (isinstance(left, Cell) or isinstance(right, Cell)):
        return left, right
    if all(dates):
        return dates
    other = right if dates[0] else left
    sorts_rightly = re.fullmatch(
        r"\d{4}-\d\d.*" if isinstance(other, Cell) else r"\d{4}-\d\d", other
    )
    if other[:1].isdigit() and not sorts_rightly:
        cause = f"{quoted(other)} is compared with a date, but is no ISO date such as 2024-03-01"
        raise UnusableValueError(left if isinstance(left, Cell) else right, cause)
    return left, right


def equal(left: Value, right: Value) -> bool:
    if left is None or right is None:
        return False
    if isinstance(left, str) and isinstance(right, str) and left[4:5] == "-" and as_date(left):
        is_cell = isinstance(left, Cell) or isinstance(right, Cell)
        return as_date(left) == as_date(right) if is_cell else left == right
    if isinstance(left, Cell) and isinstance(right, Cell):
        return identity(left) == identity(right)
    left, right = _comparable(left, right)
    if not isinstance(left, str):
        left, right = right, left
    if not isinstance(left, str) or isinstance(right, str):
        return bool(left == right)
    if isinstance(right, bool):
        return as_truth(left) == right
    if isinstance(left, Cell):
        return bool((as_number(left) if has_unread_comma(left) else parse_number(left)) == right)
    return left == as_text(right)


def _ordering(test: Callable[[Any, Any], bool]) -> Callable[[Value, Value], bool]:
    def compare(left: Value, right: Value) -> bool:
        if left is None or right is None:
            return False
        # Only text from the query, such as a date, asks for alphabetical order.
        if isinstance(left, str) and isinstance(right, str):
            texts = (side for side in (left, right) if not isinstance(side, Cell))
            if any(parse_number(text) is None for text in texts) or as_date(left):
                return test(*_in_order_of_text(left, right))
        return test(*_comparable(as_number(left), as_number(right)))

    return compare


def _arithmetic(function: Callable[..., Number | None]) -> Callable[..., Value]:
    def calculate(*operands: Value) -> Value:
        given: list[Any] = [as_number(operand) for operand in operands]
        if any(number is None for number in given):
            return None
        try:
            result = function(*given)
        except OverflowError:
            # Beside an infinity, only the sign of a huge fraction matters.
            result = function(*(n if isinstance(n, float) else max(-2, min(n, 2)) for n in given))
        if isinstance(result, Fraction) and any(isinstance(n, Approximate) for n in given):
            return Approximate(result)
        return from_python(result) if isinstance(result, float) else result

    return calculate


def _add(left: Number, right: Number) -> Number:
    first, second = _comparable(left, -right if isinstance(right, float) else type(right)(-right))
    return Fraction(0) if first == second and isinstance(first, Fraction) else left + right


def _divide(dividend: Number, divisor: Number) -> Number | None:
    if divisor == 0:
        return None if dividend == 0 else math.inf if dividend > 0 else -math.inf
    return dividend / divisor


def _decimal(number: Fraction) -> decimal.Decimal:
    return _IRRATIONAL.divide(number.numerator, number.denominator)


def _square_root(number: Number) -> Number | None:
    if number < 0 or isinstance(number, float):
        return None if number < 0 else number
    root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
    return root if root * root == number else Approximate(_IRRATIONAL.sqrt(_decimal(number)))


def _logarithm(number: Number) -> Number | None:
    if number <= 0 or isinstance(number, float):
        return None if number <= 0 else number
    return Approximate(_IRRATIONAL.ln(_decimal(number)))


def _power(base: Number, exponent: Number) -> Number | None:
    if isinstance(base, float) or isinstance(exponent, float):
        integral = isinstance(exponent, Fraction) and exponent.denominator == 1
        return math.pow(as_float(base), as_float(exponent)) if base >= 0 or integral else None
    if exponent.denominator == 1 and abs(exponent) <= 1024:
        whole = base ** abs(exponent.numerator)
        if max(abs(whole.numerator), whole.denominator).bit_length() <= 4096:
            return whole if exponent >= 0 else _divide(Fraction(1), whole)
    result = _IRRATIONAL.power(_decimal(base), _decimal(exponent))
    return Approximate(result) if result.is_finite() else float(result)


def _floor(number: Number) -> Number:
    number = without_noise(number) if isinstance(number, Approximate) else number
    return number if isinstance(number, float) else Fraction(math.floor(number))


OPERATORS: dict[str, Callable[..., Value]] = {
    "+": _arithmetic(_add),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(_divide),
    "**": _arithmetic(_power),
    "negative": _arithmetic(operator.neg),
    "abs": _arithmetic(abs),
    "floor": _arithmetic(_floor),
    "sqrt": _arithmetic(_square_root),
    "log": _arithmetic(_logarithm),
    "min": _arithmetic(min),
    "max": _arithmetic(max),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
    "==": equal,
    "!=": lambda left, right: left is not None and right is not None and not equal(left, right),
    "claim": lambda truth, claim: truth,
    "not": lambda value: not as_truth(value),
    "missing": lambda value: value is None,
    "startswith": lambda text, start: text is not None and as_text(text).startswith(as_text(start)),
}
