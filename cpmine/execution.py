"""Running a plan: search, settle, keep, and stop when told to."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from cpmine.backends.choice import choose_back_end
from cpmine.errors import SolverError, UndecidedError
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
from cpmine.stopwatch import Stopwatch

_GRACE_SECONDS = 1.0
# Starting threads costs more than they save on a search that visits fewer patterns.
_WORTH_THREADS = 5000


def _now() -> float:
    """A clock that stands still while kernels compile."""
    return time.monotonic() - Stopwatch.kernel_seconds


class Execution:
    def __init__(
        self, prepared: Prepared, on_progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.prepared, self._plan, self._on_progress = prepared, prepared.plan, on_progress
        options = prepared.options
        if prepared.back_end.name == "native" or not self._plan.checked:
            check_prospects(prepared.plan, bool(options.limit or options.timeout))
        self._stopwatch = Stopwatch(prepared.seconds)
        self._search = prepared.back_end.search(options.threads)
        self._deadline, self._end_of_grace = _now() + (options.timeout or math.inf), math.inf
        self._settler = Settler(prepared.plan)
        self._interrupted = False
        self._counts = [0] * (1 + len(prepared.plan.afterwards))
        """The patterns out of the search, and out of each step after it."""
        self._delivered = 0
        self._best: float | None = None
        self._failure, self._remarks = "", list[str]()
        self.stopped_by: str | None = None

    def interrupt(self) -> None:
        """Stop soon and keep what was found. Safe to call from a signal handler."""
        self._interrupted = True

    def batches(self) -> Generator[Batch]:
        limit = self.prepared.options.limit or math.inf
        with closing(self._found()) as found:
            settled = (self._settler.settle(batch, self._should_stop) for batch in found)
            stream = self._counted(settled, 0)
            for position, step in enumerate(self._plan.afterwards, 1):
                stream = self._counted(self._keep(stream, step), position)
            if any(each.expression == Listing("occurrences") for each in self._plan.query.show):
                stream = self._while_there_is_time(stream)
            for batch in stream:
                if over := self._delivered + len(batch) > limit:
                    self.stopped_by = self.stopped_by or "limit"
                    batch = batch.take(np.arange(int(limit) - self._delivered))
                self._delivered += len(batch)
                yield batch
                if over:
                    return

    def gather(self) -> Batch:
        """All the patterns. Closing the stream stops the search if this is interrupted."""
        with closing(self.batches()) as batches:
            return Batch.gather(batches, len(self._plan.measures))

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
            remark=" ".join((self._failure, *self._remarks)).strip(),
        )
        if prepared.stopped_by:
            summary = summary.remarking("The nested query did not finish, so patterns are missing.")
        claim = plan.driver.constraint and plan.driver.constraint.claim
        if claim and plan.driver.is_loose and not claim.is_theorem and summary.backend == "native":
            trust = f"This rests on the trusted claim that {claim.name} is loose anti-monotone."
            summary = summary.remarking(trust)
        comparing = [step.text for step in plan.afterwards if not isinstance(step, Clause)]
        if comparing and self.stopped_by not in (None, "limit"):
            remark = f"`{comparing[0]}` was judged only among the patterns found by then."
            summary = summary.remarking(remark)
        return summary

    def emptying_step(self) -> Clause | Significance | None:
        """The filter or test that removed all that the search had found, if one did."""
        steps = zip(self._plan.afterwards, self._counts, self._counts[1:], strict=False)
        emptying = (step for step, before, after in steps if before and not after)
        return next((step for step in emptying if isinstance(step, Clause | Significance)), None)

    def _found(self) -> Generator[Batch]:
        try:
            yield from self._search.batches(self._should_stop)
        except SolverError as failure:
            cause = "undecided" if isinstance(failure, UndecidedError) else "error"
            self.stopped_by, self._failure = self.stopped_by or cause, str(failure)

    def _while_there_is_time(self, stream: Iterable[Batch]) -> Iterator[Batch]:
        """Listing occurrences can take far longer than the search, so it has to stop too."""
        rows = 1 if counted_sets(self._plan.space) else 64
        for batch in (part for whole in stream for part in whole.in_slices(rows)):
            if self._is_out_of_grace():
                return
            yield batch

    def _is_out_of_grace(self) -> bool:
        """What follows the search may go on for a moment after that has been stopped."""
        if self._should_stop():
            self._end_of_grace = min(self._end_of_grace, _now() + _GRACE_SECONDS)
        return _now() > self._end_of_grace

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
            step.by.text, best, sign * bound + 0.0, not self._failure and sign * bound == best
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
            return keep_extremal(stream, step, self._plan, self._is_out_of_grace)
        if isinstance(step, Significance):
            return self._keep_significant(stream, step)
        return keep_meeting(stream, step, self._plan)

    def _keep_significant(self, stream: Iterable[Batch], step: Significance) -> Iterator[Batch]:
        from cpmine.significance.testing import SignificanceTest

        test = SignificanceTest(self._plan, step, self._mine_again, self._should_stop)
        kept = test.keep(Batch.gather(stream, len(self._plan.measures)))
        self._remarks.append(test.remark)
        yield kept

    def _mine_again(self, plan: Plan) -> Batch:
        """On the same back end, and only for as long as this run may last."""
        options = replace(self.prepared.options, limit=None, timeout=math.inf)
        options = replace(options, jobs=1) if self._search.visited < _WORTH_THREADS else options
        back_end = choose_back_end(plan, self.prepared.back_end.name)
        inner = Execution(Prepared(plan, options, back_end, {}))
        inner._on_progress = lambda *_: inner.interrupt() if self._should_stop() else None
        found = inner.gather()
        if inner._failure:
            self.stopped_by, self._failure = inner.stopped_by, inner._failure
        return found

    def _counted(self, stream: Iterable[Batch], position: int) -> Iterator[Batch]:
        for batch in stream:
            self._counts[position] += len(batch)
            yield batch

    def _should_stop(self) -> bool:
        if self._on_progress:
            self._on_progress(self._search.visited, self._counts[0])
        if self._interrupted or _now() > self._deadline:
            self.stopped_by = "interrupt" if self._interrupted else "timeout"
        return self.stopped_by is not None
