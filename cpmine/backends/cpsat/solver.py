"""Running CP-SAT in the ways in which it loses and repeats nothing."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from ortools.sat.python import cp_model

from cpmine.backends.cpsat.linear import Linear
from cpmine.backends.cpsat.model import Model
from cpmine.backends.gates import Literal
from cpmine.errors import SolverError

_ALWAYS = {
    # Several workers lose and repeat solutions, and would cut ties differently from run to run.
    "num_workers": 1,
    "catch_sigint_signal": False,
    # On models that the planner has already narrowed, these cost more than they save.
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
}
_WITH_LINEAR_BOUNDS = {"linearization_level": 2}
_IN_FIXED_ORDER = {"linearization_level": 0, "search_branching": cp_model.FIXED_SEARCH}


class Solution(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
    """The solution at hand, while `on_solution` runs."""

    def __init__(self, on_solution: Callable[[Solution], None], variables: range) -> None:
        super().__init__()
        self._on_solution, self._variables = on_solution, variables
        self.failure: BaseException | None = None

    def on_solution_callback(self) -> None:
        try:
            if self.failure is None:
                self._on_solution(self)
        except BaseException as failure:
            self.failure = failure
            self.stop_search()

    def choices(self) -> tuple[int, ...]:
        value = self.SolutionBooleanValue
        return tuple(choice for choice, each in enumerate(self._variables) if value(each))

    def value_of(self, linear: Linear) -> Fraction:
        terms = (c * self.SolutionIntegerValue(v) for v, c in linear.terms.items())
        return Fraction(sum(terms, linear.constant))


class Solver:
    """Each call solves a copy of the model with more clauses, and says whether it finished."""

    def __init__(self, model: Model, variables: range) -> None:
        self._model, self._variables = model, variables
        self._running: Any = None
        self.is_stopped = False
        self.counters: Counter[str] = Counter()
        self.effort = 0.0
        """The work of the last call, in a unit that is the same on every run."""

    def stop(self) -> None:
        self.is_stopped = True
        if running := self._running:
            running.stop_search()

    def other_than(self, choices: Iterable[int]) -> list[Literal]:
        clause = list(self._variables)
        for choice in choices:
            clause[choice] = ~clause[choice]
        return clause

    def enumerate(
        self,
        clauses: Sequence[Sequence[Literal]],
        on_solution: Callable[[Solution], None],
        order: Iterable[int] | None,
        effort: float = math.inf,
    ) -> bool:
        """Try taking the variables in an order. With none, use linear bounds, which cost more."""
        copy, parameters = self._copy(clauses), _WITH_LINEAR_BOUNDS
        if order is not None:
            members, parameters = map(copy.get_int_var_from_proto_index, order), _IN_FIXED_ORDER
            copy.add_decision_strategy([*members], cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)
        limits = {"enumerate_all_solutions": True, "max_deterministic_time": effort}
        return self._run(copy, {**parameters, **limits}, on_solution)

    def maximise(
        self,
        objective: Linear,
        clauses: Sequence[Sequence[Literal]],
        on_solution: Callable[[Solution], None],
        on_bound: Callable[[Fraction], None] | None = None,
        seconds: float = math.inf,
        effort: float = math.inf,
    ) -> bool:
        """`on_bound` hears of values that no solution exceeds."""
        copy = self._copy(clauses)
        factor = self._model.set_objective(objective, copy)

        def report(bound: float) -> None:
            if on_bound and math.isfinite(bound):
                on_bound(objective.constant + factor * math.ceil(bound))

        return self._run(
            copy,
            {
                **_WITH_LINEAR_BOUNDS,
                "max_time_in_seconds": seconds,
                "max_deterministic_time": effort,
            },
            on_solution,
            report,
        )

    def _copy(self, clauses: Sequence[Sequence[Literal]]) -> Any:
        copy = self._model.cp.clone()
        for clause in clauses:
            copy.proto.constraints.add().bool_or.literals.extend(clause)
        return copy

    def _run(
        self,
        model: Any,
        parameters: dict[str, Any],
        on_solution: Callable[[Solution], None],
        on_bound: Callable[[float], None] | None = None,
    ) -> bool:
        self._running = solver = cp_model.CpSolver()
        for name, value in (_ALWAYS | parameters).items():
            setattr(solver.parameters, name, value)
        solver.best_bound_callback = on_bound
        if self.is_stopped:
            return False
        status = solver.solve(model, solution := Solution(on_solution, self._variables))
        self.counters.update(conflicts=solver.num_conflicts, decisions=solver.num_branches)
        self.effort = solver.deterministic_time
        if solution.failure:
            raise solution.failure
        if status in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            return True
        if status not in (cp_model.FEASIBLE, cp_model.UNKNOWN):
            raise SolverError(f"CP-SAT ended with {status}. {solver.solution_info()[:300]}")
        return False
