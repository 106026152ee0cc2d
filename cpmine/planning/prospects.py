"""Telling at once when nothing prunes a space that is too large to search."""

import logging
import math

from cpmine.errors import QueryError
from cpmine.planning.plan import Plan

# About a week at ten million patterns a second.
_TOO_MANY = 10**13
_log = logging.getLogger("cpmine")


def check_prospects(plan: Plan, will_be_stopped: bool) -> None:
    """Refuse a hopeless search, unless a limit will end it. Warn of one that only may be."""
    limits, member_set = plan.limits, plan.query.language.member_set
    if member_set is None or limits.refuted_by is not None or plan.ranking or limits.floor > 1:
        return
    if plan.extremal in ("closed", "maximal") and "cover" in limits.sizes and not limits.capped:
        return
    allowed, most = int(limits.allowed[member_set].sum()), limits.sizes[member_set][1]
    # With a floor of 1, the longest transaction alone gives this many.
    choices = min(allowed, plan.space.domains[member_set].most(limits.floor))
    count = sum(math.comb(choices, size) for size in range(1, min(most, 64) + 1))
    classes = {each.kind.name for each in plan.checked if plan.pushed}
    if count < _TOO_MANY or classes - {"monotone", "unclassified"}:
        return
    helper = "support >= 10" if "cover" in limits.sizes else "pseudo_clique(0.8)"
    cause = (
        f"nothing keeps the patterns from growing, and there are over 10^{len(str(count)) - 1} to "
        f"try. Add a constraint such as `{helper}` or `size <= 3`, or set a limit or timeout."
    )
    place = plan.query.where[0].place if plan.query.where else plan.query.data.file.place
    if not will_be_stopped and "monotone" not in classes:
        raise QueryError(cause, place)
    if not will_be_stopped:
        _log.warning("%s: warning: %s", place, cause)
