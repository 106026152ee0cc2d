"""Enumeration and optimisation on CP-SAT."""

import heapq
import math
from dataclasses import replace
from fractions import Fraction

from cpmine.backends.cpsat.formulation import Formulation
from cpmine.backends.cpsat.linear import Linear
from cpmine.backends.cpsat.numbers import Ratio
from cpmine.backends.cpsat.solver import Solution, Solver
from cpmine.backends.gates import TRUE, Literal
from cpmine.backends.solving import SolverSearch
from cpmine.errors import SolverError
from cpmine.languages.sets.space import SetSpace
from cpmine.patterns.batch import Batch
from cpmine.planning.statistics import Statistics
from cpmine.query.model import Best
from cpmine.query.values import Number
from cpmine.results.settle import Settler

Point = tuple[tuple[Number, ...], ...]
"""A pattern's value on each axis, in a tuple that is empty, and so lowest, if it is undefined."""

_LEAST_EFFORT, _EFFORT_PER_TERM = 0.05, 5e-7


class CpSatSearch(SolverSearch):
    def __init__(self, formulation: Formulation) -> None:
        super().__init__(formulation.plan, formulation.setting)
        self._solver = Solver(formulation.model, formulation.choices.variables)
        self._variables = formulation.choices.variables
        self._seen: dict[tuple[int, ...], Point] = {}
        self._latest: Point = ()
        # Under a least support, propagation says more than linear bounds do. For those of a
        # maximum, CP-SAT adds variables of its own, and then it repeats each solution many times.
        in_order = self.plan.limits.floor or formulation.model.functions
        self._order = self._variables if in_order else None

    def solve(self) -> None:
        self._expect(self._solver.enumerate([], self._consider, self._order))

    def stop(self) -> None:
        super().stop()
        self._solver.stop()

    def statistics(self) -> Statistics:
        return replace(super().statistics(), solver=dict(self._solver.counters))

    def _consider(self, found: Solution) -> None:
        if (choices := found.choices()) not in self._seen:
            self._seen[choices] = self._latest
            self.propose(choices)

    def _expect(self, has_finished: bool) -> None:
        if not has_finished and not self.is_stopped:
            raise SolverError("CP-SAT gave up before the end, perhaps for lack of memory.")


class RankedCpSatSearch(CpSatSearch):
    """Asks for ever better patterns than those so far, until it is proved that there are none.

    Enumerating finds some at once, and optimising finds a good one, so the two take turns.
    """

    def __init__(self, formulation: Formulation) -> None:
        super().__init__(formulation)
        assert self.plan.ranking is not None
        self._step, self._settler = self.plan.ranking.step, Settler(self.plan)
        self._axes, self._objective = formulation.axes, formulation.objective
        self._arithmetic, self._model = formulation.compiler.arithmetic, formulation.model
        self._model.most_terms = math.inf
        self._leaders: list[Point] = []
        """The front of a skyline, or a heap of the best of a top-k."""
        self._bound: Fraction | float = math.inf

    def solve(self) -> None:
        self._guess()
        while not self.is_stopped and self._gather() and self._improve():
            pass
        if not isinstance(self._step, Best) or self._step.ties:
            ties = self._unseen(strictly=False)
            self._expect(self._solver.enumerate(ties, self._consider, self._order))

    def hand_over(self, batch: Batch) -> None:
        if settled := self._settler.settle(batch, lambda: False):
            if self._latest:
                self._add_leader(self._latest)
            super().hand_over(settled)

    def statistics(self) -> Statistics:
        return replace(super().statistics(), bound=float(self._bound))

    def _add_leader(self, point: Point) -> None:
        leaders = self._leaders
        if isinstance(self._step, Best):
            heapq.heappush(leaders, point)
            if len(leaders) > self._step.count:
                heapq.heappop(leaders)
        elif not any(_is_as_high(each, point) for each in leaders):
            self._leaders = [each for each in leaders if not _is_as_high(point, each)] + [point]

    def _guess(self) -> None:
        """Try the most frequent elements, to have an answer if CP-SAT finds none in time."""
        count, limits = len(self._variables), self.plan.limits
        space = self.plan.space
        assert isinstance(space, SetSpace)
        is_free = not limits.floor and space.language.is_one_set and not any(space.implications())
        most = min(count, self.plan.most_members) if is_free else 0
        for size in sorted({math.ceil(most * 0.8**step) for step in range(20)} - {0}):
            self._seen[choices := tuple(range(count - size, count))] = ()
            self.propose(choices)

    def _gather(self) -> bool:
        """Enumerate for a while, most frequent first. May some pattern still beat the rivals?"""
        wanted = self._step.count if isinstance(self._step, Best) else 1
        quota = self.visited + max(len(self._leaders), wanted, self.visited // 2)
        effort = max(self._solver.effort, _LEAST_EFFORT + _EFFORT_PER_TERM * self._model.terms)

        def consider(found: Solution) -> None:
            self._consider(found)
            if self.visited >= quota:
                found.stop_search()

        clauses = self._unseen(strictly=True)
        finished = self._solver.enumerate(clauses, consider, reversed(self._variables), effort)
        return not finished or self.visited >= quota

    def _improve(self) -> bool:
        """Optimise once. May some pattern still beat the rivals?"""
        before, is_exact = self.visited, self._objective is not None
        objective, clauses = self._objective or self._guide(), self._unseen(strictly=True)
        on_bound = self._tighten_bound if is_exact else None
        self._expect(self._solver.maximise(objective, clauses, self._consider, on_bound))
        if self.visited == before or self.is_stopped:
            return False
        return not (is_exact and any(rival >= self._latest for rival in self._rivals()))

    def _guide(self) -> Linear:
        """For a ratio, by how much it exceeds the best so far, as in Dinkelbach's method."""
        values = (value for point in self._leaders for value in point[0])
        best = max((value for value in values if not isinstance(value, float)), default=Fraction(0))
        return self._arithmetic.excess(self._axes[0], Ratio.of(best))

    def _tighten_bound(self, bound: Fraction) -> None:
        self._bound = min(self._bound, bound)

    def _consider(self, found: Solution) -> None:
        values = (axis.read(found.value_of) for axis in self._axes)
        self._latest = tuple(() if value is None else (value,) for value in values)
        super()._consider(found)

    def _rivals(self) -> list[Point]:
        """A pattern that is no higher than one of these on every axis adds at most a tie."""
        if isinstance(self._step, Best):
            return self._leaders[: len(self._leaders) == self._step.count]
        return self._leaders

    def _unseen(self, strictly: bool) -> list[list[Literal]]:
        """Clauses for a new pattern that beats each rival somewhere, or else ties with it."""
        rivals, clauses = self._rivals(), []
        for rival in rivals:
            pairs = list(zip(self._axes, rival, strict=True))
            clauses.append([self._reaches(axis, value, strictly=True) for axis, value in pairs])
            if not strictly:
                ties = (self._reaches(axis, value, strictly=False) for axis, value in pairs)
                clauses[-1].append(self._model.all_of(ties))
        for choices, point in self._seen.items():
            beaten = (_is_as_high(each, point) and (strictly or each != point) for each in rivals)
            if not point or not any(beaten):
                clauses.append(self._solver.other_than(choices))
        return clauses

    def _reaches(self, axis: Ratio, value: tuple[Number, ...], strictly: bool) -> Literal:
        if not value:
            return axis.defined if strictly else TRUE
        return self._arithmetic.compare(axis, Ratio.of(*value), strictly)


def _is_as_high(rival: Point, point: Point) -> bool:
    return all(theirs >= own for theirs, own in zip(rival, point, strict=True))
