"""Corrected p-values, by the highest score that the same query finds in each random data set.

The patterns were chosen by looking at the data, so each random data set must get to choose its
own. Scores are standardised, or common patterns would hide all others.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from cpmine.jit import Array
from cpmine.languages.space import Space
from cpmine.measuring import Members, in_parts, measure, measuring_plan, members_in
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.plan import Plan
from cpmine.planning.planner import make_plan
from cpmine.query.model import P_VALUE, Significance
from cpmine.significance.nulls import null_model, reads_records

_REFERENCES, _MINED_REFERENCES = 30, 5
_RUNS_AT_ONCE = 25
_MOST_KEPT_MEMBERS = 20_000_000
# Scores that differ by rounding alone are a tie, which counts against a pattern.
_TIE = 1e-7


class SignificanceTest:
    def __init__(
        self,
        plan: Plan,
        step: Significance,
        mine: Callable[[Plan], Batch],
        should_stop: Callable[[], bool],
    ) -> None:
        self._plan, self._step, self._mine, self._should_stop = plan, step, mine, should_stop
        earlier = plan.query.keep[: plan.query.keep.index(step)]
        self._query = replace(plan.query, keep=earlier, show=(step.by,))
        self._seeds = np.random.default_rng(step.seed)
        self._moments: dict[bytes, tuple[float, float]] = {}
        self._same_everywhere: tuple[Ragged, Members] | None = None
        """The patterns, if a shuffle cannot change which the query finds."""
        self.remark = ""

    def keep(self, batch: Batch) -> Batch:
        if not len(batch):
            return batch
        selecting = replace(self._query, show=())
        is_blind = self._step.against == "shuffle" and not reads_records(
            selecting, self._plan.space
        )
        if is_blind and batch.supports.sum() < _MOST_KEPT_MEMBERS:
            self._same_everywhere = batch.codes, members_in(self._plan.space, batch.codes)
        with _without_warnings():
            scores, highest = self._compare(batch)
        beaten = len(highest) - np.searchsorted(np.sort(highest), scores - _TIE)
        level, runs = self._step.level, len(highest)
        for column, clause in enumerate(self._plan.measures):
            if clause.expression == P_VALUE:
                batch.measures["value"][:, column] = (1 + beaten) / (1 + runs)
        kept = batch.take(np.flatnonzero(1 + beaten <= int(level * (1 + runs))))
        done = f"{runs:,} of {self._step.runs:,}" if runs < self._step.runs else f"{runs:,}"
        self.remark = (
            f"{len(kept):,} of {len(batch):,} were significant, against {done} random data sets."
        )
        if runs < self._step.runs and not self._should_stop():
            self.remark += " No more runs could change that."
        return kept

    def _compare(self, batch: Batch) -> tuple[Array, list[float]]:
        """The score of each pattern, and the highest of each run that was finished."""
        step, highest = self._step, list[float]()
        draw = null_model(self._query, self._plan.space, step.against, self._seeds)

        def drawn(count: int) -> Iterator[Space]:
            return (draw(own) for own in self._seeds.spawn(count) if not self._should_stop())

        self._references = [
            measuring_plan(self._query, each, (step.by,)) for each in drawn(_REFERENCES)
        ]
        typical = [
            self._found_in(each.space).codes for each in self._references[:_MINED_REFERENCES]
        ]
        variances = self._moments_of(
            Ragged.concatenate([batch.codes.take(np.zeros(0, int)), *typical])
        )[1]
        # Without this, a pattern that never varies in the references would score without bound.
        self._least_variance = variances.mean() if len(variances) else 0.0
        column = list(self._plan.measures).index(step.by)
        scores = self._scores(batch.codes, batch.measures["value"][:, column])
        while (left := step.runs - len(highest)) and not self._should_stop():
            runs = self._highest_scores(list(map(self._found_in, drawn(min(left, _RUNS_AT_ONCE)))))
            highest += [] if self._should_stop() else runs
            if 1 + sum(each >= scores.max() - _TIE for each in highest) > step.level * (
                1 + step.runs
            ):
                break
        return scores, highest

    def _found_in(self, space: Space) -> Batch:
        if self._same_everywhere is None:
            return self._mine(make_plan(self._query, space, self._plan.pushed))
        codes, members = self._same_everywhere
        found, plan = Batch.of_codes(codes, 1), measuring_plan(self._query, space, (self._step.by,))
        found.measures["value"] = measure(plan, codes, members, self._should_stop)
        return found

    def _highest_scores(self, runs: Sequence[Batch]) -> list[float]:
        if not runs:
            return []
        whole = Batch.concatenate(runs)
        scores = self._scores(whole.codes, whole.measures["value"][:, 0])
        parts = np.split(scores, np.cumsum(list(map(len, runs)))[:-1])
        return [part.max(initial=-np.inf) for part in parts]

    def _scores(self, codes: Ragged, values: Array) -> Array:
        """An undefined value is no surprise, and neither is an infinity that chance reaches."""
        means, variances = self._moments_of(codes)
        with np.errstate(all="ignore"):
            gaps = np.where(np.isclose(values, means, rtol=1e-9, atol=0), 0, values - means)
            scores = gaps / np.sqrt(variances + self._least_variance)
        return np.where(np.isnan(scores) | (gaps == 0), -np.inf, scores)

    def _moments_of(self, codes: Ragged) -> Array:
        """The mean and the variance of each pattern's measure in the references."""
        keys = [codes[row].tobytes() for row in range(len(codes))]
        rows = {key: row for row, key in enumerate(keys) if key not in self._moments}
        for part in in_parts(self._plan.space, codes.take(np.array(list(rows.values()), int))):
            # A shuffle leaves every set as it is.
            shared = self._step.against == "shuffle" and members_in(self._plan.space, part)
            columns = [
                measure(each, part, shared or members_in(each.space, part), self._should_stop)[:, 0]
                for each in self._references
                if not self._should_stop()
            ]
            if self._should_stop():
                return np.zeros((2, len(keys)))
            values = np.nan_to_num(columns, nan=0, posinf=np.inf, neginf=0)
            variances = np.where(np.isinf(values), 0, values).var(axis=0)
            moments = zip(values.mean(axis=0).tolist(), variances.tolist(), strict=True)
            self._moments.update(
                zip((part[row].tobytes() for row in range(len(part))), moments, strict=True)
            )
        return np.array(list(map(self._moments.__getitem__, keys))).reshape(-1, 2).T


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Those of the query were given for the real data."""
    log = logging.getLogger("cpmine")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled
