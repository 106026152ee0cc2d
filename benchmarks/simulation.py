"""The real cluster scheduler on a clock of its own, with slices that really run, one at a time."""

import heapq
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from benchmarks.sets import Query
from cpmine.backends import Means
from cpmine.backends.native.cluster import ClusterScheduler, Slice
from cpmine.backends.native.search import NativeSearch
from cpmine.backends.native.slices import SliceRunner
from cpmine.backends.native.tasks import Report
from cpmine.backends.native.worker import Demands
from cpmine.options import Options
from cpmine.parsing.load import load_query
from cpmine.patterns.packing import unpack
from cpmine.preparation import prepare

# What a slice costs besides its own time: each way, and in the client, which does one at a time.
_TRAVEL_SECONDS, _CLIENT_SECONDS = 0.0025, 0.001


class _SimulatedCluster:
    def __init__(self, search: NativeSearch[Any], workers: int, stretch: int) -> None:
        self._runners = {str(number): SliceRunner(search.new_worker) for number in range(workers)}
        self._clock, self.slices = 0.0, 0
        self._stretch, self._free_at = stretch, dict.fromkeys(self._runners, 0.0)
        self._ends: list[tuple[float, str, Report[Any]]] = []

    def now(self) -> float:
        return self._clock

    def threads(self) -> Mapping[str, int]:
        return dict.fromkeys(self._runners, 1)

    def submit(self, work: Slice, address: str) -> None:
        started = time.perf_counter()
        report = self._runners[address].run(replace(work, seconds=work.seconds / self._stretch))
        took = (time.perf_counter() - started) * self._stretch
        self._clock, self.slices = self._clock + _CLIENT_SECONDS, self.slices + 1
        self._free_at[address] = max(self._free_at[address], self._clock + _TRAVEL_SECONDS) + took
        end = self._free_at[address] + _TRAVEL_SECONDS
        heapq.heappush(self._ends, (end, work.name, report))

    def finished(self) -> list[tuple[str, Report[Any] | None]]:
        self._clock = max(self._clock, self._ends[0][0])
        done: list[tuple[str, Report[Any] | None]] = []
        while self._ends and self._ends[0][0] <= self._clock:
            done.append(heapq.heappop(self._ends)[1:])
        return done


def simulate(query: Query, workers: int, stretch: int) -> tuple[int, float, int]:
    """The patterns, the seconds and the slices, if all work took `stretch` times as long."""
    prepared = prepare(load_query(query), None, Options("native"))
    search, floor = prepared.back_end.search(Means()), prepared.plan.limits.floor
    assert isinstance(search, NativeSearch)
    cluster = _SimulatedCluster(search, workers, stretch)
    scheduler = ClusterScheduler(cluster, search.first_tasks(floor), lambda: Demands(floor))
    patterns = sum(
        len(unpack(cast(bytes, batch)))
        for each in scheduler.reports(lambda: False)
        for batch in each.batches
    )
    return patterns, cluster.now(), cluster.slices
