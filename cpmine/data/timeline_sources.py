"""From the tables of a network to its snapshots."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from cpmine.data.coded import Integers, first_rows
from cpmine.data.columns import Column
from cpmine.data.network_sources import read_network_tables, times_of_graphs
from cpmine.data.networks import Network
from cpmine.data.numbers import MISSING
from cpmine.data.rows import rows_meeting
from cpmine.data.table import Table
from cpmine.data.table_files import read_table
from cpmine.data.timeline_filters import columns_read, filtered
from cpmine.data.timelines import RESERVED, Timeline
from cpmine.data.times import read_times, with_iso_times
from cpmine.data.windows import summed
from cpmine.errors import DataError, Place, QueryError, quoted
from cpmine.query.model import Clause, Query, TimeSpec

MOST_CELLS = 100_000_000


def load_network(query: Query, data: Any) -> Network:
    if window := query.data.times.window:
        raise QueryError("a window makes snapshots. Add `per: time` to mine each.", window.place)
    return load_timeline(query, data, is_timed=False).snapshot(0)


def require_two_snapshots(timeline: Timeline) -> Timeline:
    if len(timeline.times) < 2:
        raise DataError("it has one snapshot, so nothing changes.", Place(timeline.edges.source))
    return timeline


def load_timeline(query: Query, data: Any, is_timed: bool = True) -> Timeline:
    spec, where = query.data, list(query.data.where)
    edges, listed = read_network_tables(spec, data, "wide" in query.language.formats, is_timed)
    tables = (listed, *map(read_table, spec.tables.values()))
    stated = ("id" in file.columns for file in (spec.file, *spec.tables.values()))
    sides = [
        _key_first(side, edges, is_stated, is_timed)
        for side, is_stated in zip(tables, stated, strict=True)
        if side.columns
    ]
    edges = with_iso_times(edges, spec.times)
    ids = _ids(edges, sides[0] if listed.columns else None)
    names, timed = sorted(ids), []
    vertices = Table(edges.source, len(names)).with_column("name", lambda: names)
    for position, side in enumerate(sides):
        if _is_series(side, is_timed):
            if is_timed:
                timed.append(side)
                continue
            side = _at_one_time(with_iso_times(side, spec.times), spec.where)
            where = [each for each in where if edges.find("time") or columns_read(each) != {"time"}]
        if len(side.columns) > 1 or position or not listed.columns:
            vertices = vertices.joined("name", side)
    number = {name: vertex for vertex, name in enumerate(names)}
    ends = [edges[role].keys.looked_up(number) for role in ("source", "target")]
    timeline = Timeline(
        [ids[name] for name in names],
        vertices,
        [0],
        edges,
        np.array([*ends, np.zeros(edges.length, int)], int),
        Table("", 0),
        np.full((1, len(names)), MISSING),
        np.ones((1, len(names)), bool),
    )
    if is_timed:
        timeline = _over_time(timeline, timed, times_of_graphs(data), spec.times)
    if spec.times.window:
        # The contacts of a window may differ in any other column, so tests of those come first.
        own = {name.casefold() for name in edges.columns} - {"time", "weight"}
        early = [each for each in where if columns_read(each) <= own]
        timeline, where = (
            summed(filtered(timeline, early, is_timed)),
            [e for e in where if e not in early],
        )
    return filtered(timeline, where, is_timed)


def _ids(edges: Table, listed: Table | None) -> dict[str, Any]:
    """The user's own object for each name."""

    def named(*keys: Column) -> dict[str, Any]:
        return dict(chain(*(zip(key.keys.names, key.ids(), strict=True) for key in keys)))

    ids = named(edges["source"], edges["target"])
    if listed:
        key_name, key = next(iter(listed.columns.items()))
        key.require_filled("this vertex has no id.")
        own = named(key)
        if ids and own and ids.keys().isdisjoint(own):
            cause = f"its first column, {quoted(key_name)}, holds no vertex of the edges."
            raise DataError(cause, Place(listed.source))
        ids |= own
    if not ids:
        raise DataError("it holds no vertices.", Place(edges.source))
    return ids


