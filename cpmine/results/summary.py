"""How a run ended, and why a result is empty."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cpmine.planning.plan import Constraint, Plan
from cpmine.planning.statistics import Statistics
from cpmine.query.model import Clause


@dataclass(frozen=True)
class Summary:
    patterns: int
    stopped_by: str | None
    """`limit`, `timeout` or `interrupt`; None when the search finished."""
    data: str
    seconds: Mapping[str, float]
    """The time of each phase: read, plan, search, and loading or compiling kernels."""
    visited: int
    remark: str = ""

    def __str__(self) -> str:
        count = f"{self.patterns:,} pattern{'s' * (self.patterns != 1)}"
        kernels = self.seconds["kernels"]
        took = f"{sum(self.seconds.values()) - kernels:.1f} s"
        took += f", after {kernels:.0f} s of compiling" if kernels > 2 else ""
        ending = f"The search finished in {took}."
        if self.stopped_by:
            ending = f"PARTIAL result: the {self.stopped_by} stopped the search after {took}."
        return "\n".join(filter(None, (f"{count} from {self.data}. {ending}", self.remark)))


def explain_empty(
    plan: Plan, statistics: Statistics, rejections: Counter[Constraint], last_step: Clause | None
) -> str:
    """Name the constraint that nothing met. `last_step` is a later filter that removed the rest."""
    clause_of = {each.register: each.clause for each in reversed(plan.constraints)}
    limiting = [clause_of[register] for register in plan.limits.reasons.values()]
    if last_step:
        return f"Nothing that the earlier steps kept met {_cite([last_step])}."
    if plan.limits.refuted_by is not None:
        culprit = clause_of[plan.limits.refuted_by]
        return f"No pattern of this data can meet {_cite([culprit])}{_given(culprit, limiting)}."
    if not statistics.visited:
        limiting += [each.clause for each in plan.constraints if each.expression in plan.required]
        return f"No pattern meets {_cite(limiting)}." if limiting else "The data holds no pattern."
    everything = [each.clause for each in plan.constraints]
    tried = f"None of the {statistics.visited:,} patterns tried met"
    for counts in (statistics.met, statistics.met_so_far):
        for constraint, count in zip(plan.checked, counts, strict=True):
            if count <= rejections[constraint]:
                return (
                    f"{tried} {_cite([constraint.clause])}{_given(constraint.clause, everything)}."
                )
    kept = f" and is {plan.extremal}" if plan.extremal else ""
    return f"No pattern meets {_cite(everything)}{kept}."


def _cite(clauses: Iterable[Clause]) -> str:
    return " and ".join(f"`{clause.text}` ({clause.place})" for clause in dict.fromkeys(clauses))


def _given(culprit: Clause, clauses: list[Clause]) -> str:
    others = dict.fromkeys(f"`{clause.text}`" for clause in clauses if clause != culprit)
    return f" together with {' and '.join(others)}" if others else ""
