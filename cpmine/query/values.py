"""The values of the expression language.

A number is a Fraction or a float infinity. None is undefined, or missing.
"""

import decimal
import math
import numbers
import re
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
_WITH_COMMA = re.compile(r"[-+]?[\d.]+(,[\d.]+)+")
_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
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
            hint = " (see `decimal`)" * has_unread_comma(value)
            hint = " (a date to compare it with goes in quotes)" if as_date(value) else hint
            raise UnusableValueError(value, f"{quoted(value)} is not a number{hint}")
        return number
    return Fraction(value) if isinstance(value, bool) else value


def as_whole(value: Any, least: int) -> int | None:
    """None unless it is a whole number from `least` on."""
    is_whole = isinstance(value, Fraction) and value.denominator == 1 and value >= least
    return int(value) if is_whole else None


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


def interpreted(value: Value) -> Value:
    """A cell as a number, if it is one."""
    number = parse_number(value) if isinstance(value, Cell) else None
    return value if number is None else number


def is_code(value: Value) -> bool:
    """Whether it has a leading zero, as 007 does."""
    return isinstance(value, Cell) and value[:1] == "0" and value[1:2].isdigit()


def identity(value: Value) -> Value:
    """What tells cells apart: 1 and 1.0 are one value, and 7 and 007 are two."""
    return value if is_code(value) else interpreted(value)


def has_unread_comma(text: str) -> bool:
    """Whether it would be a number, if it were clear what its commas are."""
    return _WITH_COMMA.fullmatch(text) is not None


@lru_cache(maxsize=1 << 10)
def as_date(text: str) -> datetime | None:
    """One with no time zone counts as UTC."""
    with suppress(ValueError):
        date = datetime.fromisoformat(text) if _DATE.fullmatch(text) else None
        return date and date.replace(tzinfo=date.tzinfo or UTC)
    return None
