"""Proving or refuting that a condition is loose anti-monotone on some data."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from cpmine.backends.cpsat.compiler import ExpressionCompiler
from cpmine.backends.cpsat.languages import encode
from cpmine.backends.cpsat.linear import ZERO, Linear
from cpmine.backends.cpsat.model import MOST_TERMS, Model
from cpmine.backends.cpsat.solver import Solution, Solver
from cpmine.backends.gates import TRUE, Literal
from cpmine.backends.members import require_pattern
from cpmine.errors import TooLargeError
from cpmine.jit import Array
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Expression

# About what can be built in a third of the time.
_TERMS_PER_SECOND = 100_000


class _HurriedModel(Model):
    def __init__(self, most_terms: int, deadline: float) -> None:
        self._deadline = deadline
        super().__init__(most_terms)

    def spend(self, terms: int) -> None:
        super().spend(terms if time.monotonic() < self._deadline else MOST_TERMS + 1)


def seek_counterexample(
    plan: Plan, condition: Expression, seconds: float, examine: Callable[[Array], None]
) -> str | None:
    """Look for a set that meets the condition while none with one element less does.

    `examine` gets the code of each suspect. Return None if it is proved that there are no more,
    or else why that is not known.
    """
    deadline, name = time.monotonic() + seconds, plan.query.language.member_set or ""
    model = _HurriedModel(int(min(seconds * _TERMS_PER_SECOND, MOST_TERMS)), deadline)
    count = plan.space.domains[name].table.length
    try:
        model.spend(count * count)
        members = {row: model.variable() for row in range(count)}
        require_pattern(model, plan.space, members)
        whole = ExpressionCompiler(encode(model, plan.space, {name: members}), plan.compiler.rows)
        model.require(model.is_positive(Linear.count(*members.values()) - 1))
        model.require(whole.truth(condition).possible)
        for row, has in members.items():
            smaller = whole.of_part({other: TRUE for other in members if other != row})
            model.require(~has, ~smaller.truth(condition).sure)
    except TooLargeError:
        return f"the model for a proof is too large for {seconds:g} s"
    solver = Solver(model, range(1, count + 1))
    suspects: list[tuple[int, ...]] = []
    cleared: list[list[Literal]] = []

    def note(found: Solution) -> None:
        suspects.append(found.choices())

    while (left := deadline - time.monotonic()) > 0:
        # In a thread of its own, the solver does not keep Ctrl-C waiting.
        with ThreadPoolExecutor(1) as pool:
            try:
                finished = pool.submit(solver.maximise, ZERO, cleared, note, None, left).result()
            except BaseException:
                solver.stop()
                raise
        if finished and not suspects:
            return None
        while suspects:
            examine(np.array(suspect := suspects.pop(), np.int64))
            cleared.append(solver.other_than(suspect))
    left_out = f", and the model cannot hold {whole.left_out[0]}" if whole.left_out else ""
    return f"{seconds:g} s were not enough{left_out}"
