"""What a search over sets starts from: its rules, its elements and its data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cpmine.backends.native.sets import (
    block_index,
    episodes,
    network,
    state,
    transactions,
    variations,
)
from cpmine.backends.native.sets.state import Fitting
from cpmine.jit import Array
from cpmine.languages.blocks.nsets import NsetSpace
from cpmine.languages.blocks.trends import TrendSpace
from cpmine.languages.covariation.space import CovariationSpace
from cpmine.languages.episode.space import EpisodeSpace
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.languages.sets.space import SetSpace
from cpmine.languages.sets.transaction_space import TransactionSpace
from cpmine.planning.classes import SORTED
from cpmine.planning.plan import Plan
from cpmine.planning.program import FOR_CHECKS

_FITS: dict[type, Callable[[Plan, Any, Array], Fitting]] = {
    TransactionSpace: transactions.fit,
    NetworkSpace: network.fit,
    CovariationSpace: variations.fit,
    TrendSpace: block_index.fit,
    NsetSpace: block_index.fit,
    EpisodeSpace: episodes.fit,
}
_KEEP = {
    None: state.KEEP_ALL,
    "closed": state.KEEP_CLOSED,
    "maximal": state.KEEP_MAXIMAL,
    "locally_maximal": state.KEEP_LOCALLY_MAXIMAL,
}


@dataclass(frozen=True)
class Setting:
    rules: Array
    elements: Array
    roots: Array
    """The elements that a pattern may have, as candidates, in the order of the search."""
    claims: Array
    fitting: Fitting


def setting_of(plan: Plan) -> Setting:
    space = plan.space
    assert isinstance(space, SetSpace)
    elements = np.zeros(space.member_domain.table.length, state.ELEMENT)
    count_supports = space.member_domain.supports
    supports = count_supports() if count_supports else np.zeros(len(elements), int)
    elements["allowed_sides"] = _allowed_sides(plan) * (supports >= plan.limits.floor)
    fitting = _FITS[type(space)](plan, space, elements)
    elements["order"] = np.argsort(np.argsort(fitting.keys, kind="stable"))
    if plan.driver.ranks is not None:
        elements["order"] = plan.driver.ranks
    return Setting(
        _rules(plan), elements, _roots(elements, supports), _claims_to_verify(plan), fitting
    )


def _roots(elements: Array, supports: Array) -> Array:
    allowed = np.flatnonzero(elements["allowed_sides"])
    roots = np.zeros(len(allowed), state.CANDIDATE)
    roots["element"] = allowed[np.argsort(elements["order"][allowed])]
    roots["support"] = supports[roots["element"]]
    return roots


def _allowed_sides(plan: Plan) -> Array:
    allowed = plan.limits.allowed
    members = allowed[plan.query.language.member_set or ""] & (plan.limits.refuted_by is None)
    if "head" not in allowed:
        if parts := plan.query.language.parts:
            members &= np.concatenate([allowed[name] for name in parts])
        return members * state.IN_BODY
    return members * (allowed["body"] * state.IN_BODY | allowed["head"] * state.IN_HEAD)


def _claims_to_verify(plan: Plan) -> Array:
    """A claim that is not trusted is tested on every solution."""
    usable = not plan.reads_order and plan.query.language.is_one_set
    checked = enumerate(plan.checked if usable else [])
    return np.array([number for number, c in checked if c.claim and not c.claim.trusted], np.int64)


def _rules(plan: Plan) -> Array:
    limits, driver, checked, rules = (
        plan.limits,
        plan.driver,
        plan.checked,
        np.zeros(1, state.RULES),
    )
    most = plan.most_members
    rules["most_members"], rules["side_bits"] = most, "head" in limits.sizes
    rules["most_body"], rules["most_head"] = (
        limits.sizes.get(s, (0, most))[1] for s in ("body", "head")
    )
    rules["solution_floor"], rules["keep"] = limits.floor, _KEEP[plan.extremal]
    rules["solution_checks"] = sum(not each.is_late for each in checked)
    rules["loose_check"] = (
        checked.index(driver.constraint) if driver.is_loose and driver.constraint else state.NONE
    )
    rules["peels"], rules["fixed_order"] = driver.least_edges is not None, driver.ranks is not None
    has_cover, has_rows = "cover" in limits.sizes, plan.query.language.stores_cover
    in_any_order = not plan.reads_order and not driver.is_loose
    # Under a cap, a pattern is closed merely because it may not grow.
    rules["jumps"] = (
        has_rows and plan.extremal in ("closed", "maximal") and in_any_order and not limits.capped
    )
    favours_support = plan.ranking is not None and plan.ranking.favours_support
    rules["counts"] = has_cover and (
        limits.floor > 0 or favours_support or plan.extremal is not None or not has_rows
    )
    bounded = [each for each in checked if each.kind.name != "unclassified" and plan.pushed]
    if rules["peels"]:
        # The table of edges already does what bounds on the sizes alone could.
        bounded = bounded if len(plan.program.tallies) or plan.plug_ins else []
    bounded = [each for each in bounded if each.register not in driver.settled]
    rules["looks_ahead"] = plan.wants_maximal
    if driver.cliques_grow:
        bounded = [each for each in bounded if each.is_late or each.kind.name == "monotone"]
    rules["prunes"] = bool(bounded or plan.ranking)
    forbids = any(each.kind.name not in ("monotone", SORTED) for each in bounded)
    rules["propagates"] = (
        (forbids or plan.ranking is not None) and not rules["peels"][0] and in_any_order
    )
    rules["reports_covers"], rules["hashes_covers"] = plan.shows_cover, plan.compares_covers
    rules["reads_cover_rows"] = has_cover and _reads_cover_rows(plan)
    names_rows = rules["reads_cover_rows"] | rules["reports_covers"] | rules["hashes_covers"]
    reads_entries = dict(zip(limits.sizes, plan.program.wanted, strict=False)).get("entries")
    rules["projects"] = not (names_rows[0] or reads_entries or (plan.extremal and not limits.floor))
    return rules


def _reads_cover_rows(plan: Plan) -> bool:
    """Tallies do. So does a lower bound on support, which pays when rare patterns are wanted."""
    cover = list(plan.limits.sizes).index("cover")
    wants_rare = any(each.kind.name == "monotone" for each in plan.checked)
    wants_rare |= plan.ranking is not None and not plan.ranking.favours_support
    return cover in plan.program.tallies["set"] or bool(
        wants_rare and plan.program.wanted[cover] & FOR_CHECKS
    )
