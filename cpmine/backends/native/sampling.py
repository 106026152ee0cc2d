"""How large a search is, from a sample of its tree.

The search runs one pattern at a time, and skips children at random. A child that is kept with
chance p stands for 1 / p like it, so each round is an unbiased estimate (Knuth). Children are
sorted into strata that tend to have subtrees alike, and each stratum gets about the same number
of visits (Chen).
"""

import math
import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from cpmine.backends.native.control import RUNNING, STOPPED
from cpmine.backends.native.worker import Demands, Worker
from cpmine.errors import CpmineError
from cpmine.planning.plan import Plan

Stratum = tuple[int, int, int, int]

_SUPPORT_STEPS, _SIBLING_STEPS, _ROOM_STEPS = 2, 2, 3
"""Strata for each doubling."""
WIDEST_SPREAD = 2.0
"""Samples agree if they are within this factor."""
# Below this support, a few large graphs that are alike can hold most of the patterns unseen.
_LEAST_SAFE_SUPPORT_OF_SUBGRAPHS = 10


def may_mislead(plan: Plan) -> bool:
    is_rare = plan.limits.floor < _LEAST_SAFE_SUPPORT_OF_SUBGRAPHS
    return is_rare and plan.query.language.search == "subgraphs"


@dataclass
class Round:
    visits: float
    """What each stratum was meant to get."""
    patterns: float = 0
    visited: float = 0
    seconds: float = 0
    is_exact: bool = True
    sizes: dict[Stratum, float] = field(default_factory=lambda: defaultdict(float))


class Sampler:
    def __init__(self, worker: Worker[Any], demands: Demands, seed: int = 0) -> None:
        self._worker, self._random = worker, random.Random(seed)
        worker.demands = demands
        worker.apply(demands)
        self._least_support = max(1, demands.floor)
        self._call_seconds = min(map(self._seconds_of_a_call, range(50)))

    def rounds(self, tasks: Sequence[Any], should_stop: Callable[[], bool]) -> Iterator[Round]:
        """Ever larger ones, until one has skipped nothing."""
        earlier = Round(0.5)
        while not should_stop():
            self._round, self._earlier = Round(1.5 * earlier.visits), earlier.sizes
            if all(self._sample(task, should_stop) for task in tasks):
                yield (earlier := self._round)
                if earlier.is_exact:
                    return

    def rounds_until(self, tasks: Sequence[Any], deadline: float) -> list[Round]:
        """One pattern may take long, so the worker is stopped from outside."""
        (timer := threading.Timer(deadline - time.monotonic(), self._worker.stop)).start()
        try:
            return list(self.rounds(tasks, lambda: time.monotonic() > deadline))
        finally:
            timer.cancel()

    def _seconds_of_a_call(self, _: int) -> float:
        started = time.perf_counter()
        self._worker.load_kernel()
        return time.perf_counter() - started

    def _sample(self, task: Any, should_stop: Callable[[], bool]) -> bool:
        """False if the round cannot be finished."""
        worker, control = self._worker, self._worker.control[0]
        worker.start(task)
        is_done = self._visit(1.0)
        while not is_done and not worker.has_arrived and control["status"] == RUNNING:
            is_done = self._visit(1.0)
        # For each level, the children that it has yet to visit, last first, with their weights.
        chosen = (
            [] if is_done else [self._choose(depth, 1.0) for depth in range(control["depth"] + 1)]
        )
        while chosen and control["status"] == RUNNING and not should_stop():
            level = worker.levels[len(chosen) - 1]
            if not chosen[-1] or chosen[-1][-1][0] >= level["end_child"]:
                level["next_child"] = level["end_child"]
                chosen.pop()
                continue
            level["next_child"], weight = chosen[-1].pop()
            self._visit(weight)
            if control["depth"] == len(chosen):
                chosen.append(self._choose(len(chosen), weight))
        if (status := int(control["status"])) > STOPPED:
            worker.make_room(status)
        return status == RUNNING and not chosen

    def _visit(self, weight: float) -> bool:
        worker, control, own = self._worker, self._worker.control[0], self._round
        control["pause"], control["visited"], started = True, 0, time.perf_counter()
        is_done = worker.run_kernel()
        own.seconds += weight * max(0.0, time.perf_counter() - started - self._call_seconds)
        own.patterns += weight * int(worker.output.rows[0])
        own.visited += weight * int(control["visited"])
        worker.output.rows[0] = 0
        return is_done

    def _choose(self, depth: int, weight: float) -> list[tuple[int, float]]:
        level, own, chosen = self._worker.levels[depth], self._round, []
        if level["next_child"] >= level["end_child"]:
            return []
        children, supports = (each.tolist()[::-1] for each in self._worker.waiting_children(depth))
        room = int(_ROOM_STEPS * math.log2(1 + self._worker.room_to_grow(depth)))
        for later, (child, support) in enumerate(zip(children, supports, strict=True)):
            excess = math.log2(1 + max(0, support - self._least_support) * 8 / self._least_support)
            stratum = (
                depth,
                room,
                math.ceil(_SUPPORT_STEPS * excess),
                int(_SIBLING_STEPS * math.log2(1 + later)),
            )
            own.sizes[stratum] += weight
            chance = own.visits * weight / max(own.sizes[stratum], self._earlier.get(stratum, 0))
            own.is_exact &= chance >= 1
            if self._random.random() < chance:
                chosen.append((child, weight / min(1.0, chance)))
        return chosen


