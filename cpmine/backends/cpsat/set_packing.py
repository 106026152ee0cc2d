"""The most rows of a table that share no number."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import takewhile

import numpy as np

from cpmine.backends.cpsat.linear import Linear
from cpmine.backends.cpsat.model import Model
from cpmine.backends.cpsat.solver import Solution, Solver
from cpmine.jit import Array


class SetPacking:
    def __init__(self, claims: Array, is_stopped: Callable[[], bool]) -> None:
        """If it `is_stopped` meanwhile, it must not be solved."""
        model, numbers = Model(math.inf), claims.ravel()
        variables = [model.variable() for _ in takewhile(lambda _: not is_stopped(), claims)]
        order = np.argsort(numbers, kind="stable")
        for rows in np.split(order // claims.shape[1], np.flatnonzero(np.diff(numbers[order])) + 1):
            if len(rows) > 1 and not is_stopped():
                # Variable 0 is the constant, so row r has variable r + 1.
                model.cp.proto.constraints.add().at_most_one.literals.extend((rows + 1).tolist())
        self._count, self._solver = Linear.count(*variables), Solver(model, range(0))
        self.stop = self._solver.stop

    def solve(self, note: Callable[[int, int], bool], effort: float) -> None:
        """`note` hears of each range in which the answer lies, and says whether that will do."""
        best, most = 0, len(self._count.terms)

        def on_solution(found: Solution) -> None:
            nonlocal best
            if note(best := round(found.objective_value), most):
                found.stop_search()

        def on_bound(bound: Fraction) -> None:
            if note(0, math.floor(bound)):
                self.stop()

        if self._solver.maximise(self._count, [], on_solution, on_bound, effort=effort):
            note(best, best)
