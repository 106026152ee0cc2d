"""The attributes of vertices that a query mines: columns of numbers, and those it computes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from cpmine.data.networks import Network
from cpmine.data.numbers import Numbers, read_numbers
from cpmine.data.table import Table, delimiter_hint
from cpmine.data.timelines import RESERVED, Timeline
from cpmine.data.topology import Topology
from cpmine.errors import DataError, Place, QueryError, unknown
from cpmine.query.model import AttributeSpec, Named
from cpmine.query.values import Value, from_python

SIGNS = "+-"


@dataclass(frozen=True)
class Attributes:
    numbers: Mapping[str, Numbers]
    """In the order of their names."""
    spec: AttributeSpec
    notes: tuple[str, ...]


class Signed(NamedTuple):
    """An attribute that rises or falls, perhaps by some level."""

    attribute: str
    sign: str
    level: int = 1


def signed_table(rows: Sequence[Signed], spec: AttributeSpec) -> Table:
    return (
        Table("the attributes", len(rows))
        .with_column("name", lambda: [each.attribute + each.sign * each.level for each in rows])
        .with_column("attribute", lambda: [each.attribute for each in rows])
        .with_column("sign", lambda: [each.sign for each in rows])
        .with_column("level", lambda: [Fraction(each.level) for each in rows])
        .with_column("topological", lambda: [each.attribute in spec.topology for each in rows])
    )


def with_topology(network: Network, spec: AttributeSpec) -> Table:
    """The table of the vertices, with columns that are computed when they are read."""
    table, topology = network.vertex_table, Topology(len(network.ids), *network.ends, spec)

    def compute(name: str) -> list[Value]:
        return list(map(from_python, topology.compute(name).tolist()))

    for name in spec.topology.keys() - {"degree"}:
        _refuse_clash(name, table)
        table = table.with_column(name, partial(compute, name))
    return table


def own_columns(table: Table) -> Table:
    """The user's columns of a table of vertices, under the names that the user gave them."""
    columns = {
        name[:-1] if name[:-1].casefold() in RESERVED and name[-1] == "_" else name: column
        for name, column in table.columns.items()
        if name not in RESERVED
    }
    return Table(table.source, table.length, columns)


def read_attribute(table: Table, wanted: Named) -> tuple[str, Numbers]:
    if (name := table.find(wanted.text)) is None:
        cause = unknown("attribute", wanted.text, table.columns) + delimiter_hint(table.columns)
        raise QueryError(cause, wanted.place)
    numbers = read_numbers(table[name], name, is_wanted=True)
    assert numbers is not None
    return name, numbers


def network_attributes(network: Network, spec: AttributeSpec) -> Attributes:
    numbers, notes = _read(own_columns(network.vertex_table), spec)
    topology = Topology(len(network.ids), *network.ends, spec)
    for name in spec.topology:
        numbers[name] = Numbers.of_floats(topology.compute(name))
    return _finished(numbers, spec, notes, network.vertex_table.source)


def attributes_of_snapshots(
    timeline: Timeline, spec: AttributeSpec
) -> tuple[AttributeSpec, tuple[str, ...]]:
    """The same columns for every snapshot, whatever it lacks, and what to say of them."""
    still, timed = own_columns(timeline.vertices), own_columns(timeline.series)
    numbers, notes = dict[str, Numbers](), list[str]()
    for table, other in ((timed, Table("", 0)), (still, timed)):
        listed = spec.names and tuple(
            each
            for each in spec.names
            if (table.find(each.text) or table is still) and not other.find(each.text)
        )
        own, own_notes = _read(table, replace(spec, names=listed))
        numbers |= own
        notes += own_notes
    names = tuple(Named(name, Place(timeline.edges.source)) for name in numbers)
    return replace(spec, names=names), (*notes, *_missing(numbers))


def timeline_attributes(timeline: Timeline, spec: AttributeSpec) -> Attributes:
    """Each has a row for each vertex at the first time, then at the second, and so on."""
    for each in spec.names or ():
        if own_columns(timeline.vertices).find(each.text) and not timeline.series.find(each.text):
            raise QueryError(f"{each.text} has no times, so it never changes.", each.place)
    read, notes = _read(own_columns(timeline.series), spec)
    numbers = {name: each.taken(timeline.series_rows.ravel()) for name, each in read.items()}
    computed = {name: np.full(timeline.present.shape, np.nan) for name in spec.topology}
    times, *ends = timeline.simple_edges
    starts = np.searchsorted(times, np.arange(len(timeline.times) + 1))
    for time in range(len(timeline.times)) if computed else ():
        kept, rows = timeline.vertices_at(time), slice(*starts[time : time + 2])
        low, high = (np.searchsorted(kept, end[rows]) for end in ends)
        topology = Topology(len(kept), low, high, spec)
        for name, values in computed.items():
            values[time, kept] = topology.compute(name)
    numbers |= {name: Numbers.of_floats(values.ravel()) for name, values in computed.items()}
    return _finished(numbers, spec, notes, timeline.edges.source)


def _refuse_clash(name: str, table: Table) -> None:
    if found := table.find(name):
        cause = f"{name} is both a column and in `topology`. Rename the column with `columns`."
        raise DataError(cause, Place(table[found].locate(0).source))


def _read(table: Table, spec: AttributeSpec) -> tuple[dict[str, Numbers], list[str]]:
    if spec.names is not None:
        wanted = (each for each in spec.names if each.text not in spec.topology)
        return dict(read_attribute(table, each) for each in wanted), []
    for name in spec.topology:
        _refuse_clash(name, table)
    read = {name: read_numbers(column, name, False) for name, column in table.columns.items()}
    texts = ", ".join(name for name, numbers in read.items() if numbers is None)
    notes = [f"columns with no numbers, which are not mined: {texts}"] if texts else []
    return {name: numbers for name, numbers in read.items() if numbers is not None}, notes


def _finished(
    numbers: dict[str, Numbers], spec: AttributeSpec, notes: list[str], source: str
) -> Attributes:
    if not numbers:
        cause = "it has no attribute to mine. Add columns of numbers, or `topology`."
        raise DataError(" ".join((cause, *(f"It has {note}." for note in notes))), Place(source))
    return Attributes(dict(sorted(numbers.items())), spec, (*notes, *_missing(numbers)))


def _missing(numbers: Mapping[str, Numbers]) -> list[str]:
    counts = {name: int(np.isnan(each.floats)[each.codes].sum()) for name, each in numbers.items()}
    missing = [f"{count:,} of {name}" for name, count in counts.items() if count]
    listed = ", ".join(missing[:5]) + ", ..." * (len(missing) > 5)
    return [f"missing values: {sum(counts.values()):,} ({listed})"] * bool(missing)
