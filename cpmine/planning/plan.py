"""Deciding what the search does, and what is left for afterwards."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cpmine.data.rows import Rows
from cpmine.errors import QueryError
from cpmine.languages.space import Space
from cpmine.languages.vocabulary import Trend
from cpmine.planning import program
from cpmine.planning.classes import ConstraintClass, classify, derive_trends
from cpmine.planning.compiler import Compiler, interval_of
from cpmine.planning.limits import Limits, bound, natural_limits, raise_floor, shave
from cpmine.planning.program import Program
from cpmine.planning.rewrite import simplify
from cpmine.query.expressions import Expression, Listing, Primitive, apply, conjuncts
from cpmine.query.model import Best, Clause, Extremal, KeepStep, Query
from cpmine.query.values import Number


@dataclass(frozen=True)
class Constraint:
    """One of the conditions that a clause joins with `and`."""

    clause: Clause
    expression: Expression
    register: int
    kind: ConstraintClass | None = None
    implied: bool = False
    """Every pattern within the limits meets it, so the search need not check it."""


@dataclass(frozen=True)
class Ranking:
    """A `top` or `bottom` step in the search. The bar is the value that a pattern must reach."""

    step: Best
    bar: int
    reaches_bar: int
    beats_bar: int
    falls: bool
    """Whether the value may get worse as a pattern grows, so that a bar can imply a floor."""


@dataclass(frozen=True)
class Plan:
    query: Query
    space: Space
    limits: Limits
    program: Program
    constraints: list[Constraint]
    measures: dict[Clause, Expression]
    """What the search reports for each pattern, in the order of the program's outputs."""
    primitives: dict[int, Primitive]
    """By register."""
    required: list[Primitive] = field(default_factory=list)
    """Primitives that are true of every solution."""
    pushed: bool = True
    extremal: str | None = None
    """`closed` or `maximal`, if the search drops the other patterns itself."""
    ranking: Ranking | None = None
    afterwards: tuple[KeepStep, ...] = ()

    @property
    def checked(self) -> list[Constraint]:
        """The constraints behind the program's checks, in their order."""
        return [each for each in self.constraints if not each.implied]


def make_plan(query: Query, space: Space, push: bool = True) -> Plan:
    """Without `push`, only the support floor is derived, and all else filters."""
    planner = _Planner(space)
    steps = list(query.keep)
    solutions = planner.constraints([*query.where, *_take_filters(steps)])
    limits = shave(planner.compiler, [each.register for each in solutions], only_floor=not push)
    ranges = planner.ranges(limits)
    solutions = [replace(each, implied=ranges[each.register]["low"] == 1) for each in solutions]

    extremal, later = None, []
    if push and steps and isinstance(steps[0], Extremal):
        extremal = _pushable_form(steps[0].name, solutions, planner.compiler, ranges)
        if extremal == steps[0].name:
            steps.pop(0)
            later = planner.constraints(_take_filters(steps))
    ranked = steps[0] if push and steps and isinstance(steps[0], Best) else None
    wanted = [*query.show, *(step.by if isinstance(step, Best) else step for step in steps)]
    measures = {
        clause: planner.simplified(clause)
        for clause in wanted
        if isinstance(clause, Clause) and not isinstance(clause.expression, Listing)
    }
    compiler = planner.compiler
    outputs = [compiler.register(expression) for expression in measures.values()]
    ranking = planner.ranking(ranked, measures[ranked.by]) if ranked else None
    trends = derive_trends(compiler, planner.ranges(natural_limits(space)))
    constraints = [
        replace(each, kind=classify(each.expression, trends[each.register], compiler))
        for each in (*solutions, *later)
    ]
    checks = [each.register for each in constraints if not each.implied]
    bars = [ranking.reaches_bar, ranking.beats_bar] if ranking else []
    needed = compiler.needed_by([*checks, *outputs, *bars])
    return Plan(
        query,
        space,
        limits,
        compiler.build(checks, outputs, limits.allowed, bars),
        constraints,
        measures,
        {register: each for register, each in compiler.primitives.items() if register in needed},
        [each.expression for each in solutions if push and isinstance(each.expression, Primitive)],
        push,
        extremal,
        ranking,
        tuple(steps),
    )


def floor_under_bar(plan: Plan, bar: Number) -> int:
    """The least support with which a pattern may meet the constraints and reach the bar."""
    assert plan.ranking is not None
    bar_check = np.array([(plan.ranking.reaches_bar, 0, 0, 0)], program.CHECK)
    barred = plan.program.for_one_thread()
    barred = barred._replace(checks=np.concatenate([barred.checks, bar_check]))
    barred.registers[plan.ranking.bar] = interval_of(bar)
    return raise_floor(barred, plan.limits).floor


def _take_filters(steps: list[KeepStep]) -> list[Clause]:
    filters = []
    while steps and isinstance(step := steps[0], Clause):
        filters.append(step)
        steps.pop(0)
    return filters


def _pushable_form(
    step: str, solutions: list[Constraint], compiler: Compiler, ranges: Any
) -> str | None:
    """The step that the search can do by trying one more element: this one, `closed` or none.

    That is enough when a solution stays one as it grows within the limits. If it does so only
    while its cover stays the same, then the maximal patterns are at least among the closed ones.
    """

    def survives_growth(same_cover: bool) -> bool:
        trends = derive_trends(compiler, ranges, same_cover)
        return not any(Trend.FALLS in trends[each.register] for each in solutions)

    if step in ("maximal", "locally_maximal") and survives_growth(same_cover=False):
        return step
    return "closed" if step in ("closed", "maximal") and survives_growth(same_cover=True) else None


class _Planner:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._rows = Rows({name: domain.table for name, domain in space.domains.items()})
        self.compiler = Compiler(space, self._rows)

    def simplified(self, clause: Clause) -> Expression:
        try:
            expression = simplify(clause.expression, self._space, self._rows)
            self.compiler.register(expression)
        except QueryError as failure:
            raise QueryError(failure.cause, failure.place or clause.place) from None
        return expression

    def constraints(self, clauses: list[Clause]) -> list[Constraint]:
        return [
            Constraint(clause, part, self.compiler.register(part))
            for clause in clauses
            for part in conjuncts(self.simplified(clause))
        ]

    def ranges(self, limits: Limits) -> Any:
        everything = list(range(len(self.compiler.registers)))
        return bound(self.compiler.build([], [], limits.allowed, everything), limits)

    def ranking(self, step: Best, measure: Expression) -> Ranking:
        compiler = self.compiler
        rank = compiler.register(apply("negative", measure) if step.lowest else measure)
        trend = derive_trends(compiler, self.ranges(natural_limits(self._space)))[rank]
        bar = compiler.preset(interval_of(None))
        reaches, beats = (compiler.emit(op, rank, bar) for op in (program.AT_LEAST, program.ABOVE))
        return Ranking(step, bar, reaches, beats, Trend.FALLS in trend)
