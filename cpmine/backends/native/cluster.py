"""A search on many machines, in slices of time.

A slice takes tasks and returns its patterns together with all that is left of them. So one that
is lost can be run again anywhere, and nothing is lost or repeated.
"""

from collections import Counter, deque
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol
from uuid import uuid4

from cpmine.backends.native.tasks import Report
from cpmine.backends.native.worker import Demands

# A slice is short while machines wait for work, and long enough otherwise to hide its round trip.
# The client takes them one at a time, so the shortest is for each one that is out.
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.002, 0.5
# One runs while the other travels.
_SLICES_A_THREAD = 2
# Most parts turn out tiny, and a machine that lacks one waits for the end of another's slice.
_SPARE_TASKS = 24
_MOST_PARTS = 8


@dataclass(frozen=True)
class Slice:
    tasks: list[Any]
    demands: Demands
    seconds: float
    parts: int
    """How many pieces to give away at its end."""
    name: str
    follows: str | None
    """A bookmark, from which the machine that left the tasks can go on without starting afresh."""


class Cluster(Protocol):
    def now(self) -> float: ...

    def threads(self) -> Mapping[str, int]:
        """Of each machine, by its address."""

    def submit(self, work: Slice, address: str) -> None: ...

    def finished(self) -> list[tuple[str, Report[Any] | None]]:
        """After a short wait: names of slices, with their reports. One that is lost has None."""


class ClusterScheduler[Task]:
    def __init__(
        self, cluster: Cluster, tasks: Sequence[Task], demands: Callable[[], Demands]
    ) -> None:
        self._cluster, self._waiting, self._demands = cluster, deque(tasks), demands
        self._running: dict[str, tuple[Slice, str]] = {}
        self._taken = Counter[str]()
        """How many of those each machine has."""
        self._started = cluster.now()
        self.is_stopped = False

    def open_tasks(self) -> list[Task]:
        return [
            *(task for work, _ in self._running.values() for task in work.tasks),
            *self._waiting,
        ]

    def reports(self, should_stop: Callable[[], bool]) -> Generator[Report[Task]]:
        self._hand_out([])
        while (self._running or self._waiting) and not should_stop():
            reports, going_on = [], []
            for name, report in self._cluster.finished():
                work, address = self._running.pop(name)
                self._taken[address] -= 1
                self._waiting.extend(work.tasks if report is None else report.given)
                reports += [report] if report else []
                going_on += [(address, report)] if report and report.left else []
            # The machines get their next slices before the patterns of these are written.
            self._hand_out(going_on)
            if reports:
                yield merged(reports)

    def _hand_out(self, going_on: Sequence[tuple[str, Report[Task]]]) -> None:
        threads = self._cluster.threads()
        all_threads, taken = sum(threads.values()), self._taken
        taken.update(address for address, _ in going_on)
        next_slices = [(address, each.left, each.bookmark) for address, each in going_on]
        for depth in range(1, _SLICES_A_THREAD + 1):
            free = Counter({address: depth * count for address, count in threads.items()}) - taken
            for address in free.elements():
                if self._waiting:
                    count = max(1, len(self._waiting) // (2 * all_threads))
                    tasks = [self._waiting.popleft() for _ in range(count)]
                    next_slices.append((address, tasks, None))
                    taken[address] += 1
        if next_slices:
            seconds, parts = self._shape_of_slices(threads)
            for address, tasks, follows in next_slices:
                work = Slice(tasks, self._demands(), seconds, parts, uuid4().hex, follows)
                self._running[work.name] = work, address
                self._cluster.submit(work, address)

    def _shape_of_slices(self, threads: Mapping[str, int]) -> tuple[float, int]:
        """How long they last, and how many parts each gives away."""
        busy = self._taken.total()
        lacking = (
            _SLICES_A_THREAD * sum(threads.values()) + _SPARE_TASKS - busy - len(self._waiting)
        )
        some_idle = bool(Counter(threads) - self._taken)
        seconds = (self._cluster.now() - self._started) / (40 if some_idle else 8)
        seconds = min(_LONGEST_SECONDS, max(_SHORTEST_SECONDS * busy, seconds))
        return seconds, min(_MOST_PARTS, max(0, -(-lacking // busy)))


def merged[Task](reports: Sequence[Report[Task]]) -> Report[Task]:
    """With what the last has left."""
    return replace(
        reports[-1],
        batches=[batch for each in reports for batch in each.batches],
        counts=sum(each.counts for each in reports),
        given=[task for each in reports for task in each.given],
        put_off=[task for each in reports for task in each.put_off],
        undecided=[text for each in reports for text in each.undecided],
    )
