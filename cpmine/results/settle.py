"""Exact answers where floating point could not give them."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from cpmine.languages.space import PatternRows
from cpmine.patterns.batch import MOST_RESOLUTION, Batch
from cpmine.planning.intervals import EPSILON
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Expression
from cpmine.query.values import Approximate, Number, as_float, as_number, as_truth, without_noise


class Settler:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def settle(self, batch: Batch, should_stop: Callable[[], bool]) -> Batch:
        """Decide each unsure pattern. After `should_stop`, those still undecided are left out."""
        kept = ~batch.unsure
        for row in np.flatnonzero(batch.unsure).tolist():
            if should_stop():
                break
            kept[row] = self._settle_row(batch, row)
        return batch if kept.all() else batch.take(np.flatnonzero(kept))

    def _settle_row(self, batch: Batch, row: int) -> bool:
        pattern = self._subject(batch, row)
        if not all(as_truth(pattern.value(each.expression)) for each in self._plan.checked):
            return False
        for column, expression in enumerate(self._plan.measures.values()):
            exact = as_number(pattern.value(expression))
            value = as_float(exact)
            simple = not isinstance(exact, Fraction) or (
                math.isfinite(value) and exact == simplest(value)
            )
            batch.measures[row, column] = value, 0.0 if simple else abs(value) * EPSILON + 1e-300
        return True

    def exact(self, batch: Batch, row: int, expression: Expression) -> Number | None:
        value = as_number(self._subject(batch, row).value(expression))
        return Approximate(without_noise(value)) if isinstance(value, Approximate) else value

    def _subject(self, batch: Batch, row: int) -> PatternRows:
        return PatternRows(self._plan.space, batch.codes[row], batch.covers[row].tolist() or None)


def simplest(value: float) -> Number:
    """The number that a measure with no error stands for; see `read_measure`."""
    if value == 0 or math.isinf(value):
        return value or Fraction(0)
    return Fraction(value).limit_denominator(
        max(1, int(1.01 * math.sqrt(MOST_RESOLUTION / abs(value))))
    )
