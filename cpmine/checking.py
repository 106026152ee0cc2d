"""Checking a query against its data without running it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cpmine.options import Options
from cpmine.preparation import plan_in_full
from cpmine.query.model import Query

if TYPE_CHECKING:
    from cpmine.claims import Verdict

PROOF_SECONDS = 30.0


@dataclass(frozen=True)
class Checked:
    data: str
    claims: tuple["Verdict", ...]

    def __str__(self) -> str:
        return "\n".join([f"Its data: {self.data}.", *map(str, self.claims)])


def check_query(query: Query, data: Any, options: Options) -> Checked:
    """The timeout is for the proofs alone."""
    plan = plan_in_full(query, data, options)
    from cpmine.backends.choice import choose_back_end
    from cpmine.claims import judge_claims

    choose_back_end(plan, options.backend)
    verdicts = judge_claims(plan, options.timeout or PROOF_SECONDS)
    return Checked(plan.space.description, tuple(verdicts))
