"""A whole native search: its passes, and what ranking tells its workers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import takewhile
from typing import ClassVar

import numpy as np

from cpmine.backends import Means
from cpmine.backends.native.cluster import Cluster, ClusterScheduler
from cpmine.backends.native.sampling import Gauge, may_mislead
from cpmine.backends.native.scheduler import ThreadScheduler
from cpmine.backends.native.tasks import Agenda, Pass, Report, Scheduler
from cpmine.backends.native.worker import Demands, Worker
from cpmine.jit import Array
from cpmine.jit.machine_code import has_compiled
from cpmine.languages.dominance import find_dominated
from cpmine.patterns.batch import Batch
from cpmine.patterns.packing import pack, unpack
from cpmine.patterns.ragged import Text, strings
from cpmine.planning.plan import Plan, floor_under_bar
from cpmine.planning.statistics import Statistics
from cpmine.query.values import Number
lazy from cpmine.backends.native.dask_cluster import DaskCluster


class NativeSearch[Task](ABC):
    task_type: ClassVar[type]

    def __init__(
        self, plan: Plan, means: Means, new_worker: Callable[[], Worker[Task]], highest_support: int
    ) -> None:
        self.plan, self.new_worker, self._means = plan, new_worker, means
        self._workers = [new_worker() for _ in range(1 if means.client else means.jobs)]
        self._floor, self._demands = plan.limits.floor, Demands()
        self._agenda = Agenda(highest_support + 1, np.zeros(2 + 2 * len(plan.checked), int))
        self._scheduler: Scheduler[Task] | None = None
        self._cluster: Cluster | None = None
        self._gauge = Gauge(new_worker)
        # Compiling here rather than in a thread keeps Ctrl-C working meanwhile.
        self._workers[0].load_kernel()
        if has_compiled():
            self.rehearse()

    @abstractmethod
    def first_tasks(self, floor: int) -> list[Task]: ...

    def rehearse(self) -> None:
        """Compile the kernels that only some queries of the language need."""
        nothing = Batch.empty(0)
        find_dominated(nothing, "minimal", self.plan.space.containment(nothing.codes))
        strings([Text.spell(nothing.codes, str)])

    @property
    def visited(self) -> int:
        return int(self._agenda.counts[0])

    def share_done(self) -> float | None:
        """Unknown until the last pass of a ranked search."""
        if not self._scheduler or not self._means.tracks or self._agenda.ceiling > self._floor:
            return None
        if may_mislead(self.plan):
            return None
        return self._gauge.share(self.visited, self._scheduler.open_tasks, self._demands)

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        if journal := self._means.journal:
            agenda, batches = journal.restore(self.task_type)
            self._agenda = agenda or self._agenda
            yield from takewhile(lambda _: not should_stop(), batches)
        with ExitStack() as stack:
            stack.callback(self._gauge.close)
            if self._means.client and not should_stop():
                self._cluster = stack.enter_context(
                    DaskCluster(self._means.client, type(self), self.plan)
                )
            while not should_stop() and (current := self._agenda.current or self.next_pass()):
                yield from self._make_pass(current, should_stop)

    def next_pass(self) -> Pass | None:
        """A ranked search makes passes over ever lower supports.

        Rare elements come first in a pass, so one pass alone would get lost among rare patterns
        before it had a bar worth the name.
        """
        ranking, ceiling = self.plan.ranking, self._agenda.ceiling
        if ceiling <= self._floor:
            return None
        floor = self.floor_below(ceiling) if ranking and ranking.favours_support else self._floor
        self._agenda.ceiling = floor
        return Pass(floor, ceiling, self.first_tasks(floor))

    def floor_below(self, ceiling: int) -> int:
        return ceiling // 2 if ceiling >= 4 * max(1, self._floor) else self._floor

    def _make_pass(self, current: Pass, should_stop: Callable[[], bool]) -> Iterator[Batch]:
        floor, ceiling, tasks = current
        self._demand(replace(self._demands, floor=max(floor, self._floor), ceiling=ceiling))
        agenda, journal = self._agenda, self._means.journal
        self._scheduler = scheduler = self.schedule(tasks)

        def commit() -> None:
            if journal:
                journal.commit(
                    replace(agenda, current=current._replace(tasks=scheduler.open_tasks()))
                )

        # A failure may come between a report and its record, so nothing is committed after one.
        reports = scheduler.reports(should_stop)
        try:
            for report in reports:
                self._record(report, is_whole=not scheduler.is_stopped)
                if journal and journal.is_due():
                    commit()
                yield from (unpack(b) if isinstance(b, bytes) else b for b in report.batches)
        except GeneratorExit:
            commit()
            raise
        finally:
            reports.close()
        commit()
        agenda.current = None

    def schedule(self, tasks: Sequence[Task]) -> Scheduler[Task]:
        if self._cluster:
            return ClusterScheduler(self._cluster, tasks, lambda: self._demands)
        return ThreadScheduler(
            self._workers, tasks, self._means.tracks or bool(self._means.journal)
        )

    def _record(self, report: Report[Task], is_whole: bool) -> None:
        """A report that is not whole is left to be made again by a run that resumes."""
        self._agenda.counts = self._agenda.counts + report.counts
        if is_whole:
            self._agenda.put_off += report.put_off
            self._agenda.undecided += report.undecided
            if journal := self._means.journal:
                for batch in report.batches:
                    journal.append(batch if isinstance(batch, bytes) else pack(batch))

    def raise_bar(self, bar: Number, code: Array | None) -> None:
        if bar != self._demands.bar:
            self._floor = max(self._floor, floor_under_bar(self.plan, bar))
        floor = max(self._demands.floor, self._floor)
        self._demand(replace(self._demands, floor=floor, bar=bar, bar_code=code))

    def raise_front(self, points: Array) -> None:
        self._demand(replace(self._demands, front=points))

    def statistics(self) -> Statistics:
        visited, redundant, *checks = self._agenda.counts.tolist()
        return Statistics(
            visited, redundant, checks[: len(checks) // 2], checks[len(checks) // 2 :]
        )

    def _demand(self, demands: Demands) -> None:
        self._demands = demands
        for worker in self._workers:
            worker.demands = demands
