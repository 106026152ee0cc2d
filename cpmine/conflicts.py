"""Why a result is empty: a minimal set of constraints that no pattern meets."""

import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from cpmine.backends.choice import choose_back_end
from cpmine.errors import CpmineError
from cpmine.execution import Execution
from cpmine.options import Options, Prepared
from cpmine.planning.planner import make_plan
from cpmine.query.model import Clause
from cpmine.results.summary import Summary

_LEAST_SECONDS = 3.0
_MOST_CITED = 12


def summarise(execution: Execution) -> Summary:
    """The summary of a run, with the cause if it finished and found nothing."""
    summary, prepared = execution.summary(), execution.prepared
    if summary.patterns or summary.stopped_by:
        return summary
    if prepared.plan.query.data.query and not prepared.plan.space.domains["items"].table.length:
        return summary.remarking("The nested query found no pattern. Run it alone to see why.")
    constraints = prepared.plan.constraints
    clauses = list(dict.fromkeys(each.clause for each in constraints if not each.is_late))
    late = [each.clause for each in constraints if each.is_late]
    trials = _Trials(execution, max(_LEAST_SECONDS, 2 * summary.seconds["search"]))
    if step := execution.emptying_step():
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
    def __init__(self, execution: Execution, seconds: float) -> None:
        self._execution, self._seconds_left = execution, seconds

    def has_solution(self, where: list[Clause], trials_left: int) -> bool | None:
        """None if that could not be told in this trial's share of the time."""
        if self._seconds_left <= 0:
            return None
        started = time.monotonic()
        try:
            trial = Execution(self._prepare(where, self._seconds_left / min(trials_left, 3)))
            with closing(trial.batches()) as batches:
                return any(batches) or (None if trial.stopped_by else False)
        except CpmineError:
            return None
        finally:
            self._seconds_left -= time.monotonic() - started

    def _prepare(self, where: list[Clause], seconds: float) -> Prepared:
        whole = self._execution.prepared
        query = replace(whole.plan.query, where=tuple(where), keep=(), show=())
        plan = make_plan(query, whole.plan.space)
        options = Options(jobs=whole.options.jobs, timeout=seconds)
        return Prepared(plan, options, choose_back_end(plan, whole.back_end.name), {})


def _cite(clauses: Iterable[Clause]) -> str:
    cited = [f"`{clause.text}` ({clause.place})" for clause in dict.fromkeys(clauses)]
    if len(cited) > _MOST_CITED:
        cited[_MOST_CITED - 1 :] = [f"{len(cited) - _MOST_CITED + 1:,} other constraints"]
    return " and ".join(cited)
