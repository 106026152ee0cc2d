"""`find: subgraph`: connected subgraphs of a database of graphs."""

from cpmine.languages.subgraph.notation import read_core, read_smiles
from cpmine.languages.vocabulary import Language, PrimitiveInfo, SetInfo, Trend

SUBGRAPH = Language(
    name="subgraph",
    doc="A connected graph with at least one edge that occurs in a database of graphs.",
    sets={
        "vertices": SetInfo("Its vertices, each with label and support.", Trend.RISES, "label"),
        "edges": SetInfo("Its edges, each with label, support, on_cycle.", Trend.RISES, "label"),
        "cover": SetInfo("The graphs that hold it, each with its id.", Trend.FALLS, "id"),
        "dataset": SetInfo("All the graphs.", Trend.FIXED, "id"),
    },
    primitives={
        "cycles": PrimitiveInfo("Independent cycles: edges less vertices, plus one.", Trend.RISES),
        "max_degree": PrimitiveInfo("The most edges that meet at one vertex.", Trend.RISES),
        "contains": PrimitiveInfo(
            'It holds a core, given as pattern text or as smiles("...").',
            Trend.RISES,
            is_condition=True,
            read_argument=read_core,
        ),
    },
    literals={"smiles": read_smiles},
    listings={"occurrences": "Each place where it occurs, in the ids of the data."},
    models=("support.yaml", "contrast.yaml", "subgraph.yaml"),
    default_columns=("size", "support"),
    formats=("gspan", "tu", "smiles", "sdf"),
    tables=("vertex_labels", "edge_labels", "graphs"),
    data_keys=("directed", "atoms", "bonds"),
    opener="cpmine.languages.subgraph.opening:open_space",
    output_formats=("csv", "jsonl", "gspan"),
)
