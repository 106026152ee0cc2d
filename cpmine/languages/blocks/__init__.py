"""Languages whose patterns are blocks of a relation: one set for each of its columns."""

from cpmine.query.vocabulary import Language, PrimitiveInfo, SetInfo, Trend

TREND_SUBGRAPH = Language(
    name="trend_subgraph",
    doc="Vertices of a dynamic graph whose attributes move the same way at the same times.",
    sets={
        "elements": SetInfo("Its vertices, times and trends, each with name.", Trend.RISES, "name"),
        "vertices": SetInfo("Its vertices, each with name.", Trend.RISES, "name"),
        "times": SetInfo("Its snapshots, each with name and index.", Trend.RISES, "name"),
        "trends": SetInfo(
            "Its trends, each with attribute, sign, name and topological.", Trend.RISES, "name"
        ),
        "dataset": SetInfo("All the vertices.", Trend.FIXED, "name"),
    },
    primitives={
        "other_vertex_hits": PrimitiveInfo(
            "How many (other vertex, time, trend) hold too.", Trend.EITHER
        ),
        "other_time_hits": PrimitiveInfo(
            "The most (vertex, trend) that hold at one other time.", Trend.EITHER
        ),
        "other_trend_hits": PrimitiveInfo(
            "The most (vertex, time) that follow one other trend.", Trend.EITHER
        ),
        "diameter": PrimitiveInfo(
            "The longest shortest path among its vertices at any of its times; perhaps infinite.",
            Trend.EITHER,
            may_be_infinite=True,
        ),
        "connected": PrimitiveInfo("Its diameter is finite.", Trend.EITHER, is_condition=True),
    },
    literals={},
    listings={},
    models=("trend_subgraph.yaml",),
    default_columns=("size", "volume"),
    formats=("edges",),
    tables=("vertices",),
    data_keys=("attributes", "topology", "window", "time_format"),
    opener="cpmine.languages.blocks.opening:open_trends",
    member_set="elements",
    parts=("vertices", "times", "trends"),
    is_graph=True,
)

COLUMN = SetInfo("The elements of one column, each with name and support.", Trend.RISES, "name")

NSET = Language(
    name="nset",
    doc="One set for each column of a relation. Each column's name is a set.",
    sets={"elements": SetInfo("Those of all its sets, each with name.", Trend.RISES, "name")},
    primitives={
        "volume": PrimitiveInfo("The product of the sizes of its sets.", Trend.RISES),
        "holes": PrimitiveInfo("The tuples of its block that the relation lacks.", Trend.RISES),
        "max_holes": PrimitiveInfo("The most holes that one element takes part in.", Trend.RISES),
    },
    literals={},
    listings={},
    models=("nset.yaml",),
    default_columns=("size", "volume"),
    formats=("relation", "wide"),
    tables=(),
    data_keys=(),
    opener="cpmine.languages.blocks.opening:open_relation",
    member_set="elements",
    column_set=COLUMN,
)
