"""Enumeration in one call of CaDiCaL, which asks the propagators as it goes."""

from dataclasses import replace
from typing import Any

import numpy as np
from pysat.solvers import Cadical195

from cpmine.backends.native.worker import Demands
from cpmine.backends.sat.reasoner import Reasoner
from cpmine.backends.sat.structure import Structure
from cpmine.backends.solving import SolverSearch
from cpmine.errors import SolverError
from cpmine.jit import Array
from cpmine.planning.plan import floor_under_bar
from cpmine.planning.statistics import Statistics
from cpmine.query.values import Number

# Without chronological backtracking, the first literal of each level is its decision.
_OPTIONS = {"chrono": 0, "lucky": 0, "walk": 0}


class SatSearch(SolverSearch):
    def __init__(self, structure: Structure) -> None:
        super().__init__(structure.plan, structure.setting)
        self._formula, self.reasoner = structure.formula, Reasoner(structure)
        self._demands = Demands(floor=self.plan.limits.floor)
        self._counters: dict[str, int] = {}
        # The solver's own choice of variables pays only where the clauses have much to say.
        self.decides = not structure.is_mostly_clauses

    def solve(self) -> None:
        with Cadical195() as solver:
            solver.configure({**_OPTIONS, "restart": int(not self.decides)})
            solver.connect_propagator(_Callbacks(self, self._formula.variables))
            for variable in range(1, self._formula.variables + 1):
                solver.observe(variable)
            for clause in self._formula.clauses:
                solver.add_clause(clause)
            # Every model is blocked, so the only end is that none is left.
            if (status := solver.solve()) is not False:
                raise SolverError(f"CaDiCaL ended with {status}, which was not expected.")
            self._counters = solver.accum_stats()

    def stop(self) -> None:
        super().stop()
        self.reasoner.stop()

    def raise_bar(self, bar: Number, code: Array | None) -> None:
        if bar != self._demands.bar:
            floor = max(self._demands.floor, floor_under_bar(self.plan, bar))
            self._demand(replace(self._demands, floor=floor, bar=bar))

    def raise_front(self, points: Array) -> None:
        self._demand(replace(self._demands, front=points))

    def statistics(self) -> Statistics:
        return replace(super().statistics(), solver=self._counters)

    def _demand(self, demands: Demands) -> None:
        self._demands = demands
        self.reasoner.apply(demands)


class _Callbacks:
    """PySAT's interface of a propagator. No exception may leave it."""

    is_lazy = False

    def __init__(self, search: SatSearch, variables: int) -> None:
        self._search, self._reasoner = search, search.reasoner
        self._array = np.zeros(variables + 1, np.int8)
        self._values: Any = self._array.data
        self._levels: list[list[int]] = [[]]
        self._fixed: set[int] = set()
        self._inferred_from: dict[int, Array] = {}
        self._clauses: list[list[int]] = []
        self._has_changed = True

    def on_assignment(self, literal: int, fixed: bool = False) -> None:
        if fixed:
            self._fixed.add(abs(literal))
        else:
            self._levels[-1].append(literal)
        self._values[abs(literal)], self._has_changed = 1 if literal > 0 else -1, True

    def on_new_level(self) -> None:
        self._levels.append([])

    def on_backtrack(self, level: int) -> None:
        while len(self._levels) > level + 1:
            for literal in self._levels.pop():
                if abs(literal) not in self._fixed:
                    self._values[abs(literal)] = 0
        self._has_changed = True

    def decide(self) -> int:
        variable = self._reasoner.next_decision if self._search.decides else 0
        return 0 if self._values[variable] else variable

    def propagate(self) -> list[int]:
        if self._clauses or not self._has_changed or self._search.is_stopped:
            return []
        self._has_changed = False
        try:
            if (literals := self._reasoner.infer(self._array)) is None:
                self._clauses.append(self._reasoner.reason(self._array))
            elif len(self._levels) == 1:
                # CaDiCaL would assign these without telling, unless they come as clauses.
                self._clauses += ([each] for each in literals)
            elif literals:
                self._inferred_from.update(dict.fromkeys(literals, self._array.copy()))
                return literals
        except BaseException as failure:
            self._search.fail(failure)
        return []

    def provide_reason(self, literal: int) -> list[int]:
        """Once the search is stopped, nothing rests on a reason any more."""
        try:
            if not self._search.is_stopped:
                return self._reasoner.reason(self._inferred_from[literal], literal)
        except BaseException as failure:
            self._search.fail(failure)
        return [literal]

    def check_model(self, model: list[int]) -> bool:
        self.propagate()
        try:
            if not self._clauses and not self._search.is_stopped:
                self._propose_and_block(np.array(model))
        except BaseException as failure:
            self._search.fail(failure)
        return False

    def has_clause(self) -> bool:
        return bool(self._clauses) or self._search.is_stopped

    def add_clause(self) -> list[int]:
        """The empty clause is the one way to stop the solver."""
        return [] if self._search.is_stopped else self._clauses.pop()

    def _propose_and_block(self, model: Array) -> None:
        choices = self._reasoner.choices
        if (self._array[np.abs(model)] * model <= 0).any():
            raise SolverError("CaDiCaL made an assignment without telling the propagators.")
        self._search.propose(np.flatnonzero(self._array[choices] > 0).tolist())
        clause = [-level[0] for level in reversed(self._levels[1:]) if level]
        # With other values for the atoms, the same members could come again.
        if any(abs(literal) >= choices.stop for literal in clause):
            clause = (-np.arange(choices.start, choices.stop) * self._array[choices]).tolist()
        self._clauses.append(clause)
