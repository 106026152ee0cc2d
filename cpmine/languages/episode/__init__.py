"""`find: episode`: items that occur often, and close together, in one long sequence."""

from cpmine.query.vocabulary import Language, PrimitiveInfo, SetInfo, Trend

EPISODE = Language(
    name="episode",
    doc="Any set of the items of one long sequence.",
    sets={"items": SetInfo("Its items, each with name and support.", Trend.RISES, "name")},
    primitives={
        "coverage": PrimitiveInfo(
            "The share of the positions that hold one of its items.", Trend.RISES, is_whole=False
        ),
        "cohesion": PrimitiveInfo(
            "Its size over the mean length of the shortest windows with all its items there.",
            Trend.EITHER,
            is_whole=False,
        ),
        "interest": PrimitiveInfo(
            "Coverage times cohesion.",
            Trend.EITHER,
            is_whole=False,
            product_of=("coverage", "cohesion"),
        ),
    },
    literals={},
    listings={},
    models=("episode.yaml",),
    default_columns=("size", "coverage", "cohesion"),
    formats=("spmf", "long"),
    tables=("items",),
    data_keys=("window", "time_format"),
    opener="cpmine.languages.episode.space:open_episodes",
    member_set="items",
)
