"""A result again, with the values that its patterns have in other data."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cpmine.data.rows import Rows
from cpmine.errors import DataError
from cpmine.jit import Array
from cpmine.languages.space import PatternRows, Space, counted_sets, picked, tables_by_set
from cpmine.matching.adapting import adapted_query
from cpmine.matching.finding import Located, covers_of, locate
from cpmine.measuring import Members, in_parts, measure, measuring_plan, members_in
from cpmine.patterns.ragged import Ragged
from cpmine.planning.rewrite import simplify
from cpmine.query.document import Node
from cpmine.query.expressions import TRUE, Aggregate, Expression, Listing, Primitive, apply, walk
from cpmine.query.model import P_VALUE, Clause, Query
from cpmine.query.values import as_float, as_number
from cpmine.query.vocabulary import PrimitiveInfo
from cpmine.result import Result
from cpmine.results.cells import column_values, pattern_texts
from cpmine.results.layout import Shown, shown_of
from cpmine.results.origin import origin_of
from cpmine.results.stored import Live, stored_result
from cpmine.results.summary import Summary
from cpmine.stopwatch import Stopwatch

Measurer = Callable[[Ragged, Members], Any]


def match_result(
    saved: Result, data: Any, keys: Mapping[str, Node], plug_ins: Mapping[str, PrimitiveInfo]
) -> Result:
    """`data` is a `Path`, or objects in memory."""
    stopwatch, old = Stopwatch(), saved.delivery()
    (batch,), origin, in_memory = old.batches, old.layout.origin(), not isinstance(data, Path)
    texts, query = pattern_texts(old.layout, batch), adapted_query(origin, data, keys, plug_ins)
    found = locate(wanted := _with_columns_of_a_match(query), data if in_memory else None, texts)
    stopwatch.lap("read")
    codes: list[Array | None] = [None] * len(texts)
    for position, row in enumerate(found.rows.tolist()):
        codes[row] = found.codes[position]
    absent = np.setdiff1d(np.arange(len(texts)), found.rows)
    measures, columns, shown = _measures(found, len(texts)), [], []
    for clause in found.query.show:
        column = shown_of(found.space.language, clause)
        if (
            values := _listed(found, codes, column) if column.listing else measures.get(clause)
        ) is None:
            continue
        for before in (each for each in old.layout.columns if each.name == column.name):
            if _is_of_the_pattern_alone(found.space, column):
                own = column_values(old.layout, batch.take(absent), before)
                for row, value in zip(absent.tolist(), own, strict=True):
                    values[row] = value
        columns.append((column, values))
        shown.append(clause)
    stopwatch.lap("search")
    origin = origin_of(query, origin.learnt, Path.cwd(), in_memory)
    stored = stored_result(origin, texts, columns, query.files(), (), Live(found.space, codes))
    facts = len(texts), saved.summary.stopped_by, found.space.description, stopwatch.seconds
    summary = Summary(*facts, 0, "native", is_match=True)
    if len(absent):
        summary = summary.remarking(f"{len(absent):,} of them have something that the data lacks.")
    return Result(
        *stored, summary.remarking(_left_out(wanted, replace(found.query, show=tuple(shown))))
    )


def _with_columns_of_a_match(query: Query) -> Query:
    place = query.data.file.place
    meets = apply("and", TRUE, *(each.expression for each in query.where))
    show = {each.text: each for each in query.show if each.expression != P_VALUE}
    show.setdefault("meets_where", Clause("meets_where", place, meets))
    if query.language.stores_cover and not query.is_on_one_graph:
        show.setdefault("cover", Clause("cover", place, Listing("cover")))
    return replace(query, where=(), keep=(), show=tuple(show.values()), hidden_attributes=())


def _is_of_the_pattern_alone(space: Space, column: Shown) -> bool:
    """Those are known even where the data lacks one of its elements."""
    if column.listing is None or column.kind == "label":
        return column.name == "size" or column.kind == "label"
    domain = space.domains.get(column.listing.name)
    return bool(domain and (domain.caps or domain.bans))


def _listed(found: Located, codes: Sequence[Array | None], column: Shown) -> list[Any]:
    if column.kind == "cover":
        ids, covers = found.space.record_ids(), covers_of(found, len(codes))
        return [picked(ids, covers[row].tolist()) for row in range(len(codes))]
    assert column.listing is not None
    name, count = column.listing.name, column.listing.count
    listings = [[] if code is None else found.space.listing(code, name)[:count] for code in codes]
    return [next(iter(each), None) for each in listings] if column.kind == "label" else listings


def _measures(found: Located, count: int) -> dict[Clause, Array]:
    """Without those that no pattern can have a value of."""
    space, measurers, values = found.space, {}, {}
    for clause in found.query.show:
        if not isinstance(clause.expression, Listing):
            with suppress(DataError):
                expression = simplify(clause.expression, space, Rows(tables_by_set(space)))
                measurers[clause] = _measurer(found, clause, expression)
                values[clause] = np.full(count, _value_if_absent(space, expression))
    first = 0
    for part in in_parts(space, found.codes):
        rows, members = found.rows[first : first + len(part)], members_in(space, part)
        first += len(part)
        for clause, measurer in measurers.items():
            values[clause][rows] = measurer(part, members)
    return values


def _measurer(found: Located, clause: Clause, expression: Expression) -> Measurer:
    def one_by_one(codes: Ragged, members: Members) -> list[float]:
        return [
            _exact(PatternRows(found.space, codes[row]), expression) for row in range(len(codes))
        ]

    try:
        plan = measuring_plan(found.query, found.space, (clause,))
    except DataError:
        # Some element lacks a value, as a new product lacks a price. Few patterns need have it.
        if found.query.is_on_one_graph:
            raise
        return one_by_one
    return lambda codes, members: measure(plan, codes, members, lambda: False)[:, 0]


def _exact(pattern: PatternRows, expression: Expression) -> float:
    return as_float(as_number(pattern.value(expression)))


def _value_if_absent(space: Space, expression: Expression) -> float:
    """A pattern with an element that the data lacks has an empty cover. All else is undefined."""
    empty = counted_sets(space) or ["cover"]
    for part in walk(expression):
        if isinstance(part, Primitive) or (
            isinstance(part, Aggregate) and part.element.set_name not in empty
        ):
            return np.nan
    return _exact(PatternRows(space, np.zeros(0, int), [0] * len(counted_sets(space))), expression)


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
