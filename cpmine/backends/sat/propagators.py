"""Cover, closure and the bounds program as propagators.

All rest on `_is_refuted`, which tells whether a partial assignment leaves no pattern that matters.
A reason is what remains of an assignment when each literal that this can do without is gone.
"""

from typing import Any, NamedTuple

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.output import Output
from cpmine.backends.native.sets.bounds import bound, open_candidates
from cpmine.backends.native.sets.state import (
    IN_BODY,
    KEEP_CLOSED,
    KEEP_MAXIMAL,
    OUT,
    State,
    describe,
    empty_level,
    list_extensions,
    may_join,
    pop,
    push,
    stamp_open,
    start_level,
)
from cpmine.jit import Array, Record, boolean, inlined, int64, kernel, record, spliced, subroutine
from cpmine.planning.program import FOR_CHECKS, Program, may_be_kept

FIRST_CHOICE = 2
"""The number in DIMACS of the first variable for a member."""
CONFLICT = -1
# Probing costs a run of the bounds program for each open variable.
_MOST_PROBES = 200
# Past this many tests a reason stays as long as it is.
_MOST_TESTS = 400

FACTS = record(
    first_open="i8",  # the variable to decide on next, or 0
    has_bounds="?",
    is_ordered="?",  # the program needs the members one at a time, in the order of the variables
    loses_ties="?",
)


class Assignment(NamedTuple):
    facts: Array
    elements: Array
    """The elements that the variables choose among."""
    atoms: Array
    """The variable of each check of the program."""
    verdicts: Array
    """What the bounds last said of each atom. As in `values`, 1 is true, -1 false and 0 open."""
    values: Array
    """By variable."""
    literals: Array
    """What the last call inferred, or its reason."""


@inlined
def _end_of_choices(state: State, given: Assignment) -> int:
    return int(FIRST_CHOICE + (len(given.elements) << state.rules[0].side_bits))


@inlined
def _element_of(state: State, given: Assignment, variable: int) -> int:
    return int64(given.elements[(variable - FIRST_CHOICE) >> state.rules[0].side_bits])


@inlined
def _side_of(state: State, variable: int) -> int:
    return int(IN_BODY + (variable & state.rules[0].side_bits))


@inlined
def _fits(state: State, element: int, side: int) -> bool:
    has_room = state.control[0].size < state.rules[0].most_members
    return bool(has_room and state.elements[element].side == OUT and may_join(state, element, side))


@inlined
def _new_level(state: State) -> Record:
    return start_level(state, int64(1), empty_level(state))


@subroutine
def _take_members(data: Any, state: State, given: Assignment, end: int) -> bool:
    """Make members of what is chosen before variable `end`. False if that is too much."""
    while state.control[0].size:
        pop(data, state)
    for variable in range(FIRST_CHOICE, end):
        if given.values[variable] > 0:
            element, side = _element_of(state, given, variable), _side_of(state, variable)
            if not _fits(state, element, side):
                return False
            push(data, state, element, side)
    return True


@subroutine
def _list_open(state: State, given: Assignment) -> int:
    """Make candidates of the elements that may yet become members, and return how many."""
    count = 0
    for variable in range(FIRST_CHOICE, _end_of_choices(state, given)):
        element = _element_of(state, given, variable)
        is_new = count == 0 or state.candidates[count - 1].element != element
        if given.values[variable] >= 0 and is_new and state.elements[element].side == OUT:
            state.candidates[count].element = element
            count += 1
    return count


@spliced
def _take_prefix(data: Any, state: State, program: Program, given: Assignment) -> None:
    """Keep only the members before the first open element, and run the program on each prefix."""
    _take_members(data, state, given, int64(FIRST_CHOICE))
    variable = FIRST_CHOICE
    while True:
        bound(data, state, program, _new_level(state), int64(FOR_CHECKS), boolean(False))
        while variable < _end_of_choices(state, given) and given.values[variable] < 0:
            variable += 1
        if variable == _end_of_choices(state, given) or given.values[variable] == 0:
            break
        push(data, state, _element_of(state, given, variable), int64(IN_BODY))
        variable += 1
    for number in range(len(program.checks) if state.control[0].size else 0):
        check = program.checks[number]
        given.verdicts[number] = -(check.final and program.registers[check.register].high == 0)


@spliced
def _breaks_bounds(data: Any, state: State, program: Program, given: Assignment) -> bool:
    if given.facts[0].is_ordered:
        _take_prefix(data, state, program, given)
    if state.control[0].size == 0:
        return False
    open_candidates(data, state, program, int64(0), _list_open(state, given))
    bound(data, state, program, _new_level(state), int64(FOR_CHECKS), boolean(True))
    for number in range(len(program.checks)):
        truth = program.registers[program.checks[number].register]
        if given.verdicts[number] == 0:
            given.verdicts[number] = (truth.low > 0) - (truth.high < 1)
        if given.verdicts[number] * given.values[given.atoms[number]] < 0:
            return True
    return not may_be_kept(program, given.facts[0].loses_ties)


@subroutine
def _list_frequent(data: Any, state: State, level: Record, floor: int) -> int:
    """List the items with which the members have this support, from the level's `end_candidate`."""
    return list_extensions(data, state, level, floor, boolean(False))


