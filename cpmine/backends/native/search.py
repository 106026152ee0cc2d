"""A whole native search: its passes, and what ranking tells its workers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from typing import Generic

import numpy as np

from cpmine.backends.native.scheduler import Scheduler
from cpmine.backends.native.worker import Demands, Task, Worker
from cpmine.jit import Array, has_compiled
from cpmine.languages.dominance import find_dominated
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Text, strings
from cpmine.planning.plan import Plan, floor_under_bar
from cpmine.planning.statistics import Statistics
from cpmine.query.values import Number


class NativeSearch(ABC, Generic[Task]):
    def __init__(self, plan: Plan, workers: Sequence[Worker[Task]], highest_support: int) -> None:
        self._plan, self._workers, self._highest_support = plan, workers, highest_support
        self._floor, self._demands = plan.limits.floor, Demands()
        # Compiling here rather than in a thread keeps Ctrl-C working meanwhile.
        workers[0].load_kernel()
        if has_compiled():
            self.rehearse()

    @abstractmethod
    def first_tasks(self, floor: int) -> list[Task]: ...

    def rehearse(self) -> None:
        """Compile the kernels that only some queries of the language need."""
        nothing = Batch.empty(0)
        find_dominated(nothing, "minimal", self._plan.space.containment(nothing.codes))
        strings([Text.spell(nothing.codes, str)])

    @property
    def visited(self) -> int:
        return self._total("visited")

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        """A ranked search makes passes over ever lower supports.

        Rare elements come first in a pass, so one pass alone would get lost among rare patterns
        before it had a bar worth the name.
        """
        ranking, ceiling = self._plan.ranking, self._highest_support + 1
        while ceiling > self._floor and not should_stop():
            floor = (
                self.floor_below(ceiling) if ranking and ranking.favours_support else self._floor
            )
            yield from self.make_pass(self.first_tasks(floor), floor, ceiling, should_stop)
            ceiling = floor

    def floor_below(self, ceiling: int) -> int:
        return ceiling // 2 if ceiling >= 4 * max(1, self._floor) else self._floor

    def make_pass(
        self, tasks: Sequence[Task], floor: int, ceiling: int, should_stop: Callable[[], bool]
    ) -> Iterator[Batch]:
        self._demand(replace(self._demands, floor=max(floor, self._floor), ceiling=ceiling))
        return Scheduler(self._workers, tasks).batches(should_stop)

    def raise_bar(self, bar: Number, code: Array | None) -> None:
        if bar != self._demands.bar:
            self._floor = max(self._floor, floor_under_bar(self._plan, bar))
        floor = max(self._demands.floor, self._floor)
        self._demand(replace(self._demands, floor=floor, bar=bar, bar_code=code))

    def raise_front(self, points: Array) -> None:
        self._demand(replace(self._demands, front=points))

    def statistics(self) -> Statistics:
        checks = np.array([worker.program.checks for worker in self._workers])
        counts = (checks[name].sum(axis=0).tolist() for name in ("met", "pruned"))
        return Statistics(self.visited, self._total("redundant"), *counts)

    def _total(self, counter: str) -> int:
        return sum(int(worker.control[counter][0]) for worker in self._workers)

    def _demand(self, demands: Demands) -> None:
        self._demands = demands
        for worker in self._workers:
            worker.demands = demands
