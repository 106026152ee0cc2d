"""The patterns of one query as the data of the next, mined or taken from a saved file."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from cpmine.data.coded import Coded
from cpmine.data.columns import object_column
from cpmine.data.table import Table
from cpmine.data.transaction_sources import Found
from cpmine.data.transactions import Entries
from cpmine.errors import Place
from cpmine.execution import Execution
from cpmine.languages.snapshots.evolution import SetsOverTime
from cpmine.languages.snapshots.space import TimedSpace
from cpmine.options import Prepared
from cpmine.patterns.ragged import Ragged, strings
from cpmine.results.cells import column_values
from cpmine.results.layout import layout_of
from cpmine.results.saved import InnerResult, fingerprint_of, load_saved, write_saved


def patterns_as_items(
    inner: Prepared, save: Path | None, in_memory: bool
) -> tuple[Found, str | None]:
    """The items, and what stopped the search for them if it did not finish."""
    plan = inner.plan
    fingerprint = fingerprint_of(plan.query) if save and not in_memory else None
    patterns, stopped_by = (
        load_saved(save, fingerprint) if save and fingerprint else None,
        inner.stopped_by,
    )
    notes: tuple[str, ...] = (f"items reused from {save}",) if patterns else ()
    if patterns is None:
        execution = Execution(inner)
        batch = execution.gather()
        layout = layout_of(plan)
        measures = {c.name: column_values(layout, batch, c).tolist() for c in layout.columns[:-1]}
        patterns = InnerResult(strings(plan.space.text(batch.codes)), measures, batch.covers)
        stopped_by = (summary := execution.summary()).stopped_by
        notes = (f"the nested query says: {summary.remark}",) * (stopped_by == "error")
        if save and fingerprint and not stopped_by:
            write_saved(save, fingerprint, patterns, plan.query.files())
    records, covers = plan.space.domains["cover"].table, patterns.covers
    items = Coded(np.repeat(np.arange(len(covers)), covers.lengths), patterns.texts)
    columns = {
        name: object_column(values, lambda row: Place("the nested query"))
        for name, values in patterns.measures.items()
    }
    table = replace(records, notes=(*records.notes, *notes))
    measured = Table("the nested query", len(covers), columns)
    return Found(
        plan.space.record_ids(),
        table,
        Entries(covers.items, items),
        measured,
        plan.space.learnt.get("codings"),
    ), stopped_by


def sets_over_time(inner: Prepared) -> tuple[SetsOverTime, str | None]:
    """The vertex sets of each snapshot that was mined to the end."""
    execution, space = Execution(inner), inner.plan.space
    assert isinstance(space, TimedSpace)
    sets: list[list[Ragged]] = [[] for _ in space.timeline.times]
    with closing(execution.batches()) as batches:
        for batch in batches:
            times, own = batch.codes.split_first()
            for time in np.unique(times).tolist():
                part = own.take(np.flatnonzero(times == time))
                members = space.vertices[time][part.items].astype(np.int32)
                sets[time].append(Ragged(part.starts, members))
    return SetsOverTime(space.timeline, sets[: space.finished]), execution.summary().stopped_by
