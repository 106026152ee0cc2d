"""Languages whose patterns are lists of steps. One search serves them."""

from cpmine.query.vocabulary import Language, PrimitiveInfo, SetInfo, Trend

_CHANGE = "attribute, sign, level, name and topological"

# The search relies on the order of the first three sets.
SEQUENCE = Language(
    name="sequence",
    doc="A list of steps, each a set of items, that occurs in order in some sequences.",
    sets={
        "items": SetInfo(
            "Its items, repeats too, each with name and support.", Trend.RISES, "name"
        ),
        "steps": SetInfo("Its steps, each with its size.", Trend.RISES, "size"),
        "cover": SetInfo("The sequences that hold it, each with its id.", Trend.FALLS, "id"),
        "dataset": SetInfo("All the sequences.", Trend.FIXED, "id"),
    },
    primitives={},
    literals={},
    listings={},
    models=("support.yaml", "contrast.yaml", "sequence.yaml"),
    default_columns=("size", "support"),
    formats=("spmf", "long"),
    tables=("items", "sequences"),
    data_keys=("window", "time_format"),
    opener="cpmine.languages.sequence.opening:open_sequences",
    search="sequences",
    keys=("max_gap", "max_span"),
    nulls=("shuffle",),
)

TRIGGER = Language(
    name="trigger",
    doc="Changes of a vertex's attributes, in steps, and then one change of its topology.",
    sets={
        "causes": SetInfo(f"Its causes, repeats too, each with {_CHANGE}.", Trend.RISES, "name"),
        "steps": SetInfo("The steps of its causes, each with its size.", Trend.RISES, "size"),
        "cover": SetInfo("The vertices that show all of it, each with name.", Trend.FALLS, "name"),
        "reach": SetInfo("Its cover, and their neighbours at any time.", Trend.FALLS, "name"),
        "effect": SetInfo(f"Its last change, with {_CHANGE}.", Trend.FIXED, "name", is_single=True),
        "dataset": SetInfo("All the vertices.", Trend.FIXED, "name"),
    },
    primitives={
        "effect_support": PrimitiveInfo("The vertices that ever show its effect.", Trend.FIXED),
        "causes_with_effect": PrimitiveInfo(
            "The vertices that show its causes, and its effect at any time.", Trend.FALLS
        ),
        "causes_without_effect": PrimitiveInfo(
            "The vertices that show its causes, and never its effect.", Trend.FALLS
        ),
    },
    literals={},
    listings={},
    models=("support.yaml", "trigger.yaml"),
    default_columns=("size", "support"),
    formats=("edges",),
    tables=("vertices",),
    data_keys=("attributes", "topology", "changes", "window", "time_format"),
    opener="cpmine.languages.sequence.opening:open_triggers",
    nulls=("shuffle",),
    search="sequences",
)
