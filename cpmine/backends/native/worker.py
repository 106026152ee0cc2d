"""One thread's share of a search: what is the same for every language."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from cpmine.backends.native.control import RUNNING, STOPPED
from cpmine.backends.native.output import Output, new_output, take_batch
from cpmine.backends.native.tasks import Pass, Report
from cpmine.jit import Array
from cpmine.patterns.batch import Batch
from cpmine.planning.compiler import interval_of
from cpmine.planning.plan import Plan
from cpmine.planning.program import MOST_FRONT_POINTS
from cpmine.query.model import Best
from cpmine.query.values import Number

# Entries of the arrays that grow are numbered with 32 bits.
_LONGEST_ARRAY = 1 << 30


@dataclass(frozen=True)
class Demands:
    """What a pattern must reach at present. It only ever gets stricter within a pass."""

    floor: int = 0
    ceiling: int = 1 << 62
    bar: Number | None = None
    bar_code: Array | None = None
    front: Array | None = None


def longer(length: int) -> int:
    if length >= _LONGEST_ARRAY:
        raise MemoryError
    return min(4 * length, _LONGEST_ARRAY)


class Worker[Task](ABC):
    """`pause`, `stop` and `demands` are for any thread; the rest only for the worker's own."""

    control: Array
    output: Output
    copies = True
    """Whether its batches outlast the next `advance`."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.program = plan, plan.program.for_one_thread()
        self.demands = Demands()
        self._stopped = False
        self._position: tuple[int, ...] = ()
        self._counted: Array = 0
        self.put_off: list[Pass] = []
        """Patterns that were too hard for now, each with the pass in which it was met."""
        self.undecided: list[str] = []

    @property
    @abstractmethod
    def levels(self) -> Array:
        """By depth, records with `next_child` and `end_child`."""

    @abstractmethod
    def waiting_children(self, depth: int) -> tuple[Array, Array]:
        """Those that a level will visit, as values of `next_child`, and their supports."""

    @abstractmethod
    def remaining(self) -> list[Task]:
        """What is left of the task, between two calls of `advance`."""

    @abstractmethod
    def start(self, task: Task) -> None: ...

    @abstractmethod
    def split(self) -> Task | None:
        """Give away the last part of the current task."""

    @abstractmethod
    def run_kernel(self) -> bool:
        """Is the task done?"""

    @abstractmethod
    def position(self) -> tuple[int, ...]:
        """How far the search is, in a form that sorts as a single thread would get there."""

    @abstractmethod
    def make_room(self, status: int) -> list[Task]:
        """Enlarge the array that is full, and return what is left of the task to start again."""

    def load_kernel(self) -> None:
        self.control["status"] = STOPPED
        self.run_kernel()

    def advance(self) -> list[Task] | None:
        """Search for a while. When the task ends, return the parts of it to run again."""
        self.apply(self.demands)
        self.control["pause"], self._position = False, self.position()
        done = self._stopped or self.run_kernel()
        status = int(self.control["status"][0])
        if done or status == STOPPED:
            return []
        return None if status == RUNNING else self.make_room(status)

    def report(self, again: list[Task] | None, parts: int, lists_rest: bool) -> Report[Task]:
        """After `advance` has returned `again`. Of a task that goes on, give away some `parts`."""
        if is_over := again is not None:
            given = again or []
        else:
            given = [part for _ in range(parts) if (part := self.split())]
        checks, control = self.program.checks, self.control[0]
        counts = np.concatenate(
            ((control["visited"], control["redundant"]), checks["met"], checks["pruned"])
        )
        batches, left = (
            list[Batch | bytes](filter(None, [self.take_batch()])),
            self.remaining() if lists_rest and not is_over else [],
        )
        report = Report(
            batches, counts - self._counted, given, left, is_over, self.put_off, self.undecided
        )
        self._counted, self.put_off, self.undecided = counts, [], []
        return report

    def room_to_grow(self, depth: int) -> int:
        """A rough measure, besides its support, of how large a level's descendants may get."""
        return 0

    @property
    def has_arrived(self) -> bool:
        """Whether it has gone down the path of its task."""
        return True

    def take_batch(self) -> Batch | None:
        return take_batch(self.output, self._position, self.copies) if self.output.rows[0] else None

    def pause(self) -> None:
        self.control["pause"] = True

    def stop(self) -> None:
        self._stopped = True
        self.control["status"] = STOPPED

    def apply(self, demands: Demands) -> None:
        self.control["floor"], self.control["ceiling"] = demands.floor, demands.ceiling
        if self.plan.ranking and demands.bar is not None:
            self.program.registers[self.plan.ranking.bar] = interval_of(demands.bar)
            self.program.goal["has_bar"] = True
        if demands.front is not None:
            points = demands.front[:: len(demands.front) // MOST_FRONT_POINTS + 1]
            self.program.front[: points.size] = points.ravel()
            self.program.goal["front_size"] = len(points)

    def new_output(self, patterns: int, longest_code: int, largest_cover: int) -> Output:
        if ranking := self.plan.ranking:
            # Short batches let the bar rise early.
            patterns = min(
                patterns, max(256, ranking.step.count if isinstance(ranking.step, Best) else 0)
            )
        return new_output(patterns, len(self.plan.measures), longest_code, largest_cover)
