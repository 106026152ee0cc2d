"""Small random attributed graphs, and how the product is asked about them."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise

import networkx as nx
import pandas as pd

from tests.oracle import attributed, sets
from tests.random_queries import WEIGHTS, Vocabulary
from tests.set_cases import WEIGHT_TERMS

MOST_PATTERNS = 250
VERTEX_TESTS = ['x.name in ["t", "v"]', 'x.name != "u"', "x.weight > 0.2"]
UNSIGNED_TESTS = ['x.attribute in ["a", "e"]', 'x.attribute != "b"', "x.topological"]
SIGNED_TESTS = [*UNSIGNED_TESTS, 'x.sign == "+"', 'x.name in ["a-", "degree+"]']

_TIMES = [0, 1, 2, 3, 5, 9, 10, 11, 20]
_SCALES = [
    ["0", "1", "2", "3", "4"],
    ["0.1", "0.3", "0.5", "0.6", "0.7", "0.9"],
    ["-0.3", "-0.1", "0", "0.1", "0.3"],
    ["-10", "-2", "2", "3", "10"],
]


def _draw_pairs(rng, vertices):
    """A cycle, mostly of five, a path or any graph."""
    order, shape = rng.sample(vertices, len(vertices)), rng.random()
    if shape < 0.55:
        ring = order[: rng.choice([5, 5, 5, 7])]
        walk = [*order[len(ring) :], *ring, ring[0]] if shape < 0.35 else order
        return {tuple(sorted(pair)) for pair in pairwise(walk)}
    share = rng.choice([0.25, 0.5, 0.8])
    return {pair for pair in combinations(vertices, 2) if rng.random() < share}


def _draw_places(rng, scale, count):
    """Places in the scale, none equal to the one before."""
    places = [rng.randrange(len(scale))]
    while len(places) < count:
        places.append(rng.choice([n for n in range(len(scale)) if n != places[-1]]))
    return places


def draw_graph(rng, vertices, snapshots, columns, degree, follow=0.8):
    """A dynamic graph, or with no snapshots a static one, of so many vertices and columns.

    `follow` is the chance that a cell holds the value that the vertices have in common then.
    """
    names, columns = list("tuvwxyz"[:vertices]), list("abef"[:columns])
    times = sorted(rng.sample(_TIMES, snapshots)) or [None]
    empty, absent = (rng.choice([0, 0, 0.05, 0.15]) for _ in range(2))
    rows = {(vertex, time): {} for vertex in names for time in times}
    for column in columns:
        scale = rng.choice(_SCALES)
        scale = scale[: rng.choice([2, 3, len(scale), len(scale)])]
        common = dict(zip(times, _draw_places(rng, scale, len(times)), strict=True))
        for (_, time), row in rows.items():
            if rng.random() >= empty:
                value = scale[common[time]] if rng.random() < follow else rng.choice(scale)
                row[column] = Fraction(value)
        rows["t", times[0]].setdefault(column, Fraction(scale[0]))

    sure = {("t", times[0])}
    sure |= {(vertex, rng.choice(times)) for vertex in names}
    sure |= {(rng.choice(names), time) for time in times}
    rows = {key: row for key, row in rows.items() if key in sure or rng.random() >= absent}
    edges, pairs, churn = [], _draw_pairs(rng, names), rng.choice([0, 0.1, 0.3, 1])
    for time in times:
        gone = {v for v in names if (v, time) not in rows and rng.random() < 0.7}
        edges += [(*pair, time) for pair in sorted(pairs) if gone.isdisjoint(pair)]
        flipped = {pair for pair in combinations(names, 2) if rng.random() < churn}
        pairs = _draw_pairs(rng, names) if churn == 1 else pairs ^ flipped
    numbers = rng.choice(WEIGHTS)
    weights = {vertex: Fraction(rng.choice(numbers)) for vertex in names}
    edges = edges or [("t", "u", times[0])]
    return attributed.AttributedGraph(rows, edges, weights, columns, ["degree"] * degree)


def shuffled_graph(graph, rng):
    edges = [(*rng.sample(pair, 2), time) for *pair, time in graph.edges]
    return replace(
        graph,
        rows=dict(rng.sample(list(graph.rows.items()), len(graph.rows))),
        edges=rng.sample(edges, len(edges)),
        columns=rng.sample(graph.columns, len(graph.columns)),
    )


def graph_data(graph, folder, in_memory=False):
    """The data section, and the graph or the snapshots if they are to be in memory."""
    folder.mkdir(exist_ok=True)
    section = {"path": folder, "attributes": list(graph.columns)}
    if graph.topology:
        section["topology"] = list(graph.topology)
    static = graph.times == [None]
    rows = {key: {a: float(value) for a, value in row.items()} for key, row in graph.rows.items()}
    weights = {vertex: float(weight) for vertex, weight in graph.weights.items()}
    if in_memory:
        snapshots = {time: nx.Graph() for _, time in rows}
        for (vertex, time), row in rows.items():
            snapshots[time].add_node(vertex, **row)
        for source, target, time in graph.edges:
            snapshots[time].add_edge(source, target)
        for snapshot in snapshots.values():
            nx.set_node_attributes(snapshot, weights, "weight")
        return section, snapshots[None] if static else snapshots
    nodes = [{"id": v, "time": t, "weight": weights[v], **row} for (v, t), row in rows.items()]
    for name, frame in {
        "nodes": pd.DataFrame(nodes, columns=["id", "time", *graph.columns, "weight"]),
        "edges": pd.DataFrame(graph.edges, columns=["source", "target", "time"]),
    }.items():
        frame.drop(columns=["time"] * static).to_csv(folder / f"{name}.csv", index=False)
    return section, None


class CovariationCase:
    language = "covariation"
    plugins = ()
    define = None
    key_of_text = staticmethod(sets.key_of_text)

    def __init__(self, graph, keys):
        self.graph, self.keys = graph, keys

    @classmethod
    def draw(cls, rng):
        columns, degree = rng.choice([1, 2, 2, 3, 3, 4]), rng.random() < 0.6
        graph = draw_graph(rng, rng.randint(2, 7), 0, columns, degree, follow=0)
        return cls(graph, rng.choice([{}, {"mirrors": True}]))

    def patterns(self):
        return attributed.covariations(self.graph, "mirrors" in self.keys)

    def vocabulary(self, rng, patterns):
        mirrors, last = "mirrors" in self.keys, self.graph.attributes[-1]
        numbers = ["x.support", "(3 - x.support)", "(2 if x.topological else -1)"]
        signed_numbers = ['(x.support if x.sign == "+" else 0.5)']
        return Vocabulary(
            numbers={"variations": numbers + signed_numbers * mirrors},
            tests={"variations": [*(SIGNED_TESTS if mirrors else UNSIGNED_TESTS), "x.support > 4"]},
            names={"variations": rng.choice(["x.attribute", "x.sign" if mirrors else "x.support"])},
            measures=[
                *("size", "support") * 2,
                "frequency",
                "len(pairs)",
                "structural_emergence",
                *('emergence("a")', f'emergence("{last}")') * mirrors,
            ],
            conditions=[
                'contains("a")',
                f'(not contains("{last}"))',
                "size >= 2",
                "structural_emergence > 1",
                *['emergence("a") >= 2'] * mirrors,
            ],
            typical=["support >= 1", "support >= 2", "support >= 4", "frequency >= 0.2"],
            first=("support >= 0",),
        )

    def shuffled(self, rng):
        return type(self)(shuffled_graph(self.graph, rng), self.keys)

    def data(self, folder, in_memory=False):
        return graph_data(self.graph, folder / self.language, in_memory)


class TrendCase:
    language = "trend_subgraph"
    plugins = ()
    define = None
    key_of_text = staticmethod(attributed.trend_key_of_text)

    def __init__(self, graph):
        self.graph, self.keys = graph, {}

    @classmethod
    def draw(cls, rng):
        """Many vertices with one attribute and a time or two, or fewer with more of both."""
        wide = rng.random() < 0.4
        while True:
            if wide:
                shape = rng.randint(5, 7), rng.randint(2, 3), 1, False
            else:
                shape = rng.randint(2, 5), rng.randint(2, 5), rng.randint(1, 3), rng.random() < 0.4
            graph = draw_graph(rng, *shape, follow=rng.choice([0.6, 0.85, 0.95, 1]))
            if len(attributed.Trends(graph).keys_of_patterns()) <= MOST_PATTERNS:
                return cls(graph)

    def patterns(self):
        return attributed.Trends(self.graph).patterns()

    def vocabulary(self, rng, patterns):
        near = ["connected", *(f"diameter <= {limit}" for limit in (1, 2, 3))]
        large = [f"len(vertices) >= {rng.randint(2, 4)}", "len(times) >= 2", "len(trends) >= 2"]
        specificities = [f"{name}_specificity" for name in ("vertex", "time", "trend")]
        return Vocabulary(
            numbers={
                "vertices": WEIGHT_TERMS,
                "times": ["x.index", "(1 - x.index)"],
                "trends": ['(2 if x.sign == "+" else -1)', "(0.5 if x.topological else 1)"],
            },
            tests={
                "vertices": VERTEX_TESTS,
                "times": ["x.index >= 1", "x.index != 1"],
                "trends": SIGNED_TESTS,
            },
            names={"vertices": "x.weight", "times": "x.name", "trends": "x.sign"},
            measures=[
                *("size", "volume", "diameter") * 2,
                "len(vertices)",
                "len(times)",
                "len(trends)",
                *specificities,
            ],
            conditions=[*near, *large, *(f"{name} >= 0.5" for name in specificities)],
            typical=[
                *near,
                "diameter <= 2",
                *large,
                *(f"{each} and {rng.choice(large)}" for each in near),
            ],
            main_measure="volume",
        )

    def shuffled(self, rng):
        return type(self)(shuffled_graph(self.graph, rng))

    def data(self, folder, in_memory=False):
        return graph_data(self.graph, folder / self.language, in_memory)
