"""Transactions as the data of the search over sets: their sets of rows, and tallies over those."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cpmine.backends.native.output import add_to_cover
from cpmine.backends.native.sets import state as hooks
from cpmine.backends.native.sets.counting import (
    RowCounter,
    list_candidates,
    list_frequent_additions,
)
from cpmine.backends.native.sets.projection import ENTRY_COST, ROW_COST, new_projection, table_of
from cpmine.backends.native.sets.row_sets import Items, ensure_cover, index_items, position_in
from cpmine.backends.native.sets.sides import Sides, new_sides, support_of_side
from cpmine.backends.native.sets.state import IN_BODY, IN_HEAD, NONE, OUT, Fitting, State
from cpmine.jit import Array, Record, boolean, implements, inlined, int64, subroutine
from cpmine.jit.intrinsics import HASH_FACTOR, lowest_bit, popcount
from cpmine.languages.sets.transaction_space import TransactionSpace
from cpmine.patterns.ragged import Ragged
from cpmine.planning import tallies
from cpmine.planning.intervals import assign
from cpmine.planning.plan import Plan
from cpmine.planning.program import FOR_CHECKS, Program

_ROLES = ("cover", "body_cover", "head_cover", "reach", "entries")
_COVER, _BODY_COVER, _HEAD_COVER, _REACH, _ENTRIES = range(len(_ROLES))
# Full bitsets: every row, the rows with all and with any open item, and the two ends of a range.
_EVERY, _WITH_ALL, _WITH_ANY, _SURE, _POSSIBLE = range(5)
_MOST_CLASSES = 8
_DENSE_FROM_SHARE = 0.03


class Columns(NamedTuple):
    """What tallies read. One with few different values has a bitset, a class, for each."""

    roles: Array
    """For each of `_ROLES`, the number of the language's set, or NONE."""
    class_starts: Array
    class_values: Array
    class_words: Array
    entry_starts: Array
    entry_rows: Array
    entry_items: Array


class TransactionData(NamedTuple):
    table: Items
    projection: Items
    counter: RowCounter
    columns: Columns
    bitsets: Array
    sides: Sides
    is_dense: bool
    """Only then do enough rows have all the open items to bound the cover of a side."""


def fit(plan: Plan, space: TransactionSpace, elements: Array) -> Fitting:
    count = len(space.data.ids)
    table = index_items(space.data.baskets, space.data.supports, elements["allowed_sides"] > 0)
    return Fitting(
        partial(_for_one_thread, table, _index_columns(plan, space, table.width)),
        -table.items["rank"],
        every_row=as_bitset(np.ones(count, bool), table.width),
        row_count=count,
        row_cost=_row_cost(table),
    )


def _index_columns(plan: Plan, space: TransactionSpace, width: int) -> Columns:
    names, count = list(space.language.sets), len(space.data.ids)
    lengths, values, words = [], [], [np.zeros(0, np.int64)]
    for tally in plan.program.tallies:
        column = plan.program.values[tally["first_value"] :][:count]
        different = np.unique(column) if names[tally["set"]] in _ROLES[:_ENTRIES] else column[:0]
        lengths.append(len(different) * (len(different) <= _MOST_CLASSES))
        for value in different[: lengths[-1]]:
            values.append(value)
            words.append(as_bitset(np.isnan(column) if np.isnan(value) else column == value, width))
    entries = space.data.entries
    is_read = "entries" in names and plan.program.wanted[names.index("entries")]
    owners = entries.transactions if is_read else entries.transactions[:0]
    rows = Ragged.grouping(owners, count)
    return Columns(
        np.array([names.index(role) if role in names else NONE for role in _ROLES]),
        np.cumsum([0, *lengths]),
        np.array(values, float),
        np.concatenate(words),
        rows.starts,
        rows.items,
        entries.items.codes[rows.items].astype(np.int32),
    )


def as_bitset(flags: Array, width: int) -> Array:
    return np.packbits(np.pad(flags, (0, 64 * width - len(flags))), bitorder="little").view(
        np.int64
    )


