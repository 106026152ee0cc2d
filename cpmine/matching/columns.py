"""A result again, with the values that its patterns have in other data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cpmine.errors import DataError
from cpmine.jit import Array
from cpmine.languages.space import PatternRows, counted_sets
from cpmine.languages.vocabulary import PrimitiveInfo
from cpmine.matching.adapting import adapted_query
from cpmine.matching.finding import Located, covers_of, locate
from cpmine.measuring import in_parts, measure, measuring_plan, members_in
from cpmine.planning.plan import Plan
from cpmine.query.document import Node
from cpmine.query.expressions import TRUE, Aggregate, Expression, Listing, Primitive, apply, walk
from cpmine.query.model import P_VALUE, Clause, Query
from cpmine.query.values import as_float, as_number
from cpmine.results.cells import column_values, pattern_texts
from cpmine.results.layout import Shown, layout_of
from cpmine.results.origin import origin_of
from cpmine.results.result import Result
from cpmine.results.stored import Live, stored_result
from cpmine.results.summary import Summary
from cpmine.stopwatch import Stopwatch


def match_result(
    saved: Result, data: Any, keys: Mapping[str, Node], plug_ins: Mapping[str, PrimitiveInfo]
) -> Result:
    stopwatch, old = Stopwatch(), saved.delivery()
    (batch,), origin = old.batches, old.layout.origin()
    texts, query = pattern_texts(old.layout, batch), adapted_query(origin, data, keys, plug_ins)
    in_memory, wanted = not isinstance(data, str | Path), _with_columns_of_a_match(query)
    found = locate(wanted, data if in_memory else None, texts)
    stopwatch.lap("read")
    plan = measuring_plan(
        found.query, found.space, tuple(c for c in found.query.show if _can_measure(found, c))
    )
    values, covers = _values(plan, found, len(texts)), None
    live: list[Array | None] = [None] * len(texts)
    for position, row in enumerate(found.rows.tolist()):
        live[row] = found.codes[position]
    columns = []
    for column in layout_of(plan).columns:
        if column.kind == "cover":
            ids, covers = found.space.record_ids(), covers or covers_of(found, len(texts))
            columns.append(
                (column, [[ids[r] for r in covers[row].tolist()] for row in range(len(texts))])
            )
        elif _is_of_the_pattern_alone(column) and column.name in saved.columns:
            before = old.layout.columns[saved.columns.index(column.name) - 1]
            columns.append((column, column_values(old.layout, batch, before)))
        elif shown := column.listing:
            listings = (
                [] if code is None else found.space.listing(code, shown.name) for code in live
            )
            columns.append((column, [each[: shown.count] for each in listings]))
        else:
            columns.append((column, values[:, column.measure]))
    stopwatch.lap("search")
    new_origin = replace(
        origin_of(replace(plan, query=query), Path.cwd(), in_memory), learnt=origin.learnt
    )
    layout, rows = stored_result(
        new_origin, texts, columns, query.files(), (), Live(found.space, live)
    )
    stopped_by, description = saved.summary.stopped_by, found.space.description
    summary = Summary(
        len(texts), stopped_by, description, stopwatch.seconds, 0, "native", is_match=True
    )
    return Result(layout, rows, summary.remarking(_left_out(wanted, plan.query)))


def _with_columns_of_a_match(query: Query) -> Query:
    place, language = query.data.file.place, query.language
    meets = apply("and", TRUE, *(each.expression for each in query.where))
    show = {each.text: each for each in query.show if each.expression != P_VALUE}
    show.setdefault("meets_where", Clause("meets_where", place, meets))
    in_one_graph = any(
        isinstance(p, Primitive) and p.name in language.other_supports for p in query.parts()
    )
    if language.stores_cover and not in_one_graph:
        show.setdefault("cover", Clause("cover", place, Listing("cover")))
    return replace(query, where=(), keep=(), show=tuple(show.values()), hidden_attributes=())


def _is_of_the_pattern_alone(column: Shown) -> bool:
    """Those are known even where the data lacks one of its elements."""
    return column.name == "size" or column.kind == "label"


def _can_measure(found: Located, clause: Clause) -> bool:
    """Not if it aggregates values that are missing, as activities yet to be measured are."""
    try:
        measuring_plan(found.query, found.space, (clause,))
    except DataError:
        return False
    return True


def _values(plan: Plan, found: Located, count: int) -> Array:
    absent = [_value_if_absent(plan, each) for each in plan.measures.values()]
    values, first = np.tile(np.array(absent, float), (count, 1)), 0
    for part in in_parts(plan.space, found.codes):
        rows, first = found.rows[first : first + len(part)], first + len(part)
        values[rows] = measure(plan, part, members_in(plan.space, part), lambda: False)
    return values


def _value_if_absent(plan: Plan, expression: Expression) -> float:
    """A pattern with an element that the data lacks has an empty cover. All else is undefined."""
    empty = counted_sets(plan.space) or ["cover"]
    for part in walk(expression):
        if isinstance(part, Primitive) or (
            isinstance(part, Aggregate) and part.element.set_name not in empty
        ):
            return np.nan
    cover = [0] * len(counted_sets(plan.space))
    return as_float(as_number(PatternRows(plan.space, np.zeros(0, int), cover).value(expression)))


def _left_out(wanted: Query, done: Query) -> str:
    lists: Sequence[tuple[str, Sequence[Clause], Sequence[Clause]]] = (
        ("columns", wanted.show, done.show),
        ("conditions on the data", wanted.data.where, done.data.where),
    )
    remarks = (
        f"These {what} need values that the data lacks, and are left out: {', '.join(texts)}."
        for what, before, after in lists
        if (texts := [f"`{each.text}`" for each in before if each not in after])
    )
    return " ".join(remarks)
