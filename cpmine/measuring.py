"""The measures of given patterns, without a search for them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from cpmine.jit import Array, kernel
from cpmine.languages.space import PatternRows, Space, counted_sets
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning import tallies
from cpmine.planning.compiler import interval_of
from cpmine.planning.intervals import INTERVAL, assign
from cpmine.planning.plan import Plan
from cpmine.planning.planner import make_plan
from cpmine.planning.program import Program, read_measure, run
from cpmine.query.expressions import apply, number, size_of
from cpmine.query.model import Clause, Query
from cpmine.query.values import as_number
from cpmine.results.settle import Settler
lazy from cpmine.backends.native.motifs.search import ChosenMotifSearch

_MOST_MEMBERS_AT_ONCE = 20_000_000

Members = Callable[[str], Ragged]


def measuring_plan(query: Query, space: Space, measures: tuple[Clause, ...]) -> Plan:
    return make_plan(replace(query, where=(), keep=(), show=measures), space, push=False)


def in_parts(space: Space, codes: Ragged) -> Iterator[Ragged]:
    """Few enough at a time that all their sets fit in memory."""
    largest = max(domain.table.length for domain in space.domains.values())
    step = min(4096, max(1, _MOST_MEMBERS_AT_ONCE // max(1, largest)))
    return (
        codes.take(np.arange(first, min(first + step, len(codes))))
        for first in range(0, len(codes), step)
    )


def members_in(space: Space, codes: Ragged) -> Members:
    return cache(partial(space.members_of_each, codes))


def measure(plan: Plan, codes: Ragged, members: Members, should_stop: Callable[[], bool]) -> Array:
    """A row of values for each pattern. After `should_stop`, they may be wrong."""
    if counted_sets(plan.space):
        return _measure_motifs(plan, codes, should_stop)
    program, batch = plan.program, Batch.of_codes(codes, len(plan.measures))
    names, tallied = plan.compiler.set_names, set(program.tallies["set"].tolist())
    registers = [*np.flatnonzero(program.wanted[: len(names)]).tolist(), *plan.primitives]
    given = np.zeros((len(codes), len(registers)), INTERVAL)
    for column, register in enumerate(registers):
        given[:, column] = _intervals(plan, codes, members, register)
    nothing = batch.covers
    sets = Ragged.concatenate(
        [members(name) if n in tallied else nothing for n, name in enumerate(names)]
    )
    inputs = np.array(registers, np.int64), given.ravel(), sets.starts, sets.items.astype(np.int64)
    _measure(program.for_one_thread(), *inputs, batch.measures.ravel(), batch.unsure)
    batch.unsure[:] |= plan.reads_order
    Settler(plan).settle(batch, should_stop)
    return batch.measures["value"]


def _intervals(plan: Plan, codes: Ragged, members: Members, register: int) -> Array:
    space, rows = plan.space, range(len(codes))
    if primitive := plan.primitives.get(register):
        values = (PatternRows(space, codes[row]).primitive(primitive) for row in rows)
        return np.array([interval_of(as_number(value)) for value in values], INTERVAL)
    name, sizes = plan.compiler.set_names[register], np.zeros(len(codes), INTERVAL)
    sizes["low"] = sizes["high"] = (
        members(name).lengths
        if space.language.sets[name].is_stored
        else [len(space.members(codes[row], name)) for row in rows]
    )
    sizes["denominator"] = 1
    return sizes


@kernel
def _measure(
    program: Program,
    inputs: Array,
    given: Array,
    starts: Array,
    rows: Array,
    measures: Array,
    unsure: Array,
) -> None:
    """Set s of pattern p is the run `s * len(unsure) + p` of `rows`."""
    width = len(program.outputs)
    for pattern in range(len(unsure)):
        for column in range(len(inputs)):
            value = given[pattern * len(inputs) + column]
            register = program.registers[inputs[column]]
            assign(register, value.low, value.high, value.denominator, value.may_be_undefined)
        for position in range(len(program.tallies)):
            tally = program.tallies[position]
            tallies.clear(tally)
            own = tally.set * len(unsure) + pattern
            for member in range(starts[own], starts[own + 1]):
                term = program.values[tally.first_value + rows[member]]
                tallies.add_sure(tally, program.stamps, term, 1.0)
        run(program.instructions, program.registers, program.tallies)
        for column in range(width):
            output = program.registers[program.outputs[column]]
            unsure[pattern] |= not read_measure(measures[pattern * width + column], output)


def _measure_motifs(plan: Plan, codes: Ragged, should_stop: Callable[[], bool]) -> Array:
    """Only the search can count occurrences, so it goes down the path of each pattern."""
    found: dict[bytes, Array] = {}
    for size in np.unique(codes.lengths).tolist():
        cap = apply(">=", number(size), size_of("edges"))
        where = Clause("size", plan.query.data.file.place, cap)
        capped = make_plan(replace(plan.query, where=(where,)), plan.space)
        search = ChosenMotifSearch(capped, codes.take(np.flatnonzero(codes.lengths == size)))
        for drafted in search.batches(should_stop):
            batch = Settler(capped).settle(drafted, should_stop)
            found |= {
                batch.codes[row].tobytes(): batch.measures["value"][row]
                for row in range(len(batch))
            }
    absent, zeros = Batch.of_codes(codes, len(plan.measures)), [0] * len(counted_sets(plan.space))
    absent = replace(absent, covers=Ragged.of_rows([zeros] * len(codes)))
    absent.unsure[:] = [codes[row].tobytes() not in found for row in range(len(codes))]
    Settler(plan).settle(absent, should_stop)
    values = absent.measures["value"]
    for row in np.flatnonzero(~absent.unsure).tolist():
        values[row] = found[codes[row].tobytes()]
    return values