def _row_cost(table: Items) -> float:
    # A cover is more likely to hold a long transaction than a short one.
    lengths = np.diff(table.row_starts[:-1])
    return ROW_COST + ENTRY_COST * float(lengths @ lengths) / max(1, int(lengths.sum()))


def _for_one_thread(table: Items, columns: Columns) -> TransactionData:
    ranks = len(table.by_rank)
    counter = RowCounter(
        np.zeros(ranks, np.int32),
        np.zeros(ranks + 1, np.int32),
        np.full(ranks, NONE, np.int32),
        np.zeros(ranks, np.int32),
        np.empty(len(table.row_starts), np.int32),
    )
    every_row = as_bitset(np.ones(len(table.row_starts) - 2, bool), table.width)
    bitsets, sides = np.tile(every_row, 5), new_sides(table.width)
    is_dense = len(table.row_ranks) >= _DENSE_FROM_SHARE * ranks * len(table.row_starts)
    return TransactionData(table, new_projection(table), counter, columns, bitsets, sides, is_dense)


@implements(hooks.joined, TransactionData)
def _joined(data: TransactionData, element: int, change: int) -> None:
    """Covers are worked out when they are needed."""


@implements(hooks.narrow, TransactionData)
def _narrow(
    data: TransactionData, state: State, program: Program, level: Record, first: int, end: int
) -> bool:
    index = table_of(data.table, data.projection, state, level)
    return list_candidates(data, index, data.counter, state, level, first, end)


@implements(hooks.list_extensions, TransactionData)
def _list_extensions(
    data: TransactionData, state: State, level: Record, floor: int, one_will_do: bool
) -> int:
    index = table_of(data.table, data.projection, state, level)
    return list_frequent_additions(index, data.counter, state, level, floor, one_will_do)


@subroutine
def _combine(index: Items, bitsets: Array, bitset: int, element: int, unites: bool) -> None:
    """Add the rows of an item to a full bitset, or keep only those."""
    item, target = index.items[element], bitset * index.width
    start = item.start
    if not item.is_full:
        position = 0
        for slot in range(start, start + item.length):
            if unites:
                bitsets[target + index.positions[slot]] |= index.words[slot]
            else:
                _fill(bitsets, target + position, index.positions[slot] - position, int64(0))
                bitsets[target + index.positions[slot]] &= index.words[slot]
                position = index.positions[slot] + 1
        _fill(bitsets, target + position, 0 if unites else index.width - position, int64(0))
    elif unites:
        for offset in range(index.width):
            bitsets[target + offset] |= index.words[start + offset]
    else:
        for offset in range(index.width):
            bitsets[target + offset] &= index.words[start + offset]


@inlined
def _fill(bitsets: Array, start: int, count: int, word: int) -> None:
    for slot in range(start, start + count):
        bitsets[slot] = word


@subroutine
def _merge(bitsets: Array, width: int, target: int, left: int, right: int, unites: bool) -> int:
    """Write the union or intersection of two bitsets, and return its size."""
    size, flip = 0, -int64(unites)
    for offset in range(width):
        word = (
            (bitsets[left * width + offset] ^ flip) & (bitsets[right * width + offset] ^ flip)
        ) ^ flip
        bitsets[target * width + offset] = word
        size += popcount(word)
    return size


@inlined
def _is_wanted(data: TransactionData, program: Program, role: int, wanted: int) -> bool:
    return bool(
        data.columns.roles[role] != NONE and program.wanted[data.columns.roles[role]] & wanted
    )


@inlined
def _is_tallied(data: TransactionData, program: Program, role: int) -> bool:
    is_tallied = False
    for number in range(len(program.tallies)):
        is_tallied |= program.tallies[number].set == data.columns.roles[role]
    return is_tallied


