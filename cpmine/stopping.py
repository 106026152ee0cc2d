"""When a run has to stop, and why."""

import math
import time
from collections.abc import Callable, Iterable, Iterator

from cpmine.errors import MemoryLimitError, SolverError
from cpmine.memory import MemoryGuard
from cpmine.options import Options
from cpmine.patterns.batch import Batch
from cpmine.stopwatch import Stopwatch

_GRACE_SECONDS = 0.4


def _now() -> float:
    """A clock that stands still while kernels compile."""
    return time.monotonic() - Stopwatch.kernel_seconds


class Stopper:
    def __init__(self, options: Options, within: Callable[[], bool] | None) -> None:
        """If the run is `within` another, that says whether the other has been stopped."""
        self._within, self._guard, self._reserve = within, MemoryGuard(options.memory), 0
        self._deadline, self._end_of_grace = _now() + (options.timeout or math.inf), math.inf
        self._is_interrupted = False
        self.cause: str | None = None
        self.failure: SolverError | None = None
        """A cause of the run's own, which a run around it has to hear of."""

    def interrupt(self) -> None:
        self._is_interrupted = True

    def fail(self, failure: SolverError) -> None:
        self.cause, self.failure = self.cause or failure.stopped_by, self.failure or failure

    def should_stop(self) -> bool:
        if self._is_interrupted or (self._within and self._within()):
            self.cause = "interrupt"
        elif _now() > self._deadline:
            self.cause = "timeout"
        elif not self.cause and (lack := self._guard.lack(self._reserve)):
            self.fail(MemoryLimitError(lack))
        return self.cause is not None

    def is_out_of_grace(self) -> bool:
        """What follows the search may go on for a moment after that has been stopped."""
        if self.should_stop():
            self._end_of_grace = min(self._end_of_grace, _now() + _GRACE_SECONDS)
        return _now() > self._end_of_grace

    def holding(self, stream: Iterable[Batch], copies: float) -> Iterator[Batch]:
        """Keep room for the copies that will be made once the stream has ended."""
        own = 0
        for batch in stream:
            own += (room := int(copies * batch.size_in_bytes))
            self._reserve += room
            yield batch
        self._reserve -= own
