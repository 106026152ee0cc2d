"""Telling at once when a search is pointless: too large, or by the wrong measure."""

import logging
import math
from fractions import Fraction

from cpmine.errors import QueryError
from cpmine.languages.blocks.space import BlockSpace
from cpmine.languages.covariation.space import CovariationSpace
from cpmine.languages.sets.transaction_space import TransactionSpace
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Aggregate, Constant, Operation

# About a week at ten million patterns a second.
_TOO_MANY = 10**13
_ONE_GRAPH = (
    "the data is one graph, and `support` counts graphs, so it is never above 1. Count occurrences "
    "instead: `mni` is the fastest, and `mis_vertex`, `mis_edge` and `harmful_overlap` count those "
    "that do not overlap."
)
_EVERY_PART = (
    "the data has large blocks, and their parts may be over 10^13 solutions. "
    "Start `keep` with `maximal`, or set a limit or timeout."
)
_HELPERS = {"vertex_set": "pseudo_clique(0.8)", "nset": "holes == 0", "episode": "cohesion >= 0.5"}
_log = logging.getLogger("cpmine")


def check_support_makes_sense(plan: Plan) -> None:
    """Asking one graph for more support than 1 is a mistake about the measure."""
    space, others = plan.space, plan.query.language.other_supports
    if not others or plan.query.data.where or space.domains["cover"].stands_for:
        return
    for each in plan.constraints if space.domains["dataset"].table.length == 1 else ():
        match each.expression:
            case Operation(
                ">" | ">=" as operator,
                (Aggregate("count", element, _, Constant(True)), Constant(Fraction() as least)),
            ):
                if element.set_name == "cover" and (least > 1 or (least == 1 and operator == ">")):
                    raise QueryError(_ONE_GRAPH, each.clause.place)


def check_prospects(plan: Plan, will_be_stopped: bool) -> None:
    """Refuse a hopeless search, unless a limit will end it. Warn of one that only may be."""
    limits, member_set = plan.limits, plan.query.language.member_set
    if member_set is None or limits.refuted_by is not None or plan.ranking or will_be_stopped:
        return
    if plan.extremal in ("closed", "maximal") and "cover" in limits.sizes and not limits.capped:
        return
    if isinstance(plan.space, BlockSpace) and plan.driver.tolerance is not None:
        is_free = plan.driver.grows_freely and not plan.wants_maximal
        if is_free and 2**plan.space.longest_line > _TOO_MANY:
            _log.warning("%s: warning: %s", plan.query.data.file.place, _EVERY_PART)
        return
    # Connectedness bounds nothing unless something else keeps the sets small.
    idle = plan.driver.constraint if plan.driver.radius == math.inf else None
    classes = {"monotone" if c is idle else c.kind.name for c in plan.checked if plan.pushed}
    most = limits.sizes[member_set][1]
    choices = min(
        int(limits.allowed[member_set].sum()), plan.space.domains[member_set].most(limits.floor)
    )
    if classes - {"monotone", "unclassified"} or count_sets(choices, most) < _TOO_MANY:
        return
    if isinstance(plan.space, TransactionSpace | CovariationSpace) and limits.floor > 1:
        choices = plan.space.size_of_a_frequent_set(limits.floor, limits.allowed[member_set])
    if (count := count_sets(choices, most)) < _TOO_MANY or (idle and limits.capped):
        return
    helper = (
        f"support >= {max(10, 2 * limits.floor)}"
        if "cover" in limits.sizes
        else _HELPERS[plan.query.language.name]
    )
    cause = (
        f"nothing keeps the patterns from growing, and there are over 10^{len(str(count)) - 1} to "
        f"try. Add a constraint such as `{helper}` or `size <= 3`, or set a limit or timeout."
    )
    place = plan.query.where[0].place if plan.query.where else plan.query.data.file.place
    if "monotone" not in classes:
        raise QueryError(cause, place)
    _log.warning("%s: warning: %s", place, cause)


def count_sets(elements: int, most: int) -> int:
    return sum(math.comb(elements, size) for size in range(1, min(most, 64) + 1))
