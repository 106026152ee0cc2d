"""What the search does, and what is left for afterwards."""

from dataclasses import dataclass, field, replace

import numpy as np

from cpmine.jit import Array
from cpmine.languages.space import Space
from cpmine.planning import program, tallies
from cpmine.planning.classes import ConstraintClass
from cpmine.planning.compiler import Compiler, interval_of
from cpmine.planning.limits import Limits, bound, raise_floor
from cpmine.planning.program import Program
from cpmine.query.expressions import Claim, Constant, Expression, Listing, Operation, Primitive
from cpmine.query.model import Best, Clause, Extremal, KeepStep, Query, Skyline
from cpmine.query.values import Number


@dataclass(frozen=True)
class Constraint:
    """One of the conditions that a clause joins with `and`."""

    clause: Clause
    expression: Expression
    register: int
    kind: ConstraintClass
    implied: bool = False
    """Every pattern within the limits meets it, so the search need not check it."""
    is_late: bool = False
    """It follows a step of `keep`, so it has no say in what a solution is."""
    is_proved: bool = False
    """A solver has proved its claim on this data."""

    @property
    def claim(self) -> Claim | None:
        match self.expression:
            case Operation("claim", (_, Constant(Claim() as claim))):
                return replace(claim, trusted=True, is_theorem=True) if self.is_proved else claim
        return None


@dataclass(frozen=True)
class Ranking:
    """A step that the search prunes by: what is kept so far rules other patterns out."""

    step: Best | Skyline
    bar: int
    """The register of the value that a pattern must reach."""
    favours_support: bool
    """Whether a value may get worse as a pattern grows, so that frequent ones should come first."""


@dataclass(frozen=True)
class Driver:
    """The one way in which a search over sets orders its work."""

    constraint: Constraint | None = None
    ranks: Array | None = None
    """Elements are added in this order, and otherwise rarest first."""
    is_loose: bool = False
    """Only sets that meet the constraint are grown, each from one parent."""
    least_edges: Array | None = None
    """By size, the fewest edges of a solution. Sets are then grown by reverse peeling."""
    radius: float | None = None
    """Every solution is connected, and has at most this diameter."""
    cliques_grow: bool = False
    """The solutions are cliques, and each larger clique is one too."""
    least_sizes: tuple[int, ...] = ()
    """Of the parts of a block."""
    tolerance: int | None = None
    """The most holes that an element of a solution has, if that is bounded."""
    settled: frozenset[int] = frozenset()
    """The registers of the checks that hold for every block within the radius and tolerance."""
    grows_freely: bool = False
    """An element that brings no hole and keeps the radius can be added to any solution."""


@dataclass(frozen=True)
class Plan:
    query: Query
    space: Space
    compiler: Compiler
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
    """`closed`, `maximal` or `locally_maximal`, if the search drops the other patterns itself."""
    ranking: Ranking | None = None
    afterwards: tuple[KeepStep, ...] = ()
    driver: Driver = field(default_factory=Driver)

    @property
    def reads_order(self) -> bool:
        """Whether the program relies on members joining one at a time, in the driver's order."""
        steps = self.program.instructions
        is_last = (steps["operation"] == program.AGGREGATE) & (steps["right"] == tallies.LAST)
        return bool(len(self.program.delays) or is_last.any())

    @property
    def most_members(self) -> int:
        most, table = (
            self.limits.sizes[self.query.language.member_set or ""][1],
            self.driver.least_edges,
        )
        return most if table is None else min(most, len(table) - 2)

    @property
    def wants_maximal(self) -> bool:
        """Whether only the maximal solutions matter to the search."""
        step = next((each for each in self.query.keep if not isinstance(each, Clause)), None)
        is_first = isinstance(step, Extremal) and step.name == "maximal"
        return self.extremal == "maximal" or (self.pushed and is_first)

    @property
    def shows_cover(self) -> bool:
        return any(each.expression == Listing("cover") for each in self.query.show)

    @property
    def compares_covers(self) -> bool:
        steps = {step.name for step in self.afterwards if isinstance(step, Extremal)}
        return bool(steps & {"closed", "generators"})

    @property
    def plug_ins(self) -> dict[int, Primitive]:
        return {register: each for register, each in self.primitives.items() if each.info.function}

    @property
    def checked(self) -> list[Constraint]:
        """The constraints behind the program's checks, in their order."""
        return [each for each in self.constraints if not each.implied]


def floor_under_bar(plan: Plan, bar: Number) -> int:
    """The least support with which a pattern may meet the constraints and reach the bar."""
    assert plan.ranking is not None
    bar_check = np.zeros(1, program.CHECK)
    bar_check["register"] = plan.program.goal["reaches_bar"]
    barred = plan.program.for_one_thread()
    barred = barred._replace(checks=np.concatenate([barred.checks, bar_check]))
    barred.registers[plan.ranking.bar] = interval_of(bar)
    return raise_floor(barred, plan.limits).floor


def highest_possible(plan: Plan) -> float:
    """No pattern within the limits is higher on the first measure of the ranking."""
    return float(bound(plan.program.for_one_thread(), plan.limits)["high"][plan.program.axes[0]])
