"""Running a plan: search, settle, keep, and stop when told to."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cpmine.backends import Means
from cpmine.backends.choice import choose_back_end
from cpmine.backends.native.tasks import Journal
from cpmine.checkpoints.digests import data_digest
from cpmine.errors import MemoryLimitError, SolverError
from cpmine.languages.space import counted_sets
from cpmine.options import Prepared
from cpmine.patterns.batch import Batch
from cpmine.planning.plan import Plan, highest_possible
from cpmine.planning.prospects import check_prospects
from cpmine.planning.statistics import Statistics
from cpmine.query.expressions import Listing
from cpmine.query.model import Best, Clause, Extremal, KeepStep, Significance, Skyline
from cpmine.results.keep import keep_best, keep_extremal, keep_meeting, keep_skyline
from cpmine.results.settle import Settler
from cpmine.results.summary import Optimum, Summary
from cpmine.stopping import Stopper
from cpmine.stopwatch import Stopwatch
lazy from cpmine.checkpoints.journal import FileJournal
lazy from cpmine.significance.testing import SignificanceTest

_SECONDS_BETWEEN_PROGRESS = 0.25
# More than this many patterns cannot even be sorted within the grace.
_MOST_COMPARED_IN_GRACE = 300_000
# Starting threads costs more than they save on a search that visits fewer patterns.
_WORTH_THREADS = 5000
# Joining batches copies them, and comparing patterns takes as much again.
_COPIES_TO_GATHER, _COPIES_TO_COMPARE = 1.25, 3


class Progress(NamedTuple):
    visited: int
    """The patterns that the search has tried."""
    found: int
    share: float | None
    """An estimate of how much of the search is done, if there is one."""


class Execution:
    def __init__(
        self,
        prepared: Prepared,
        on_progress: Callable[[Progress], None] | None = None,
        within: Callable[[], bool] | None = None,
    ) -> None:
        """If it runs `within` another, that says whether the other has been stopped."""
        self.prepared, self._plan = prepared, prepared.plan
        self._on_progress, self._next_progress = on_progress, 0.0
        options = prepared.options
        if prepared.back_end.name == "native" or not self._plan.checked:
            check_prospects(prepared.plan, options.has_limit)
        self._stopwatch = Stopwatch(prepared.seconds)
        self._remarks: list[str] = []
        means = Means(options.threads, options.client, self._journal(), on_progress is not None)
        self._search = prepared.back_end.search(means)
        self._settler, self._stopper = Settler(prepared.plan), Stopper(options, within)
        self._counts = [0] * (1 + len(prepared.plan.afterwards))
        """The patterns out of the search, and out of each step after it."""
        self._delivered = 0
        self._best: float | None = None

    def _journal(self) -> Journal | None:
        checkpoint, plan = self.prepared.options.checkpoint, self._plan
        if checkpoint is None or self.prepared.sample or plan.query.language.search == "events":
            return None
        if self.prepared.stopped_by:
            # The data is the unfinished result of a nested query, which will be another next time.
            return None
        journal = FileJournal(checkpoint, data_digest(plan), plan.driver.is_loose)
        self._remarks += [f"It went on from {checkpoint.folder}."] * journal.is_resumed
        return journal

    @property
    def stopped_by(self) -> str | None:
        return self._stopper.cause

    @property
    def failure(self) -> SolverError | None:
        return self._stopper.failure

    @property
    def visited(self) -> int:
        return self._search.visited

    @property
    def found(self) -> int:
        """Before the steps that follow the search."""
        return self._counts[0]

    def share_done(self) -> float | None:
        return self._search.share_done()

    def interrupt(self) -> None:
        """Stop soon and keep what was found. Safe to call from a signal handler."""
        self._stopper.interrupt()

    def batches(self, is_slow_to_write: bool = False) -> Generator[Batch]:
        limit = self.prepared.options.limit or math.inf
        with closing(self._found()) as found:
            settled = (self._settler.settle(batch, self._should_stop) for batch in found)
            stream = self._counted(settled, 0)
            for position, step in enumerate(self._plan.afterwards, 1):
                stream = self._counted(self._keep(stream, step), position)
            shown = (each.expression for each in self._plan.query.show)
            if is_slow_to_write or Listing("occurrences") in shown:
                stream = self._while_there_is_time(stream)
            for batch in stream:
                if over := self._delivered + len(batch) > limit:
                    self._stopper.cause = self.stopped_by or "limit"
                    batch = batch.take(np.arange(int(limit) - self._delivered))
                self._delivered += len(batch)
                yield batch
                if over:
                    return

    def gather(self) -> Batch:
        """All the patterns. Closing the stream stops the search if this is interrupted."""
        with closing(self.batches()) as batches:
            held = self._stopper.holding(batches, _COPIES_TO_GATHER)
            return Batch.gather(held, len(self._plan.measures))

    def statistics(self) -> Statistics:
        return self._search.statistics()

    def summary(self) -> Summary:
        plan, prepared = self._plan, self.prepared
        self._stopwatch.lap("search")
        summary = Summary(
            self._delivered,
            self.stopped_by or prepared.stopped_by,
            plan.space.description,
            self._stopwatch.seconds,
            self._search.visited,
            prepared.back_end.name,
            self._optimum(),
            remark=" ".join((str(self.failure or ""), *self._remarks)).strip(),
        )
        if prepared.stopped_by:
            summary = summary.remarking("The nested query did not finish, so patterns are missing.")
        claim = plan.driver.constraint and plan.driver.constraint.claim
        if claim and plan.driver.is_loose and not claim.is_theorem and summary.backend == "native":
            trust = f"This rests on the trusted claim that {claim.name} is loose anti-monotone."
            summary = summary.remarking(trust)
        comparing = (
            step.text for step in plan.afterwards if isinstance(step, Best | Skyline | Extremal)
        )
        is_cut_short = self.stopped_by not in (None, "limit") or prepared.stopped_by
        first = plan.extremal if prepared.stopped_by else None
        return replace(summary, unproved=(first or next(comparing, None)) if is_cut_short else None)

    def emptying_step(self) -> Clause | Significance | None:
        """The filter or test that removed all that the search had found, if one did."""
        steps = zip(self._plan.afterwards, self._counts, self._counts[1:], strict=False)
        emptying = (step for step, before, after in steps if before and not after)
        return next((step for step in emptying if isinstance(step, Clause | Significance)), None)

    def _found(self) -> Generator[Batch]:
        try:
            yield from self._search.batches(self._should_stop)
        except SolverError as failure:
            self._stopper.fail(failure)
        except MemoryError:
            self._stopper.fail(MemoryLimitError("The search outgrew its arrays or the machine."))

    def _while_there_is_time(self, stream: Iterable[Batch]) -> Iterator[Batch]:
        """Writing can take far longer than the search, so it has to stop too."""
        rows = 1 if counted_sets(self._plan.space) else 64
        for batch in (part for whole in stream for part in whole.in_slices(rows)):
            if self._stopper.is_out_of_grace():
                return
            yield batch

    def _note_best(self, step: Best, ranked: Batch) -> Batch:
        values = ranked.measures["value"][:1, list(self._plan.measures).index(step.by)]
        self._best = next((value for value in values.tolist() if not math.isnan(value)), None)
        return ranked

    def _optimum(self) -> Optimum | None:
        step, best = self._plan.ranking and self._plan.ranking.step, self._best
        is_finished = self.stopped_by in (None, "limit")
        # The patterns that an unfinished nested query lacks could change any value.
        if not isinstance(step, Best) or self.prepared.stopped_by or self.emptying_step():
            return None
        if is_finished:
            return None if best is None else Optimum(step.by.text, best, best, True)
        sign, bound = (
            -1 if step.lowest else 1,
            min(highest_possible(self._plan), self.statistics().bound),
        )
        bound = bound if best is None else max(bound, sign * best)
        return Optimum(
            step.by.text, best, sign * bound + 0.0, not self.failure and sign * bound == best
        )

    def _keep(self, stream: Iterable[Batch], step: KeepStep) -> Iterator[Batch]:
        pushed = self._plan.ranking is not None and self._plan.ranking.step is step
        if isinstance(step, Skyline):
            on_front = self._search.raise_front if pushed else None
            return keep_skyline(stream, step, self._plan, self._settler, on_front)
        if isinstance(step, Best):
            on_bar = self._search.raise_bar if pushed else None
            best = keep_best(stream, step, self._plan, self._settler, on_bar)
            return map(partial(self._note_best, step), best) if pushed else best
        if isinstance(step, Extremal):
            comparable = self._comparable(stream)
            return keep_extremal(comparable, step, self._plan, self._stopper.is_out_of_grace)
        if isinstance(step, Significance):
            return self._keep_significant(stream, step)
        return keep_meeting(stream, step, self._plan)

    def _comparable(self, stream: Iterable[Batch]) -> Iterator[Batch]:
        """After a stop, only as many as there is time to compare."""
        batches, count = list(self._stopper.holding(stream, _COPIES_TO_COMPARE)), 0
        for batch in batches:
            if count > _MOST_COMPARED_IN_GRACE and self._should_stop():
                return
            count += len(batch)
            yield batch

    def _keep_significant(self, stream: Iterable[Batch], step: Significance) -> Iterator[Batch]:
        test = SignificanceTest(self._plan, step, self._mine_again, self._should_stop)
        held = self._stopper.holding(stream, _COPIES_TO_COMPARE)
        kept = test.keep(Batch.gather(held, len(self._plan.measures)))
        self._remarks.append(test.remark)
        yield kept

    def _mine_again(self, plan: Plan) -> Batch:
        """On the same back end, and only for as long as this run may last."""
        options = replace(
            self.prepared.options, limit=None, timeout=math.inf, checkpoint=None, client=None
        )
        options = replace(options, jobs=1) if self._search.visited < _WORTH_THREADS else options
        back_end = choose_back_end(plan, self.prepared.back_end.name)
        inner = Execution(Prepared(plan, options, back_end, {}), within=self._should_stop)
        found = inner.gather()
        if inner.failure:
            self._stopper.fail(inner.failure)
        return found

    def _counted(self, stream: Iterable[Batch], position: int) -> Iterator[Batch]:
        for batch in stream:
            self._counts[position] += len(batch)
            yield batch

    def _should_stop(self) -> bool:
        if self._on_progress and time.monotonic() >= self._next_progress:
            self._next_progress = time.monotonic() + _SECONDS_BETWEEN_PROGRESS
            self._on_progress(Progress(self.visited, self.found, self.share_done()))
        return self._stopper.should_stop()
