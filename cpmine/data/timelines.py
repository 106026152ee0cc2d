"""A network as a list of snapshots. One that has no times is a single snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpmine.data.coded import Integers, distinct
from cpmine.data.names import lookalikes
from cpmine.data.networks import Network, assemble_network, left_out
from cpmine.data.numbers import MISSING
from cpmine.data.table import Table
from cpmine.errors import counted
from cpmine.patterns.ragged import Ragged

RESERVED = ("name", "degree")
"""A column of the user's with one of these names gets a trailing `_`."""


@dataclass(frozen=True)
class Timeline:
    """Vertices are numbered in the order of their names."""

    ids: Sequence[Any]
    vertices: Table
    """Their names, and the attributes that have no time."""
    times: Sequence[Any]
    edges: Table
    places: Integers
    """The source, the target and the time of each row of `edges`."""
    series: Table
    """The attributes that have a time."""
    series_rows: Integers
    """By time and vertex, the row of `series`, or MISSING."""
    present: NDArray[np.bool_]

    @cached_property
    def simple_edges(self) -> Integers:
        """The time, lower end and higher end of each different edge that is no loop, sorted."""
        count, (*ends, time) = len(self.ids), self.places[:, self.places[0] != self.places[1]]
        keys = distinct((time * count + np.minimum(*ends)) * count + np.maximum(*ends))
        return np.array(np.unravel_index(keys, (len(self.times), count, count)))

    @cached_property
    def lasting(self) -> Table:
        """The vertices with every attribute. To read one that changes is an error."""
        times, vertices = np.nonzero(self.series_rows != MISSING)
        rows, groups = self.series_rows[times, vertices], vertices
        columns = self.series.columns.items()
        shared = {k: c.take(rows).shared_by(groups, len(self.ids), k, "id") for k, c in columns}
        return self.vertices.with_defaults(shared)

    def describe(self, *notes: str) -> str:
        count, loops = self.simple_edges.shape[1], int((self.places[0] == self.places[1]).sum())
        size = f"{len(self.ids):,} vertices, {counted(count, 'edge')}"
        whole = f"{counted(len(self.times), 'snapshot')} of {size}"
        dropped = left_out(loops, self.edges.length - loops - count)
        alike = lookalikes(self.vertices["name"].texts())
        own = (note for table in (self.edges, self.vertices, self.series) for note in table.notes)
        return "; ".join((whole, *own, *dropped, *alike, *notes))

    def vertices_at(self, time: int) -> Integers:
        return np.flatnonzero(self.present[time])

    def snapshot(self, first: int, count: int = 1) -> Network:
        """Several snapshots make one graph, side by side. Its vertices go by time, then by name."""
        present, runs = self.present[first : first + count], self._rows_by_time
        rows = runs.items[runs.starts[first] : runs.starts[first + count]]
        kept, numbers = np.nonzero(present)[1].tolist(), np.cumsum(present).reshape(count, -1) - 1
        vertices = self.vertices.take(kept)
        if self.series.columns:
            own = self.series_rows[first : first + count][present]
            vertices = vertices.with_defaults(
                {k: c.take(own) for k, c in self.series.columns.items()}
            )
        ends = numbers[self.places[2, rows] - first, self.places[:2, rows]]
        return assemble_network([self.ids[v] for v in kept], vertices, self.edges.take(rows), ends)

    @cached_property
    def _rows_by_time(self) -> Ragged:
        return Ragged.grouping(self.places[2], len(self.times))
