"""A relation as the data of the search over sets.

The children of a node are the elements in conflict: at a hole, or too far apart. Once those have
been left out, what remains is one block, and under `maximal` nothing inside it is visited.
"""

from typing import Any

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.sets import state as hooks
from cpmine.backends.native.sets.block_components import drop_the_unreached, examine_components
from cpmine.backends.native.sets.block_data import (
    DROPPED,
    HOPELESS,
    MEMBER,
    NO_CONFLICT,
    OPEN,
    OUTSIDE,
    TIMES,
    VERTICES,
    BlockData,
    first_open,
    set_scope,
    volume,
)
from cpmine.backends.native.sets.block_distances import (
    diameter_of_members,
    examine_distances,
    gather_edges,
)
from cpmine.backends.native.sets.block_lines import (
    gather_by_lines,
    list_common_outsiders,
    set_scope_by_lines,
)
from cpmine.backends.native.sets.block_tuples import (
    count_live_tuples,
    count_outsiders,
    examine_holes,
    gather_tuples,
)
from cpmine.backends.native.sets.bounds import bound
from cpmine.backends.native.sets.state import (
    IN_BODY,
    NONE,
    State,
    has_room,
    list_all_others,
    pop,
    push,
    write_candidate,
)
from cpmine.jit import Record, boolean, implements, inlined, int64, subroutine
from cpmine.planning import tallies
from cpmine.planning.intervals import INFINITY, assign
from cpmine.planning.program import FOR_CHECKS, Program
from cpmine.query.values import LARGEST_NUMBER

_MOST_HITS, _MOST_HOLES = 2.0**48, float(LARGEST_NUMBER)


@subroutine
def _list_left_out(data: BlockData, state: State, level: Record, branches: bool) -> bool:
    """Take out of the scope what was put outside. Does each column still have enough?

    Unless it `branches` on them, they only stay open for the children so far.
    """
    is_enough = True
    for number in range(len(data.parts)):
        part = data.parts[number]
        end = first_open(part)
        for position in range(end, part.first + part.size):
            data.scope[end] = element = data.scope[position]
            if data.standings[element] != OUTSIDE:
                end += 1
            elif branches or level.end_child > level.first_candidate:
                write_candidate(state, level.end_candidate, int64(element), 0 if branches else NONE)
                level.end_candidate += 1
        part.size = end - part.first
        is_enough &= part.size >= part.least
    level.end_child = level.end_candidate if branches else level.end_child
    return is_enough


@inlined
def _can_take_outsider(data: BlockData, state: State) -> bool:
    """Whether an element outside the scope can be added to every solution within."""
    facts = data.facts[0]
    if facts.tolerance:
        count_outsiders(data, int64(OPEN))
    for number in range(0 if facts.radius == NONE else TIMES + 1, len(data.parts)):
        whole = volume(data, number, int64(OPEN))
        for position in range(
            facts.outsiders if facts.tolerance else list_common_outsiders(data, number)
        ):
            row = data.outsiders[position]
            fits = data.elements[row].part == number and data.elements[row].hits == whole
            if (fits or not facts.tolerance) and state.elements[row].allowed_sides:
                return True
    return False


