"""The time of each phase of a run, with loading and compiling kernels shown apart."""

import time
from typing import ClassVar


class Stopwatch:
    kernel_seconds: ClassVar[float] = 0.0
    """All that this process has spent on loading and compiling kernels."""

    def __init__(self, seconds: dict[str, float] | None = None) -> None:
        self.seconds = dict(seconds or {})
        self._mark = time.perf_counter(), Stopwatch.kernel_seconds

    def lap(self, phase: str) -> float:
        """Add the time since the last lap to a phase, and return the phase's total."""
        earlier, self._mark = self._mark, (time.perf_counter(), Stopwatch.kernel_seconds)
        loading = self._mark[1] - earlier[1]
        for name, spent in ((phase, self._mark[0] - earlier[0] - loading), ("kernels", loading)):
            self.seconds[name] = self.seconds.get(name, 0.0) + spent
        return self.seconds[phase]
