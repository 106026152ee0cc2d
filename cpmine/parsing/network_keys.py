"""The keys that speak of times and of vertex attributes."""

import re
from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise

from cpmine.parsing.resolve import Resolver
from cpmine.query.document import Node
from cpmine.query.model import AttributeSpec, Duration, Named, TimeSpec
from cpmine.query.values import parse_number

_QUASI_CLIQUE = {"gamma": Fraction(3, 4), "min_size": Fraction(4)}
TOPOLOGY: dict[str, dict[str, Fraction]] = {
    "degree": {},
    "clustering": {},
    "coreness": {},
    "betweenness": {},
    "closeness": {},
    "eigenvector": {},
    "pagerank": {},
    "community_size": {},
    "quasi_cliques": _QUASI_CLIQUE,
    "largest_quasi_clique": _QUASI_CLIQUE,
}
"""The attributes that can be computed, with the defaults of their parameters."""

SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_WITH_UNIT = re.compile(r"([\d.]+) ?([a-zA-Z]+)")


def read_duration(node: Node, resolver: Resolver) -> Duration:
    """A number in the units of the data, or seconds if it has a unit."""
    text = resolver.text_of_param(node.text("a length of time"))
    if (match := _WITH_UNIT.fullmatch(text)) and (amount := parse_number(match[1])) is not None:
        if match[2] not in SECONDS:
            raise node.error(f"the units of time are {', '.join(SECONDS)}.")
        return Duration(amount * SECONDS[match[2]], True, node.place)
    return Duration(_amount(node, resolver), False, node.place)


def read_time_keys(keys: Mapping[str, Node], resolver: Resolver) -> TimeSpec:
    form = _named(keys["time_format"], "time_format") if "time_format" in keys else None
    if (node := keys.get("window")) is None:
        return TimeSpec(form)
    is_long = isinstance(node.content, dict)
    parts = node.mapping("window", ("size", "origin")) if is_long else {"size": node}
    if "size" not in parts or not (size := read_duration(parts["size"], resolver)).amount:
        raise node.error("a window needs a size above 0, such as 1h.")
    return TimeSpec(form, size, _named(parts["origin"], "origin") if "origin" in parts else None)


def read_attribute_keys(keys: Mapping[str, Node], resolver: Resolver) -> AttributeSpec:
    listed = keys.get("attributes")
    changes = (
        keys["changes"].mapping("changes", ("at_least", "relative")) if "changes" in keys else {}
    )
    levels = changes.get("at_least")
    each = levels.mapping("at_least") if levels and isinstance(levels.content, dict) else {}
    return AttributeSpec(
        tuple(_named(name, "an attribute") for name in listed.items()) if listed else None,
        _read_topology(keys["topology"], resolver) if "topology" in keys else {},
        _read_levels(levels, resolver) if levels and not each else (Fraction(0),),
        {
            Named(name, e.key_place or e.place): _read_levels(e, resolver)
            for name, e in each.items()
        },
        "relative" in changes and changes["relative"].flag("relative"),
    )


def _named(node: Node, what: str) -> Named:
    return Named(node.text(what), node.place)


def _amount(node: Node, resolver: Resolver) -> Fraction:
    value = resolver.constant(node)
    if not isinstance(value, Fraction) or value < 0:
        raise node.error("a number from 0 up is needed here.")
    return value


def _read_levels(node: Node, resolver: Resolver) -> tuple[Fraction, ...]:
    levels = tuple(_amount(each, resolver) for each in node.items())
    if not levels or any(low >= high for low, high in pairwise(levels)):
        raise node.error("give one number or a rising list, such as [1, 5].")
    return levels


def _read_topology(node: Node, resolver: Resolver) -> dict[str, dict[str, Fraction]]:
    chosen = {}
    for entry in node.items():
        if not isinstance(entry.content, dict):
            name = entry.choice("topological attribute", TOPOLOGY)
            chosen[name] = TOPOLOGY[name]
            continue
        for name, given in entry.mapping("topology", TOPOLOGY).items():
            values = given.mapping(name, TOPOLOGY[name]).items()
            chosen[name] = TOPOLOGY[name] | {key: _amount(each, resolver) for key, each in values}
            if not 0 < chosen[name].get("gamma", 1) <= 1:
                raise given.error("gamma is a share above 0 and up to 1.")
    return chosen