@subroutine
def _list_conflicts(data: BlockData, state: State, level: Record) -> bool:
    """Make a child of each element in conflict, and leave it out. Is anything left after that?"""
    facts, has_radius = data.facts[0], data.facts[0].radius != NONE
    times = data.parts[TIMES * has_radius]
    if has_radius and times.members and data.parts[VERTICES].members:
        drop_the_unreached(data)
    if not _list_left_out(data, state, level, boolean(False)):
        return False
    if facts.tolerance:
        gather_tuples(data)
    else:
        gather_by_lines(data)
    count_live_tuples(data)
    has_holes = is_first = True
    # While there are holes, components are sought at the members' times until that drops nothing.
    seeks_components, has_edges = has_radius and times.members > 0, False
    while state.control[0].status == RUNNING:
        outcome = examine_holes(data) if has_holes else NO_CONFLICT
        if outcome >= 0 and seeks_components:
            if not has_edges:
                gather_edges(data, times.members)
            found, has_edges = examine_components(data, times.members, boolean(False)), True
            outcome, seeks_components = outcome if found == NO_CONFLICT else found, found == DROPPED
        if is_first and outcome >= NO_CONFLICT:
            is_first = False
            if (
                facts.grows_freely
                and state.rules[0].looks_ahead
                and _can_take_outsider(data, state)
            ):
                return False
        if outcome == NO_CONFLICT and has_radius:
            if has_holes:
                gather_edges(data, times.size)
            has_holes, outcome = False, examine_components(data, times.size, boolean(True))
            outcome = examine_distances(data, state) if outcome == NO_CONFLICT else outcome
        if outcome in (NO_CONFLICT, HOPELESS):
            return outcome == NO_CONFLICT
        if outcome >= 0:
            data.standings[outcome] = OUTSIDE
        if not _list_left_out(data, state, level, outcome != DROPPED):
            return False
    return False


@implements(hooks.joined, BlockData)
def _joined(data: BlockData, element: int, change: int) -> None:
    """A scope is set when it is needed."""


@implements(hooks.narrow, BlockData)
def _narrow(
    data: BlockData, state: State, program: Program, level: Record, first: int, end: int
) -> bool:
    level.support, level.end_child = 0, level.first_candidate
    if not has_room(state, level.first_candidate + end - first):
        return False
    if data.facts[0].tolerance:
        set_scope(data, state, first, end)
    else:
        set_scope_by_lines(data, state, first, end)
    has_rest = _list_conflicts(data, state, level)
    has_children, rest = level.end_child > level.first_candidate, level.end_candidate
    level.may_be_solution = has_rest and volume(data, int64(NONE), int64(MEMBER)) > 0
    if not has_rest and not has_children:
        return False
    # The vertices of a trend come last, so that a pattern is soon whole.
    for number in range(len(data.parts) - 1, -1, -1):
        part = data.parts[number]
        for position in range(first_open(part), part.first + part.size):
            write_candidate(state, level.end_candidate, int64(data.scope[position]), int64(0))
            level.end_candidate += 1
    if not has_rest or rest == level.end_candidate:
        return True
    level.end_child = level.end_candidate
    if state.rules[0].looks_ahead:
        for slot in range(rest, level.end_candidate):
            push(data, state, int64(state.candidates[slot].element), int64(IN_BODY))
        bound(data, state, program, level, int64(FOR_CHECKS), boolean(False))
        holds = True
        for check in range(state.rules[0].solution_checks):
            holds &= program.registers[program.checks[check].register].low > 0
        if holds and not has_children:
            level.end_child = level.end_candidate = rest
            level.may_be_solution = True
            return True
        for _ in range(rest, level.end_candidate):
            pop(data, state)
        if holds:
            level.end_child, level.may_be_solution = rest + 1, False
    return True


@implements(hooks.list_extensions, BlockData)
def _list_extensions(
    data: BlockData, state: State, level: Record, floor: int, one_will_do: bool
) -> int:
    end = level.end_candidate
    set_scope(data, state, end, end)
    tolerance = data.facts[0].tolerance
    if tolerance:
        count_outsiders(data, int64(MEMBER))
    for number in range(len(data.parts)):
        part, needed = data.parts[number], volume(data, number, int64(MEMBER)) - tolerance
        count = data.facts[0].outsiders if tolerance else list_common_outsiders(data, number)
        if tolerance and (needed <= 0 or len(data.parts) == 1):
            end, count = list_all_others(state, end, part.first, part.end), 0
        for position in range(count):
            row = int64(data.outsiders[position])
            if not tolerance or (
                data.elements[row].part == number and data.elements[row].hits >= needed
            ):
                end = list_all_others(state, end, row, row + 1)
    return int(end)


@implements(hooks.survey, BlockData)
def _survey(data: BlockData, state: State, program: Program) -> None:
    """`gauge` reads the open candidates itself."""


