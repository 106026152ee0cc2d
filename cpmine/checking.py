"""Checking a query against its data without running it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from cpmine.options import Options
from cpmine.preparation import plan_in_full
from cpmine.query.model import Query
lazy from cpmine.backends.choice import choose_back_end
lazy from cpmine.claims import judge_claims
lazy from cpmine.per_time import Snapshots

if TYPE_CHECKING:
    from cpmine.claims import Verdict

PROOF_SECONDS = 30.0


@dataclass(frozen=True)
class Checked:
    data: str
    claims: tuple[Verdict, ...]

    def __str__(self) -> str:
        return "\n".join([f"Its data: {self.data}.", *map(str, self.claims)])


def check_query(query: Query, data: Any, options: Options) -> Checked:
    """The timeout is for the proofs alone."""
    if query.settings.per_time:
        return _check_snapshots(query, data, options)
    return _check_once(query, data, options)


def _check_once(query: Query, data: Any, options: Options) -> Checked:
    plan = plan_in_full(query, data, options)
    choose_back_end(plan, options.backend)
    verdicts = judge_claims(plan, options.timeout or PROOF_SECONDS)
    return Checked(plan.space.description, tuple(verdicts))


def _check_snapshots(query: Query, data: Any, options: Options) -> Checked:
    """A claim is proved only if it is in every snapshot."""
    snapshots, verdicts = Snapshots(query, data), dict[str, "Verdict"]()
    times = [time for time, present in enumerate(snapshots.timeline.present) if present.any()]
    share = replace(options, timeout=(options.timeout or PROOF_SECONDS) / len(times))
    for time in times:
        claims = _check_once(snapshots.query, snapshots.timeline.snapshot(time), share).claims
        verdicts |= {
            c.constraint: c for c in claims if verdicts.get(c.constraint, c).proved or c.doubt
        }
        if not claims:
            break
    return Checked(snapshots.space.description, tuple(verdicts.values()))
