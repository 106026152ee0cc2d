"""A plan in words."""

from collections.abc import Iterator
from typing import Any

from cpmine.backends import BackEnd
from cpmine.languages.blocks.space import BlockSpace
from cpmine.languages.space import counted_sets
from cpmine.options import Options
from cpmine.planning.limits import COVER
from cpmine.planning.plan import Constraint, Plan
from cpmine.planning.statistics import Statistics
from cpmine.preparation import prepare
from cpmine.query.model import Best, Clause, Extremal, KeepStep, Query, Significance, Skyline


def explain_query(query: Query, data: Any, backend: str) -> str:
    prepared = prepare(query, data, Options(backend))
    plan, back_end = (prepared.sample or prepared).plan, (prepared.sample or prepared).back_end
    lines = [f"Data: {plan.space.description}", f"Find: {plan.query.language.name}"]
    lines.append(f"Back end: {back_end.name}, {back_end.reason}")
    if plan.constraints:
        lines += ["", "Constraints:"]
    for constraint in plan.constraints:
        assert constraint.kind is not None
        lines.append(f"  {_title(plan, constraint)}")
        lines.append(f"    class: {constraint.kind.name} ({constraint.kind.reason})")
        lines.append(f"    search: {'; '.join(_uses(plan, constraint, back_end))}")
    if steps := [step for step in plan.query.keep if _is_listed(plan, step)]:
        lines += ["", "Keep:"]
    for step in steps:
        lines += [f"  {step.text}", f"    {_treatment(plan, step, back_end)}"]
    lines += ["", f"Show: {', '.join(['pattern', *(column.text for column in plan.query.show)])}"]
    return "\n".join(lines)


def describe_statistics(plan: Plan, statistics: Statistics) -> Iterator[str]:
    yield f"patterns tried: {statistics.visited:,}"
    counts = dict(
        zip(plan.checked, zip(statistics.met, statistics.pruned, strict=True), strict=True)
    )
    for constraint in plan.constraints:
        effects = list(_limits_from(plan, constraint))
        if not statistics.solver:
            effects += _ways_of_driving(plan, constraint)
        if constraint in counts:
            met, cut = counts[constraint]
            effects.append(
                f"met by {met:,}" + ("" if statistics.solver else f", cut {cut:,} subtrees")
            )
        yield f"{_title(plan, constraint)}: {'; '.join(effects) or 'always holds'}"
    yield from (f"{name}: {count:,}" for name, count in statistics.solver.items())
    if plan.extremal in ("closed", "maximal") and not statistics.solver:
        yield f"{plan.extremal}: cut {statistics.redundant:,} subtrees"


def _title(plan: Plan, constraint: Constraint) -> str:
    parts = [each for each in plan.constraints if each.clause == constraint.clause]
    part = f" (part {parts.index(constraint) + 1} of {len(parts)})" if len(parts) > 1 else ""
    return constraint.clause.text + part


def _limits_from(plan: Plan, constraint: Constraint) -> Iterator[str]:
    limits = plan.limits
    if limits.refuted_by == constraint.register:
        yield "no pattern can meet it, so there is nothing to search"
    for (name, limit), register in limits.reasons.items():
        if register != constraint.register:
            continue
        if limit == "floor":
            measure = plan.space.domains[name].stands_for or "support"
            yield f"grows only patterns with {measure} {limits.sizes[name][0]:,} or more"
        elif limit == "cap":
            yield f"stops at {limits.sizes[name][1]:,} {name}"
        else:
            yield f"leaves out of the {name} whatever rules it out alone"


def _ways_of_driving(plan: Plan, constraint: Constraint) -> Iterator[str]:
    if constraint.is_proved:
        yield "a solver proved its claim on this data"
    if (driver := plan.driver).constraint == constraint:
        if driver.least_edges is not None:
            yield "drives the search: grows only sets with enough edges, each from one parent"
        elif isinstance(plan.space, BlockSpace) and driver.radius is None:
            yield f"drives the search: rules out elements with over {driver.tolerance} holes"
        elif isinstance(plan.space, BlockSpace):
            yield "drives the search: distances among the vertices still possible rule others out"
        elif driver.radius == 1:
            yield "drives the search: solutions are cliques, so only common neighbours join"
        elif driver.radius is not None:
            yield "drives the search: sets grow along edges, within reach of every member"
        elif driver.is_loose:
            yield "drives the search: grows only the sets that meet it, each from one parent"
        else:
            yield "drives the search: elements are added in its order"
    elif constraint.claim and not constraint.claim.trusted:
        yield "its claim is tested, but not proved, so it is not used without `trust: true`"
    if constraint.expression in plan.required and _is_database(plan):
        yield "looks only in the graphs that hold the core"


def _is_database(plan: Plan) -> bool:
    return plan.query.language.search == "subgraphs" and not counted_sets(plan.space)


def _uses(plan: Plan, constraint: Constraint, back_end: BackEnd) -> Iterator[str]:
    uses = list(_limits_from(plan, constraint))
    if back_end.uses is None:
        uses += _ways_of_driving(plan, constraint)
    yield from uses
    assert constraint.kind is not None
    if constraint.implied:
        if not uses:
            yield "every pattern tried meets it, so it is not checked"
    elif back_end.uses and constraint.register in back_end.uses:
        yield back_end.uses[constraint.register]
    elif not plan.pushed or constraint.kind.name == "unclassified":
        yield "checked on each pattern"
    elif plan.limits.refuted_by is None:
        yield "checked on each pattern, and its bounds cut each subtree where it cannot hold"


def _is_listed(plan: Plan, step: KeepStep) -> bool:
    return all(step != constraint.clause for constraint in plan.constraints)


def _treatment(plan: Plan, step: KeepStep, back_end: BackEnd) -> str:
    cuts = (
        not plan.limits.capped and plan.extremal != "locally_maximal" and COVER in plan.limits.sizes
    )
    skips = "" if not cuts else ", and subtrees that hold no closed pattern are cut"
    if not any(step is each for each in plan.afterwards):
        return f"in the search: each pattern is tested by its extensions{skips}"
    if isinstance(step, Best | Skyline):
        if plan.ranking and plan.ranking.step is step:
            natively = "the best patterns so far cut each subtree that cannot match them"
            return back_end.ranking_use or f"in the search: {natively}"
        return "after the steps before it, holding only the best so far"
    if isinstance(step, Significance):
        return f"after the steps before it, which run again on up to {step.runs:,} random data sets"
    if not isinstance(step, Extremal):
        return "after the steps before it"
    if step is plan.afterwards[0] and plan.extremal and plan.extremal != step.name:
        kept = plan.extremal.replace("_", " ")
        return f"after the search, among the {kept} patterns, which the search finds{skips}"
    first = step is next(each for each in plan.query.keep if not isinstance(each, Clause))
    first &= not counted_sets(plan.space)
    why = first and plan.pushed and step.name not in ("generators", "minimal")
    reason = ", because a solution may stop being one as it grows" if why else ""
    return f"after the search, with all that is left in memory{reason}"
