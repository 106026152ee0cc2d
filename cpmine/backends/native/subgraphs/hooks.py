"""The hooks through which a kind of data gives the subgraph search its supports."""

from typing import Any

from cpmine.backends.native.subgraphs.state import Frontier, Store
from cpmine.jit import Record
from cpmine.jit.intrinsics import ONLY_KERNELS
from cpmine.languages.subgraph.shape import Shape
from cpmine.planning.program import Program


def start_root(data: Any, store: Store) -> None:
    """Fill level 0, the lone vertex at which the task's first step starts."""
    raise TypeError(ONLY_KERNELS)


def start_level(data: Any, store: Store, frontier: Frontier, depth: int, candidate: Record) -> None:
    """Fill a level with the pattern that a candidate makes."""
    raise TypeError(ONLY_KERNELS)


def discover(
    data: Any,
    store: Store,
    frontier: Frontier,
    shape: Shape,
    source: int,
    least_kind: int,
    floor: int,
    first: int,
) -> int:
    """List, from candidate `first` on, the steps from a vertex that may reach a support."""
    raise TypeError(ONLY_KERNELS)


def misses_to_spare(data: Any, store: Store, frontier: Frontier, candidate: Record) -> int:
    """How far a candidate may be above the floor; negative if it cannot reach it."""
    raise TypeError(ONLY_KERNELS)


def count(
    data: Any,
    store: Store,
    frontier: Frontier,
    shape: Shape,
    candidate: Record,
    spare: int,
    verdict: int,
) -> int:
    """Give a candidate its support. Return how many hits it uses, or NONE if it is too rare."""
    raise TypeError(ONLY_KERNELS)


def reaches_floors(data: Any, store: Store) -> bool:
    """Whether the current pattern has the support that counting may have left open."""
    raise TypeError(ONLY_KERNELS)


def gauge_support(data: Any, store: Store, program: Program, growing: bool) -> None:
    """Fill the registers and tallies that speak of support."""
    raise TypeError(ONLY_KERNELS)


def sharpen(data: Any, store: Store, program: Program) -> bool:
    """Make exact a support that the program, just run, still needs. Was there one?

    If that fails, or the support is below the floor after all, the level's support becomes 0.
    """
    raise TypeError(ONLY_KERNELS)


def describe(data: Any, store: Store, output: Any, with_cover: bool) -> int:
    """Write the cover of the current pattern, and return its support."""
    raise TypeError(ONLY_KERNELS)


def no_descendant_is_closed(
    data: Any, store: Store, frontier: Frontier, shape: Shape, flood: Any
) -> bool:
    """Whether that is known of the current pattern and all that grow from it."""
    raise TypeError(ONLY_KERNELS)


def has_extension(
    data: Any, store: Store, frontier: Frontier, shape: Shape, floor: int, may_add_vertex: bool
) -> bool:
    """Whether the pattern with one more edge, at any vertex, has at least this support."""
    raise TypeError(ONLY_KERNELS)