@inlined
def _gauge_parts(data: BlockData, program: Program) -> None:
    """The sets of the columns follow the set of all members."""
    for number in range(len(data.parts)):
        part = data.parts[number]
        least = max(part.members, 1)
        assign(
            program.registers[1 + number], float(least), float(max(least, part.size)), 1.0, False
        )
        for column in range(len(program.tallies)):
            tally = program.tallies[column]
            if tally.set == 1 + number:
                tallies.clear(tally)
                for position in range(part.size):
                    row = data.scope[part.first + position] - part.first
                    value = program.values[tally.first_value + row]
                    if position < part.members:
                        tallies.add_sure(tally, program.stamps, value, 1.0)
                    else:
                        tallies.add_open(tally, value, 1.0)
                tallies.choose(tally, float(least - part.members), float(part.size - part.members))


@inlined
def _gauge_hits(
    data: BlockData, program: Program, wanted: int, growing: bool, hurried: bool
) -> None:
    is_counted = hurried
    data.facts[0].outsiders = 0
    for number in range(len(data.parts)):
        register, hits = data.parts[number].hits_register, 0
        if register != NONE and program.wanted[register] & wanted:
            if not is_counted:
                count_outsiders(data, int64(MEMBER))
                is_counted = True
            for position in range(data.facts[0].outsiders):
                outsider = data.elements[data.outsiders[position]]
                if outsider.part == number:
                    hits = hits + outsider.hits if number == VERTICES else max(hits, outsider.hits)
            most = _MOST_HITS if growing else float(hits)
            assign(program.registers[register], float(hits), most, 1.0, False)


@inlined
def _gauge_holes(data: BlockData, state: State, program: Program, growing: bool) -> None:
    """Holes only ever get more, so the members' are a lower bound."""
    facts, holes, most = data.facts[0], 0.0, 0.0
    # With no tolerance, narrowing leaves no hole. A solver's partial patterns are not narrowed.
    is_whole = facts.tolerance == 0 and (not growing or state.rules[0].prunes)
    if not is_whole and not state.control[0].is_hurried:
        set_scope(data, state, int64(0), int64(0))
        gather_tuples(data)
        holes = volume(data, int64(NONE), int64(MEMBER)) - count_live_tuples(data)
        for position in range(state.control[0].size):
            member = data.elements[state.members[position]]
            most = max(most, volume(data, int64(member.part), int64(MEMBER)) - member.tuples)
    for register, value in ((facts.holes, holes), (facts.max_holes, most)):
        if register != NONE:
            # Past this size a product of sizes has been rounded.
            doubt = 1e-12 * value * (value > _MOST_HITS)
            high = _MOST_HOLES if growing else value + doubt
            assign(program.registers[register], value - doubt, high, 1.0, False)


@implements(hooks.gauge, BlockData)
def _gauge(
    data: BlockData, state: State, program: Program, level: Record, wanted: int, growing: bool
) -> None:
    control, facts, registers = state.control[0], data.facts[0], program.registers
    set_scope(data, state, control.first_open, control.end_open if growing else int64(0))
    _gauge_parts(data, program)
    _gauge_hits(data, program, wanted, growing, control.is_hurried)
    if facts.holes != NONE or facts.max_holes != NONE:
        _gauge_holes(data, state, program, growing)
    has_diameter = facts.diameter != NONE and program.wanted[facts.diameter] & wanted
    has_connected = facts.connected != NONE and program.wanted[facts.connected] & wanted
    # Under a radius, narrowing has done all that this bound could.
    is_narrowed = growing and (
        control.is_hurried or (facts.radius != NONE and state.rules[0].prunes)
    )
    longest, members = 0.0, data.parts[VERTICES].members
    if (has_diameter or has_connected) and not is_narrowed:
        longest = diameter_of_members(data, members if has_diameter else min(members, 1))
    if has_diameter:
        assign(registers[facts.diameter], longest, INFINITY if growing else longest, 1.0, False)
    if has_connected:
        joined = 1.0 * (longest < INFINITY)
        assign(registers[facts.connected], 0.0 if growing else joined, joined, 1.0, False)


@implements(hooks.describe, BlockData)
def _describe(data: BlockData, state: State, level: Record, output: Any) -> int:
    return 0
