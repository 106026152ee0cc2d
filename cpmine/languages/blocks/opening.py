"""Reading the data of a query for trends or n-sets."""

from typing import Any

from cpmine.data.attributes import signed_table, timeline_attributes
from cpmine.data.changes import find_changes
from cpmine.data.checks import check_tables
from cpmine.data.relations import load_relation
from cpmine.data.timeline_sources import load_timeline, require_two_snapshots
from cpmine.data.times import time_table
from cpmine.errors import QueryError, unknown
from cpmine.languages.blocks.nsets import NsetSpace
from cpmine.languages.blocks.trends import TrendSpace
from cpmine.languages.space import Space, tables_by_set
from cpmine.query.expressions import Aggregate, Listing, walk
from cpmine.query.model import Query
from cpmine.query.vocabulary import COLUMN_MARK, set_of_column


def open_trends(query: Query, data: Any) -> Space:
    timeline = require_two_snapshots(load_timeline(query, data))
    attributes = timeline_attributes(timeline, query.data.attributes)
    changes = find_changes(attributes, len(timeline.ids))
    trends = signed_table(changes.kinds, attributes.spec)
    tables = timeline.lasting, time_table(timeline.times[:-1]), trends
    space = TrendSpace(query.language, timeline, changes, tables, attributes)
    check_tables(query, tables_by_set(space), ("vertices",))
    return space


def open_relation(query: Query, data: Any) -> Space:
    language = query.language
    taken = {*language.names, *query.built_in_names, "true", "false", "inf"}
    relation = load_relation(query.data, data, taken)
    sets = {*language.sets, *map(set_of_column, relation.columns)}
    for clause in query.clauses():
        for part in walk(clause.expression):
            if isinstance(part, Aggregate | Listing):
                name = part.name if isinstance(part, Listing) else part.element.set_name
                if name not in sets:
                    cause = unknown("column", name.removeprefix(COLUMN_MARK), relation.columns)
                    raise QueryError(cause, clause.place)
    space = NsetSpace(language, relation)
    check_tables(query, tables_by_set(space), space.language.parts)
    return space