@inlined
def _variable_of(state: State, slot: int) -> int:
    return int(FIRST_CHOICE + state.elements[state.candidates[slot].element].root_place)


@spliced
def _could_not_be_maximal(data: Any, state: State, given: Assignment) -> bool:
    """Whether an item that is out is frequent even with all those that are open."""
    count, rules = _list_open(state, given), state.rules[0]
    if state.control[0].size + count >= rules.most_members:
        return False
    for slot in range(count):
        push(data, state, int64(state.candidates[slot].element), int64(IN_BODY))
    level = _new_level(state)
    end = _list_frequent(data, state, level, rules.solution_floor)
    for _ in range(count):
        pop(data, state)
    return bool(end > level.end_candidate)


@subroutine
def _is_refuted(
    data: Any, state: State, program: Program, output: Output, given: Assignment
) -> bool:
    rules = state.rules[0]
    for number in range(len(given.verdicts)):
        given.verdicts[number] = 0
    if not _take_members(data, state, given, _end_of_choices(state, given)):
        return True
    if rules.counts:
        level = _new_level(state)
        describe(data, state, level, output)
        if level.support < state.control[0].floor:
            return True
        if rules.keep in (KEEP_CLOSED, KEEP_MAXIMAL):
            for slot in range(
                level.end_candidate, _list_frequent(data, state, level, level.support)
            ):
                if given.values[_variable_of(state, slot)] < 0:
                    return True
        if rules.keep == KEEP_MAXIMAL and _could_not_be_maximal(data, state, given):
            return True
    return bool(given.facts[0].has_bounds and _breaks_bounds(data, state, program, given))


@spliced
def _infer_from_cover(data: Any, state: State, given: Assignment, count: int) -> int:
    """Leave out what does not fit or is too rare with the members, and take in their closure."""
    control, rules, end = state.control[0], state.rules[0], _end_of_choices(state, given)
    _take_members(data, state, given, end)
    level, has_floor = _new_level(state), rules.counts and control.floor > 0
    if has_floor:
        stamp_open(state, level.end_candidate, _list_frequent(data, state, level, control.floor))
    for variable in range(FIRST_CHOICE, end):
        element = _element_of(state, given, variable)
        is_rare = has_floor and state.elements[element].stamp != control.stamp
        if given.values[variable] == 0 and (
            is_rare or not _fits(state, element, _side_of(state, variable))
        ):
            given.literals[count] = -variable
            count += 1
    if count == 0 and has_floor and rules.keep in (KEEP_CLOSED, KEEP_MAXIMAL):
        for slot in range(level.end_candidate, _list_frequent(data, state, level, level.support)):
            given.literals[count] = _variable_of(state, slot)
            count += 1
    return count


@spliced
def _infer(data: Any, state: State, program: Program, output: Output, given: Assignment) -> int:
    facts, values, count, open_count = given.facts[0], given.values, 0, 0
    for number in range(len(given.atoms)):
        given.literals[count] = given.verdicts[number] * given.atoms[number]
        count += given.verdicts[number] != 0 and values[given.atoms[number]] == 0
    count, facts.first_open = _infer_from_cover(data, state, given, count), 0
    for variable in range(_end_of_choices(state, given) - 1, FIRST_CHOICE - 1, -1):
        if values[variable] == 0:
            facts.first_open, open_count = variable, open_count + 1
    probes = facts.has_bounds or state.rules[0].keep == KEEP_MAXIMAL
    if count or open_count > _MOST_PROBES or facts.is_ordered or not probes:
        return count
    for variable in range(FIRST_CHOICE, _end_of_choices(state, given)):
        for value in (1, -1):
            if values[variable] == 0:
                values[variable] = value
                is_refuted = _is_refuted(data, state, program, output, given)
                values[variable] = 0
                if is_refuted:
                    given.literals[count] = -value * variable
                    count += 1
                    break
    return count


@spliced
def _shorten(
    data: Any, state: State, program: Program, output: Output, given: Assignment, count: int
) -> int:
    """Drop runs of `literals` from a refuted assignment, starting with all the negative ones."""
    values, literals, kept, first, run = given.values, given.literals, 0, 0, 1
    while run < count and literals[run] < 0:
        run += 1
    for _ in range(_MOST_TESTS):
        if first == count or state.control[0].status != RUNNING:
            break
        run = min(run, count - first)
        for position in range(first, first + run):
            values[abs(literals[position])] = 0
        if _is_refuted(data, state, program, output, given):
            first, run = first + run, 2 * run
            continue
        for position in range(first, first + run):
            values[abs(literals[position])] = 1 if literals[position] > 0 else -1
        if run == 1:
            literals[kept] = literals[first]
            kept, first = kept + 1, first + 1
        run = max(1, run // 2)
    for position in range(first, count):
        literals[kept + position - first] = literals[position]
    return kept + count - first


@kernel
def propagate(
    data: Any, state: State, program: Program, output: Output, given: Assignment, explains: int
) -> int:
    """Write the literals that follow from the values, and return how many they are, or CONFLICT.

    If it `explains` some literals, which with the other values are refuted, keep few that will do.
    """
    if explains:
        return _shorten(data, state, program, output, given, explains)
    if _is_refuted(data, state, program, output, given):
        return CONFLICT
    return _infer(data, state, program, output, given)
