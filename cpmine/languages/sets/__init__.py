"""The languages whose patterns are sets of elements. One search serves them all."""

from dataclasses import replace

from cpmine.query.vocabulary import Language, PrimitiveInfo, SetInfo, Trend

_ITEMS = SetInfo("Its items, each with name, support and frequency.", Trend.RISES, "name")
_COVER = SetInfo("The transactions with all its items, each with its id.", Trend.FALLS, "id")
_DATASET = SetInfo("All the transactions.", Trend.FIXED, "id")

ITEMSET = Language(
    name="itemset",
    doc="Any set of items, whether or not they occur together.",
    sets={
        "items": _ITEMS,
        "cover": _COVER,
        "reach": SetInfo("The transactions with at least one of its items.", Trend.RISES, "id"),
        "entries": SetInfo(
            "The rows of a long table for its items and cover.", Trend.EITHER, "item"
        ),
        "dataset": _DATASET,
    },
    primitives={},
    literals={},
    listings={},
    models=("support.yaml", "contrast.yaml", "items.yaml"),
    default_columns=("size", "support"),
    formats=("baskets", "long", "wide"),
    tables=("items", "transactions"),
    data_keys=("bins", "metadata"),
    opener="cpmine.languages.sets.opening:open_transactions",
    member_set="items",
    takes_queries=True,
    nulls=("swap", "shuffle"),
    is_graph=True,
)

RULE = replace(
    ITEMSET,
    name="rule",
    doc="Two disjoint itemsets, a body and a head, that occur together.",
    sets={
        "items": _ITEMS,
        "body": SetInfo("The items on its left.", Trend.RISES, "name"),
        "head": SetInfo("The items on its right.", Trend.RISES, "name"),
        "cover": _COVER,
        "body_cover": SetInfo("The transactions with all of its body.", Trend.FALLS, "id"),
        "head_cover": SetInfo("The transactions with all of its head.", Trend.FALLS, "id"),
        "dataset": _DATASET,
    },
    models=(*ITEMSET.models, "rule.yaml"),
    parts=("body", "head"),
)

VERTEX_SET = Language(
    name="vertex_set",
    doc="Any set of vertices of one graph.",
    sets={
        "vertices": SetInfo("Its vertices, each with name and degree.", Trend.RISES, "name"),
        "edges": SetInfo("The edges between its vertices.", Trend.RISES, "name"),
        "dataset": SetInfo("All the edges.", Trend.FIXED, "name"),
    },
    primitives={
        "min_degree": PrimitiveInfo("The fewest neighbours that a vertex has in it.", Trend.EITHER),
        "diameter": PrimitiveInfo(
            "The longest shortest path inside it; infinite if it falls apart.",
            Trend.EITHER,
            may_be_infinite=True,
        ),
        "connected": PrimitiveInfo("Its edges hold it together.", Trend.EITHER, is_condition=True),
    },
    literals={},
    listings={},
    models=("vertex_set.yaml",),
    default_columns=("size",),
    formats=("edges",),
    tables=("vertices",),
    data_keys=("topology", "window", "time_format"),
    opener="cpmine.languages.sets.opening:open_network",
    member_set="vertices",
    keys=("per",),
    nulls=("rewire",),
    is_graph=True,
)
