"""A whole search in one large graph."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence

import numpy as np

from cpmine.backends.native.motifs.host import build_host
from cpmine.backends.native.motifs.packing import Findings
from cpmine.backends.native.motifs.worker import EFFORT_GROWTH, MotifWorker, measures_of
from cpmine.backends.native.subgraphs.search import SubgraphSearch, allowed_types
from cpmine.backends.native.subgraphs.worker import Room, SubgraphWorker, Subtrees
from cpmine.errors import UndecidedError
from cpmine.jit import Array
from cpmine.languages.subgraph.motif_space import MotifSpace
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.plan import Plan

_SECONDS_BEFORE_RETRYING = 5


class MotifSearch(SubgraphSearch):
    _next_retry: float

    def equip(self, plan: Plan, jobs: int) -> tuple[list[SubgraphWorker], Array]:
        space = plan.space
        assert isinstance(space, MotifSpace)
        types, measures = space.kinds.of_edge >> 1, measures_of(plan, space)
        counts = np.bincount(types, minlength=len(space.kinds) // 2) * allowed_types(plan, space)
        # A symmetric edge gives its vertex two images.
        most_supports = np.where(measures["is_mni"][:, None], 2 * counts, counts)
        usable = (most_supports >= measures["floor"][:, None]).all(axis=0)
        host = build_host(space.database, space.kinds, usable[types])
        findings: Findings = {}
        self._motif_workers = [MotifWorker(plan, host, Room(), findings) for _ in range(jobs)]
        return [*self._motif_workers], most_supports[0] * usable

    def floor_below(self, ceiling: int) -> int:
        """In one graph, a slightly lower support can let in vastly more patterns."""
        return max(self._floor, ceiling - 1 - ceiling // 20)

    def make_pass(
        self, tasks: Sequence[Subtrees], floor: int, ceiling: int, should_stop: Callable[[], bool]
    ) -> Iterator[Batch]:
        """Hard patterns get their share of the time, since they may raise the bar."""
        yield from super().make_pass(tasks, floor, ceiling, should_stop) if tasks else ()
        if (started := time.monotonic()) > self._next_retry:
            yield from self._retry(should_stop)
            self._next_retry = (now := time.monotonic()) + EFFORT_GROWTH * (now - started)

    def _retry(self, should_stop: Callable[[], bool]) -> Iterator[Batch]:
        put_off = [each for worker in self._motif_workers for each in worker.put_off]
        for worker in self._motif_workers:
            worker.put_off.clear()
        for ceiling in sorted({demands.ceiling for demands, _ in put_off}, reverse=True):
            passes, tasks = zip(
                *(each for each in put_off if each[0].ceiling == ceiling), strict=True
            )
            if not should_stop():
                yield from super().make_pass(
                    tasks, min(p.floor for p in passes), ceiling, should_stop
                )

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        self._next_retry = time.monotonic() + _SECONDS_BEFORE_RETRYING
        yield from super().batches(should_stop)
        while any(worker.put_off for worker in self._motif_workers) and not should_stop():
            yield from self._retry(should_stop)
        if undecided := sorted({text for each in self._motif_workers for text in each.undecided}):
            others = f" So are {len(undecided) - 1:,} more." * (len(undecided) > 1)
            raise UndecidedError(
                f"{undecided[0]}, so it is left out.{others} Patterns that contain one may be "
                "missing too. A measure that is not in `show` seldom needs the solver."
            )


class ChosenMotifSearch(MotifSearch):
    """Visits only some patterns, which all have the most edges that the plan allows."""

    def __init__(self, plan: Plan, codes: Ragged) -> None:
        super().__init__(plan, 1)
        self._codes = [codes[row].tolist() for row in range(len(codes))]

    def first_tasks(self, floor: int) -> list[Subtrees]:
        return [Subtrees(tuple(path), step, step) for *path, step in self._codes]
