"""Interval arithmetic that is rounded outward and still decides ties.

An interval holds every value that an expression takes on a range of patterns. It is empty when
the value is undefined on all of them. Its `denominator` makes every finite value a whole number
when multiplied by it, or is infinite when none is known. Two values with denominators p and q
are equal or at least 1/pq apart, so a rounding error smaller than that cannot hide a difference.
"""

import math
import sys

import numpy as np

from cpmine.jit import Record, inlined, record, subroutine

INTERVAL = record(low="f8", high="f8", denominator="f8", may_be_undefined="?")

INFINITY = math.inf
EPSILON = 2.0**-51
LARGEST_WHOLE = 2.0**53
_LARGEST = sys.float_info.max
_TINY = 1e-300


@inlined
def assign(result: Record, low: float, high: float, denominator: float, undefined: bool) -> None:
    result.low, result.high = low, high
    result.denominator, result.may_be_undefined = denominator, undefined


@inlined
def assign_undefined(result: Record) -> None:
    assign(result, INFINITY, -INFINITY, 1.0, True)


@inlined
def is_empty(interval: Record) -> bool:
    return bool(interval.low > interval.high)


@inlined
def _rounded_down(value: float) -> float:
    if math.isinf(value):
        return value
    lower = value - abs(value) * EPSILON - _TINY
    # Rounding never changes a sign, and an underflow keeps it in the zero.
    return max(lower, 0.0) if math.copysign(1.0, value) > 0 else lower


@subroutine
def round_outward(
    result: Record, low: float, high: float, denominator: float, undefined: bool
) -> None:
    low = -INFINITY if math.isnan(low) else _rounded_down(low)
    high = INFINITY if math.isnan(high) else -_rounded_down(-high)
    if denominator > LARGEST_WHOLE:
        denominator = INFINITY
    elif denominator == 1:
        low, high = np.ceil(low) + 0.0, np.floor(high)
    else:
        low = 0.0 if -0.5 < low * denominator <= 0 else low
        high = 0.0 if 0 <= high * denominator < 0.5 else high
    assign(result, low, high, denominator, undefined)


@inlined
def numerator(interval: Record) -> float:
    """The value times its denominator, if the interval leaves only one choice; else NaN."""
    low, high = interval.low * interval.denominator, interval.high * interval.denominator
    if high - low < 0.25 and max(-low, high) < LARGEST_WHOLE / 16:
        return float(np.rint((low + high) / 2))
    return math.nan


@inlined
def common_denominator(left: Record, right: Record) -> float:
    same = left.denominator == right.denominator
    return float(left.denominator if same else left.denominator * right.denominator)


@inlined
def _finite_stays_finite(result: float, left: float, right: float) -> float:
    """Infinity is a value here, so an overflow must not pass for it."""
    if math.isinf(result) and math.isfinite(left) and math.isfinite(right):
        return math.copysign(_LARGEST, result)
    return result


@inlined
def _holds_zero(interval: Record) -> bool:
    return bool(interval.low <= 0 <= interval.high)


@inlined
def _is_unbounded(interval: Record) -> bool:
    return math.isinf(interval.low) or math.isinf(interval.high)


@subroutine
def add(result: Record, left: Record, right: Record, undefined: bool) -> None:
    undefined |= math.isnan(left.low + right.high) or math.isnan(left.high + right.low)
    low = _finite_stays_finite(left.low + right.low, left.low, right.low)
    high = _finite_stays_finite(left.high + right.high, left.high, right.high)
    round_outward(result, low, high, common_denominator(left, right), undefined)


@subroutine
def _span_corners(
    result: Record, left: Record, right: Record, divides: bool, denominator: float, undefined: bool
) -> None:
    low, high = INFINITY, -INFINITY
    for corner in range(4):
        first = left.high if corner & 1 else left.low
        second = right.high if corner & 2 else right.low
        # A divisor that comes down to zero does so from above.
        value = first / (second + 0.0) if divides else first * second
        if second != 0:
            value = _finite_stays_finite(value, first, second)
        if math.isnan(value) or first == 0:
            undefined |= math.isnan(value)
            value = 0.0
        elif value == 0 and second != 0 and math.isfinite(second):
            low, high = min(low, -_TINY), max(high, _TINY)
        low, high = min(low, value + 0.0), max(high, value + 0.0)
    round_outward(result, low, high, denominator, undefined)


@inlined
def multiply(result: Record, left: Record, right: Record, undefined: bool) -> None:
    undefined |= _holds_zero(left) and _is_unbounded(right)
    undefined |= _holds_zero(right) and _is_unbounded(left)
    _span_corners(result, left, right, False, left.denominator * right.denominator, undefined)


@inlined
def divide(result: Record, left: Record, right: Record, undefined: bool) -> None:
    undefined |= _holds_zero(left) and _holds_zero(right)
    if right.low == 0 and right.high == 0:
        low = -INFINITY if left.low < 0 else INFINITY
        assign(result, low, INFINITY if left.high > 0 else -INFINITY, 1.0, undefined)
    elif right.low < 0 <= right.high:
        assign(result, -INFINITY, INFINITY, INFINITY, True)
    else:
        denominator = left.denominator * abs(numerator(right))
        _span_corners(
            result, left, right, True, denominator if denominator >= 1 else INFINITY, undefined
        )


@inlined
def compare(result: Record, left: Record, right: Record, strictly: bool, undefined: bool) -> None:
    """`left >= right`, or `left > right`, as 0 or 1."""
    gap = 0.5 / (left.denominator * right.denominator)
    if strictly:
        always = left.low > right.high
        never = left.high <= right.low or left.high - right.low < gap
    else:
        always = left.low >= right.high or right.high - left.low < gap
        never = left.high < right.low
    assign(result, 1.0 if always and not undefined else 0.0, 0.0 if never else 1.0, 1.0, False)


@inlined
def floor(result: Record, operand: Record, undefined: bool) -> None:
    nudge = 0.5 / operand.denominator if abs(operand.low) * operand.denominator < 2.0**48 else 0.0
    high = np.floor(operand.high)
    assign(result, min(np.floor(operand.low + nudge), high), high, 1.0, undefined)


@inlined
def root_or_logarithm(result: Record, operand: Record, logarithm: bool, undefined: bool) -> None:
    low, high = max(operand.low, 0.0) + 0.0, operand.high
    if high < 0 or (logarithm and high == 0):
        assign_undefined(result)
    elif logarithm:
        round_outward(result, math.log(low), math.log(high), INFINITY, undefined or low == 0)
    else:
        undefined |= operand.low < 0
        round_outward(result, math.sqrt(low), math.sqrt(high), INFINITY, undefined)
