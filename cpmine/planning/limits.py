"""Limits that every solution obeys, found by shaving the range of all patterns.

No expression is recognised by its form. If the bounds program refutes a constraint for every
pattern with a support up to s, or with m edges or more, or with some label, those patterns go.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from cpmine.jit import Array
from cpmine.languages.space import Space, counted_sets
from cpmine.planning.compiler import Compiler
from cpmine.planning.program import Program, refute_each

COVER = "cover"
_MOST_ROUNDS = 8


@dataclass(frozen=True)
class Limits:
    sizes: dict[str, tuple[int, int]]
    allowed: dict[str, Array]
    """For each set, which rows of its domain may be in it."""
    consistent: Callable[[dict[str, tuple[int, int]]], dict[str, tuple[int, int]]]
    capped: frozenset[str] = frozenset()
    """The sets that a constraint holds below the size that the data allows."""
    reasons: dict[tuple[str, str], int] = field(default_factory=dict)
    """The register of the check behind each (set, "floor" or "cap" or "labels")."""
    refuted_by: int | None = None
    """The register of a check that no pattern within the limits meets."""

    @property
    def floor(self) -> int:
        return self.sizes[COVER][0] if COVER in self.sizes else 0

    def resized(self, set_name: str, low: int, high: int) -> Limits:
        return replace(self, sizes={**self.sizes, set_name: (low, high)})


def natural_limits(space: Space) -> Limits:
    domains = space.domains.items()
    least_support = space.domains[COVER].least if COVER in space.domains else 0
    return Limits(
        {
            name: (domain.least, max(domain.least, domain.most(least_support)))
            for name, domain in domains
        },
        {name: np.ones(domain.table.length, bool) for name, domain in domains},
        space.consistent,
    )


def _refuters(program: Program, limits: Limits, set_number: int, rows: Array) -> Array:
    """For each row, the register of a check that no pattern with it meets, or -1."""
    sizes = limits.consistent(limits.sizes)
    program.registers[: len(sizes)] = [(*size, 1, False) for size in sizes.values()]
    refute_each(program, set_number, verdicts := rows.copy())
    return verdicts


def refuter(program: Program, limits: Limits) -> int | None:
    """The register of the first check that no pattern within the limits meets."""
    register = int(_refuters(program, limits, -1, np.zeros(1, np.int64))[0])
    return None if register < 0 else register


def bound(program: Program, limits: Limits) -> Array:
    """The registers over all patterns within the limits."""
    refuter(program, limits)
    return program.registers


def raise_floor(program: Program, limits: Limits, name: str = COVER) -> Limits:
    if name not in limits.sizes:
        return replace(limits, refuted_by=refuter(program, limits))
    low, high = limits.sizes[name]

    def blame(support: int) -> int | None:
        return refuter(program, limits.resized(name, low, support))

    floor = low + bisect_left(range(low, high + 1), True, key=lambda s: blame(s) is None)
    if floor == low or (reason := blame(floor - 1)) is None:
        return limits
    if floor > high:
        return replace(limits, refuted_by=reason)
    reasons = {**limits.reasons, (name, "floor"): reason}
    return replace(limits.resized(name, floor, high), reasons=reasons)


def shave(compiler: Compiler, checks: list[int], only_floor: bool) -> Limits:
    space = compiler.space
    limits = natural_limits(space)
    for _ in range(_MOST_ROUNDS):
        before = limits
        program = compiler.build(checks, [], limits.allowed, [])
        for name in counted_sets(space) or [COVER]:
            limits = raise_floor(program, limits, name)
        if limits.refuted_by is not None or only_floor:
            break
        for name, domain in space.domains.items():
            if domain.caps:
                limits = _lower_cap(program, limits, name, space)
            if domain.bans and compiler.set_names.index(name) in program.tallies["set"]:
                limits = _ban_labels(program, limits, name, space)
        same_rows = all(
            map(np.array_equal, limits.allowed.values(), before.allowed.values(), strict=True)
        )
        if same_rows and limits.sizes == before.sizes:
            break
    return limits


def _lower_cap(program: Program, limits: Limits, name: str, space: Space) -> Limits:
    low, high = limits.sizes[name]
    high = max(low, min(high, space.domains[name].most(limits.floor)))
    limits = limits.resized(name, low, high)

    def blame(size: int) -> int | None:
        return refuter(program, limits.resized(name, size, high))

    cap = low + bisect_left(range(low + 1, high + 1), True, key=lambda s: blame(s) is not None)
    if cap == high or (reason := blame(cap + 1)) is None:
        return limits
    reasons = {**limits.reasons, (name, "cap"): reason}
    return replace(limits.resized(name, low, cap), capped=limits.capped | {name}, reasons=reasons)


def _ban_labels(program: Program, limits: Limits, name: str, space: Space) -> Limits:
    domain, set_number = space.domains[name], list(limits.sizes).index(name)
    allowed, reasons = limits.allowed[name].copy(), dict(limits.reasons)
    if domain.supports is not None:
        allowed &= np.repeat(domain.supports() >= limits.floor, domain.variants)
    rows = np.flatnonzero(allowed)
    blamed = _refuters(program, limits, set_number, rows).reshape(-1, domain.variants).min(axis=1)
    allowed[rows] = np.repeat(blamed < 0, domain.variants)
    if blamed.max(initial=-1) >= 0:
        reasons[name, "labels"] = int(blamed.max())
    return replace(limits, allowed={**limits.allowed, name: allowed}, reasons=reasons)
