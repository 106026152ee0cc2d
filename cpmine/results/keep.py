"""The steps of `keep`, as transformations of a stream of batches."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from cpmine.jit import Array
from cpmine.languages.dominance import find_dominated
from cpmine.patterns.batch import Batch
from cpmine.planning.plan import Plan
from cpmine.query.model import Best, Clause, Extremal, Skyline
from cpmine.query.values import Number
from cpmine.results.settle import Settler, simplest

FrontListener = Callable[[Array], None]
BarListener = Callable[[Number, Array | None], None]


def keep_meeting(batches: Iterable[Batch], condition: Clause, plan: Plan) -> Iterator[Batch]:
    column = list(plan.measures).index(condition)
    for batch in batches:
        yield batch.take(np.flatnonzero(batch.measures["value"][:, column]))


def keep_extremal(
    batches: Iterable[Batch], step: Extremal, plan: Plan, gives_up: Callable[[], bool]
) -> Iterator[Batch]:
    batch = Batch.gather(batches, len(plan.measures))
    dominated = find_dominated(batch, step.name, plan.space.containment(batch.codes), gives_up)
    yield batch.take(np.flatnonzero(~dominated))


def keep_best(
    batches: Iterable[Batch], step: Best, plan: Plan, settler: Settler, on_bar: BarListener | None
) -> Iterator[Batch]:
    scale = _Scale(step.by, -1 if step.lowest else 1, plan, settler)

    def rank(batch: Batch) -> Batch:
        lows, highs = scale.bounds(batch)
        if len(batch) > step.count:
            # Undefined sorts last, and no comparison with it holds.
            least = -np.partition(-lows, step.count - 1)[step.count - 1]
            batch = batch if np.isnan(least) else batch.take(np.flatnonzero(highs >= least))
        ranks = scale.ranks(batch)
        order = sorted(range(len(batch)), key=lambda row: (-ranks[row], batch.order_key(row)))
        kept = order[: step.count]
        if len(kept) == step.count:
            last = kept[-1]
            kept += [row for row in order[step.count :] if step.ties and ranks[row] == ranks[last]]
            if on_bar and (bar := scale.exact(batch, last)) is not None:
                on_bar(bar, None if step.ties else batch.codes[last].copy())
        return batch.take(np.array(kept, int))

    yield _winnow(batches, rank, plan)


def keep_skyline(
    batches: Iterable[Batch],
    step: Skyline,
    plan: Plan,
    settler: Settler,
    on_front: FrontListener | None,
) -> Iterator[Batch]:
    scales = [_Scale(measure, 1, plan, settler) for measure in step.measures]

    def select(batch: Batch) -> Batch:
        ranks = np.array([scale.ranks(batch) for scale in scales]).T
        points, point_of_row = np.unique(ranks, axis=0, return_inverse=True)
        # Only a point that sorts later can dominate, so the last one left is on the front.
        left, front = np.arange(len(points)), []
        while len(left):
            front.append(left[-1])
            left = left[(points[left] > points[left[-1]]).any(axis=1)]
        rows = np.flatnonzero(np.isin(point_of_row.ravel(), front)).tolist()
        rows.sort(key=lambda row: ((-ranks[row]).tolist(), batch.order_key(row)))
        kept = batch.take(np.array(rows, int))
        if on_front:
            # One step down keeps a rounded value from passing for more than the true one.
            lows = np.array([_below(scale.bounds(kept)[0]) for scale in scales]).T
            on_front(np.unique(lows[~np.isnan(lows).any(axis=1)], axis=0))
        return kept

    yield _winnow(batches, select, plan)


def _below(values: Array) -> Array:
    return np.where(values == np.rint(values), values, np.nextafter(values, -np.inf))


def _winnow(batches: Iterable[Batch], select: Callable[[Batch], Batch], plan: Plan) -> Batch:
    """Selecting again only when the newcomers are many keeps the total work near n log n."""
    held = [Batch.empty(len(plan.measures))]
    for batch in batches:
        held.append(batch)
        if 4 * sum(map(len, held[1:])) >= len(held[0]):
            held = [select(Batch.concatenate(held))]
    return select(Batch.concatenate(held))


class _Scale:
    """One measure, signed so that higher is better, and exact wherever floats leave a doubt."""

    def __init__(self, measure: Clause, sign: int, plan: Plan, settler: Settler) -> None:
        self._column, self._sign = list(plan.measures).index(measure), sign
        self._expression, self._settler = plan.measures[measure], settler
        self._exact_values: dict[bytes, Number | None] = {}

    def bounds(self, batch: Batch) -> tuple[Array, Array]:
        measure = batch.measures[:, self._column]
        values, errors = self._sign * measure["value"], measure["error"]
        # An infinite error marks a finite value that no float holds.
        values = np.where(errors > 0, values.clip(-sys.float_info.max, sys.float_info.max), values)
        return values - errors, values + errors

    def exact(self, batch: Batch, row: int) -> Number | None:
        value, error = batch.measures[row, self._column].tolist()
        if not error:
            return None if np.isnan(value) else simplest(self._sign * value)
        if (key := batch.order_key(row)) not in self._exact_values:
            exact = self._settler.exact(batch, row, self._expression)
            self._exact_values[key] = None if exact is None else type(exact)(self._sign * exact)
        return self._exact_values[key]

    def ranks(self, batch: Batch) -> list[int]:
        """Whole numbers in the order of the values, equal for equal ones, and -1 for undefined."""
        lows, highs = self.bounds(batch)
        ranks = np.full(len(batch), -1)
        rows = np.argsort(lows)[: np.count_nonzero(~np.isnan(lows))]
        reach = np.maximum.accumulate(highs[rows])
        starts = np.flatnonzero(np.append(True, lows[rows][1:] > reach[:-1])[: len(rows)])
        ranks[rows] = np.repeat(starts, np.diff(starts, append=len(rows)))
        for start in np.unique(ranks[lows < highs]).tolist():
            if len(overlapping := np.flatnonzero(ranks == start).tolist()) > 1:
                values: list[Any] = [self.exact(batch, row) for row in overlapping]
                place = {value: start + offset for offset, value in enumerate(sorted(set(values)))}
                ranks[overlapping] = [place[value] for value in values]
        return list(ranks.tolist())
