"""Boolean gates, for any solver.

A literal is the number of a 0/1 variable, or `~number` for its negation, as in CP-SAT's proto.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

Literal = int
TRUE: Literal = 0
FALSE: Literal = ~TRUE


class Gates(ABC):
    """Equal gates are shared, and those with constant inputs are simplified."""

    def __init__(self) -> None:
        self._gates: dict[Any, int] = {}

    @abstractmethod
    def variable(self) -> int: ...

    @abstractmethod
    def require(self, *alternatives: Literal) -> None: ...

    def imply_all(self, condition: Literal, literals: Sequence[Literal]) -> None:
        for literal in literals:
            self.require(~condition, literal)

    def all_of(self, literals: Iterable[Literal]) -> Literal:
        inputs = frozenset(literals) - {TRUE}
        if FALSE in inputs or len(inputs) < 2:
            return FALSE if FALSE in inputs else next(iter(inputs), TRUE)
        if inputs not in self._gates:
            self._gates[inputs] = output = self.variable()
            self.require(output, *(~each for each in sorted(inputs)))
            self.imply_all(output, sorted(inputs))
        return self._gates[inputs]

    def any_of(self, literals: Iterable[Literal]) -> Literal:
        return ~self.all_of(~each for each in literals)


class Clauses(Gates):
    """Gates as clauses, whose literals are numbered as in DIMACS."""

    def __init__(self) -> None:
        super().__init__()
        self.variables, self.clauses = 1, [[in_dimacs(TRUE)]]

    def variable(self) -> int:
        self.variables += 1
        return self.variables - 1

    def require(self, *alternatives: Literal) -> None:
        if TRUE not in alternatives:
            self.clauses.append(list(map(in_dimacs, alternatives)))


def in_dimacs(literal: Literal) -> int:
    return literal + (literal >= 0)
