"""`per: time`: a whole run for each snapshot, handed on as one search."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from cpmine.backends import BackEnd, PlainSearch
from cpmine.data.timelines import load_timeline
from cpmine.errors import SolverError
from cpmine.execution import Execution
from cpmine.languages.snapshots.space import TimedSpace
from cpmine.options import Options, Prepared
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.plan import Driver
from cpmine.query.expressions import Listing
from cpmine.query.model import Clause, Query
from cpmine.stopwatch import Stopwatch


def prepare_per_time(
    query: Query, data: Any, options: Options, prepare: Callable[[Query, Any, Options], Prepared]
) -> Prepared:
    stopwatch = Stopwatch()
    space = TimedSpace(query.language, timeline := load_timeline(query, data))
    stopwatch.lap("read")
    # One pattern past the limit shows that the result is partial.
    own_options = replace(options, limit=options.limit and options.limit + 1)

    def prepare_at(time: int) -> Prepared:
        return prepare(query, timeline.snapshot(time), own_options)

    sizes = np.bincount(timeline.places[2], minlength=len(timeline.times))
    sample = prepare_at(busiest := int((sizes + timeline.present.any(axis=1)).argmax()))
    sample.plan.space.description += f", at time {timeline.times[busiest]}, of {space.description}"
    show = Clause("time", query.data.file.place, Listing("time")), *query.show
    plan = replace(
        sample.plan,
        query=replace(query, language=space.language, show=show),
        space=space,
        constraints=[],
        measures={c: each for c, each in sample.plan.measures.items() if c in query.show},
        extremal=None,
        ranking=None,
        afterwards=(),
        driver=Driver(),
    )
    search = _PerTimeSearch(space, prepare_at, len(plan.measures))
    back_end = BackEnd(sample.back_end.name, sample.back_end.reason, lambda jobs: search)
    stopwatch.lap("plan")
    return Prepared(plan, options, back_end, stopwatch.seconds, sample=sample)


class _PerTimeSearch(PlainSearch):
    def __init__(
        self, space: TimedSpace, prepare_at: Callable[[int], Prepared], shown: int
    ) -> None:
        super().__init__()
        self._space, self._prepare_at, self._shown = space, prepare_at, shown

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        for time, present in enumerate(self._space.timeline.present):
            if present.any() and not should_stop():
                yield from self._mine(time, should_stop)
            if should_stop():
                return
            self._space.finished = time + 1

    def _mine(self, time: int, should_stop: Callable[[], bool]) -> Iterator[Batch]:
        def on_progress(before: int, visited: int, found: int) -> None:
            self.visited = before + visited
            if should_stop():
                execution.interrupt()

        prepared, before = self._prepare_at(time), self.visited
        execution = Execution(prepared, partial(on_progress, before))
        compares = not all(isinstance(step, Clause) for step in prepared.plan.afterwards)
        with closing(execution.batches()) as batches:
            for batch in filter(None, batches):
                # What `keep` leaves of an unfinished snapshot may be wrong.
                if not compares or execution.stopped_by in (None, "limit"):
                    self._space.spaces[time] = prepared.plan.space
                    yield self._at(time, batch)
        self.visited = before + (summary := execution.summary()).visited
        if summary.stopped_by == "error":
            raise SolverError(summary.remark)

    def _at(self, time: int, batch: Batch) -> Batch:
        entries = np.insert(batch.codes.items, batch.codes.starts[:-1], time)
        return replace(
            batch,
            codes=Ragged.of_lengths(batch.codes.lengths + 1, entries),
            measures=batch.measures[:, : self._shown],
            unsure=np.zeros(len(batch), bool),
            position=(time, *batch.position),
        )