def _is_series(side: Table, is_timed: bool) -> bool:
    """In one graph, `time` is a column like any other unless the table repeats its keys."""
    if side.find("time") is None or is_timed:
        return side.find("time") is not None
    return len(next(iter(side.columns.values())).keys.names) < side.length


def _key_first(side: Table, edges: Table, is_id_stated: bool, is_timed: bool) -> Table:
    key = _key_of(side, edges, is_id_stated, is_timed)
    others = (name for name in side.columns if name not in (key, ""))
    renamed = {f"{n}_" if n.casefold() in RESERVED else n: side[n] for n in others}
    return replace(side, columns={key: side[key], **renamed})


def _key_of(side: Table, edges: Table, is_id_stated: bool, is_timed: bool) -> str:
    """The first column or `id`, whichever has more of the vertices of the edges."""
    # Then the first column may well be the time, or the index that pandas writes.
    prefers_id = _is_series(side, is_timed) or "" in side.columns
    first = min(side.columns, key=lambda name: prefers_id and name.casefold() == "time")
    if (id_name := side.find("id")) is None or id_name == first:
        return first
    ends = {*edges["source"].keys.names, *edges["target"].keys.names}
    in_first, in_id = (len(ends.intersection(side[name].keys.names)) for name in (first, id_name))
    if is_id_stated or first == "" or in_id > in_first:
        return id_name
    if in_first > in_id or first == "name" or side[first].texts() == side[id_name].texts():
        return first
    if prefers_id or not in_id:
        return id_name if prefers_id else first
    cause = f"both {quoted(first)} and id hold the vertices. Choose with `columns: {{id: NAME}}`."
    raise DataError(cause, Place(side.source, 1))


def _at_one_time(side: Table, where: Sequence[Clause]) -> Table:
    side = side.take(rows_meeting(side, [each for each in where if columns_read(each) == {"time"}]))
    if _is_series(side, is_timed=False) and len(side["time"].keys.names) > 1:
        cause = "its vertices have several times. Add `per: time`, or choose a time with `where`."
        raise DataError(cause, Place(side.source))
    return replace(side, columns={k: c for k, c in side.columns.items() if k.casefold() != "time"})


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
        edges, places = edges.take(rows), np.array([*still.places[:2, rows], times])
    series, rows_at = still.series, np.full((length, count), MISSING)
    present = np.ones((length, count), bool)
    if timed:
        series = _index_series(timed[0], read.codes[0], still.vertices, rows_at)
        present = rows_at != MISSING
        if has_times:
            present[places[2], places[:2]] = True
        else:
            kept = np.flatnonzero(present[places[2], places[:2]].all(axis=0))
            edges, places = edges.take(kept), places[:, kept]
    return Timeline(
        still.ids, still.vertices, read.shown(), edges, places, series, rows_at, present
    )


def _index_series(side: Table, times: Integers, names: Table, rows_at: Integers) -> Table:
    """Fill `rows_at`, and return the attributes."""
    (key_name, key), *columns = side.columns.items()
    number = {name: row for row, name in enumerate(names["name"].texts())}
    vertices = key.keys.looked_up(number)
    rows = np.flatnonzero(vertices != MISSING)
    if side.length and not len(rows):
        cause = f"its first column, {quoted(key_name)}, holds no vertex of the edges."
        raise DataError(cause, Place(side.source))
    cells = times[rows] * len(number) + vertices[rows]
    firsts = first_rows(cells, rows_at.size)[cells]
    for again in np.flatnonzero(firsts != np.arange(len(rows)))[:1]:
        row, first = int(rows[again]), int(rows[firsts[again]])
        cause = f"{key_name} {quoted(key.texts()[row])} is in this snapshot already"
        raise DataError(f"{cause}, at {key.locate(first)}.", key.locate(row))
    rows_at.flat[cells] = rows
    strays = key.keys.take(vertices == MISSING).tolist()
    note = f"rows of {side.source} for no vertex: {len(strays):,}, such as "
    notes = tuple(note + quoted(stray) for stray in strays[:1])
    return replace(side, columns={k: c for k, c in columns if k.casefold() != "time"}, notes=notes)
