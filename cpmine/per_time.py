"""`per: time`: a run for each snapshot, handed on as one search."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from cpmine.backends import BackEnd, Means, PlainSearch
from cpmine.data.attributes import attributes_of_snapshots
from cpmine.data.coded import Integers
from cpmine.data.timeline_sources import load_timeline
from cpmine.execution import Execution
from cpmine.languages.snapshots.space import TimedSpace
from cpmine.options import Options, Prepared
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.plan import Driver
from cpmine.planning.prospects import check_prospects
from cpmine.query.expressions import Aggregate, Claim, Constant, Listing
from cpmine.query.model import Best, Clause, Query, Significance, Skyline
from cpmine.stopwatch import Stopwatch

# Planning a search takes as long as mining about this many edges, so small snapshots share one.
_MOST_EDGES_TOGETHER, _MOST_VERTICES_TOGETHER = 1000, 20_000


class Snapshots:
    def __init__(self, query: Query, data: Any) -> None:
        self.timeline = load_timeline(query, data)
        notes: tuple[str, ...] = ()
        if "attributes" in query.language.data_keys:
            attributes, notes = attributes_of_snapshots(self.timeline, query.data.attributes)
            query = replace(query, data=replace(query.data, attributes=attributes))
        self.query, self.space = query, TimedSpace(query.language, self.timeline, notes)
        self.edge_counts = np.bincount(self.timeline.places[2], minlength=len(self.timeline.times))


def prepare_per_time(
    query: Query, data: Any, options: Options, prepare: Callable[[Query, Any, Options], Prepared]
) -> Prepared:
    stopwatch = Stopwatch()
    snapshots = Snapshots(query, data)
    query, space, timeline = snapshots.query, snapshots.space, snapshots.timeline
    stopwatch.lap("read")
    # One pattern past the limit shows that the result is partial.
    limit = options.limit and options.limit + 1
    # The whole run keeps the time, and judges its prospects once.
    changes = {"limit": limit, "timeout": math.inf}

    def prepare_at(time: int, count: int) -> Prepared:
        return prepare(
            query, timeline.snapshot(time, count), options.for_a_part(f"{time}+{count}", **changes)
        )

    busiest = int((snapshots.edge_counts + timeline.present.any(axis=1)).argmax())
    sample = prepare_at(busiest, 1)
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

    def search(means: Means) -> _PerTimeSearch:
        if sample.back_end.name == "native" or not sample.plan.checked:
            check_prospects(sample.plan, options.has_limit)
        # A limit is to be met with the earliest snapshots.
        joins = not options.limit and _may_share_a_search(sample)
        return _PerTimeSearch(snapshots, prepare_at, len(plan.measures), joins)

    back_end = BackEnd(sample.back_end.name, sample.back_end.reason, search)
    stopwatch.lap("plan")
    return Prepared(plan, options, back_end, stopwatch.seconds, sample=sample)


def _may_share_a_search(prepared: Prepared) -> bool:
    """Whether the search keeps to connected sets, and the rest of the graph has no say in one."""
    plan, query = prepared.plan, prepared.plan.query
    looks_around = (
        part == Listing("dataset")
        or (isinstance(part, Aggregate) and part.element.set_name == "dataset")
        or (
            isinstance(part, Constant)
            and isinstance(part.value, Claim)
            and not part.value.is_theorem
        )
        for part in query.parts()
    )
    ranks = any(isinstance(step, Best | Skyline | Significance) for step in query.keep)
    is_native = prepared.back_end.name == "native" and not query.data.attributes.topology
    grows_along_edges = plan.driver.radius is not None
    return grows_along_edges and is_native and not ranks and not any(looks_around)


class _PerTimeSearch(PlainSearch):
    def __init__(
        self,
        snapshots: Snapshots,
        prepare_at: Callable[[int, int], Prepared],
        shown: int,
        joins: bool,
    ) -> None:
        super().__init__()
        self._space, self._prepare_at, self._shown = snapshots.space, prepare_at, shown
        self._present, self._joins = snapshots.timeline.present, joins
        self._edges_before = np.append(0, np.cumsum(snapshots.edge_counts))

    def share_done(self) -> float:
        return float(self._edges_before[self._space.finished] / max(1, self._edges_before[-1]))

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        while (time := self._space.finished) < len(self._present) and not should_stop():
            count = self._how_many_from(time)
            if self._present[time : time + count].any():
                prepared = self._prepare_at(time, count)
                if count > 1 and not _may_share_a_search(prepared):
                    self._joins = False
                    continue
                yield from self._mine(prepared, time, count, should_stop)
            if not should_stop():
                self._space.finished += count

    def _how_many_from(self, time: int) -> int:
        most = self._edges_before[time] + _MOST_EDGES_TOGETHER
        count = int(np.searchsorted(self._edges_before, most, side="right")) - 1 - time
        return max(1, min(count, _MOST_VERTICES_TOGETHER // self._present.shape[1]) * self._joins)

    def _mine(
        self, prepared: Prepared, first: int, count: int, should_stop: Callable[[], bool]
    ) -> Iterator[Batch]:
        def is_stopped() -> bool:
            self.visited = before + execution.visited
            return should_stop()

        execution, before = Execution(prepared, within=is_stopped), self.visited
        compares = not all(isinstance(step, Clause) for step in prepared.plan.afterwards)
        offsets, vertices = np.nonzero(self._present[first : first + count])
        with closing(execution.batches()) as batches:
            found = batches if count == 1 else [Batch.gather(batches, len(prepared.plan.measures))]
            for batch in filter(None, found):
                # What `keep` leaves of an unfinished snapshot may be wrong.
                if not compares or execution.stopped_by in (None, "limit"):
                    leaders = batch.codes.items[batch.codes.starts[:-1]] * (count > 1)
                    times = first + offsets[leaders]
                    for time in np.unique(times).tolist():
                        self._space.spaces[time], self._space.vertices[time] = (
                            prepared.plan.space,
                            vertices,
                        )
                    yield self._at(times, batch).take(np.argsort(times, kind="stable"))
        self.visited = before + execution.visited
        if execution.failure:
            raise execution.failure

    def _at(self, times: Integers, batch: Batch) -> Batch:
        entries = np.insert(batch.codes.items, batch.codes.starts[:-1], times)
        return replace(
            batch,
            codes=Ragged.of_lengths(batch.codes.lengths + 1, entries),
            measures=batch.measures[:, : self._shown],
            unsure=np.zeros(len(batch), bool),
            position=(int(times.min()), *batch.position),
        )
