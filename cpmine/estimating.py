"""Predicting the count and the time of a native search."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from cpmine.backends import Means
from cpmine.backends.native.sampling import WIDEST_SPREAD, Round, Sampler, average, may_mislead
from cpmine.backends.native.search import NativeSearch
from cpmine.backends.native.worker import Demands
from cpmine.execution import Execution
from cpmine.options import Options, Prepared
from cpmine.planning.plan import Plan
from cpmine.preparation import prepare
from cpmine.query.model import Query

_SHARE_FOR_A_TRIAL = 0.15
# The last rounds must be at least this large, and agree.
_FEWEST_VISITS, _ROUNDS_COMPARED = 2, 3
# Stepping through a search distorts the time of a pattern that takes less than this.
_LEAST_TIMED_SECONDS = 5e-5


@dataclass(frozen=True)
class Estimate:
    patterns: float | None
    """None if nothing can be said."""
    seconds: float | None
    """Of the search alone, on the given threads."""
    is_exact: bool = False
    doubt: str = ""
    """Why it is unsure, if it is."""

    @property
    def is_sure(self) -> bool:
        return not self.doubt

    def __str__(self) -> str:
        if self.patterns is None or self.seconds is None:
            return f"UNSURE: {self.doubt}."
        count = (
            f"Exactly {self.patterns:,.0f}" if self.is_exact else f"About {_rounded(self.patterns)}"
        )
        noun = "pattern" if self.patterns == 1 else "patterns"
        said = f"{count} {noun}, in about {_duration(self.seconds)} of search."
        return said if self.is_sure else f"{said}\nUNSURE: {self.doubt}."


def estimate_query(query: Query, data: Any, options: Options) -> Estimate:
    """It takes about the `timeout`."""
    seconds = options.timeout or 0
    prepared = prepare(query, data, replace(options, backend="native", timeout=seconds))
    if prepared.stopped_by:
        return Estimate(None, None, doubt="the nested query does not finish soon. Estimate that")
    can_sample = not (prepared.sample or prepared.plan.ranking or query.language.search == "events")
    trial_seconds = seconds * (_SHARE_FOR_A_TRIAL if can_sample else 1)
    trial = Execution(replace(prepared, options=replace(prepared.options, timeout=trial_seconds)))
    with closing(trial.batches()) as batches:
        found = sum(map(len, batches))
    if (summary := trial.summary()).stopped_by is None:
        return Estimate(found, summary.seconds["search"], is_exact=True)
    if prepared.plan.ranking:
        return Estimate(
            None, None, doubt="a ranking prunes as it goes, so no sample can stand for it"
        )
    if not can_sample:
        return _by_share(found, trial_seconds, trial.share_done())
    return _by_sampling(prepared, seconds - trial_seconds, trial)


def _by_share(found: int, seconds: float, share: float | None) -> Estimate:
    if not share:
        return Estimate(None, None, doubt=f"the first snapshot takes over {seconds:g} s")
    return Estimate(found / share, seconds / share, doubt="this goes by the first snapshots alone")


def _by_sampling(prepared: Prepared, seconds: float, trial: Execution) -> Estimate:
    trial_seconds = trial.summary().seconds["search"]
    plan, search = prepared.plan, prepared.back_end.search(Means())
    assert isinstance(search, NativeSearch)
    deadline, floor = time.monotonic() + seconds, plan.limits.floor
    sampler = Sampler(search.new_worker(), Demands(floor))
    rounds = sampler.rounds_until(search.first_tasks(floor), deadline)
    if not rounds:
        return Estimate(None, None, doubt="not one sample was finished. Give it more time")
    patterns, visited, took = (average(rounds, name) for name in ("patterns", "visited", "seconds"))
    if took < _LEAST_TIMED_SECONDS * visited and trial.visited:
        took = visited / trial.visited * trial_seconds
    else:
        took /= prepared.options.threads
    doubt = _doubt(plan, rounds, patterns < trial.found / WIDEST_SPREAD)
    is_exact = rounds[-1].is_exact and not doubt
    return Estimate(max(patterns, trial.found), took, is_exact, doubt)


def _doubt(plan: Plan, rounds: Sequence[Round], is_too_low: bool) -> str:
    counts = [each.patterns for each in rounds[-_ROUNDS_COMPARED:]]
    if plan.afterwards:
        return f"`{plan.afterwards[0].text}` comes after the search, and may keep far fewer"
    if rounds[-1].is_exact:
        return ""
    if rounds[-1].visits < _FEWEST_VISITS:
        return "there was time for only a few samples"
    if may_mislead(plan):
        return "at so low a support, a few graphs that are alike may hold far more"
    if is_too_low or not min(counts) or max(counts) > WIDEST_SPREAD * min(counts):
        return f"the samples range from {_rounded(min(counts))} to {_rounded(max(counts))}"
    return ""


def _rounded(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}" if count < 1e15 else f"{count:.1e}"


def _duration(seconds: float) -> str:
    units = {"years": 31_557_600, "days": 86_400, "h": 3600, "min": 60}
    name, size = next(((k, v) for k, v in units.items() if seconds >= 2 * v), ("s", 1))
    return f"{_rounded(seconds / size) if seconds >= 10 * size else f'{seconds / size:.2g}'} {name}"
