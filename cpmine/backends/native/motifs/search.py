"""A whole search in one large graph."""

import math
import time
from collections.abc import Callable, Generator
from functools import partial
from itertools import compress

import numpy as np

from cpmine.backends import Means
from cpmine.backends.native.motifs.host import build_host
from cpmine.backends.native.motifs.packing import Findings
from cpmine.backends.native.motifs.worker import EFFORT_GROWTH, MotifWorker, measures_of
from cpmine.backends.native.subgraphs.search import SubgraphSearch, allowed_types
from cpmine.backends.native.subgraphs.worker import Room, SubgraphWorker, Subtrees
from cpmine.backends.native.tasks import Pass
from cpmine.errors import UndecidedError
from cpmine.jit import Array
from cpmine.languages.subgraph.motif_space import MotifSpace
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.plan import Plan

_SECONDS_BEFORE_RETRYING = 5


class MotifSearch(SubgraphSearch):
    _next_retry = math.inf
    _retry_started: float | None = None

    def equip(self, plan: Plan) -> tuple[Callable[[], SubgraphWorker], Array]:
        space = plan.space
        assert isinstance(space, MotifSpace)
        types, measures = space.kinds.of_edge >> 1, measures_of(plan, space)
        counts = np.bincount(types, minlength=len(space.kinds) // 2) * allowed_types(plan, space)
        # A symmetric edge gives its vertex two images.
        most_supports = np.where(measures["is_mni"][:, None], 2 * counts, counts)
        usable = (most_supports >= measures["floor"][:, None]).all(axis=0)
        host = build_host(space.database, space.kinds, usable[types])
        findings: Findings = {}
        return partial(MotifWorker, plan, host, Room(), findings), most_supports[0] * usable

    def floor_below(self, ceiling: int) -> int:
        """In one graph, a slightly lower support can let in vastly more patterns."""
        return max(self._floor, ceiling - 1 - ceiling // 20)

    def next_pass(self) -> Pass | None:
        """Hard patterns get their share of the time, since they may raise the bar."""
        now, put_off = time.monotonic(), self._agenda.put_off
        if self._retry_started is not None:
            self._next_retry = now + EFFORT_GROWTH * (now - self._retry_started)
            self._retry_started = None
        if (not put_off or now < self._next_retry) and (fresh := super().next_pass()):
            return fresh
        if not put_off:
            return None
        # Those that have had the least effort come first.
        attempt, ceiling = min((each.tasks[0].attempt, -each.ceiling) for each in put_off)
        is_due = [(each.tasks[0].attempt, -each.ceiling) == (attempt, ceiling) for each in put_off]
        due = list(compress(put_off, is_due))
        put_off[:] = [each for each, taken in zip(put_off, is_due, strict=True) if not taken]
        self._retry_started = now
        return Pass(min(each.floor for each in due), -ceiling, [each.tasks[0] for each in due])

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        self._next_retry = time.monotonic() + _SECONDS_BEFORE_RETRYING
        yield from super().batches(should_stop)
        if undecided := sorted(set(self._agenda.undecided)):
            others = f" So are {len(undecided) - 1:,} more." * (len(undecided) > 1)
            raise UndecidedError(
                f"{undecided[0]}, so it is left out.{others} Patterns that contain one may be "
                "missing too. A measure that is not in `show` seldom needs the solver."
            )


class ChosenMotifSearch(MotifSearch):
    """Visits only some patterns, which all have the most edges that the plan allows."""

    def __init__(self, plan: Plan, codes: Ragged) -> None:
        super().__init__(plan, Means())
        self._codes = [codes[row].tolist() for row in range(len(codes))]

    def first_tasks(self, floor: int) -> list[Subtrees]:
        return [Subtrees(tuple(path), step, step) for *path, step in self._codes]
