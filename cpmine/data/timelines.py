"""A network as a list of snapshots. One that has no times is a single snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpmine.data.coded import Integers, distinct
from cpmine.data.csv_files import read_table
from cpmine.data.names import lookalikes
from cpmine.data.network_sources import read_network_tables, times_of_graphs
from cpmine.data.networks import Network, assemble_network, left_out
from cpmine.data.numbers import MISSING, read_numbers
from cpmine.data.rows import attributes_in, noting_dropped, rows_meeting
from cpmine.data.table import Column, Table
from cpmine.data.times import read_times, time_table
from cpmine.errors import DataError, Place, QueryError, quoted
from cpmine.patterns.ragged import Ragged
from cpmine.query.model import Clause, Query, TimeSpec
from cpmine.query.values import Value

MOST_CELLS = 100_000_000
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
        rows, groups = self.series_rows[times, vertices].tolist(), vertices.tolist()
        columns = self.series.columns.items()
        shared = {k: c.take(rows).shared_by(groups, len(self.ids), k, "id") for k, c in columns}
        return self.vertices.with_defaults(shared)

    def describe(self, *notes: str) -> str:
        count, loops = self.simple_edges.shape[1], int((self.places[0] == self.places[1]).sum())
        whole = f"{len(self.times):,} snapshots of {len(self.ids):,} vertices, {count:,} edges"
        dropped = left_out(loops, self.edges.length - loops - count)
        alike = lookalikes(self.vertices["name"].texts())
        own = (note for table in (self.edges, self.vertices, self.series) for note in table.notes)
        return "; ".join((whole, *own, *dropped, *alike, *notes))

    def vertices_at(self, time: int) -> Integers:
        return np.flatnonzero(self.present[time])

    def snapshot(self, time: int) -> Network:
        rows, kept = self._rows_by_time[time], self.vertices_at(time).tolist()
        values = [None if row == MISSING else row for row in self.series_rows[time, kept].tolist()]
        timed = {name: column.take(values) for name, column in self.series.columns.items()}
        return assemble_network(
            [self.ids[vertex] for vertex in kept],
            self.vertices.take(kept).with_defaults(timed),
            self.edges.take(rows.tolist()),
            (np.cumsum(self.present[time]) - 1)[self.places[:2, rows]],
        )

    @cached_property
    def _rows_by_time(self) -> Ragged:
        lengths = np.bincount(self.places[2], minlength=len(self.times))
        return Ragged.of_lengths(lengths, np.argsort(self.places[2], kind="stable"))


def load_network(query: Query, data: Any) -> Network:
    if window := query.data.times.window:
        raise QueryError("a window makes snapshots. Add `per: time` to mine each.", window.place)
    return load_timeline(query, data, is_timed=False).snapshot(0)


def require_two_snapshots(timeline: Timeline) -> Timeline:
    if len(timeline.times) < 2:
        raise DataError("it has one snapshot, so nothing changes.", Place(timeline.edges.source))
    return timeline


def load_timeline(query: Query, data: Any, is_timed: bool = True) -> Timeline:
    spec = query.data
    edges, listed = read_network_tables(spec, data, "wide" in query.language.formats)
    sides = [side for side in (listed, *map(read_table, spec.tables.values())) if side.columns]
    keys = (edges["source"], edges["target"], *map(_key_of, [listed] if listed.columns else []))
    ids = {t: each for key in keys for t, each in zip(key.texts(), key.originals(), strict=True)}
    if not ids:
        raise DataError("it holds no vertices.", Place(edges.source))
    if "" in ids:
        raise DataError("this vertex has no id.", keys[-1].locate(keys[-1].texts().index("")))
    names, timed = sorted(ids), [side for side in sides if is_timed and side.find("time")]
    vertices = Table(edges.source, len(names)).with_column("name", lambda: names)
    for side in (side for side in sides if not (is_timed and side.find("time"))):
        if len(side.columns) > (side is listed):
            vertices = vertices.joined("name", _key_first(_at_one_time(side, spec.where)))
    number = {name: vertex for vertex, name in enumerate(names)}
    ends = [list(map(number.get, key.texts())) for key in keys[:2]]
    timeline = Timeline(
        [ids[name] for name in names],
        vertices,
        [0],
        edges,
        np.array([*ends, [0] * edges.length], int),
        Table("", 0),
        np.full((1, len(names)), MISSING),
        np.ones((1, len(names)), bool),
    )
    if is_timed:
        timeline = _over_time(timeline, timed, times_of_graphs(data), query.data.times)
    return _filtered(timeline, spec.where, is_timed) if spec.where else timeline


def _key_of(side: Table) -> Column:
    return next(iter(_key_first(side).columns.values()))


def _key_first(side: Table) -> Table:
    """The key is the first column but the time. Beside a time it is `id`, if there is one."""
    ranks = {"id": 0, "time": 2} if side.find("time") else {}
    key, *others = sorted(side.columns, key=lambda name: ranks.get(name.casefold(), 1))
    renamed = {f"{name}_" if name.casefold() in RESERVED else name: side[name] for name in others}
    return replace(side, columns={key: side[key], **renamed})


def _reads(clause: Clause) -> set[str]:
    return {attribute.name.casefold() for attribute in attributes_in(clause.expression)}


def _at_one_time(side: Table, where: Sequence[Clause]) -> Table:
    if side.find("time") is None:
        return side
    side = side.take(rows_meeting(side, [each for each in where if _reads(each) == {"time"}]))
    if len(set(_key_of(side).texts())) < side.length and len(set(side["time"].texts())) > 1:
        cause = "its vertices have several times. Add `per: time`, or choose a time with `where`."
        raise DataError(cause, Place(side.source))
    return side


def _over_time(
    still: Timeline, timed: list[Table], more_times: list[Column], spec: TimeSpec
) -> Timeline:
    """If only the vertices have times, the edges are there at each of them."""
    edges, count = still.edges, len(still.ids)
    if timed[1:]:
        raise DataError(f"{timed[0].source} has times already.", Place(timed[1].source, 1))
    has_times = not timed or edges.find("time") is not None
    columns = [
        *(side["time"] for side in timed),
        *more_times,
        *([edges.require("time")] if has_times else []),
    ]
    read = read_times(columns, spec)
    length = len(read.moments)
    if not length:
        raise DataError("it holds no edges, and so no times.", Place(edges.source))
    if length * max(count, 0 if has_times else edges.length) > MOST_CELLS:
        cause = f"its {length:,} snapshots times their size is over {MOST_CELLS:,}."
        raise DataError(f"{cause} Make fewer with `window`.", Place(edges.source))
    if has_times:
        places = np.array([*still.places[:2], read.codes[-1]])
    else:
        times, rows = np.divmod(np.arange(length * edges.length), max(1, edges.length))
        edges, places = edges.take(rows.tolist()), np.array([*still.places[:2, rows], times])
    series, rows_at = still.series, np.full((length, count), MISSING)
    present = np.ones((length, count), bool)
    if timed:
        series = _index_series(_key_first(timed[0]), read.codes[0], still.vertices, rows_at)
        present = rows_at != MISSING
        if has_times:
            present[places[2], places[:2]] = True
        kept = np.flatnonzero(present[places[2], places[:2]].all(axis=0))
        edges, places = edges.take(kept.tolist()), places[:, kept]
    shown = read.shown()
    if spec.window:
        edges, places = _summed(edges, places, count)
        edges = edges.with_defaults({"time": time_table(shown)["time"].take(places[2].tolist())})
    return Timeline(still.ids, still.vertices, shown, edges, places, series, rows_at, present)


def _index_series(side: Table, times: Integers, names: Table, rows_at: Integers) -> Table:
    """Fill `rows_at`, and return the attributes."""
    (key_name, key), *columns = side.columns.items()
    texts, number = key.texts(), {name: row for row, name in enumerate(names["name"].texts())}
    vertices = np.array([number.get(text, MISSING) for text in texts], int)
    rows = np.flatnonzero(vertices != MISSING)
    if side.length and not len(rows):
        cause = f"its first column, {quoted(key_name)}, holds no vertex of the edges."
        raise DataError(cause, Place(side.source))
    cells = times[rows] * len(number) + vertices[rows]
    _, firsts, cell_of_row = np.unique(cells, return_index=True, return_inverse=True)
    for repeat in np.flatnonzero(firsts[cell_of_row] != np.arange(len(rows)))[:1]:
        row, first = int(rows[repeat]), int(rows[firsts[cell_of_row[repeat]]])
        cause = f"{quoted(texts[row])} already has a row for this snapshot, at {key.locate(first)}."
        raise DataError(cause, key.locate(row))
    rows_at.flat[cells] = rows
    strays = [text for text in texts if text not in number]
    note = f"rows of {side.source} for no vertex: {len(strays):,}, such as "
    notes = tuple(note + quoted(stray) for stray in strays[:1])
    return replace(side, columns={k: c for k, c in columns if k.casefold() != "time"}, notes=notes)


def _summed(edges: Table, places: Integers, count: int) -> tuple[Table, Integers]:
    """One row for each pair in each window, whose weight counts or sums its contacts."""
    keys = (places[2] * count + places[:2].min(axis=0)) * count + places[:2].max(axis=0)
    _, firsts, groups, sizes = np.unique(keys, True, True, True)

    def weights() -> list[Value]:
        given = edges.find("weight") and read_numbers(edges["weight"], "weight", True)
        if not given:
            return list(map(Fraction, sizes.tolist()))
        exact, totals = list(map(given.exact, range(len(given.values)))), [Fraction(0)] * len(sizes)
        for row, (group, code) in enumerate(
            zip(groups.tolist(), given.codes.tolist(), strict=True)
        ):
            if exact[code] is None:
                raise DataError("this contact has no weight.", edges["weight"].locate(row))
            totals[group] += exact[code]
        return list(totals)

    columns = {
        name: column.take(firsts.tolist())
        if name.casefold() in ("source", "target")
        else column.shared_by(groups.tolist(), len(firsts), name, "ends and window")
        for name, column in edges.columns.items()
        if name.casefold() not in ("time", "weight")
    }
    table = replace(edges, length=len(firsts), columns=columns).with_column("weight", weights)
    return table, places[:, firsts]


def _filtered(whole: Timeline, where: Sequence[Clause], is_timed: bool) -> Timeline:
    """A test drops times, edges, vertices or rows of series: the first that has all it reads."""
    times = time_table(whole.times) if is_timed else Table("", 1)
    times = replace(times, columns={k: c for k, c in times.columns.items() if k != "name"})
    tables = times, whole.edges, whole.vertices, whole.series
    tests: list[list[Clause]] = [[] for _ in tables]
    for clause in where:
        names = _reads(clause)
        known = [sum(table.find(n) is not None for n in names) for table in tables]
        fitting = [at for at in range(len(tables)) if known[at] == len(names)]
        if fitting or is_timed or names != {"time"}:
            tests[fitting[0] if fitting else max((1, 2, 3), key=known.__getitem__)].append(clause)
    kept = [np.zeros(table.length + 1, bool) for table in tables]
    notes = whole.edges.notes
    for table, clauses, flags in zip(tables, tests, kept, strict=True):
        flags[rows_meeting(table, clauses)] = True
        notes += noting_dropped(Table("", int(flags.sum())), table.length).notes * bool(clauses)
    snapshots, vertices = (np.flatnonzero(kept[at]).tolist() for at in (0, 2))
    dropped = (whole.series_rows != MISSING) & ~kept[3][whole.series_rows]
    present = whole.present & kept[0][:-1, None] & kept[2][:-1] & ~dropped
    rows = np.flatnonzero(kept[1][:-1] & present[whole.places[2], whole.places[:2]].all(axis=0))
    places = whole.places[:, rows]
    return Timeline(
        [whole.ids[vertex] for vertex in vertices],
        whole.vertices.take(vertices),
        [whole.times[time] for time in snapshots],
        replace(whole.edges.take(rows.tolist()), notes=notes),
        np.array([*np.searchsorted(vertices, places[:2]), np.searchsorted(snapshots, places[2])]),
        whole.series,
        np.where(present, whole.series_rows, MISSING)[np.ix_(snapshots, vertices)],
        present[np.ix_(snapshots, vertices)],
    )
