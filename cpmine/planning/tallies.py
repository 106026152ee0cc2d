"""Bounds of an aggregate, from the elements that are surely in a set and those that may be.

A column gives each element a value, or NaN when the aggregate's `if` leaves it out.
"""

import math

from cpmine.jit import Array, Record, inlined, record, subroutine
from cpmine.planning.intervals import EPSILON, INFINITY, assign, assign_undefined, round_outward

COUNT, DISTINCT, SUM, MINIMUM, MAXIMUM, AVERAGE, VARIANCE, LAST = range(8)

# The values of a `distinct` column are whole numbers from 1 on, which index `stamps`.
TALLY = record(
    set="i8",
    first_value="i8",
    denominator="f8",
    distinct="?",
    value_count="f8",  # how many different ones the column has
    # Of the sure elements:
    sure="f8",
    total="f8",
    magnitude="f8",
    squares="f8",
    lowest="f8",
    highest="f8",
    different="f8",
    latest="f8",
    # Of the open ones, of which `fewest` to `most` with a value will be chosen:
    offered="f8",
    skipped="f8",
    gain="f8",
    loss="f8",
    open_lowest="f8",
    open_highest="f8",
    fewest="f8",
    most="f8",
)

# Covers the rounding in a sum over the open elements.
_OPEN_SLACK = 2.0**-28


@inlined
def clear(tally: Record) -> None:
    tally.sure = tally.total = tally.magnitude = tally.squares = tally.different = 0.0
    tally.offered = tally.skipped = tally.gain = tally.loss = tally.fewest = tally.most = 0.0
    tally.lowest = tally.open_lowest = INFINITY
    tally.highest = tally.open_highest = -INFINITY


@inlined
def add_sure(tally: Record, stamps: Array, value: float, times: float) -> None:
    if times and not math.isnan(value):
        if tally.distinct:
            # Each tally in turn uses the stamps, with a number that none has used.
            if tally.sure == 0:
                stamps[0] += 1
            tally.different += stamps[int(value)] != stamps[0]
            stamps[int(value)] = stamps[0]
        tally.sure += times
        tally.total += times * value
        tally.magnitude += times * abs(value)
        tally.squares += times * value * value
        tally.latest = value
        tally.lowest, tally.highest = min(tally.lowest, value), max(tally.highest, value)


@inlined
def add_open(tally: Record, value: float, times: float) -> None:
    if math.isnan(value):
        tally.skipped += times
    elif times:
        tally.offered += times
        tally.gain += times * max(value, 0.0)
        tally.loss += times * min(value, 0.0)
        tally.open_lowest = min(tally.open_lowest, value)
        tally.open_highest = max(tally.open_highest, value)


@inlined
def add_pool(tally: Record, pool: Record) -> None:
    """Open all the elements of another tally."""
    tally.offered += pool.offered
    tally.skipped += pool.skipped
    tally.gain += pool.gain
    tally.loss += pool.loss
    tally.open_lowest = min(tally.open_lowest, pool.open_lowest)
    tally.open_highest = max(tally.open_highest, pool.open_highest)


@inlined
def choose(tally: Record, fewest: float, most: float) -> None:
    """Say how many of the open elements join the set."""
    tally.most = max(0.0, min(tally.offered, most))
    tally.fewest = min(max(0.0, fewest - tally.skipped), tally.most)
    if tally.most == 0:
        tally.open_lowest, tally.open_highest = INFINITY, -INFINITY


@inlined
def _greatest(
    tally: Record, total: float, best: float, gain: float, error: float, averaged: bool
) -> float:
    """The most that a sum or average can be, if `best` is the best open value."""
    if tally.most == 0:
        return float((total + error) / (tally.sure if averaged else 1.0))
    greatest = -INFINITY
    for chosen in (tally.most, max(tally.fewest, 1.0 if averaged and tally.sure == 0 else 0.0)):
        added = chosen * best if averaged else min(chosen * best, gain)
        bound = total + added + error + abs(added) * _OPEN_SLACK
        greatest = max(greatest, bound / (tally.sure + chosen) if averaged else bound)
    return greatest


@inlined
def _variance(result: Record, tally: Record, denominator: float, undefined: bool) -> None:
    low = high = 0.0
    if tally.lowest < tally.highest:
        square = tally.squares / tally.sure
        error = 4 * (tally.sure + 4) * EPSILON * square + 1e-300
        value = square - (tally.total / tally.sure) ** 2
        # More elements cannot lower the sum of squared deviations.
        low = max(value - error, 0.0) * tally.sure / (tally.sure + tally.most) * (1 - EPSILON)
        high = value + error
    lowest, highest = min(tally.lowest, tally.open_lowest), max(tally.highest, tally.open_highest)
    slack = 2 * EPSILON * max(abs(lowest), abs(highest))
    if tally.most > 0 or high == 0:
        high = (highest - lowest + slack) ** 2 / 4 * (1 + EPSILON)
    round_outward(result, low, high, denominator * denominator, undefined)


@subroutine
def bound_aggregate(result: Record, tally: Record, function: int) -> None:
    fewest, most = tally.sure + tally.fewest, tally.sure + tally.most
    denominator = tally.denominator
    if function == COUNT:
        assign(result, fewest, most, 1.0, False)
    elif function == DISTINCT:
        low = max(tally.different, min(fewest, 1.0))
        assign(result, low, min(tally.different + tally.most, tally.value_count), 1.0, False)
    elif function != SUM and most == 0:
        assign_undefined(result)
    elif function == LAST:
        low, high = min(tally.lowest, tally.open_lowest), max(tally.highest, tally.open_highest)
        if tally.most == 0:
            low = high = tally.latest
        round_outward(result, low, high, denominator, fewest == 0)
    elif function in (MINIMUM, MAXIMUM):
        needs_open = tally.fewest > 0 or tally.sure == 0
        if function == MINIMUM:
            low = min(tally.lowest, tally.open_lowest)
            high = min(tally.lowest, tally.open_highest if needs_open else INFINITY)
        else:
            low = max(tally.highest, tally.open_lowest if needs_open else -INFINITY)
            high = max(tally.highest, tally.open_highest)
        round_outward(result, low, high, denominator, fewest == 0)
    else:
        if function != SUM:
            denominator *= most if fewest == most else INFINITY
        if function == VARIANCE:
            _variance(result, tally, denominator, fewest == 0)
            return
        averaged = function == AVERAGE
        error = (tally.sure + 4) * EPSILON * tally.magnitude
        low = -_greatest(tally, -tally.total, -tally.open_lowest, -tally.loss, error, averaged)
        high = _greatest(tally, tally.total, tally.open_highest, tally.gain, error, averaged)
        round_outward(result, low + 0.0, high, denominator, averaged and fewest == 0)
