"""Deciding on a plan."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cpmine.data.rows import Rows
from cpmine.errors import QueryError
from cpmine.jit import Array
from cpmine.languages.sequence.space import SequenceSpace
from cpmine.languages.space import Space, counted_sets, tables_by_set
from cpmine.planning import program
from cpmine.planning.classes import LOOSE, SORTED, classify, derive_trends
from cpmine.planning.compiler import Compiler, interval_of
from cpmine.planning.drivers import choose_driver, stated_order
from cpmine.planning.limits import Limits, bound, natural_limits, shave
from cpmine.planning.plan import Constraint, Plan, Ranking
from cpmine.planning.program import Program
from cpmine.planning.rewrite import simplify
from cpmine.query.expressions import Expression, Listing, Primitive, apply, conjuncts
from cpmine.query.model import Best, Clause, Extremal, KeepStep, Query, Skyline
from cpmine.query.vocabulary import Trend


def make_plan(
    query: Query, space: Space, push: bool = True, proved: Collection[Expression] = ()
) -> Plan:
    """Without `push`, only the support floor is derived, and all else filters.

    `proved` are the constraints whose claims hold on this data.
    """
    planner = _Planner(query, space)
    compiler, steps = planner.compiler, list(query.keep)
    solutions = planner.constraints([*query.where, *_take_filters(steps)])
    limits = shave(compiler, [each.register for each in solutions], only_floor=not push)
    ranges = planner.ranges(limits)
    constraints = [
        replace(c, implied=ranges[c.register]["low"] == 1, is_proved=c.expression in proved)
        for c in solutions
    ]
    driver = choose_driver(compiler, constraints if push else [], limits)

    extremal = None
    if push and steps and isinstance(steps[0], Extremal):
        extremal, is_enough = _pushable_form(steps[0].name, solutions, compiler, ranges)
        if driver.cliques_grow and extremal == "locally_maximal":
            extremal, is_enough = "maximal", True
        if is_enough:
            steps.pop(0)
            constraints += (
                replace(c, is_late=True) for c in planner.constraints(_take_filters(steps))
            )
    wanted = [*query.show]
    for step in steps:
        wanted += [step] if isinstance(step, Clause) else step.measures
    measures = {
        clause: planner.simplified(clause)
        for clause in wanted
        if not isinstance(clause.expression, Listing)
    }
    ranked = steps[0] if push and steps and isinstance(steps[0], Best | Skyline) else None
    bounds, ranking = planner.assemble(constraints, measures, limits, ranked)
    return Plan(
        query,
        space,
        compiler,
        limits,
        bounds,
        constraints,
        measures,
        {
            register: each
            for register, each in compiler.primitives.items()
            if bounds.wanted[register]
        },
        [each.expression for each in solutions if push and isinstance(each.expression, Primitive)],
        push,
        extremal,
        ranking,
        tuple(steps),
        driver,
    )


def _take_filters(steps: list[KeepStep]) -> list[Clause]:
    filters = []
    while steps and isinstance(step := steps[0], Clause):
        filters.append(step)
        steps.pop(0)
    return filters


def _pushable_form(
    step: str, solutions: list[Constraint], compiler: Compiler, ranges: Array
) -> tuple[str | None, bool]:
    """What the search can test by trying one more element, and whether that is the whole step.

    It is when a solution stays one as it grows within the limits. Otherwise the maximal patterns
    are still among the closed ones, if it stays one while its cover does, and among the locally
    maximal ones, which a search over sets tells by checking each extension.
    """
    space = compiler.space

    def survives_growth(same_cover: bool) -> bool:
        trends = derive_trends(compiler, ranges, same_cover)
        return not any(Trend.FALLS in trends[each.register] for each in solutions)

    if "body" in space.domains or space.language.search == "events" or counted_sets(space):
        return None, False
    if step in ("generators", "minimal"):
        return None, False
    if isinstance(space, SequenceSpace):
        # Its search sees only some extensions, so it drops only some of what the step does.
        if step == "locally_maximal" or space.limits_matches:
            return None, False
        if step == "maximal" and survives_growth(same_cover=False):
            return "maximal", False
        return "closed" if survives_growth(same_cover=True) else None, False
    if step != "closed" and survives_growth(same_cover=False):
        return "maximal", True
    if step != "locally_maximal" and "cover" in space.domains and survives_growth(same_cover=True):
        return "closed", step == "closed"
    if step != "closed" and space.language.member_set and compiler.order is None:
        # If each constraint changes only one way, all that lies between two solutions is one.
        trends = derive_trends(compiler, ranges)
        is_convex = all(trends[each.register] != Trend.EITHER for each in solutions)
        return "locally_maximal", step == "locally_maximal" or is_convex
    return None, False


class _Planner:
    def __init__(self, query: Query, space: Space) -> None:
        self._space = space
        self.rows = Rows(tables_by_set(space))
        order = stated_order(query, space)
        self.compiler = Compiler(space, self.rows, order and self.rows.fold(order))

    def simplified(self, clause: Clause) -> Expression:
        try:
            expression = simplify(clause.expression, self._space, self.rows)
            self.compiler.register(expression)
        except QueryError as failure:
            raise QueryError(failure.cause, failure.place or clause.place) from None
        return expression

    def constraints(self, clauses: list[Clause]) -> list[Constraint]:
        parts = [
            (clause, part) for clause in clauses for part in conjuncts(self.simplified(clause))
        ]
        registers = [self.compiler.register(part) for _, part in parts]
        trends = self._trends() if parts else []
        return [
            Constraint(clause, part, register, classify(part, trends[register], self.compiler))
            for (clause, part), register in zip(parts, registers, strict=True)
        ]

    def ranges(self, limits: Limits) -> Array:
        everything = list(range(len(self.compiler.registers)))
        return bound(self.compiler.build([], [], limits.allowed, everything), limits)

    def _trends(self) -> list[Trend]:
        return derive_trends(self.compiler, self.ranges(natural_limits(self._space)))

    def assemble(
        self,
        constraints: list[Constraint],
        measures: dict[Clause, Expression],
        limits: Limits,
        ranked: Best | Skyline | None,
    ) -> tuple[Program, Ranking | None]:
        compiler = self.compiler
        checked = [each for each in constraints if not each.implied]
        outputs = [compiler.register(expression) for expression in measures.values()]
        scales = [measures[each] for each in ranked.measures] if ranked else []
        if isinstance(ranked, Best) and ranked.lowest:
            scales = [apply("negative", *scales)]
        axes = list(map(compiler.register, scales))
        ranking, tests = None, [0, 0]
        if ranked:
            trends, bar = self._trends(), compiler.preset(interval_of(None))
            tests = [
                compiler.emit(each, axes[0], bar) for each in (program.AT_LEAST, program.ABOVE)
            ]
            ranking = Ranking(ranked, bar, any(Trend.FALLS in trends[axis] for axis in axes))
        also = [*axes, *tests] if ranked else []
        bounds = compiler.build([each.register for each in checked], outputs, limits.allowed, also)
        bounds.goal[["reaches_bar", "beats_bar"]] = tuple(tests)
        bounds.checks["final"] = [each.kind.name in ("anti-monotone", SORTED) for each in checked]
        loose = [each.register for each in checked if each.claim or each.kind.name == LOOSE]
        bounds.wanted[list(compiler.needed_by(loose))] |= program.FOR_CLAIMS
        front = np.zeros(program.MOST_FRONT_POINTS * len(axes))
        return bounds._replace(axes=np.array(axes, np.int64), front=front), ranking
