"""Walking through what follows the rows of a level, to count keys or to collect matches."""

from cpmine.backends.native.sequences.state import NONE, Index, State
from cpmine.jit import Record, inlined


@inlined
def _visit(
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
    for entry in range(first, end):
        key = 2 * state.items[entry] + opens
        counter = state.counters[key]
        if collects:
            match = state.matches[count]
            match.entry, match.child, match.parent = entry, counter.child, parent
            count += counter.child >= 0
        else:
            state.seen_keys[count] = key
            count += counter.support == 0
            counter.support += counter.stamp != stamp
            counter.stamp = stamp
    return count


@inlined
def scan(index: Index, state: State, level: Record, collects: bool) -> int:
    """A later row starts no earlier, so each entry need only follow the last row before it."""
    rules, rows, stamp, count = state.rules[0], state.rows, state.control[0].stamp, 0
    may_open, sequence = level.steps < rules.most_steps, NONE
    for number in range(level.first_row, level.end_row):
        row = rows[number]
        stamp, sequence = stamp + (row.sequence != sequence), row.sequence
        first, end = index.step_ends[row.entry], index.sequence_starts[sequence + 1]
        end = end if collects else min(end, state.deadlines[sequence])
        count = _visit(state, number, row.entry + 1, min(first, end), 0, stamp, count, collects)
        if number + 1 < level.end_row and rows[number + 1].sequence == sequence:
            end = min(end, index.step_ends[rows[number + 1].entry])
        if rules.has_limits and level.steps:
            latest = index.times[row.entry] + rules.max_gap
            latest, beyond = min(latest, state.row_times[number] + rules.max_span), first
            while beyond < end and index.times[beyond] <= latest:
                beyond += 1
            end = beyond
        if may_open:
            count = _visit(state, number, first, end, 1, stamp, count, collects)
    state.control[0].stamp = stamp
    return count


@inlined
def count_projected(state: State, level: Record) -> int:
    stamp, count = state.control[0].stamp, 0
    for number in range(level.first_row, level.end_row * (level.steps < state.rules[0].most_steps)):
        row, stamp = state.rows[number], stamp + 1
        count = _visit(state, number, row.entry + 1, row.end, 1, stamp, count, False)
    state.control[0].stamp = stamp
    return count


@inlined
def project(state: State, level: Record) -> int:
    """Copy the frequent items after each row, and collect the first match of each in the copy."""
    stamp, count, top = state.control[0].stamp, 0, level.used_items
    for number in range(level.first_row, level.end_row):
        row, stamp = state.rows[number], stamp + 1
        for entry in range(row.entry + 1, row.end):
            state.items[top] = item = state.items[entry]
            counter, match = state.counters[2 * item + 1], state.matches[count]
            match.entry, match.child, match.parent = top, counter.child, number
            count += (counter.child >= 0) & (counter.stamp != stamp)
            top, counter.stamp = top + (counter.child != NONE), stamp
        row.end_of_copy = top
    state.control[0].stamp, level.used_items = stamp, top
    return count
