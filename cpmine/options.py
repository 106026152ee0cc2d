"""How to run a query, and what is ready once it has been planned."""

import math
import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from cpmine.backends import BackEnd
from cpmine.checkpoints import Checkpoint
from cpmine.errors import CpmineError

if TYPE_CHECKING:
    from cpmine.planning.plan import Plan

MOST_JOBS = 1024


@dataclass(frozen=True)
class Options:
    backend: str = "auto"
    jobs: int | None = None
    limit: int | None = None
    timeout: float | None = None
    push: bool = True
    memory: int | None = None
    """In bytes."""
    checkpoint: Checkpoint | None = None
    client: Any = None
    """Of a Dask cluster."""

    def __post_init__(self) -> None:
        for name, most in (("jobs", MOST_JOBS), ("limit", math.inf)):
            value = getattr(self, name)
            if value is not None and not (hasattr(value, "__index__") and 1 <= value <= most):
                upper = "or more" if math.isinf(most) else f"to {most}"
                raise CpmineError(f"{name} must be a whole number from 1 {upper}, not {value!r}.")
        if self.timeout is not None and not (
            isinstance(self.timeout, int | float) and self.timeout > 0
        ):
            raise CpmineError(f"timeout must be a number of seconds above 0, not {self.timeout!r}.")

    def for_a_part(self, name: str, **changes: Any) -> Options:
        """For a nested query or a snapshot."""
        return replace(self, checkpoint=self.checkpoint and self.checkpoint.part(name), **changes)

    @property
    def has_limit(self) -> bool:
        return bool(self.limit or self.timeout or self.memory)

    @property
    def threads(self) -> int:
        if hasattr(os, "sched_getaffinity"):
            return self.jobs or len(os.sched_getaffinity(0))
        return self.jobs or os.cpu_count() or 1


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    options: Options
    back_end: BackEnd
    seconds: dict[str, float]
    stopped_by: str | None = None
    """Set when a nested query did not finish."""
    sample: Prepared | None = None
    """With `per: time`, the busiest snapshot, whose plan stands for those of the others."""
