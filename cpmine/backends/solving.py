"""What the solver back ends share: a solver proposes sets, in a thread that can be stopped."""

import math
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

from cpmine.backends.native.sets.inspector import Inspector
from cpmine.backends.native.sets.setting import Setting
from cpmine.errors import CpmineError, QueryError, SolverError
from cpmine.jit import Array
from cpmine.patterns.batch import Batch
from cpmine.planning.plan import Plan
from cpmine.planning.statistics import Statistics
from cpmine.query.values import Number

_TICK_SECONDS = 0.05
# CP-SAT can be deaf for seconds while it loads a model. Its thread is then left to end alone.
_PATIENCE_SECONDS = 0.3


class SolverSearch(ABC):
    """The solver waits while its patterns are consumed, so the result never depends on timing."""

    def __init__(self, plan: Plan, setting: Setting) -> None:
        self.plan, self.inspector = plan, Inspector(plan, setting)
        self.visited = 0
        self.is_stopped = False
        self._failure: BaseException | None = None
        self._handed: queue.Queue[Batch | None] = queue.Queue()
        self._next_hand_over = 0.0
        self._is_abandoned, self._handing = False, threading.Lock()

    @abstractmethod
    def solve(self) -> None:
        """Propose each set that may matter, once. This runs in the solver's thread."""

    def stop(self) -> None:
        """For any thread, and safe to repeat."""
        self.is_stopped = True

    def fail(self, failure: BaseException) -> None:
        """For callbacks, since an exception that enters a solver can crash the process."""
        self._failure = self._failure or failure
        self.stop()

    def propose(self, choices: Sequence[int]) -> None:
        self.visited += 1
        self.inspector.inspect(choices)
        is_due = self.plan.ranking or time.monotonic() > self._next_hand_over
        if is_due or self.inspector.is_full:
            self._flush()

    def hand_over(self, batch: Batch) -> None:
        with self._handing:
            if self._is_abandoned:
                return
            self._handed.put(replace(batch, position=(self.visited,)))
        self._handed.join()
        self._next_hand_over = time.monotonic() + _TICK_SECONDS

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        thread, last_wait = threading.Thread(target=self._work), math.inf
        try:
            thread.start()
            while thread.is_alive() and time.monotonic() < last_wait:
                if should_stop():
                    self.stop()
                    last_wait = min(last_wait, time.monotonic() + _PATIENCE_SECONDS)
                try:
                    batch = self._handed.get(timeout=_TICK_SECONDS)
                except queue.Empty:
                    continue
                if batch is None:
                    break
                yield batch
                self._handed.task_done()
        finally:
            self._abandon(thread, min(last_wait, time.monotonic() + _PATIENCE_SECONDS))
        if isinstance(failure := self._failure, QueryError):
            raise failure
        if failure:
            cause = str(failure) if isinstance(failure, CpmineError) else repr(failure)
            raise SolverError(cause) from failure

    def share_done(self) -> float | None:
        return None

    def raise_bar(self, bar: Number, code: Array | None) -> None:  # noqa: B027
        """Of no use to a solver that keeps its own account of the best patterns."""

    def raise_front(self, points: Array) -> None:  # noqa: B027
        """As `raise_bar`."""

    def statistics(self) -> Statistics:
        checks = self.inspector.program.checks
        return Statistics(self.visited, 0, checks["met"].tolist(), checks["pruned"].tolist())

    def _abandon(self, thread: threading.Thread, last_wait: float) -> None:
        with self._handing:
            self._is_abandoned = True
            while self._handed.unfinished_tasks:
                self._handed.task_done()
        (stopping := threading.Thread(target=self._stop_for_good, args=[thread])).start()
        stopping.join(max(0.0, last_wait - time.monotonic()))

    def _stop_for_good(self, thread: threading.Thread) -> None:
        while thread.is_alive():
            self.stop()
            thread.join(_TICK_SECONDS / 10)

    def _flush(self) -> None:
        if batch := self.inspector.take_batch():
            self.hand_over(batch)

    def _work(self) -> None:
        try:
            try:
                self.solve()
            finally:
                self._flush()
        except BaseException as failure:
            self.fail(failure)
        self._handed.put(None)