class Gauge:
    """The share of a search that is done. Now and then a thread samples what is left."""

    _WAIT_SECONDS, _SAMPLE_SECONDS, _TIME_BETWEEN = 1.0, 0.15, 20

    def __init__(self, new_worker: Callable[[], Worker[Any]]) -> None:
        self._new_worker = new_worker
        self._worker: Worker[Any] | None = None
        self._thread: threading.Thread | None = None
        self._next_start, self._is_closed = time.monotonic() + self._WAIT_SECONDS, False
        self._total, self._earlier = 0.0, 0.0
        """The total is 0 unless the last two samples agree."""

    def share(
        self, visited: int, open_tasks: Callable[[], list[Any]], demands: Demands
    ) -> float | None:
        if time.monotonic() >= self._next_start and not self._is_closed:
            self._next_start = math.inf
            self._thread = threading.Thread(
                target=self._estimate, args=(visited, open_tasks(), demands)
            )
            self._thread.start()
        # A search that has outrun its estimate has shown that to be worthless.
        return visited / self._total if self._total > visited else None

    def close(self) -> None:
        self._is_closed = True
        if self._worker:
            self._worker.stop()
        if self._thread:
            self._thread.join()

    def _estimate(self, visited: int, tasks: list[Any], demands: Demands) -> None:
        started, rounds = time.monotonic(), list[Round]()

        def should_stop() -> bool:
            return self._is_closed or (
                bool(rounds) and time.monotonic() > started + self._SAMPLE_SECONDS
            )

        # The search will meet whatever fails here, and report it.
        with suppress(CpmineError, MemoryError):
            self._worker = self._worker or self._new_worker()
            for each in Sampler(self._worker, demands, visited).rounds(tasks, should_stop):
                rounds.append(each)
        if rounds and not self._is_closed:
            total = visited + average(rounds, "visited")
            agrees = self._earlier / WIDEST_SPREAD < total < self._earlier * WIDEST_SPREAD
            self._total, self._earlier = (total + self._earlier) / 2 * agrees, total
            rest = self._TIME_BETWEEN if agrees else self._TIME_BETWEEN / 4
            self._next_start = (now := time.monotonic()) + rest * (now - started)


def average(rounds: Sequence[Round], name: str) -> float:
    """Larger rounds count for more."""
    rounds = rounds[-1:] if rounds[-1].is_exact else rounds
    return sum(each.visits * getattr(each, name) for each in rounds) / sum(
        each.visits for each in rounds
    )
