"""The `where` of `data`, on a network."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cpmine.data.numbers import MISSING
from cpmine.data.rows import attributes_in, noting_dropped, rows_meeting
from cpmine.data.table import Table
from cpmine.data.timelines import Timeline
from cpmine.data.times import time_table
from cpmine.query.model import Clause


def columns_read(clause: Clause) -> set[str]:
    return {attribute.name.casefold() for attribute in attributes_in(clause.expression)}


def filtered(whole: Timeline, where: Sequence[Clause], is_timed: bool) -> Timeline:
    """A test drops times, edges, vertices or rows of series: the first that has all it reads."""
    if not where:
        return whole
    times = time_table(whole.times) if is_timed else Table("", 1)
    times = replace(times, columns={k: c for k, c in times.columns.items() if k != "name"})
    tables = times, whole.edges, whole.vertices, whole.series
    tests: list[list[Clause]] = [[] for _ in tables]
    for clause in where:
        names = columns_read(clause)
        known = [sum(table.find(n) is not None for n in names) for table in tables]
        fitting = [at for at in range(len(tables)) if known[at] == len(names)]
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
        replace(whole.edges.take(rows), notes=notes),
        np.array([*np.searchsorted(vertices, places[:2]), np.searchsorted(snapshots, places[2])]),
        whole.series,
        np.where(present, whole.series_rows, MISSING)[np.ix_(snapshots, vertices)],
        present[np.ix_(snapshots, vertices)],
    )
