"""A CP-SAT model as clauses with as many solutions: integers are bits, and sums are adders."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any

from cpmine.backends.cpsat.linear import ZERO, Linear
from cpmine.backends.cpsat.model import Model
from cpmine.backends.gates import FALSE, TRUE, Clauses, Literal
from cpmine.errors import TooLargeError

MOST_CLAUSES = 5_000_000


class Circuit(Clauses):
    """Each 0/1 variable of the model keeps its number."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.variables = len(model.ranges)
        self._sums: dict[Linear, list[Literal]] = {}
        self._integers = [self._as_bits(v, *ends) for v, ends in enumerate(model.ranges)]
        for constraint in model.cp.proto.constraints:
            unless = [~each for each in constraint.enforcement_literal]
            for alternatives in self._meaning(constraint):
                self.require(*unless, *alternatives)

    def _as_bits(self, variable: int, low: int, high: int) -> Linear:
        if variable == TRUE:
            return ZERO + 1
        bits = [variable, *(self.variable() for _ in range((high - low).bit_length() - 1))]
        above = Linear.weighted((bit, 1 << place) for place, bit in enumerate(bits))
        self.require(~self._is_at_least(above, high - low + 1))
        return above + low

    def _meaning(self, constraint: Any) -> Iterator[Iterable[Literal]]:
        if constraint.has_bool_or():
            yield constraint.bool_or.literals
        elif constraint.has_bool_and():
            yield from ([each] for each in constraint.bool_and.literals)
        elif constraint.has_linear():
            yield from self._within(self._read(constraint.linear), *constraint.linear.domain)
        elif constraint.has_int_prod():
            target, left, right = self._sides(constraint.int_prod)
            pairs = (
                (self.all_of((first, second)), a * b)
                for first, a in [(TRUE, left.constant), *left.terms.items()]
                for second, b in [(TRUE, right.constant), *right.terms.items()]
            )
            yield from self._within(target - Linear.weighted(pairs), 0, 0)
        else:
            target, *candidates = self._sides(constraint.lin_max)
            yield from ([self._is_at_least(target - each, 0)] for each in candidates)
            yield [self._is_at_least(each - target, 0) for each in candidates]

    def _sides(self, function: Any) -> list[Linear]:
        return [self._read(each) + each.offset for each in (function.target, *function.exprs)]

    def _read(self, written: Any) -> Linear:
        return Linear.weighted(
            (bit, weight * coefficient)
            for variable, coefficient in zip(written.vars, written.coeffs, strict=True)
            for value in [self._integers[variable]]
            for bit, weight in [(TRUE, value.constant), *value.terms.items()]
        )

    def _within(self, value: Linear, low: int, high: int) -> list[list[Literal]]:
        return [[self._is_at_least(value, low)], [~self._is_at_least(value, high + 1)]]

    def _is_at_least(self, value: Linear, least: int) -> Literal:
        needed = int(least - value.constant - sum(min(0, c) for c in value.terms.values()))
        if not 0 < needed <= sum(abs(int(each)) for each in value.terms.values()):
            return TRUE if needed <= 0 else FALSE
        if (terms := Linear(value.terms)) not in self._sums:
            self._sums[terms] = list(self._add_up(terms))
        holds = TRUE
        for place, bit in enumerate(self._sums[terms]):
            holds = (self.all_of if needed >> place & 1 else self.any_of)((bit, holds))
        return holds

    def _add_up(self, terms: Linear) -> Iterator[Literal]:
        """The bits, lowest first, of how far a sum is above its least value."""
        columns: dict[int, deque[Literal]] = defaultdict(deque)
        for variable, weight in terms.terms.items():
            for place in range((size := abs(int(weight))).bit_length()):
                columns[place] += [variable if weight > 0 else ~variable] * (size >> place & 1)
        place = 0
        while place in columns:
            column = columns[place]
            while len(column) > 1:
                first, second = column.popleft(), column.popleft()
                third, odd = column.popleft() if column else FALSE, self._differ(first, second)
                column.append(self._differ(odd, third))
                carries = map(self.all_of, ((first, second), (odd, third)))
                columns[place + 1].append(self.any_of(carries))
                if len(self.clauses) > MOST_CLAUSES:
                    cause = f"this would take over {MOST_CLAUSES:,} clauses. Export it as .pb."
                    raise TooLargeError(cause)
            yield column[0] if column else FALSE
            place += 1

    def _differ(self, first: Literal, second: Literal) -> Literal:
        return self.all_of((self.any_of((first, second)), ~self.all_of((first, second))))
