"""The search loop: depth first over prefixes, until it is paused or its task is done."""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.output import Output, add_to_cover, commit_row, draft_row, is_full
from cpmine.backends.native.sequences.bounds import bound, gives_support
from cpmine.backends.native.sequences.closure import is_redundant
from cpmine.backends.native.sequences.growth import enter, list_children
from cpmine.backends.native.sequences.state import KEEP_ALL, KEEP_MAXIMAL, Index, State
from cpmine.jit import Array, Record, boolean, inlined, int64, kernel
from cpmine.jit.intrinsics import HASH_FACTOR
from cpmine.planning.program import (
    FALSE,
    Program,
    fails_for_good,
    judge_pattern,
    may_be_kept,
    may_hold,
)

END_KEY = 1 << 40


@inlined
def _descend(index: Index, state: State, path: Array, first_key: int, end_key: int) -> None:
    """Go to a task's node. The levels on the way have no children left."""
    control = state.control[0]
    for depth in range(len(path) + 1):
        level = state.levels[depth]
        if depth == len(path):
            list_children(index, state, level, first_key, end_key)
        else:
            list_children(index, state, level, path[depth], path[depth] + 1)
            level.next_child = level.end_child
            if level.first_child == level.end_child or control.status != RUNNING:
                break
            enter(index, state, state.children[level.first_child])
    control.has_arrived = control.status == RUNNING


@inlined
def _has_a_better_child(state: State, level: Record) -> bool:
    for number in range(level.first_child, level.end_child):
        if state.rules[0].keep == KEEP_MAXIMAL or state.children[number].support == level.support:
            return True
    return False


@inlined
def _describe_cover(state: State, level: Record, output: Output) -> int:
    rules, cover_hash = state.rules[0], 0
    for number in range(
        level.first_row, level.end_row if rules.reports_covers or rules.hashes_covers else 0
    ):
        if gives_support(state, level, number):
            sequence = state.rows[number].sequence
            cover_hash = ((cover_hash ^ cover_hash >> 31) + sequence + 1) * HASH_FACTOR
            if rules.reports_covers:
                add_to_cover(output, sequence)
    return cover_hash


@kernel
def advance(
    index: Index,
    state: State,
    program: Program,
    output: Output,
    path: Array,
    first_key: int,
    end_key: int,
) -> bool:
    """Go on until the output is full, `pause` is set or the run halts. Is the task done?"""
    control, rules = state.control[0], state.rules[0]
    if not control.has_arrived and control.status == RUNNING:
        _descend(index, state, path, first_key, end_key)
    while control.status == RUNNING:
        above = state.levels[control.depth]
        if above.next_child >= above.end_child:
            if control.depth == 0:
                return True
            control.depth -= 1
            continue
        if state.children[above.next_child].support < control.floor:
            above.next_child += 1
            continue
        level = enter(index, state, state.children[above.next_child])
        reports, grows = False, control.depth - rules.lead < rules.most_items
        if level.steps and rules.skips_redundant and is_redundant(index, state, level):
            control.redundant, grows = control.redundant + 1, False
        elif level.steps:
            bound(index, state, program, level, boolean(False))
            verdict = judge_pattern(program) if level.support < control.ceiling else FALSE
            reports = verdict != FALSE and may_be_kept(program, False)
            if reports:
                draft_row(output, program, verdict)
            if grows and rules.prunes:
                grows = not fails_for_good(program)
                if grows:
                    bound(index, state, program, level, boolean(True))
                    grows = may_hold(program) and may_be_kept(program, False)
        if grows:
            list_children(index, state, level, int64(0), int64(END_KEY))
        # Up to here nothing is committed, so after a halt this pattern is simply tried again.
        if control.status != RUNNING:
            control.depth -= 1
            break
        if reports and (rules.keep == KEEP_ALL or not _has_a_better_child(state, level)):
            cover_hash = _describe_cover(state, level, output)
            commit_row(output, state.code, control.depth, level.support, cover_hash)
        control.visited += 1
        above.next_child += 1
        if control.pause or is_full(output):
            break
    return False
