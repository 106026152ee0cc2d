"""Running the bounds program on the current sequence, or on all that start with it."""

from cpmine.backends.native.sequences.state import NONE, Index, State
from cpmine.jit import Record, inlined, int64, subroutine
from cpmine.languages.sequence import TRIGGER
from cpmine.planning import tallies
from cpmine.planning.intervals import assign
from cpmine.planning.program import Program, run

# A sequence has the first three.
_ITEMS, _STEPS, _COVER, _REACH, _EFFECT = map(
    list(TRIGGER.sets).index, ("causes", "steps", "cover", "reach", "effect")
)


@inlined
def is_first_row(state: State, level: Record, number: int) -> bool:
    rows = state.rows
    return bool(number == level.first_row or rows[number - 1].sequence != rows[number].sequence)


@inlined
def gives_support(state: State, level: Record, number: int) -> bool:
    """True of one row for each sequence of the cover."""
    row = state.rows[number]
    return bool(row.entry < state.deadlines[row.sequence] and is_first_row(state, level, number))


@inlined
def _add(program: Program, number: int, row: int, is_sure: bool) -> None:
    if number != NONE:
        tally = program.tallies[number]
        value = program.values[tally.first_value + row]
        if is_sure:
            tallies.add_sure(tally, program.stamps, value, 1.0)
        else:
            tallies.add_open(tally, value, 1.0)


@subroutine
def _tally_records(
    index: Index, state: State, program: Program, number: int, spreads: bool, is_sure: bool
) -> int:
    """Add the cover, and if it `spreads` its neighbours, to a tally or NONE. Return how many."""
    control, count = state.control[0], 0
    level = state.levels[control.depth]
    control.stamp += 1
    for row in range(level.first_row, level.end_row):
        if gives_support(state, level, row):
            vertex = int64(state.rows[row].sequence)
            first = index.neighbour_starts[vertex] if spreads else 0
            for arc in range(first - 1, index.neighbour_starts[vertex + 1] if spreads else 0):
                reached = vertex if arc < first else int64(index.neighbours[arc])
                if state.marks[reached] != control.stamp:
                    state.marks[reached], count = control.stamp, count + 1
                    _add(program, number, reached, is_sure)
    return count


@inlined
def _tally_code(state: State, program: Program, number: int, growing: bool) -> None:
    """Add the items, or the steps. The last step may yet get wider."""
    depth, of_items, width = state.control[0].depth, program.tallies[number].set == _ITEMS, 0
    for position in range(state.rules[0].lead, depth):
        width = 0 if state.code[position] & 1 else width + 1
        if of_items:
            _add(program, number, state.code[position] >> 1, True)
        elif state.code[position + 1] & 1 if position + 1 < depth else not growing:
            _add(program, number, width, True)


@inlined
def _gauge_classes(state: State, program: Program, level: Record, growing: bool) -> None:
    rules, control, with_effect, without = state.rules[0], state.control[0], 0, 0
    if rules.causes_with_effect != NONE or rules.causes_without_effect != NONE:
        for number in range(level.first_row, level.end_row):
            has_effect = state.deadlines[state.rows[number].sequence] != NONE
            is_new = is_first_row(state, level, number)
            with_effect, without = (
                with_effect + (is_new & has_effect),
                without + (is_new > has_effect),
            )
    for register, least, value in (
        (rules.effect_support, control.effect_support, control.effect_support),
        (rules.causes_with_effect, min(control.floor, with_effect), with_effect),
        (rules.causes_without_effect, int64(0), without),
    ):
        if register != NONE:
            assign(
                program.registers[register],
                float(least if growing else value),
                float(value),
                1.0,
                False,
            )


@subroutine
def bound(index: Index, state: State, program: Program, level: Record, growing: bool) -> None:
    control, rules, registers = state.control[0], state.rules[0], program.registers
    size = control.depth - rules.lead
    room = rules.most_items - size if growing else 0
    step_room = min(room, rules.most_steps - level.steps)
    floor = min(control.floor, level.support) if growing else level.support
    assign(registers[_ITEMS], float(size + growing), float(size + room), 1.0, False)
    assign(registers[_STEPS], float(level.steps), float(level.steps + step_room), 1.0, False)
    assign(registers[_COVER], float(floor), float(level.support), 1.0, False)
    if rules.lead:
        assign(registers[_EFFECT], 1.0, 1.0, 1.0, False)
        _gauge_classes(state, program, level, growing)
        if program.wanted[_REACH]:
            reach = _tally_records(index, state, program, int64(NONE), rules.lead > 0, growing)
            assign(registers[_REACH], float(floor if growing else reach), float(reach), 1.0, False)
    for number in range(len(program.tallies)):
        tally = program.tallies[number]
        tallies.clear(tally)
        if tally.set <= _STEPS:
            _tally_code(state, program, number, growing)
            tallies.add_pool(tally, program.pools[number])
            most = room if tally.set == _ITEMS else step_room + growing
            tallies.choose(tally, 1.0 * growing, float(most))
        elif tally.set == _EFFECT:
            _add(program, number, state.code[0], True)
        else:
            count = _tally_records(index, state, program, number, tally.set == _REACH, not growing)
            tallies.choose(tally, float(floor * growing), float(count * growing))
    run(program.instructions, registers, program.tallies)
