"""The search loop: depth first over sets, until it is paused or its task is done."""

from typing import Any

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.output import Output, commit_row, draft_row, is_full
from cpmine.backends.native.sets.bounds import CHECK_HOLDS, CLAIM_FAILS, ask, bound, open_candidates
from cpmine.backends.native.sets.state import (
    IN_BODY,
    KEEP_ALL,
    KEEP_CLOSED,
    KEEP_LOCALLY_MAXIMAL,
    NONE,
    State,
    describe,
    empty_level,
    list_extensions,
    may_join,
    narrow,
    pop,
    push,
    start_level,
)
from cpmine.jit import Array, Record, boolean, inlined, int64, kernel, spliced
from cpmine.planning.program import (
    FALSE,
    FOR_CHECKS,
    FOR_CLAIMS,
    FOR_OUTPUTS,
    Program,
    fails_for_good,
    judge_pattern,
    may_be_kept,
    may_hold,
)


@inlined
def _holds(state: State, program: Program, check: int) -> bool:
    truth = program.registers[program.checks[check].register]
    return bool(
        (truth.low if truth.low == truth.high else ask(state, int64(CHECK_HOLDS), check)) > 0
    )


@spliced
def _holds_without_one(data: Any, state: State, program: Program, check: int, after: int) -> bool:
    """Whether a check still holds without one of the members whose number is above `after`."""
    control, members = state.control[0], state.members
    last = control.size - 1
    for position in range(last + 1):
        element = members[position]
        if element > after:
            side = int64(state.elements[element].side)
            members[position], members[last] = members[last], element
            pop(data, state)
            level = start_level(state, control.depth + 1, empty_level(state))
            bound(data, state, program, level, int64(FOR_CLAIMS), boolean(False))
            holds = _holds(state, program, check)
            push(data, state, element, side)
            members[position], members[last] = element, members[position]
            if holds:
                return True
    return False


@spliced
def _is_reverse_search_child(data: Any, state: State, program: Program, level: Record) -> bool:
    """A solution's parent is the solution that lacks its highest possible member."""
    check, size = state.rules[0].loose_check, state.control[0].size
    bound(data, state, program, level, int64(FOR_CLAIMS), boolean(False))
    if not _holds(state, program, check):
        program.checks[check].pruned += 1
        return False
    return not _holds_without_one(data, state, program, check, state.members[size - 1])


@spliced
def _is_dominated(data: Any, state: State, program: Program, level: Record) -> bool:
    control, rules = state.control[0], state.rules[0]
    checks_each = rules.keep == KEEP_LOCALLY_MAXIMAL
    if control.size == rules.most_members or (rules.jumps and rules.keep == KEEP_CLOSED):
        return False
    if (
        rules.keep != KEEP_CLOSED
        and not checks_each
        and level.end_candidate > level.first_candidate
    ):
        return True
    floor = level.support if rules.keep == KEEP_CLOSED else rules.solution_floor
    end = list_extensions(data, state, level, floor, not checks_each)
    dominated = end > level.end_candidate and not checks_each
    slot = level.end_candidate
    while checks_each and slot < end and not dominated:
        push(data, state, int64(state.candidates[slot].element), int64(IN_BODY))
        larger = start_level(state, control.depth + 1, control.depth)
        bound(data, state, program, larger, int64(FOR_CHECKS), boolean(False))
        check = 0
        while check < rules.solution_checks and _holds(state, program, check):
            check += 1
        dominated = check == rules.solution_checks
        pop(data, state)
        slot += 1
    return dominated


@inlined
def _enter(data: Any, state: State, depth: int, candidate: Record, side: int) -> Record:
    push(data, state, int64(candidate.element), side)
    level = start_level(state, depth, depth - 1)
    if state.rules[0].counts:
        level.support = candidate.support
    level.cover_start, level.cover_length = candidate.cover_start, candidate.cover_length
    return level


@spliced
def _range_may_hold(data: Any, state: State, program: Program, level: Record) -> bool:
    bound(data, state, program, level, int64(FOR_CHECKS), boolean(True))
    return may_hold(program) and may_be_kept(program, False)


@spliced
def _propagate(data: Any, state: State, program: Program, level: Record) -> None:
    """Drop each candidate whose entry leaves no solution. The rest keep their order."""
    control, candidates = state.control[0], state.candidates
    kept, branches = level.first_candidate, level.end_child >> state.rules[0].side_bits
    for slot in range(level.first_candidate, level.end_candidate):
        possible = False
        for side in range(IN_BODY, IN_BODY + 1 + state.rules[0].side_bits):
            if not possible and may_join(state, int64(candidates[slot].element), side):
                child = _enter(data, state, control.depth + 1, candidates[slot], side)
                possible = _range_may_hold(data, state, program, child)
                pop(data, state)
        if possible:
            candidates[kept] = candidates[slot]
            kept += 1
        elif slot < branches:
            level.end_child -= 1 << state.rules[0].side_bits
    level.end_candidate = kept


