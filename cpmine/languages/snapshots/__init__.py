"""Results that have a time: those of `per: time`, and `find: evolution`, which reads them."""

from cpmine.query.vocabulary import Language, SetInfo, Trend

TIME = SetInfo("Its snapshot, with name and index.", Trend.FIXED, "name", is_single=True)

EVOLUTION = Language(
    name="evolution",
    doc="What becomes of the vertex sets of one snapshot in the next.",
    sets={
        "before": SetInfo("The earlier set, if there is one.", Trend.RISES, "name"),
        "after": SetInfo("The later set, if there is one.", Trend.RISES, "name"),
        "event": SetInfo(
            "stability, growth, diminution, emergence or extinction.",
            Trend.FIXED,
            "name",
            is_single=True,
        ),
        "time": TIME,
        "dataset": SetInfo("All the vertices.", Trend.FIXED, "name"),
    },
    primitives={},
    literals={},
    listings={},
    models=("evolution.yaml",),
    default_columns=("before", "after"),
    formats=(),
    tables=(),
    data_keys=(),
    opener="cpmine.languages.snapshots.evolution:open_evolution",
    search="events",
    takes_queries=True,
    label_columns=("event", "time"),
)
