"""From a query to its plan. Each stage imports what it needs, so a mistake is reported early."""

import math
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from cpmine.backends import choose_back_end
from cpmine.errors import CpmineError
from cpmine.query.model import Query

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

    @property
    def threads(self) -> int:
        if hasattr(os, "sched_getaffinity"):
            return self.jobs or len(os.sched_getaffinity(0))
        return self.jobs or os.cpu_count() or 1


@dataclass(frozen=True)
class Prepared:
    plan: "Plan"
    options: Options
    back_end: str
    seconds: dict[str, float]


def with_data_path(query: Query, path: Path) -> Query:
    return replace(query, data=replace(query.data, file=replace(query.data.file, path=path)))


def prepare(query: Query, data: Any, options: Options) -> Prepared:
    """`data` is an object in memory that stands in for the query's path, or None."""
    back_end = choose_back_end(query.language, options.backend)
    started = time.perf_counter()
    space = resolve_name(query.language.opener)(query, data)
    from cpmine.planning.plan import make_plan

    read = time.perf_counter()
    plan = make_plan(query, space, options.push)
    seconds = {"read": read - started, "plan": time.perf_counter() - read}
    return Prepared(plan, options, back_end, seconds)
