"""Running the bounds program on the current pattern, or on all that can still grow from it."""

from typing import Any, NamedTuple

from cpmine.backends.native.subgraphs.hooks import gauge_support
from cpmine.backends.native.subgraphs.state import Store
from cpmine.jit import Array, Record, inlined, int64, record, subroutine
from cpmine.languages.subgraph import SUBGRAPH
from cpmine.languages.subgraph.matching import next_match, start_match
from cpmine.languages.subgraph.shape import Shape
from cpmine.languages.subgraph.steps import is_forward, unpack
from cpmine.planning import tallies
from cpmine.planning.intervals import assign
from cpmine.planning.program import Program, run

VERTICES, EDGES, COVER = map(list(SUBGRAPH.sets).index, ("vertices", "edges", "cover"))
CYCLES, MAX_DEGREE, CONTAINS = map(
    list(SUBGRAPH.primitives).index, ("cycles", "max_degree", "contains")
)
_OFF_CYCLE, _ON_CYCLE, _MAY_JOIN_CYCLE = range(3)

# The core of `contains` is the `size` steps of `Gauges.cores` from `start` on.
PRIMITIVE = record(which="i8", register="i8", start="i8", size="i8")


class Gauges(NamedTuple):
    primitives: Array
    cores: Array
    match: Array
    cycle_states: Array


@inlined
def _mark_cycles(shape: Shape, states: Array, size: int, last: int, growing: bool) -> None:
    for edge in range(size):
        states[edge] = _OFF_CYCLE if is_forward(shape.steps[edge]) else _ON_CYCLE
    # Only an edge on the path to the newest vertex can still be closed into a cycle.
    while growing and last > 0:
        states[shape.vertices[last].edge] = _MAY_JOIN_CYCLE
        last = shape.vertices[last].parent
    for edge in range(size):
        source, target, _ = unpack(shape.steps[edge])
        while source > target:
            states[shape.vertices[source].edge] = _ON_CYCLE
            source = shape.vertices[source].parent


@inlined
def _measure_primitive(
    gauges: Gauges, primitive: Record, shape: Shape, size: int, vertex_count: int
) -> int:
    if primitive.which == CYCLES:
        return size - vertex_count + 1
    value = 0
    if primitive.which == MAX_DEGREE:
        for vertex in range(vertex_count):
            value = max(value, shape.vertices[vertex].degree)
    elif primitive.size <= size:
        match, cores, first = gauges.match, gauges.cores, int64(0)
        start_match(match, cores, primitive.start, primitive.size)
        value += next_match(
            match, cores, primitive.start, primitive.size, shape, first, vertex_count
        )
    return value


@inlined
def _tally_labels(
    program: Program, tally: Record, shape: Shape, kinds: Array, states: Array, size: int
) -> int:
    """Add the pattern's vertices or edges. Return how many were added as open."""
    values, first, opened = program.values, tally.first_value, 0
    if tally.set == VERTICES:
        label = kinds[unpack(shape.steps[0])[2]].source_label
        tallies.add_sure(tally, program.stamps, values[first + label], 1.0)
    for edge in range(size):
        kind = kinds[unpack(shape.steps[edge])[2]]
        if tally.set == EDGES:
            row = first + 2 * kind.edge_label
            off, on = values[row], values[row + 1]
            if states[edge] == _MAY_JOIN_CYCLE and off != on:
                tallies.add_open(tally, off, 1.0)
                tallies.add_open(tally, on, 1.0)
                opened += 1
                continue
            value = on if states[edge] == _ON_CYCLE else off
        elif is_forward(shape.steps[edge]):
            value = values[first + kind.target_label]
        else:
            continue
        tallies.add_sure(tally, program.stamps, value, 1.0)
    return opened


@subroutine
def bound_level(
    data: Any,
    program: Program,
    gauges: Gauges,
    store: Store,
    shape: Shape,
    rules: Record,
    growing: bool,
) -> None:
    control, registers = store.control[0], program.registers
    size, level = control.depth, store.levels[control.depth]
    vertex_count, kinds = level.vertex_count, data.kinds
    room = rules.most_edges - size if growing else 0
    vertex_room = min(room, rules.most_vertices - vertex_count)
    assign(registers[VERTICES], float(vertex_count), float(vertex_count + vertex_room), 1.0, False)
    assign(registers[EDGES], float(size + growing), float(size + room), 1.0, False)
    gauge_support(data, store, program, growing)
    for number in range(len(gauges.primitives)):
        primitive = gauges.primitives[number]
        value = _measure_primitive(gauges, primitive, shape, size, vertex_count)
        most = min(value + room, 1) if primitive.which == CONTAINS else value + room
        assign(registers[primitive.register], float(value), float(most), 1.0, False)
    if len(program.tallies):
        _mark_cycles(shape, gauges.cycle_states, size, vertex_count - 1, growing)
    for number in range(len(program.tallies)):
        tally = program.tallies[number]
        if tally.set != COVER:
            tallies.clear(tally)
            opened = _tally_labels(program, tally, shape, kinds, gauges.cycle_states, size)
            tallies.add_pool(tally, program.pools[number])
            if tally.set == EDGES:
                tallies.choose(tally, float(opened + growing), float(opened + room))
            else:
                tallies.choose(tally, 0.0, float(vertex_room))
    run(program.instructions, registers, program.tallies)
