"""Reading the data of a query for sequences or triggers."""

from typing import Any

from cpmine.data.attributes import timeline_attributes
from cpmine.data.changes import find_changes
from cpmine.data.checks import check_tables
from cpmine.data.sequences import load_sequences
from cpmine.data.timeline_sources import load_timeline, require_two_snapshots
from cpmine.errors import QueryError
from cpmine.languages.sequence.space import SequenceSpace
from cpmine.languages.sequence.triggers import TriggerSpace
from cpmine.languages.space import Space, tables_by_set
from cpmine.query.model import Query


def open_sequences(query: Query, data: Any) -> Space:
    sequences = load_sequences(query, data)
    return _checked(query, SequenceSpace.of(query.language, sequences))


def open_triggers(query: Query, data: Any) -> Space:
    if not query.data.attributes.topology:
        cause = "an effect is a change of topology. Add one to `data`, as in `topology: [degree]`."
        raise QueryError(cause, query.data.file.place)
    timeline = require_two_snapshots(load_timeline(query, data))
    attributes = timeline_attributes(timeline, query.data.attributes)
    changes = find_changes(attributes, len(timeline.ids))
    return _checked(query, TriggerSpace(query.language, timeline, attributes, changes))


def _checked(query: Query, space: Space) -> Space:
    check_tables(query, tables_by_set(space), ("items",))
    return space
