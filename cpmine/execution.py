"""Running a plan: search, settle, keep, and stop when told to."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

import numpy as np

from cpmine.backends import search_for
from cpmine.options import Prepared
from cpmine.patterns.batch import Batch
from cpmine.planning.prospects import check_prospects
from cpmine.planning.statistics import Statistics
from cpmine.query.model import Best, Clause, Extremal, KeepStep, Skyline
from cpmine.results.keep import keep_best, keep_extremal, keep_meeting, keep_skyline
from cpmine.results.settle import Settler
from cpmine.results.summary import Summary, explain_empty
from cpmine.stopwatch import Stopwatch


class Execution:
    def __init__(
        self, prepared: Prepared, on_progress: Callable[[int, int], None] | None = None
    ) -> None:
        self._prepared, self._plan, self._on_progress = prepared, prepared.plan, on_progress
        options = prepared.options
        check_prospects(prepared.plan, bool(options.limit or options.timeout))
        self._stopwatch = Stopwatch(prepared.seconds)
        search = search_for(prepared.plan)
        self._stopwatch.lap("kernels")
        self._search = search(prepared.plan, options.threads)
        self._deadline = time.monotonic() + (prepared.options.timeout or math.inf)
        self._settler = Settler(prepared.plan)
        self._interrupted = False
        self._counts = [0] * (1 + len(prepared.plan.afterwards))
        """The patterns out of the search, and out of each step after it."""
        self._delivered = 0
        self.stopped_by: str | None = None

    def interrupt(self) -> None:
        """Stop soon and keep what was found. Safe to call from a signal handler."""
        self._interrupted = True

    def batches(self) -> Generator[Batch]:
        limit = self._prepared.options.limit or math.inf
        with closing(self._search.batches(self._should_stop)) as found:
            settled = (self._settler.settle(batch, self._should_stop) for batch in found)
            stream = self._counted(settled, 0)
            for position, step in enumerate(self._plan.afterwards, 1):
                stream = self._counted(self._keep(stream, step), position)
            for batch in stream:
                if over := self._delivered + len(batch) > limit:
                    self.stopped_by = self.stopped_by or "limit"
                    batch = batch.take(np.arange(int(limit) - self._delivered))
                self._delivered += len(batch)
                yield batch
                if over:
                    return

    def statistics(self) -> Statistics:
        return self._search.statistics()

    def summary(self) -> Summary:
        plan, statistics, remark = self._plan, self.statistics(), ""
        comparing = [step.text for step in plan.afterwards if not isinstance(step, Clause)]
        if comparing and self.stopped_by in ("timeout", "interrupt"):
            remark = f"`{comparing[0]}` was judged only among the patterns found by then."
        elif not self._delivered and not self.stopped_by:
            emptied = self._counts.index(0)
            step = plan.afterwards[emptied - 1] if emptied else None
            last_step = step if isinstance(step, Clause) else None
            remark = explain_empty(plan, statistics, self._settler.rejections, last_step)
        self._stopwatch.lap("search")
        seconds, stopped_by = self._stopwatch.seconds, self.stopped_by or self._prepared.stopped_by
        if (
            (used := plan.driver.constraint)
            and plan.driver.is_loose
            and used.claim
            and not used.claim.is_theorem
        ):
            trust = (
                f"This rests on the trusted claim that {used.claim.name} is loose anti-monotone."
            )
            remark = f"{trust} {remark}".strip()
        description = plan.space.description
        return Summary(
            self._delivered, stopped_by, description, seconds, statistics.visited, remark
        )

    def _keep(self, stream: Iterable[Batch], step: KeepStep) -> Iterator[Batch]:
        pushed = self._plan.ranking is not None and self._plan.ranking.step is step
        if isinstance(step, Skyline):
            on_front = self._search.raise_front if pushed else None
            return keep_skyline(stream, step, self._plan, self._settler, on_front)
        if isinstance(step, Best):
            on_bar = self._search.raise_bar if pushed else None
            return keep_best(stream, step, self._plan, self._settler, on_bar)
        if isinstance(step, Extremal):
            return keep_extremal(stream, step, self._plan)
        return keep_meeting(stream, step, self._plan)

    def _counted(self, stream: Iterable[Batch], position: int) -> Iterator[Batch]:
        for batch in stream:
            self._counts[position] += len(batch)
            yield batch

    def _should_stop(self) -> bool:
        if self._on_progress:
            self._on_progress(self._search.visited, self._counts[0])
        if self._interrupted or time.monotonic() > self._deadline:
            self.stopped_by = "interrupt" if self._interrupted else "timeout"
        return self.stopped_by is not None