@inlined
def _leave(data: Any, state: State) -> None:
    control = state.control[0]
    control.depth -= 1
    while control.size > state.levels[control.depth].size:
        pop(data, state)


@inlined
def _reach_next_child(data: Any, state: State) -> bool:
    """False when the task has none left, or the run halts."""
    control, side_bits = state.control[0], state.rules[0].side_bits
    while control.status == RUNNING:
        level = state.levels[control.depth]
        if level.next_child >= level.end_child:
            if control.depth == 0:
                break
            _leave(data, state)
            continue
        candidate = state.candidates[level.next_child >> side_bits]
        side = IN_BODY + (level.next_child & side_bits)
        if candidate.support >= control.floor and may_join(state, int64(candidate.element), side):
            control.depth += 1
            _enter(data, state, control.depth, candidate, side)
            return True
        level.next_child += 1
    return False


@spliced
def _start_task(data: Any, state: State, program: Program, members: Array, sides: Array) -> None:
    """Replace the members. Each prefix is run, because the program may remember them."""
    while state.control[0].size:
        pop(data, state)
    for count in range(len(members) + 1):
        if count:
            push(data, state, members[count - 1], sides[count - 1])
        if len(program.delays):
            level = start_level(state, int64(1), empty_level(state))
            bound(data, state, program, level, int64(FOR_OUTPUTS | FOR_CHECKS), boolean(False))


@kernel
def advance(
    data: Any,
    state: State,
    program: Program,
    output: Output,
    members: Array,
    sides: Array,
    fresh: bool,
) -> bool:
    """Go on until the output is full, `pause` is set or the run halts. Is the task done?"""
    control, rules = state.control[0], state.rules[0]
    if fresh:
        _start_task(data, state, program, members, sides)
    is_loose = rules.loose_check != NONE
    while _reach_next_child(data, state):
        above, level = state.levels[control.depth - 1], state.levels[control.depth]
        first = above.first_candidate if is_loose else (above.next_child >> rules.side_bits) + 1
        useful = not is_loose or _is_reverse_search_child(data, state, program, level)
        end = above.end_candidate if control.size < rules.most_members else first
        useful = useful and narrow(data, state, program, level, first, end)
        level.size, reports = control.size, False
        level.next_child = level.first_candidate << rules.side_bits
        grows = useful and level.end_candidate > level.first_candidate
        if useful:
            is_whole = rules.side_bits == 0 or 0 < control.head_size < control.size
            if (is_whole and level.may_be_solution) or len(program.delays):
                bound(data, state, program, level, int64(FOR_OUTPUTS | FOR_CHECKS), boolean(False))
                is_due = not rules.counts or control.floor <= level.support < control.ceiling
                verdict = judge_pattern(program) if is_due else FALSE
                reports = verdict != FALSE and may_be_kept(program, False)
                if reports:
                    draft_row(output, program, verdict)
                grows = grows and not (rules.prunes and fails_for_good(program))
        if reports and rules.keep != KEEP_ALL:
            reports = not _is_dominated(data, state, program, level)
        for number in range(len(state.claims) if reports and control.size > 1 else 0):
            has_parent = _holds_without_one(data, state, program, state.claims[number], int64(NONE))
            if not has_parent and control.status == RUNNING:
                ask(state, int64(CLAIM_FAILS), state.claims[number])
        cover_hash = describe(data, state, level, output) if reports else 0
        is_cut = False
        if grows and rules.prunes:
            open_candidates(data, state, program, level.first_candidate, level.end_candidate)
            is_cut = not _range_may_hold(data, state, program, level)
            if not is_cut and rules.propagates:
                control.is_hurried = True
                _propagate(data, state, program, level)
                control.is_hurried = False
        # Up to here nothing is committed, so after a halt this pattern is simply tried again.
        if control.status != RUNNING:
            _leave(data, state)
            break
        if reports:
            commit_row(output, state.code, control.size, level.support, cover_hash)
        control.visited += useful or not is_loose
        above.next_child += 1
        if is_cut or not grows:
            _leave(data, state)
        if is_cut and control.size and not is_loose and not rules.peels:
            # The other half of the partition: if it is empty too, the element was needed.
            rest = above.next_child >> rules.side_bits
            open_candidates(data, state, program, rest, above.end_candidate)
            if not _range_may_hold(data, state, program, above):
                above.end_child = above.next_child
        if control.pause or is_full(output):
            return False
    return bool(control.status == RUNNING)
