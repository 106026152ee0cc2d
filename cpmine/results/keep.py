"""The steps of `keep`, as transformations of a stream of batches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cpmine.jit import Array
from cpmine.planning.plan import Plan
from cpmine.query.model import Best, Clause, Extremal
from cpmine.query.values import Number
from cpmine.results.batch import Batch
from cpmine.results.settle import Settler, simplest

BarListener = Callable[[Number, Array | None], None]


def gather(batches: Iterable[Batch], plan: Plan) -> Batch:
    """One batch, whose order does not depend on how the search was shared among threads."""
    runs = sorted(filter(None, batches), key=lambda batch: batch.order_key(0))
    return (
        runs[0] if len(runs) == 1 else Batch.concatenate([Batch.empty(len(plan.measures)), *runs])
    )


def keep_meeting(batches: Iterable[Batch], condition: Clause, plan: Plan) -> Iterator[Batch]:
    column = list(plan.measures).index(condition)
    for batch in batches:
        yield batch.take(np.flatnonzero(batch.measures["value"][:, column]))


def keep_extremal(batches: Iterable[Batch], step: Extremal, plan: Plan) -> Iterator[Batch]:
    batch = gather(batches, plan)
    groups = np.zeros(len(batch), np.int64)
    if step.name in ("closed", "generators"):
        # One pattern's cover holds the other's, so equal supports make the hash collision-proof.
        groups = np.unique(np.c_[batch.supports, batch.cover_hashes], axis=0, return_inverse=True)[
            1
        ]
    by_larger, by_one = step.name not in ("generators", "minimal"), step.name == "locally_maximal"
    dominated = plan.space.find_dominated(
        batch.codes, groups.ravel(), batch.supports, by_larger, by_one
    )
    yield batch.take(np.flatnonzero(~dominated))


def keep_best(
    batches: Iterable[Batch], step: Best, plan: Plan, settler: Settler, on_bar: BarListener | None
) -> Iterator[Batch]:
    board = _Leaderboard(step, plan, settler)
    waiting: list[Batch] = []
    for batch in batches:
        waiting.append(batch)
        # Ranking again only when the newcomers are many keeps the total work near n log n.
        if 4 * sum(map(len, waiting)) >= len(board.leaders):
            board.admit(waiting)
            waiting = []
            if on_bar and board.bar is not None:
                on_bar(board.bar, None if step.ties else board.leaders.codes[step.count - 1].copy())
    board.admit(waiting)
    yield board.leaders


@dataclass
class _Leaderboard:
    """The best patterns so far, best first, with ties in the order of their codes."""

    step: Best
    plan: Plan
    settler: Settler

    def __post_init__(self) -> None:
        self.leaders = Batch.empty(len(self.plan.measures))
        self.bar: Number | None = None
        self._column = list(self.plan.measures).index(self.step.by)
        self._sign = -1 if self.step.lowest else 1
        self._exact_values: dict[bytes, Number | None] = {}

    def admit(self, batches: list[Batch]) -> None:
        batch, count = Batch.concatenate([self.leaders, *batches]), self.step.count
        measure = batch.measures[:, self._column]
        values, errors = self._sign * measure["value"], measure["error"]
        rows = np.arange(len(batch))
        contested = np.zeros(len(batch), bool)
        if len(batch) >= count:
            # Undefined sorts last. The last place is worth between `least` and `most`.
            with np.errstate(invalid="ignore"):
                lows, highs = values - errors, values + errors
            least, most = (-np.partition(-each, count - 1)[count - 1] for each in (lows, highs))
            if not np.isnan(least):
                rows, contested = np.flatnonzero(highs >= least), lows <= most
        exact = bool(errors[rows][contested[rows]].any())

        def rank(row: int) -> Any:
            if exact and contested[row]:
                return self._exact(batch, row)
            return None if np.isnan(value := values[row].item()) else value

        ranks = {row: rank(row) for row in rows.tolist()}
        order = sorted(
            ranks, key=lambda r: (ranks[r] is None, -(ranks[r] or 0), batch.order_key(r))
        )
        kept = order[:count]
        if len(kept) == count:
            last = ranks[kept[-1]]
            self.bar = simplest(last) if isinstance(last, float) else last
            kept += [row for row in order[count:] if self.step.ties and ranks[row] == last]
        self.leaders = batch.take(np.array(kept, int))

    def _exact(self, batch: Batch, row: int) -> Number | None:
        if (key := batch.order_key(row)) not in self._exact_values:
            value = self.settler.exact(batch, row, self.plan.measures[self.step.by])
            self._exact_values[key] = None if value is None else self._sign * value
        return self._exact_values[key]
