"""Reading the data of a query for covariations."""

from typing import Any

from cpmine.data.attributes import network_attributes, own_columns, read_attribute
from cpmine.data.checks import check_tables
from cpmine.data.networks import Network
from cpmine.data.timeline_sources import load_network
from cpmine.errors import Place, QueryError
from cpmine.languages.covariation.space import CovariationSpace
from cpmine.languages.space import Space, tables_by_set
from cpmine.query.expressions import TRUE, Aggregate, Attribute, Primitive, walk
from cpmine.query.model import Named, Query

_NEEDS_MIRRORS = (
    "this may tell a pattern from its mirror image, in which every sign is flipped. "
    "Add `mirrors: true` beside `find` to mine both."
)


def open_covariations(query: Query, data: Any) -> Space:
    _check_expressions(query)
    network = data if isinstance(data, Network) else load_network(query, data)
    attributes, others = network_attributes(network, query.data.attributes), {}
    for part in query.parts():
        if isinstance(part, Primitive) and part.argument not in (None, *attributes.numbers):
            wanted = Named(part.argument, part.place or Place("the query"))
            others[part.argument] = read_attribute(own_columns(network.vertex_table), wanted)[1]
    space = CovariationSpace(query, network, attributes, others)
    check_tables(query, tables_by_set(space), ())
    return space


def _check_expressions(query: Query) -> None:
    for clause in query.clauses():
        for part in walk(clause.expression):
            match part:
                case Aggregate(function, element, _, condition) if element.set_name == "cover":
                    if function != "count" or condition != TRUE:
                        raise QueryError("pairs can only be counted: len(pairs).", clause.place)
                case Attribute(element, name) if element.set_name == "variations":
                    if name.casefold() in ("sign", "name") and not query.settings.mirrors:
                        raise QueryError(_NEEDS_MIRRORS, part.place)
                case Primitive(_, info) if (
                    part.argument or info.function
                ) and not query.settings.mirrors:
                    raise QueryError(_NEEDS_MIRRORS, clause.place)
