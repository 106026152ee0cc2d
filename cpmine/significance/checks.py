"""Whether a kind of randomising can say anything of a query."""

from dataclasses import replace

from cpmine.errors import QueryError
from cpmine.languages.space import Space, counted_sets
from cpmine.query.expressions import Aggregate, Attribute, Primitive
from cpmine.query.model import Query, Significance
from cpmine.significance.nulls import ends_of, record_sets


def check_null(query: Query, space: Space, step: Significance) -> None:
    parts, cause = list(query.parts()), None
    read = {part.element.set_name for part in parts if isinstance(part, Aggregate)}
    if "entries" in read:
        cause = "randomised data has no `entries`, so this query cannot be tested."
    elif query.language.other_supports and (step.against == "rewire") != bool(counted_sets(space)):
        cause = "one graph is tested `against: rewire`, and a database `against: shuffle`."
    elif step.against == "shuffle" and not reads_records(query, space):
        cause = "a shuffle moves the attributes of records, and this query reads none."
    elif query.data.query and step.against == "swap":
        cause = "the items of a nested query overlap by their nature, so swaps would tell nothing."
    elif _chooses_items_by_records(query):
        cause = "the nested query reads attributes of the records, and a test cannot repeat that."
    elif step.against == "rewire" and not query.settings.per_time and not len(ends_of(space)[0]):
        cause = "the data has no edges to rewire."
    if cause:
        raise QueryError(cause, step.place)


def _chooses_items_by_records(query: Query) -> bool:
    inner = query.data.query
    if inner is None:
        return False
    read = {part.element.set_name for part in inner.parts() if isinstance(part, Attribute)}
    keys = inner.language.sets
    return any(keys[name].key == keys["cover"].key for name in read) or _chooses_items_by_records(
        inner
    )


def is_fixed(query: Query, space: Space, step: Significance) -> bool:
    """Whether each pattern has the same value in all random data, as its size does."""
    by = replace(query, where=(), keep=(), show=(step.by,))
    if step.against == "shuffle":
        return not reads_records(by, space)
    own = {name for name, domain in space.domains.items() if domain.caps} | {"dataset"}
    return not any(
        isinstance(part, Primitive)
        or (isinstance(part, Aggregate) and part.element.set_name not in own)
        or (isinstance(part, Attribute) and part.name in query.data.attributes.topology)
        for part in by.parts()
    )


def reads_records(query: Query, space: Space) -> bool:
    sets = record_sets(space)
    return any(
        isinstance(part, Attribute) and part.element.set_name in sets for part in query.parts()
    )
