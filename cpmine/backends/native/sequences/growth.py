"""The children of a pattern: one scan counts them, and a second finds their rows."""

from cpmine.backends.native.sequences.state import CHILDREN_FULL, NONE, ROWS_FULL, Index, State
from cpmine.backends.native.sorting import sort_by_key
from cpmine.jit import Record, boolean, inlined, int64, subroutine


@inlined
def _visit(
    index: Index,
    state: State,
    parent: int,
    first: int,
    end: int,
    opens: int,
    stamp: int,
    count: int,
    collects: bool,
) -> int:
    """Extend a row by each of these entries. `count` is of the keys seen, or of the matches."""
    sequence = state.rows[parent].sequence
    # With one item a step and no limits, whatever follows a match follows the first one.
    keeps_all = state.rules[0].has_wide_steps or state.rules[0].has_limits
    for entry in range(first, end):
        key = 2 * index.items[entry] + opens
        counter = state.counters[key]
        is_first = counter.stamp != stamp
        counter.stamp = stamp
        if collects:
            match = state.matches[count]
            match.entry, match.sequence, match.child, match.parent = (
                entry,
                sequence,
                counter.child,
                parent,
            )
            count += (counter.child != NONE) & (is_first | keeps_all)
        else:
            state.seen_keys[count] = key
            count += counter.support == 0
            counter.support += is_first
    return count


@inlined
def _scan(index: Index, state: State, level: Record, collects: bool) -> int:
    """A later row starts no earlier, so each entry need only follow the last row before it."""
    rules, rows, stamp, count = state.rules[0], state.rows, state.control[0].stamp, 0
    may_open, sequence = level.steps < rules.most_steps, NONE
    for number in range(level.first_row, level.end_row):
        row = rows[number]
        stamp, sequence = stamp + (row.sequence != sequence), row.sequence
        end = index.sequence_starts[sequence + 1] if collects else state.deadlines[sequence]
        first = row.entry + 1
        if rules.has_wide_steps or rules.has_limits:
            first = index.step_ends[row.entry]
            joins = min(first, end)
            count = _visit(index, state, number, row.entry + 1, joins, 0, stamp, count, collects)
            if number + 1 < level.end_row and rows[number + 1].sequence == sequence:
                end = min(end, index.step_ends[rows[number + 1].entry])
        if rules.has_limits and level.steps:
            latest = min(
                index.times[row.entry] + rules.max_gap, state.row_times[number] + rules.max_span
            )
            beyond = first
            while beyond < end and index.times[beyond] <= latest:
                beyond += 1
            end = beyond
        if may_open:
            count = _visit(index, state, number, first, end, 1, stamp, count, collects)
    state.control[0].stamp = stamp
    return count


@inlined
def _deliver_rows(index: Index, state: State, level: Record) -> None:
    children = state.children
    for number in range(level.first_child, level.end_child):
        state.counters[children[number].key].child, children[number].end_row = number, 0
    count = _scan(index, state, level, boolean(True))
    for number in range(count):
        children[state.matches[number].child].end_row += 1
    for number in range(level.first_child, level.end_child):
        child = children[number]
        state.counters[child.key].child, length = NONE, child.end_row
        child.first_row = child.end_row = level.used_rows
        level.used_rows += length
    if level.used_rows > len(state.rows):
        state.control[0].status = ROWS_FULL
        return
    has_limits = state.rules[0].has_limits
    for number in range(count):
        match = state.matches[number]
        child = children[match.child]
        row = state.rows[child.end_row]
        row.entry, row.sequence = match.entry, match.sequence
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
    for position in range(_scan(index, state, level, boolean(False))):
        key = int64(state.seen_keys[position])
        counter = state.counters[key]
        if counter.support >= control.floor and first_key <= key < end_key:
            _add_child(state, level, key, int64(counter.support))
        counter.support = 0
    if level.end_child > level.first_child:
        sort_by_key(state.children, level.first_child, level.end_child)
        _deliver_rows(index, state, level)


@inlined
def enter(index: Index, state: State, child: Record) -> Record:
    control, is_effect = state.control[0], state.control[0].depth < state.rules[0].lead
    above, level = state.levels[control.depth], state.levels[control.depth + 1]
    state.code[control.depth] = child.key
    control.depth += 1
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
