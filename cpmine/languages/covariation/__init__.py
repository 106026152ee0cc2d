"""`find: covariation`: attributes that rise and fall together over the vertices of a graph."""

from typing import Any

from cpmine.errors import Place
from cpmine.query.values import as_text
from cpmine.query.vocabulary import Language, PrimitiveInfo, SetInfo, Trend


def _read_attribute(name: Any, place: Place) -> str:
    return as_text(name)


def _support_with(sign: str) -> PrimitiveInfo:
    doc = f"Its support once that attribute is added with the sign {sign}."
    return PrimitiveInfo(doc, Trend.FALLS, read_argument=_read_attribute, argument_name="attribute")


COVARIATION = Language(
    name="covariation",
    doc="Attributes of vertices, each with a sign, that vary together over pairs of vertices.",
    sets={
        "variations": SetInfo(
            "Its signed attributes, each with attribute, sign, name, topological and support.",
            Trend.RISES,
            "name",
        ),
        "cover": SetInfo(
            "The pairs of vertices that follow all its variations. They can only be counted.",
            Trend.FALLS,
            "name",
            is_stored=False,
        ),
        "dataset": SetInfo("All the vertices.", Trend.FIXED, "name"),
    },
    primitives={
        "rising_support": _support_with("+"),
        "falling_support": _support_with("-"),
        "supporting_edges": PrimitiveInfo(
            "The edges whose ends are one of its pairs.", Trend.FALLS
        ),
        "all_edges": PrimitiveInfo("The edges of the graph.", Trend.FIXED),
    },
    literals={},
    listings={
        "representatives(k)": "The k vertices that stand above the most others in its pairs."
    },
    models=("covariation.yaml",),
    default_columns=("size", "support"),
    formats=("edges", "wide"),
    tables=("vertices",),
    data_keys=("attributes", "topology", "window", "time_format"),
    opener="cpmine.languages.covariation.opening:open_covariations",
    member_set="variations",
    keys=("mirrors", "per"),
    nulls=("rewire",),
)
