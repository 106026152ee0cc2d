"""The starter query of each language, with one whole-number threshold to tune."""

from typing import NamedTuple


class Template(NamedTuple):
    param: str
    where: dict[str, str]
    """With a comment for each."""
    keep: str
    idea: str
    """A constraint to try next."""
    highest: int | None = None
    """Where to start tuning, if not at the number of records."""
    show: tuple[str, ...] = ()


_SUPPORT = {"support >= min_support": "so many records hold it"}
_SEVERAL = {"size >= 2": ""}
TEMPLATES = {
    "itemset": Template("min_support", _SUPPORT | _SEVERAL, "closed", "all_confidence >= 0.3"),
    "rule": Template(
        "min_support",
        _SUPPORT
        | {"confidence >= 0.5": "of those with its body, half have its head", "len(head) == 1": ""},
        "",
        "lift >= 2",
        show=("support", "confidence", "lift"),
    ),
    "subgraph": Template("min_support", _SUPPORT, "closed", "size >= 4"),
    "motif": Template(
        "min_support",
        {"mni >= min_support": "each vertex has so many images", "size <= 4": "edges"},
        "",
        "cycles >= 1",
        100_000,
    ),
    "vertex_set": Template(
        "min_size",
        {
            "density == 1": "cliques; or try pseudo_clique(0.9)",
            "size >= min_size": "",
        },
        "maximal",
        "isolation <= 3",
        500,
    ),
    "sequence": Template("min_support", _SUPPORT | _SEVERAL, "closed", "len(steps) >= 2"),
    "trigger": Template(
        "min_support",
        _SUPPORT | {'effect.sign == "+"': "a rise", "size <= 3": "up to two causes"},
        "",
        "growth_rate >= 2",
        show=("support", "growth_rate"),
    ),
    "trend_subgraph": Template(
        "min_volume",
        {"volume >= min_volume": "vertices x times x trends", "connected": ""},
        "maximal",
        "diameter <= 2",
        1_000_000,
    ),
    "covariation": Template(
        "min_percent",
        {"frequency >= min_percent / 100": "of the pairs follow it"} | _SEVERAL,
        "",
        "size >= 3",
        100,
    ),
    "nset": Template(
        "min_volume",
        {"holes == 0": "every tuple of its block is there", "volume >= min_volume": ""},
        "maximal",
        "size >= 6",
        1_000_000,
    ),
    "episode": Template(
        "min_percent",
        {"interest >= min_percent / 100": "coverage times cohesion", "2 <= size <= 4": ""},
        "",
        "cohesion >= 0.5",
        100,
    ),
}
