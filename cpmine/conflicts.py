"""Why a result is empty: a minimal set of constraints that no pattern meets."""

import math
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from cpmine.backends.choice import choose_back_end
from cpmine.errors import CpmineError
from cpmine.execution import Execution
from cpmine.options import Options, Prepared
from cpmine.planning.plan import Plan
from cpmine.planning.planner import make_plan
from cpmine.query.model import Clause, Significance
from cpmine.results.summary import Summary

_LEAST_SECONDS = 3.0
_MOST_CITED = 12


def summarise(execution: Execution) -> Summary:
    """The summary of a run, with the cause if it finished and found nothing."""
    summary, prepared = execution.summary(), execution.prepared
    if summary.patterns or summary.stopped_by:
        return summary
    if prepared.plan.query.settings.per_time:
        return summary.remarking("No snapshot has a pattern. Mine one alone to see why.")
    items = prepared.plan.space.domains.get("items")
    if prepared.plan.query.data.query and items and not items.table.length:
        return summary.remarking("The nested query found no pattern. Run it alone to see why.")
    constraints = prepared.plan.constraints
    clauses = list(dict.fromkeys(each.clause for each in constraints if not each.is_late))
    late = [each.clause for each in constraints if each.is_late]
    took = summary.seconds["search"]
    left = (prepared.options.timeout or math.inf) - took
    trials = _Trials(prepared, min(left, max(_LEAST_SECONDS, 2 * took)))
    if isinstance(step := execution.emptying_step(), Significance):
        return summary
    if step:
        return summary.remarking(f"Nothing that the earlier steps kept met {_cite([step])}.")
    if late and trials.has_solution(clauses, len(clauses) + 1) is not False:
        return summary.remarking(f"Nothing that the earlier steps kept met {_cite(late)}.")
    needed, undecided = clauses, False
    for position, clause in enumerate(reversed(clauses)):
        others = [each for each in needed if each != clause]
        if (verdict := trials.has_solution(others, len(clauses) - position)) is False:
            needed = others
        elif verdict is None:
            undecided = True
    if not needed:
        return summary.remarking("The data holds no pattern.")
    remark = f"No pattern meets {_cite(needed)}."
    if undecided and len(needed) > 1:
        remark += " There was no time to show that each of these is needed for that."
    elif len(needed) > 1:
        remark += " Without any one of these, some pattern meets the others."
    return replace(summary.remarking(remark), conflict=tuple(each.text for each in needed))


class _Trials:
    def __init__(self, whole: Prepared, seconds: float) -> None:
        self._whole, self._deadline = whole, time.monotonic() + seconds

    def has_solution(self, where: list[Clause], trials_left: int) -> bool | None:
        """None if that could not be told in this trial's share of the time."""
        share, name = (
            (self._deadline - time.monotonic()) / min(trials_left, 3),
            self._whole.back_end.name,
        )
        if share <= 0:
            return None
        try:
            query = replace(self._whole.plan.query, where=tuple(where), keep=(), show=())
            plan = make_plan(query, self._whole.plan.space)
            # Most trials are easy, and take less time than building a model does.
            if name != "native" and (verdict := self._run(plan, "native", share / 10)) is not None:
                return verdict
            return self._run(plan, name, share)
        except CpmineError:
            return None

    def _run(self, plan: Plan, back_end: str, seconds: float) -> bool | None:
        options = Options(jobs=self._whole.options.jobs, timeout=seconds)
        trial = Execution(Prepared(plan, options, choose_back_end(plan, back_end), {}))
        with closing(trial.batches()) as batches:
            found = any(batches)
        self._deadline += trial.summary().seconds["kernels"]
        return found or (None if trial.stopped_by else False)


def _cite(clauses: Iterable[Clause]) -> str:
    cited = [f"`{clause.text}` ({clause.place})" for clause in dict.fromkeys(clauses)]
    if len(cited) > _MOST_CITED:
        cited[_MOST_CITED - 1 :] = [f"{len(cited) - _MOST_CITED + 1:,} other constraints"]
    return " and ".join(cited)
