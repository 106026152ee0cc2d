"""Reading the data of a query for trends."""

from typing import TYPE_CHECKING, Any

from cpmine.data.attributes import signed_table, timeline_attributes
from cpmine.data.changes import find_changes
from cpmine.data.checks import check_tables
from cpmine.data.timeline_sources import load_timeline, require_two_snapshots
from cpmine.data.times import time_table
from cpmine.query.model import Query

if TYPE_CHECKING:
    from cpmine.languages.space import Space


def open_trends(query: Query, data: Any) -> "Space":
    timeline = require_two_snapshots(load_timeline(query, data))
    attributes = timeline_attributes(timeline, query.data.attributes)
    changes = find_changes(attributes, len(timeline.ids))
    trends = signed_table(changes.kinds, attributes.spec)
    tables = timeline.lasting, time_table(timeline.times[:-1]), trends
    from cpmine.languages.blocks.trends import TrendSpace

    space = TrendSpace(query.language, timeline, changes, tables, attributes.notes)
    check_tables(query, {name: each.table for name, each in space.domains.items()}, ("vertices",))
    return space
