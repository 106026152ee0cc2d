"""The variables with which a solver chooses a pattern's members."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from cpmine.backends.gates import Gates, Literal
from cpmine.backends.native.sets.setting import Setting
from cpmine.errors import TooLargeError
from cpmine.languages.blocks.space import BlockSpace
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.languages.sets.space import Implication, SetSpace
from cpmine.languages.space import Space
from cpmine.planning.plan import Plan

Members = Mapping[int, Literal]
"""For each row that a set may have, whether it does."""

MOST_CHOICES = 200_000
MOST_IMPLICATIONS = 1_000_000
_MOST_VERTICES_FOR_PAIRS = 1000


class MemberVariables:
    """A variable for each side of each element that a pattern may have, in the order of the search.

    They come first after TRUE, so choice c, as `Inspector` takes it, is variable c + 1.
    """

    def __init__(self, gates: Gates, plan: Plan, setting: Setting) -> None:
        member_set = plan.query.language.member_set or ""
        names = ("body", "head") if "head" in plan.limits.sizes else (member_set,)
        rows = setting.roots["element"].tolist()
        self.variables = range(1, 1 + len(rows) * len(names))
        if len(self.variables) > MOST_CHOICES:
            cause = f"a solver chooses among at most {MOST_CHOICES:,} {member_set}. "
            raise TooLargeError(cause + "Narrow them down, or use the native back end.")
        self.sides: dict[str, dict[int, Literal]] = {name: {} for name in names}
        for row in rows:
            literals = [gates.variable() for _ in names]
            for side, (name, literal) in enumerate(zip(names, literals, strict=True)):
                if setting.elements["allowed_sides"][row] >> side & 1:
                    self.sides[name][row] = literal
                else:
                    gates.require(~literal)
            for first, second in combinations(literals, 2):
                gates.require(~first, ~second)
        for members in self.sides.values():
            gates.require(*members.values())
        for first, second in _never_together(plan, self.sides[names[0]]):
            gates.require(~first, ~second)
        require_pattern(gates, plan.space, self.sides[names[0]])
        if isinstance(plan.space, BlockSpace) and plan.driver.tolerance == 0:
            _require(gates, plan.space.holes(), self.sides[names[0]])


def require_pattern(gates: Gates, space: Space, members: Members) -> None:
    assert isinstance(space, SetSpace)
    _require(gates, space.implications(), members)


def _require(gates: Gates, implications: Iterator[Implication], members: Members) -> None:
    for count, (premises, alternatives) in enumerate(implications):
        if count == MOST_IMPLICATIONS:
            cause = f"it takes over {MOST_IMPLICATIONS:,} clauses to tell a solver of this data."
            raise TooLargeError(f"{cause} Use the native back end.")
        if all(row in members for row in premises):
            chosen = (members[row] for row in alternatives if row in members)
            gates.require(*(~members[row] for row in premises), *chosen)


def _never_together(plan: Plan, members: Members) -> Iterator[tuple[Literal, Literal]]:
    """Where every solution is a clique, the vertices that no edge joins."""
    is_clique = plan.driver.radius == 1 and len(members) <= _MOST_VERTICES_FOR_PAIRS
    if is_clique and isinstance(plan.space, NetworkSpace):
        for vertex, has in members.items():
            near = set(plan.space.data.neighbours[vertex].tolist())
            yield from ((has, members[v]) for v in members if v > vertex and v not in near)
