"""Small random graph databases, and how the product is asked about them."""

from dataclasses import replace
from fractions import Fraction

import networkx as nx

from tests.oracle import subgraphs
from tests.oracle.subgraphs import Database
from tests.random_queries import WEIGHTS, Vocabulary, write_weights


class SubgraphCase:
    language = "subgraph"
    plugins = ()
    define = None

    def __init__(self, database):
        self.database = database

    @classmethod
    def draw(cls, rng, most_edges=7):
        """Graphs are variations on one graph, so that they share large patterns."""
        vertex_labels, edge_labels = "ABC"[: rng.choice([1, 2, 2, 3])], "xy"[: rng.randint(1, 2)]
        loops, parallels = rng.random() < 0.15, rng.random() < 0.25

        def grow(labels, edges, size):
            for _ in range(4 * size):
                tail = rng.randrange(len(labels))
                head = len(labels) if rng.random() < 0.55 else rng.randrange(len(labels))
                taken = any({tail, head} == set(edge[:2]) for edge in edges)
                if len(edges) < size and (loops or tail != head) and (parallels or not taken):
                    labels.setdefault(head, rng.choice(vertex_labels))
                    edges.append((*rng.sample([tail, head], 2), rng.choice(edge_labels)))
            return labels, edges

        labels, edges = grow({0: rng.choice(vertex_labels)}, [], rng.randint(1, most_edges))
        graphs = {}
        for number in range(rng.randint(1, 5)):
            kept = [edge for edge in edges if rng.random() < 0.85]
            size = min(most_edges, len(kept) + rng.randint(0, 3))
            graphs[f"g{number}"] = grow(dict(labels), kept, size)
        weights = rng.choice(WEIGHTS)
        tables = [
            {k: Fraction(rng.choice(weights)) for k in keys} for keys in ("ABC", "xy", graphs)
        ]
        return cls(Database(rng.random() < 0.3, graphs, *tables))

    def patterns(self):
        return subgraphs.all_subgraphs(self.database)

    key_of_text = staticmethod(subgraphs.key_of_text)

    def vocabulary(self, rng, patterns):
        keys = [rng.choice(patterns).key for _ in range(3) if patterns]
        cores = [
            f'contains("{subgraphs.text_of_key(key, self.database.directed)}")' for key in keys
        ]
        weights = ["x.weight", "x.weight", "(1 - x.weight)"]
        return Vocabulary(
            numbers={
                "vertices": [*weights, "x.support"],
                "edges": [*weights, "(x.weight if x.on_cycle else 2)"],
                "cover": weights,
            },
            tests={
                "vertices": [
                    'x.label == "A"',
                    'x.label != "B"',
                    "x.weight > 0.2",
                    "x.support >= 2",
                ],
                "edges": [
                    'x.label == "x"',
                    "x.on_cycle",
                    "not x.on_cycle",
                    'x.on_cycle or x.label == "y"',
                ],
                "cover": ['x.id in ["g0", "g2"]', 'x.id != "g1"', "x.weight >= 0.3"],
            },
            names={"vertices": "x.label", "edges": "x.label", "cover": "x.weight"},
            measures=[
                *("size", "support") * 2,
                *("frequency", "area", "cycles", "max_degree", "len(vertices)"),
                "sum(g.weight for g in dataset)",
            ],
            conditions=["is_tree", "is_path", *cores, *(f"(not {core})" for core in cores[:1])],
        )

    def shuffled(self, rng):
        """The same data in another order, with other vertex ids and with repeated edges."""
        graphs = {}
        for graph in rng.sample(list(self.database.graphs), len(self.database.graphs)):
            labels, edges = self.database.graphs[graph]
            name = dict(
                zip(labels, (f"v{n}" for n in rng.sample(range(999), len(labels))), strict=True)
            )
            edges = [(name[tail], name[head], label) for tail, head, label in edges + edges[:1]]
            if not self.database.directed:
                edges = [(*rng.sample(edge[:2], 2), edge[2]) for edge in edges]
            vertices = {name[v]: labels[v] for v in rng.sample(list(labels), len(labels))}
            graphs[graph] = vertices, rng.sample(edges, len(edges))
        return SubgraphCase(replace(self.database, graphs=graphs))

    def padded(self, rng):
        """The same patterns in graphs of over 64 vertices, whose numbers collide modulo 64."""
        graphs = {}
        for graph, (labels, edges) in self.database.graphs.items():
            slots = dict(
                zip(
                    rng.sample([*range(0, 256, 64), *range(1, 256, 32)], len(labels)),
                    labels,
                    strict=True,
                )
            )
            order = [slots.get(slot, f"pad{slot}") for slot in range(256)]
            graphs[graph] = {vertex: labels.get(vertex, labels[0]) for vertex in order}, edges
        return SubgraphCase(replace(self.database, graphs=graphs))

    def data(self, folder, in_memory=False):
        """The `data` key of a query, and the object to pass beside it."""
        database = self.database
        tables = write_weights(
            folder,
            vertex_labels=database.vertex_weights,
            edge_labels=database.edge_weights,
            graphs=database.graph_weights,
        )
        section = {"tables": tables, "directed": database.directed}
        if in_memory:
            return section, {
                graph: self._networkx(*each) for graph, each in database.graphs.items()
            }
        lines = []
        for graph, (labels, edges) in database.graphs.items():
            lines += [f"t # {graph}", *(f"v {vertex} {label}" for vertex, label in labels.items())]
            lines += (f"e {tail} {head} {label}" for tail, head, label in edges)
        (folder / "graphs.gspan").write_text("\n".join(lines))
        return section | {"path": folder / "graphs.gspan"}, None

    def _networkx(self, labels, edges):
        graph = nx.MultiDiGraph() if self.database.directed else nx.MultiGraph()
        graph.add_nodes_from((vertex, {"label": label}) for vertex, label in labels.items())
        graph.add_edges_from((tail, head, {"label": label}) for tail, head, label in edges)
        return graph


MEASURES = ["mni", "mis_edge", "mis_vertex", "harmful_overlap"]


class MotifCase(SubgraphCase):
    """One graph. Every query first bounds `measure`, which is thus the evidence for `closed`."""

    def __init__(self, database, measure):
        self.database, self.measure = database, measure

    @classmethod
    def draw(cls, rng):
        database = SubgraphCase.draw(rng, most_edges=1).database
        labels = {v: rng.choice("AAB"[: rng.choice([1, 3])]) for v in range(rng.randint(2, 6))}
        pairs = [(a, b) for a in labels for b in labels if a != b or rng.random() < 0.15]
        names = rng.choice(["x", "x", "xxy"])
        edges = [(*rng.choice(pairs), rng.choice(names)) for _ in range(rng.randint(1, 8))]
        graphs, weights = {"g0": (labels, edges)}, {"g0": Fraction(1)}
        return cls(replace(database, graphs=graphs, graph_weights=weights), rng.choice(MEASURES))

    def patterns(self):
        return subgraphs.all_motifs(self.database, self.measure)

    def vocabulary(self, rng, patterns):
        words = super().vocabulary(rng, patterns)
        for by_set in (words.numbers, words.tests, words.names):
            del by_set["cover"]
        return replace(
            words,
            measures=["size", "cycles", "len(vertices)", self.measure, *MEASURES],
            typical=[f"{name} >= {least}" for name in MEASURES for least in (2, 3)],
            main_measure=self.measure,
            first=[f"{self.measure} >= {rng.choice([1, 1, 2])}"],
        )

    def shuffled(self, rng):
        return MotifCase(super().shuffled(rng).database, self.measure)
