"""The values of the expression language, and its exact arithmetic.

A number is a Fraction or a float infinity. None is undefined, or missing.
"""

import decimal
import math
import numbers
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from functools import lru_cache
from typing import Any

from cpmine.errors import quoted

Number = Fraction | float
Value = Fraction | float | bool | str | None

LARGEST_NUMBER = 10**300
_NUMBER = re.compile(r"[-+]?(\d{1,300}\.?\d{0,300}|\.\d{1,300})([eE][-+]?\d{1,3})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d(:\d\d){1,2}(\.\d{1,6})?(Z|[-+][\d:]+)?)?")
_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_IRRATIONAL = decimal.Context(prec=70, traps=[])
_TRUSTED = decimal.Context(prec=50, traps=[])


class Cell(str):
    """Text from a table. Unlike a label, it equals a number that is written another way."""

    __slots__ = ()


class Approximate(Fraction):
    """A number that went through an irrational step, so that its last digits are noise."""

    __slots__ = ()


class UnusableValueError(Exception):
    """A value of the wrong sort. Whoever knows where it came from reports it."""

    def __init__(self, value: Value, cause: str) -> None:
        super().__init__(cause)
        self.value = value


def is_numeral(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


@lru_cache(maxsize=1 << 16)
def parse_number(text: str) -> Fraction | None:
    number = Fraction(text) if _NUMBER.fullmatch(text) else None
    return number if number is not None and abs(number) <= LARGEST_NUMBER else None


def from_python(value: Any) -> Value:
    """A float counts as the decimal that it prints as, so 0.07 is exactly 7/100."""
    if getattr(getattr(value, "dtype", None), "kind", "") == "b":
        return bool(value)
    if value is None or isinstance(value, bool | str | Fraction):
        return value
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real | decimal.Decimal):
        if math.isnan(value):
            return None
        return float(value) if math.isinf(value) else Fraction(str(value))
    return str(value)


def as_number(value: Value) -> Number | None:
    if isinstance(value, str):
        if (number := parse_number(value)) is None:
            hint = " (see `decimal`)" if re.fullmatch(r"[-+]?[\d.]+,\d+", value) else ""
            hint = " (a date to compare it with goes in quotes)" if _as_date(value) else hint
            raise UnusableValueError(value, f"{quoted(value)} is not a number{hint}")
        return number
    return Fraction(value) if isinstance(value, bool) else value


def as_float(number: Number | None) -> float:
    if number is None:
        return math.nan
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Fraction):
        return str(value.numerator if value.denominator == 1 else as_float(value))
    return "" if value is None else str(value)


def name_of(value: Any) -> str:
    """What a user's own object is called as an item, a vertex or a key."""
    return as_text(from_python(value)).strip()


def as_truth(value: Value) -> bool:
    if not isinstance(value, str):
        return bool(value)
    truth = _TRUTHS.get(value.casefold(), parse_number(value))
    if truth is None:
        raise UnusableValueError(value, f"{quoted(value)} is neither true nor false")
    return bool(truth)


def without_noise(number: Fraction) -> Fraction:
    return Fraction(_TRUSTED.divide(number.numerator, number.denominator))


def identity(value: Value) -> Value:
    """What `distinct` tells apart: cells such as 1 and 1.0 are one value."""
    number = parse_number(value) if isinstance(value, Cell) else None
    return value if number is None else number


def _comparable(left: Any, right: Any) -> tuple[Any, Any]:
    exact = not isinstance(left, Approximate) and not isinstance(right, Approximate)
    if exact or not isinstance(left, Fraction) or not isinstance(right, Fraction):
        return left, right
    return without_noise(left), without_noise(right)


@lru_cache(maxsize=1 << 10)
def _as_date(text: str) -> datetime | None:
    """One with no time zone counts as UTC."""
    with suppress(ValueError):
        date = datetime.fromisoformat(text) if _DATE.fullmatch(text) else None
        return date and date.replace(tzinfo=date.tzinfo or UTC)
    return None


def _in_order_of_text(left: str, right: str) -> tuple[Any, Any]:
    """A cell and a date compare as dates. Text in figures that is no date would sort wrongly."""
    dates = _as_date(left), _as_date(right)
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
    if isinstance(left, str) and isinstance(right, str) and left[4:5] == "-" and _as_date(left):
        is_cell = isinstance(left, Cell) or isinstance(right, Cell)
        return _as_date(left) == _as_date(right) if is_cell else left == right
    if isinstance(left, Cell) and isinstance(right, Cell):
        return identity(left) == identity(right)
    left, right = _comparable(left, right)
    if not isinstance(left, str):
        left, right = right, left
    if not isinstance(left, str) or isinstance(right, str):
        return bool(left == right)
    if isinstance(right, bool):
        return as_truth(left) == right
    return parse_number(left) == right if isinstance(left, Cell) else left == as_text(right)


def _ordering(test: Callable[[Any, Any], bool]) -> Callable[[Value, Value], bool]:
    def compare(left: Value, right: Value) -> bool:
        if left is None or right is None:
            return False
        # Only text from the query, such as a date, asks for alphabetical order.
        if isinstance(left, str) and isinstance(right, str):
            texts = (side for side in (left, right) if not isinstance(side, Cell))
            if any(parse_number(text) is None for text in texts) or _as_date(left):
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
