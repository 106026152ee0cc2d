"""The children of a pattern: one scan counts them, and a second finds their rows."""

from cpmine.backends.native.sequences.scans import count_projected, project, scan
from cpmine.backends.native.sequences.state import CHILDREN_FULL, NONE, ROWS_FULL, Index, State
from cpmine.backends.native.sorting import sort_by_key
from cpmine.jit import Record, boolean, inlined, int64, subroutine

# A frequent key that is some other task's child.
_ELSEWHERE = -2


@inlined
def _deliver_rows(index: Index, state: State, level: Record) -> None:
    children, projects = state.children, state.rules[0].projects
    if projects and level.used_items + len(index.items) >= len(state.items):
        state.control[0].status = ROWS_FULL
        return
    for number in range(level.first_child, level.end_child):
        state.counters[children[number].key].child, children[number].end_row = number, 0
    count = project(state, level) if projects else scan(index, state, level, boolean(True))
    for number in range(count):
        children[state.matches[number].child].end_row += 1
    for number in range(level.first_child, level.end_child):
        child = children[number]
        length = child.end_row
        child.first_row = child.end_row = level.used_rows
        level.used_rows += length
    if level.used_rows > len(state.rows):
        state.control[0].status = ROWS_FULL
        return
    has_limits = state.rules[0].has_limits
    for number in range(count):
        match = state.matches[number]
        child = children[match.child]
        row, parent = state.rows[child.end_row], state.rows[match.parent]
        row.entry, row.sequence, row.end = match.entry, parent.sequence, parent.end_of_copy
        if has_limits:
            began = state.row_times[match.parent] if level.steps else index.times[match.entry]
            state.row_times[child.end_row] = began
        child.end_row += 1


@inlined
def _add_child(state: State, level: Record, key: int, support: int) -> None:
    if level.end_child + 1 >= len(state.children):
        state.control[0].status = CHILDREN_FULL
    else:
        child = state.children[level.end_child]
        child.key, child.support = key, support
        child.first_row, child.end_row = level.first_row, level.end_row
        level.end_child = level.used_children = level.end_child + 1


@subroutine
def list_children(index: Index, state: State, level: Record, first_key: int, end_key: int) -> None:
    """Those that are frequent and whose keys are in this range, in the order of their keys."""
    control = state.control[0]
    if control.depth < state.rules[0].lead:
        for effect in range(first_key, min(end_key, len(index.effect_supports))):
            if index.effect_supports[effect] >= control.floor:
                _add_child(state, level, effect, index.effect_supports[effect])
        return
    if state.rules[0].projects:
        seen = count_projected(state, level)
    else:
        seen = scan(index, state, level, boolean(False))
    frequent = 0
    for position in range(seen):
        key = int64(state.seen_keys[position])
        counter = state.counters[key]
        if counter.support >= control.floor:
            state.seen_keys[frequent], counter.child = key, _ELSEWHERE
            frequent += 1
            if first_key <= key < end_key:
                _add_child(state, level, key, int64(counter.support))
        counter.support = 0
    if level.end_child > level.first_child:
        sort_by_key(state.children, level.first_child, level.end_child)
        _deliver_rows(index, state, level)
    for position in range(frequent):
        state.counters[state.seen_keys[position]].child = NONE


@inlined
def enter(index: Index, state: State, child: Record) -> Record:
    control, is_effect = state.control[0], state.control[0].depth < state.rules[0].lead
    above, level = state.levels[control.depth], state.levels[control.depth + 1]
    state.code[control.depth] = child.key
    control.depth += 1
    level.used_items = above.used_items
    level.support, level.first_row, level.end_row = child.support, child.first_row, child.end_row
    level.steps, level.used_rows = (
        0 if is_effect else above.steps + (child.key & 1),
        above.used_rows,
    )
    level.first_child = level.next_child = level.end_child = level.used_children = (
        above.used_children
    )
    if is_effect:
        control.effect_support, count = child.support, len(state.deadlines)
        for sequence in range(count):
            state.deadlines[sequence] = index.effect_deadlines[child.key * count + sequence]
    return level
