"""Corrected p-values, by the highest score that the same query finds in each random data set.

The patterns were chosen by looking at the data, so each random data set must get to choose its
own.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from cpmine.jit import Array
from cpmine.languages.space import Space
from cpmine.measuring import Members, measure, measuring_plan, members_in
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.plan import Plan
from cpmine.planning.planner import make_plan
from cpmine.query.model import P_VALUE, Significance
from cpmine.significance.checks import is_fixed, reads_records
from cpmine.significance.nulls import null_model
from cpmine.significance.scoring import StandardScores, raw_scores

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

        is_raw = is_fixed(self._query, self._plan.space, step)
        score = raw_scores if is_raw else self._standardised(drawn(_REFERENCES))
        column = list(self._plan.measures).index(step.by)
        scores = score(batch.codes, batch.measures["value"][:, column])
        best, most_beaten = scores.max() - _TIE, step.level * (1 + step.runs) - 1
        beaten = 0
        while (left := step.runs - len(highest)) and beaten <= most_beaten:
            # Scoring many runs at once is cheaper, but a stop loses them all.
            runs = list(map(self._found_in, drawn(min(left, 1 + len(highest) // 4, _RUNS_AT_ONCE))))
            whole = Batch.concatenate([Batch.empty(1), *runs])
            own = score(whole.codes, whole.measures["value"][:, 0])
            if self._should_stop():
                break
            parts = np.split(own, np.cumsum(list(map(len, runs)))[:-1])
            highest += (newest := [part.max(initial=-np.inf) for part in parts])
            beaten += sum(bool(each >= best) for each in newest)
        return scores, highest

    def _standardised(self, spaces: Iterable[Space]) -> StandardScores:
        references = [measuring_plan(self._query, each, (self._step.by,)) for each in spaces]
        mined = (self._found_in(each.space).codes for each in references[:_MINED_REFERENCES])
        typical = Ragged.concatenate([Ragged.of_rows([]), *mined])
        return StandardScores(
            references, typical, self._step.against == "shuffle", self._should_stop
        )

    def _found_in(self, space: Space) -> Batch:
        if self._same_everywhere is None:
            return self._mine(make_plan(self._query, space, self._plan.pushed))
        codes, members = self._same_everywhere
        found, plan = Batch.of_codes(codes, 1), measuring_plan(self._query, space, (self._step.by,))
        found.measures["value"] = measure(plan, codes, members, self._should_stop)
        return found


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Those of the query were given for the real data."""
    log = logging.getLogger("cpmine")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled
