"""Choosing the one constraint that orders a search over sets. The others prune by bounds."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cpmine.data.rows import Rows, attributes_in
from cpmine.errors import CpmineError
from cpmine.jit import Array, inlined, int64, kernel
from cpmine.languages.blocks.space import BlockSpace
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.languages.space import Space
from cpmine.planning.classes import CONVERTIBLE, LOOSE, SORTED
from cpmine.planning.compiler import Compiler, registers_by_name
from cpmine.planning.intervals import INFINITY, assign
from cpmine.planning.limits import Limits, bound, raise_floor, refuter
from cpmine.planning.plan import Constraint, Driver
from cpmine.planning.program import Program, refute
from cpmine.query.evaluate import sort_key
from cpmine.query.expressions import IN_ORDER, Expression, Operation
from cpmine.query.model import Query
from cpmine.query.values import LARGEST_NUMBER

IMPOSSIBLE = 1 << 40
"""The fewest edges of a size that no solution has."""
_MOST_TOLERANCE = 1 << 30
_LARGEST_TABLE = 20_000_000


def stated_order(query: Query, space: Space) -> Expression | None:
    """The order of the query's first sorted closure, or else of its first ordered measure."""
    ordered = [p for p in query.parts() if isinstance(p, Operation) and p.operator in IN_ORDER]
    ordered.sort(key=lambda part: part.operator != "every_prefix")
    return ordered[0].operands[1] if ordered and space.language.is_one_set else None


def choose_driver(compiler: Compiler, constraints: list[Constraint], limits: Limits) -> Driver:
    space, rows = compiler.space, compiler.rows
    checked = [each for each in constraints if not each.implied]

    def first(name: str) -> Constraint | None:
        usable = (each for each in checked if each.claim is None or each.claim.trusted)
        return next((each for each in usable if each.kind.name == name), None)

    if compiler.order is not None:
        return Driver(first(SORTED), ranks_by(compiler.order, rows))
    if space.language.member_set is None or limits.refuted_by is not None:
        return Driver()
    if isinstance(space, NetworkSpace) and checked:
        driver = _network_driver(compiler, space, checked, limits)
        if driver.constraint:
            return driver
    if isinstance(space, BlockSpace):
        return _block_driver(compiler, space, checked, limits)
    if (loose := first(LOOSE)) and space.language.is_one_set:
        return Driver(loose, is_loose=True)
    if (convertible := first(CONVERTIBLE)) and (order := convertible.kind.order):
        # The order reads rows that the average may leave out, and it is only a help.
        try:
            return Driver(convertible, ranks_by(order, rows)) if attributes_in(order) else Driver()
        except CpmineError:
            return Driver()
    return Driver()


def ranks_by(order: Expression, rows: Rows) -> Array:
    """Each element's place. Rows are in the order of their names, which settles ties."""
    keys = list(map(sort_key, rows.for_each(attributes_in(order)[0].element, order, lambda v: v)))
    return np.argsort(np.array(sorted(range(len(keys)), key=keys.__getitem__), int))


def _network_driver(
    compiler: Compiler, space: NetworkSpace, checked: list[Constraint], limits: Limits
) -> Driver:
    """Ask the bounds program how dense, and how close-knit, a solution has to be."""
    program = compiler.build([each.register for each in checked], [], limits.allowed, [])
    by_register = {each.register: each for each in checked}
    registers = registers_by_name(compiler.primitives)
    radius, blamed = _radius(program, limits, registers)
    largest, degeneracy = limits.sizes["vertices"][1], space.degeneracy
    bound(shaved := program.for_one_thread(), limits)
    least, reasons = tabulate_least_edges(
        shaved, largest, degeneracy, registers.get("min_degree", -1)
    )
    possible = np.flatnonzero(least < IMPOSSIBLE)
    largest = int(possible.max(initial=0))
    if not largest:
        # No size has a solution, and the search for cliques is the quickest to find that out.
        return Driver(by_register.get(int(reasons[-2]), checked[0]), radius=1)
    if largest > 2 and (radius == 1 or (2 * least[possible] >= possible * (possible - 1)).all()):
        others = [each.register for each in checked if each.kind.name != "monotone"]
        grows = limits.sizes["vertices"][1] > degeneracy and all(
            _is_sure_of_clique(program, limits, registers, others, size)
            for size in range(1, degeneracy + 2)
        )
        reason = blamed if radius == 1 else int(reasons[largest])
        return Driver(by_register.get(reason), radius=1, cliques_grow=grows)
    # Peeling needs some density at every size; among connected sets, more than a tree has.
    enough = least[possible] > np.where(possible > 3, possible - 1, 0) * (radius is not None)
    if enough[possible > 2].all() and largest > 2 and largest * degeneracy < _LARGEST_TABLE:
        return Driver(by_register.get(int(reasons[largest])), least_edges=least[: largest + 2])
    return Driver(by_register.get(blamed), radius=radius)


