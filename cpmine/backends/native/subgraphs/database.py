"""A database as the data of the subgraph search: the hooks that read a level's graphs."""

from typing import Any

from cpmine.backends.native.output import add_to_cover
from cpmine.backends.native.subgraphs import hooks
from cpmine.backends.native.subgraphs.bounds import COVER
from cpmine.backends.native.subgraphs.index import Index
from cpmine.backends.native.subgraphs.state import Store
from cpmine.jit import implements
from cpmine.planning import tallies
from cpmine.planning.intervals import assign
from cpmine.planning.program import Program


@implements(hooks.reaches_floors, Index)
def _reaches_floors(data: Index, store: Store) -> bool:
    """Here counting is always exact."""
    return True


@implements(hooks.sharpen, Index)
def _sharpen(data: Index, store: Store, program: Program) -> bool:
    return False


@implements(hooks.gauge_support, Index)
def _gauge_support(data: Index, store: Store, program: Program, growing: bool) -> None:
    level = store.levels[store.control[0].depth]
    least, most = float(store.control[0].floor if growing else level.support), float(level.support)
    assign(program.registers[COVER], least, most, 1.0, False)
    for number in range(len(program.tallies)):
        tally = program.tallies[number]
        if tally.set == COVER:
            tallies.clear(tally)
            for stream in range(level.first_stream, level.end_stream):
                value = program.values[tally.first_value + store.streams[stream].graph]
                if growing:
                    tallies.add_open(tally, value, 1.0)
                else:
                    tallies.add_sure(tally, program.stamps, value, 1.0)
            tallies.choose(tally, least, most)


@implements(hooks.describe, Index)
def _describe(data: Index, store: Store, output: Any, with_cover: bool) -> int:
    level = store.levels[store.control[0].depth]
    for stream in range(level.first_stream, level.end_stream if with_cover else 0):
        add_to_cover(output, store.streams[stream].graph)
    return int(level.support)
