"""A threshold that gives a useful number of patterns soon."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from cpmine.backends.choice import choose_back_end
from cpmine.errors import counted
from cpmine.execution import Execution
from cpmine.languages.space import Space
from cpmine.options import Options, Prepared
from cpmine.planning.planner import make_plan
from cpmine.preparation import prepare
from cpmine.query.model import Query
from cpmine.stopwatch import Stopwatch

_ENOUGH, _TOO_MANY = 50, 2000
_TRIAL = Options("native", limit=_TOO_MANY, timeout=2.0)
_SECONDS_IN_ALL = 12.0


class Trial(NamedTuple):
    threshold: int
    patterns: int
    is_finished: bool

    @property
    def outcome(self) -> str:
        found = f"gives {counted(self.patterns, 'pattern')}"
        return found if self.is_finished else "is too low to finish soon"


def tune(query_at: Callable[[int], Query], space: Space | None, highest: int) -> Trial:
    """Lower the threshold until there are enough patterns, and bisect once there are too many."""
    best, too_low, threshold = None, 0, highest
    deadline = time.monotonic() - Stopwatch.kernel_seconds + _SECONDS_IN_ALL
    while threshold > too_low:
        trial = Trial(threshold, *_count(query_at(threshold), space))
        if trial.is_finished or best is None:
            best = trial
        too_low = too_low if trial.is_finished else threshold
        if best.patterns >= _ENOUGH or time.monotonic() - Stopwatch.kernel_seconds > deadline:
            break
        lower = max(math.floor(best.threshold * (0.75 if best.patterns else 0.5)), min(2, highest))
        threshold = min(best.threshold - 1, (best.threshold + too_low) // 2 if too_low else lower)
        threshold *= threshold >= min(2, highest)
    assert best is not None
    return best


def _count(query: Query, space: Space | None) -> tuple[int, bool]:
    if space is None:
        prepared = prepare(query, None, _TRIAL)
    else:
        plan = make_plan(query, space)
        prepared = Prepared(plan, _TRIAL, choose_back_end(plan, "native"), {})
    execution = Execution(prepared)
    return sum(map(len, execution.batches())), execution.stopped_by is None