@implements(hooks.survey, TransactionData)
def _survey(data: TransactionData, state: State, program: Program) -> None:
    control, index, bitsets = state.control[0], data.table, data.bitsets
    needs_all = False
    for role in range(_COVER if state.rules[0].reads_cover_rows else _BODY_COVER, _REACH):
        is_read = role == _COVER or data.is_dense or _is_tallied(data, program, role)
        needs_all |= is_read and _is_wanted(data, program, role, int64(FOR_CHECKS))
    for target in range(_WITH_ALL, _WITH_ANY + 1):
        unites = target == _WITH_ANY
        if _is_wanted(data, program, int64(_REACH), int64(FOR_CHECKS)) if unites else needs_all:
            _fill(bitsets, target * index.width, index.width, 0 if unites else -1)
            for slot in range(control.first_open, control.end_open):
                _combine(index, bitsets, target, int64(state.candidates[slot].element), unites)
                # Few rows have many items, so the rest would only intersect an empty set.
                if (
                    not unites
                    and slot & 3 == 0
                    and not _merge(bitsets, index.width, target, target, target, unites)
                ):
                    break


@inlined
def _members_rows(data: TransactionData, state: State, level: Record, role: int) -> int:
    """Write the rows that a set has for the members alone, and return which bitset holds them."""
    index, bitsets = data.table, data.bitsets
    target = int64(_SURE if role == _REACH else _POSSIBLE)
    if role in (_BODY_COVER, _HEAD_COVER):
        _merge(bitsets, index.width, target, int64(_EVERY), int64(_EVERY), boolean(False))
    else:
        _fill(bitsets, target * index.width, index.width, int64(0))
    if role in (_COVER, _ENTRIES):
        ensure_cover(index, state, level)
        for offset in range(level.cover_length):
            position = position_in(index, state, level, offset)
            bitsets[target * index.width + position] = state.words[level.cover_start + offset]
        return target
    side = IN_HEAD if role == _HEAD_COVER else IN_BODY
    for position in range(state.control[0].size):
        if state.elements[state.members[position]].side == side:
            _combine(index, bitsets, target, state.members[position], role == _REACH)
    return target


@subroutine
def _tally_rows(
    data: TransactionData, program: Program, number: int, sure: int, possible: int
) -> None:
    tally, columns, bitsets, width = (
        program.tallies[number],
        data.columns,
        data.bitsets,
        data.table.width,
    )
    for group in range(columns.class_starts[number], columns.class_starts[number + 1]):
        surely = possibly = 0
        for offset in range(width):
            rows = columns.class_words[group * width + offset]
            surely += popcount(rows & bitsets[sure * width + offset])
            possibly += popcount(rows & bitsets[possible * width + offset])
        tallies.add_sure(tally, program.stamps, columns.class_values[group], float(surely))
        tallies.add_open(tally, columns.class_values[group], float(possibly - surely))
    for offset in range(
        width if columns.class_starts[number] == columns.class_starts[number + 1] else 0
    ):
        word = bitsets[possible * width + offset]
        while word:
            value = program.values[tally.first_value + (offset << 6) + lowest_bit(word)]
            if bitsets[sure * width + offset] & word & -word:
                tallies.add_sure(tally, program.stamps, value, 1.0)
            else:
                tallies.add_open(tally, value, 1.0)
            word &= word - 1


@subroutine
def _tally_entries(
    data: TransactionData, state: State, program: Program, number: int, growing: bool
) -> int:
    """Add the entries of the cover to a tally, if one is given, and return how many there are."""
    columns, width, count = data.columns, data.table.width, 0
    for offset in range(width):
        word = data.bitsets[_POSSIBLE * width + offset]
        while word:
            row = (offset << 6) + lowest_bit(word)
            word &= word - 1
            for entry in range(columns.entry_starts[row], columns.entry_starts[row + 1]):
                item = state.elements[columns.entry_items[entry]]
                if item.side != OUT or (growing and item.stamp == state.control[0].stamp):
                    count += 1
                    if number != NONE:
                        tally = program.tallies[number]
                        value = program.values[tally.first_value + columns.entry_rows[entry]]
                        if growing:
                            tallies.add_open(tally, value, 1.0)
                        else:
                            tallies.add_sure(tally, program.stamps, value, 1.0)
    return count


