"""`find: subgraph`: connected subgraphs of a database of graphs, or of one large graph."""

from cpmine.languages.subgraph.notation import read_core, read_smiles
from cpmine.query.vocabulary import Language, PrimitiveInfo, SetInfo, Trend

_SUPPORTS = {
    "mni": "the fewest different images that any of its vertices has",
    "mis_edge": "the most occurrences that share no edge",
    "mis_vertex": "the most occurrences that share no vertex",
    "harmful_overlap": "the most occurrences of which no two put a part in the same place",
}

SUBGRAPH = Language(
    name="subgraph",
    doc="A connected graph with at least one edge that occurs in a database, or in one graph.",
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
        **{
            name: PrimitiveInfo(f"In one graph: {doc}.", Trend.FALLS)
            for name, doc in _SUPPORTS.items()
        },
    },
    literals={"smiles": read_smiles},
    listings={
        "occurrences": "Each place where it occurs, in the ids of the data.",
        "smarts": "For molecules, a SMARTS that matches just its cover.",
    },
    models=("support.yaml", "contrast.yaml", "subgraph.yaml"),
    default_columns=("size", "support"),
    formats=("gspan", "tu", "smiles", "sdf", "edges", "graphml"),
    tables=("vertex_labels", "edge_labels", "graphs", "vertices"),
    data_keys=("directed", "atoms", "bonds"),
    opener="cpmine.languages.subgraph.opening:open_space",
    search="subgraphs",
    other_supports=tuple(_SUPPORTS),
    own_formats=("gspan",),
    text_listings=("smarts",),
    nulls=("shuffle", "rewire"),
    is_graph=True,
)
