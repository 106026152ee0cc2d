"""Testing a user's claim that a constraint is loose anti-monotone, before it can do harm."""

from dataclasses import dataclass, replace
from functools import partial

from cpmine.backends.choice import choose_back_end
from cpmine.execution import Execution
from cpmine.options import Options, Prepared
from cpmine.planning.classes import LOOSE, ConstraintClass
from cpmine.planning.counterexamples import refuse_counterexample
from cpmine.planning.plan import Constraint, Plan
from cpmine.planning.planner import make_plan
from cpmine.query.expressions import (
    Constant,
    Operation,
    apply,
    number,
    size_of,
    walk,
)
from cpmine.query.model import Clause
lazy from cpmine.backends.cpsat.proofs import seek_counterexample

_SIZES = (2, 3, 4, 6, 10, 1 << 30)
# The limit makes a trial repeatable; the timeout is for a claim that almost nothing meets.
_TRIAL = Options(jobs=1, limit=20_000, timeout=0.5)
_SECONDS_BEFORE_A_RUN = 2.0


@dataclass(frozen=True)
class Verdict:
    """What is known of a claim that was not refuted."""

    constraint: str
    proved: bool
    doubt: str = ""
    """Why it is not proved."""

    def __str__(self) -> str:
        if self.proved:
            return f"Proved: `{self.constraint}` is loose anti-monotone on this data."
        return f"Undecided: `{self.constraint}` is neither proved nor refuted; {self.doubt}."


def with_claims_tested(plan: Plan) -> Plan:
    """Stop at a counterexample. A claim that is quickly proved may then drive the search."""
    proved = []
    for constraint in plan.checked:
        if (claim := constraint.claim) and not claim.is_theorem:
            _try_small_sets(plan, constraint)
            could_drive = plan.pushed and not plan.reads_order and not claim.trusted
            if could_drive and not _doubt_about(plan, constraint, _SECONDS_BEFORE_A_RUN):
                proved.append(constraint.expression)
    return make_plan(plan.query, plan.space, plan.pushed, proved) if proved else plan


def judge_claims(plan: Plan, seconds: float) -> list[Verdict]:
    """Raise at a counterexample. The claims share the time."""
    filters = [
        (clause, plan.measures[clause]) for clause in plan.afterwards if isinstance(clause, Clause)
    ]
    stated = [*((each.clause, each.expression) for each in plan.constraints), *filters]
    kind = ConstraintClass(LOOSE, "declared")
    parts = (Constraint(clause, part, 0, kind) for clause, whole in stated for part in walk(whole))
    claimed = [each for each in parts if each.claim and not each.claim.is_theorem]
    verdicts = []
    for constraint in claimed:
        if doubt := _doubt_about(plan, constraint, seconds / len(claimed)):
            _try_small_sets(plan, constraint)
        assert constraint.claim is not None
        verdicts.append(Verdict(constraint.claim.name, not doubt, doubt or ""))
    return verdicts


def _doubt_about(plan: Plan, constraint: Constraint, seconds: float) -> str | None:
    """None if the claim is proved, or else why not."""
    if not plan.query.language.is_one_set:
        return f"a claim about a {plan.query.language.name} is neither tested nor used"
    examine = partial(refuse_counterexample, plan.space, constraint)
    return seek_counterexample(plan, constraint.expression, seconds, examine)


def _try_small_sets(plan: Plan, constraint: Constraint) -> None:
    """Search briefly for sets that meet the claim alone. The search stops at a counterexample."""
    assert isinstance(constraint.expression, Operation) and constraint.claim is not None
    size = size_of(plan.query.language.member_set or "")
    doubted = Constant(replace(constraint.claim, trusted=False))
    condition = apply("claim", constraint.expression.operands[0], doubted)
    for cap in _SIZES:
        parts = condition, apply(">=", number(cap), size)
        where = tuple(replace(constraint.clause, expression=part) for part in parts)
        trial = make_plan(replace(plan.query, where=where, keep=(), show=()), plan.space)
        for _ in Execution(Prepared(trial, _TRIAL, choose_back_end(trial, "native"), {})).batches():
            pass