@subroutine
def _gauge_rows(
    data: TransactionData, state: State, program: Program, level: Record, role: int, growing: bool
) -> None:
    width, number_of_set, unites = data.table.width, data.columns.roles[role], role == _REACH
    sure = possible = own = _members_rows(data, state, level, role)
    least = most = NONE
    if role != _ENTRIES:
        least = most = _merge(data.bitsets, width, own, own, own, unites)
        if growing and unites:
            possible = int64(_POSSIBLE)
            most = _merge(data.bitsets, width, possible, own, int64(_WITH_ANY), unites)
        elif growing:
            sure = int64(_SURE)
            least = _merge(data.bitsets, width, sure, own, int64(_WITH_ALL), unites)
    floor = state.control[0].floor if growing else 0
    for number in range(len(program.tallies)):
        tally = program.tallies[number]
        if tally.set == number_of_set:
            tallies.clear(tally)
            if role == _ENTRIES:
                most = _tally_entries(data, state, program, number, growing)
                tallies.choose(tally, 0.0, float(most))
            else:
                _tally_rows(data, program, number, sure, possible)
                tallies.choose(tally, float(floor - least), float(most - least))
    if role == _ENTRIES:
        most = _tally_entries(data, state, program, int64(NONE), growing) if most == NONE else most
        least, floor = 0 if growing else most, 0
    assign(
        program.registers[number_of_set],
        float(min(max(least, floor), most)),
        float(most),
        1.0,
        False,
    )


@inlined
def _gauge_by_supports(
    data: TransactionData, state: State, program: Program, role: int, growing: bool
) -> bool:
    """Bound the size of a reach or of one side's cover without its rows, if that will do."""
    control, number_of_set = state.control[0], data.columns.roles[role]
    if _is_tallied(data, program, role):
        return False
    rows, side = len(data.table.row_starts) - 2, int64(IN_HEAD if role == _HEAD_COVER else IN_BODY)
    count, lowest, highest = 0, rows, 0
    for position in range(control.size):
        element = state.members[position]
        if state.elements[element].side == side:
            support = data.table.items[element].support
            count, lowest, highest = count + 1, min(lowest, support), max(highest, support)
    is_enough = control.is_hurried if growing else count == 1
    if not is_enough and role != _REACH and not (growing and data.is_dense):
        lowest = support_of_side(data.table, data.sides, state, side) if count else rows
        is_enough = True
    if growing and role == _REACH:
        assign(program.registers[number_of_set], float(highest), float(rows), 1.0, False)
    else:
        least = min(control.floor, lowest) if growing else lowest
        assign(program.registers[number_of_set], float(least), float(lowest), 1.0, False)
    return bool(is_enough)


@implements(hooks.gauge, TransactionData)
def _gauge(
    data: TransactionData, state: State, program: Program, level: Record, wanted: int, growing: bool
) -> None:
    for role in range(len(data.columns.roles)):
        if not _is_wanted(data, program, role, wanted):
            continue
        if _COVER < role < _ENTRIES and _gauge_by_supports(data, state, program, role, growing):
            continue
        if role != _COVER or state.rules[0].reads_cover_rows:
            _gauge_rows(data, state, program, level, role, growing)
        else:
            if level.support == NONE:
                ensure_cover(table_of(data.table, data.projection, state, level), state, level)
            least = min(state.control[0].floor, level.support) if growing else level.support
            register = program.registers[data.columns.roles[role]]
            assign(register, float(least), float(level.support), 1.0, False)


@implements(hooks.describe, TransactionData)
def _describe(data: TransactionData, state: State, level: Record, output: Any) -> int:
    rules, index, cover_hash = state.rules[0], data.table, 0
    if level.support == NONE or rules.reports_covers or rules.hashes_covers:
        ensure_cover(index, state, level)
    for offset in range(level.cover_length if rules.reports_covers or rules.hashes_covers else 0):
        word, position = (
            state.words[level.cover_start + offset],
            position_in(index, state, level, offset),
        )
        if word:
            cover_hash = ((cover_hash ^ word ^ word >> 31) + position) * HASH_FACTOR
        while word and rules.reports_covers:
            add_to_cover(output, (position << 6) + lowest_bit(word))
            word &= word - 1
    if rules.hashes_covers and rules.side_bits:
        # The evidence of a rule includes the cover of its body.
        body = _members_rows(data, state, level, int64(_BODY_COVER))
        cover_hash += _merge(data.bitsets, index.width, body, body, body, boolean(False))
    return cover_hash
