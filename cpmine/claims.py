"""Testing a user's claim that a constraint is loose anti-monotone, before it can do harm."""

from dataclasses import replace

from cpmine.execution import Execution
from cpmine.options import Options, Prepared
from cpmine.planning.plan import Plan
from cpmine.planning.planner import make_plan
from cpmine.query.expressions import TRUE, Aggregate, Constant, Element, Operation, apply, number

_SIZES = (2, 3, 4, 6, 10, 1 << 30)
# The limit makes a trial repeatable; the timeout is for a claim that almost nothing meets.
_TRIAL = Options(jobs=1, limit=20_000, timeout=0.5)


def try_claims(plan: Plan) -> None:
    """Search briefly for sets that meet each claim alone. The search stops at a counterexample."""
    size = Aggregate("count", Element(plan.query.language.member_set or "", 0), TRUE, TRUE)
    for constraint in plan.checked:
        if (claim := constraint.claim) and not claim.is_theorem:
            assert isinstance(constraint.expression, Operation)
            doubted = Constant(replace(claim, trusted=False))
            condition = apply("claim", constraint.expression.operands[0], doubted)
            for cap in _SIZES:
                parts = condition, apply(">=", number(cap), size)
                where = tuple(replace(constraint.clause, expression=part) for part in parts)
                trial = make_plan(replace(plan.query, where=where, keep=(), show=()), plan.space)
                for _ in Execution(Prepared(trial, _TRIAL, "", {})).batches():
                    pass