def _block_driver(
    compiler: Compiler, space: BlockSpace, checked: list[Constraint], limits: Limits
) -> Driver:
    """Ask the bounds program how large, how close-knit and how whole a solution has to be."""
    program = compiler.build([each.register for each in checked], [], limits.allowed, [])
    registers = registers_by_name(compiler.primitives)
    known: Mapping[str, tuple[float, ...]] = {}
    if space.has_holes:
        radius, (tolerance, blamed) = None, _tolerance(program, limits, registers)
        if tolerance is not None:
            known = {"max_holes": (0.0, tolerance)} | ({} if tolerance else {"holes": (0.0, 0.0)})
    else:
        tolerance, (radius, blamed) = 0, _radius(program, limits, registers)
        if radius is not None:
            known = {"connected": (1, 1), "diameter": (0, min(radius, space.starts[1] - 1))}
    within = bound(_assuming(program, registers, **known), limits)
    settled = frozenset(each.register for each in checked if within["low"][each.register] == 1)
    of_holes = {registers.get("holes"), registers.get("max_holes")}
    others = {*range(len(compiler.set_names)), *compiler.primitives, *compiler.unbounded} - of_holes
    unmoved = settled | {
        c.register for c in checked if not compiler.needed_by([c.register]) & others
    }
    sizes = (raise_floor(program, limits, name).sizes[name][0] for name in space.language.parts)
    return Driver(
        next((each for each in checked if each.register == blamed), None),
        radius=radius,
        least_sizes=tuple(sizes),
        tolerance=tolerance,
        settled=settled,
        grows_freely=all(c.register in unmoved or c.kind.name == "monotone" for c in checked),
    )


def _tolerance(
    program: Program, limits: Limits, registers: dict[str, int]
) -> tuple[int | None, int]:
    def refuted(most: int) -> int | None:
        more = most + 1, LARGEST_NUMBER
        return refuter(_assuming(program, registers, holes=more, max_holes=more), limits)

    most = bisect_left(range(_MOST_TOLERANCE), True, key=lambda each: refuted(each) is not None)
    return (None, -1) if (blamed := refuted(most)) is None else (most, blamed)


def _radius(
    program: Program, limits: Limits, registers: dict[str, int]
) -> tuple[float | None, int]:
    def refuted(**ranges: tuple[float, float]) -> int | None:
        return refuter(_assuming(program, registers, **ranges), limits)

    if (blamed := refuted(connected=(0, 0), diameter=(INFINITY, INFINITY))) is None:
        return None, -1
    lengths = range(limits.sizes["vertices"][1])
    radius = bisect_left(
        lengths, True, key=lambda d: refuted(diameter=(d + 1, INFINITY)) is not None
    )
    if radius == len(lengths):
        return INFINITY, blamed
    return radius, refuted(diameter=(radius + 1, INFINITY)) or blamed


def _is_sure_of_clique(
    program: Program, limits: Limits, registers: dict[str, int], checks: list[int], size: int
) -> bool:
    edges = size * (size - 1) // 2
    sizes = {**limits.sizes, "vertices": (size, size), "edges": (edges, edges)}
    trial = _assuming(
        program,
        registers,
        min_degree=(size - 1,) * 2,
        diameter=(min(size - 1, 1),) * 2,
        connected=(1, 1),
    )
    return bool(bound(trial, replace(limits, sizes=sizes))["low"][checks].all())


def _assuming(program: Program, registers: dict[str, int], **ranges: tuple[float, ...]) -> Program:
    """A copy in which some primitives, if it has them, lie in these ranges."""
    trial = program.for_one_thread()
    for name in ranges.keys() & registers.keys():
        trial.registers[registers[name]] = (*ranges[name], 1, False)
    return trial


def tabulate_least_edges(
    program: Program, largest: int, degeneracy: int, min_degree: int
) -> tuple[Array, Array]:
    """For each size, the fewest edges of a solution, and the check that asks for them."""
    least, reasons = np.full(largest + 2, IMPOSSIBLE), np.full(largest + 2, -1)
    _least_edges(program, degeneracy, min_degree, least, reasons)
    return least, reasons


@inlined
def _shave_low_end(program: Program, register: int, most: int, reasons: Array, size: int) -> int:
    """The least value up to `most` that the checks allow a register, which keeps those above."""
    low, high = 0, most + 1
    while low < high:
        middle = most if high > most else (low + high) // 2
        assign(program.registers[register], float(low), float(middle), 1.0, False)
        reason = refute(program, int64(-1), int64(0))
        if reason < 0:
            high = middle
        else:
            low, reasons[size] = middle + 1, reason
    assign(program.registers[register], float(min(low, most)), float(most), 1.0, False)
    return low


@kernel
def _least_edges(
    program: Program, degeneracy: int, min_degree: int, least: Array, reasons: Array
) -> None:
    """Registers 0 and 1 are the numbers of vertices and of edges."""
    for size in range(1, len(least) - 1):
        most, highest_degree = (
            min(size * (size - 1) // 2, degeneracy * size),
            min(size - 1, degeneracy),
        )
        assign(program.registers[0], float(size), float(size), 1.0, False)
        assign(program.registers[1], 0.0, float(most), 1.0, False)
        degree = 0
        if min_degree >= 0:
            degree = _shave_low_end(program, min_degree, highest_degree, reasons, size)
        edges = max(
            _shave_low_end(program, int64(1), most, reasons, size), (size * degree + 1) // 2
        )
        if edges <= most and degree <= highest_degree:
            least[size] = edges
