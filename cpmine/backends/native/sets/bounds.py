"""Running the bounds program on the members, or on all that the open candidates can add."""

import math
from typing import Any

from cpmine.backends.native.sets.state import IN_HEAD, OUT, State, gauge, stamp_open, survey
from cpmine.jit import Record, inlined, int64, subroutine
from cpmine.jit.intrinsics import call_back
from cpmine.planning import tallies
from cpmine.planning.intervals import INFINITY, assign, round_outward
from cpmine.planning.program import FOR_CHECKS, Program, run
from cpmine.query.vocabulary import Trend

# The members are the first set of every language over sets. Rules have their sides next.
MEMBERS, BODY, HEAD_SIDE = range(3)
# A question to Python is one of these, plus 4 times the number of a plug-in or check.
VALUE_OF_MEMBERS, VALUE_WITH_OPEN, CHECK_HOLDS, CLAIM_FAILS = range(4)
_RISES, _FALLS = Trend.RISES.value, Trend.FALLS.value


@inlined
def ask(state: State, question: int, number: int) -> float:
    return call_back(state.rules[0].ask, 4 * number + question)


@inlined
def _is_of_members(state: State, tally: Record) -> bool:
    return bool(tally.set <= HEAD_SIDE * state.rules[0].side_bits)


@subroutine
def open_candidates(data: Any, state: State, program: Program, first: int, end: int) -> None:
    """Make these candidates the open ones. When peeling, every element stays open."""
    control = state.control[0]
    control.first_open, control.end_open = first, end
    for number in range(len(state.plug_ins)):
        if program.wanted[state.plug_ins[number].register] & FOR_CHECKS:
            state.plug_ins[number].at_most_members = ask(state, int64(VALUE_WITH_OPEN), number)
    if state.rules[0].peels:
        return
    stamp_open(state, first, end)
    for number in range(len(program.pools)):
        pool = program.pools[number]
        if _is_of_members(state, pool):
            tallies.clear(pool)
            for slot in range(first, end):
                element = state.candidates[slot].element
                allowed = state.elements[element].allowed_sides
                if state.elements[element].side == OUT and (
                    pool.set == MEMBERS or allowed & pool.set
                ):
                    tallies.add_open(pool, program.values[pool.first_value + element], 1.0)
    survey(data, state, program)


@inlined
def _gauge_plug_ins(state: State, program: Program, wanted: int, growing: bool) -> None:
    for number in range(len(state.plug_ins)):
        plug_in = state.plug_ins[number]
        if program.wanted[plug_in.register] & wanted:
            low = high = ask(state, int64(VALUE_OF_MEMBERS), number)
            denominator = 1.0 if not growing and low % 1 == 0 else INFINITY
            if growing:
                high = plug_in.at_most_members if plug_in.trend == _RISES else high
                low = plug_in.at_most_members if plug_in.trend == _FALLS else low
            if math.isnan(low + high) or (growing and plug_in.trend not in (_RISES, _FALLS)):
                low, high, denominator = -INFINITY, INFINITY, INFINITY
            round_outward(program.registers[plug_in.register], low, high, denominator, False)


@inlined
def _load_delays(state: State, program: Program, size: int, growing: bool) -> None:
    count = len(program.delays)
    for number in range(count):
        delay = program.delays[number]
        target = program.registers[delay.target]
        if size == 0:
            assign(target, 0.0, 0.0, 1.0, False)
        elif not growing:
            program.registers[delay.target] = state.history[(size - 1) * count + number]
        elif delay.accumulates:
            assign(target, 0.0, state.history[(size - 1) * count + number].high, 1.0, False)
        else:
            program.registers[delay.target] = state.history[len(state.history) - count + number]


@subroutine
def bound(
    data: Any, state: State, program: Program, level: Record, wanted: int, growing: bool
) -> None:
    control, rules, registers = state.control[0], state.rules[0], program.registers
    size, room = control.size, 0
    if growing:
        room = rules.most_members - size
        if not rules.peels:
            room = min(room, control.end_open - control.first_open)
    for side in range(1 + HEAD_SIDE * rules.side_bits):
        count, most = size, size + room
        if side != MEMBERS:
            count = control.head_size if side == HEAD_SIDE else size - control.head_size
            most = min(count + room, rules.most_head if side == HEAD_SIDE else rules.most_body)
        least = max(count, int64(growing))
        assign(registers[side], float(least), float(max(least, most)), 1.0, False)
        for number in range(len(program.tallies)):
            tally = program.tallies[number]
            if tally.set == side:
                tallies.clear(tally)
                for position in range(size):
                    element = state.members[position]
                    in_head = state.elements[element].side == IN_HEAD
                    if side == MEMBERS or in_head == (side == HEAD_SIDE):
                        value = program.values[tally.first_value + element]
                        tallies.add_sure(tally, program.stamps, value, 1.0)
                tallies.add_pool(tally, program.pools[number])
                tallies.choose(tally, float(least - count), float(most - count))
    gauge(data, state, program, level, wanted, growing)
    _gauge_plug_ins(state, program, wanted, growing)
    _load_delays(state, program, size, growing)
    run(program.instructions, registers, program.tallies)
    for number in range(0 if growing else len(program.delays)):
        source = program.delays[number].source
        state.history[size * len(program.delays) + number] = registers[source]
