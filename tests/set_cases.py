"""Small random transactions and graphs, and how the product is asked about them."""

from fractions import Fraction
from itertools import combinations

import networkx as nx
import pandas as pd

import cpmine
from tests.oracle import sets
from tests.random_queries import WEIGHTS, Vocabulary, write_weights

WEIGHT_TERMS = ["x.weight", "x.weight", "(1 - x.weight)"]
MEMBER_TESTS = ['x.name in ["a", "c"]', 'x.name != "b"', "x.weight > 0.2"]
ROW_TESTS = ['x.id in ["t0", "t2"]', 'x.id != "t1"', "x.weight >= 0.3"]


@cpmine.measure("rises")
def initials(members):
    return len({(ord(each.name) - ord("a")) // 2 for each in members})


@cpmine.measure("falls")
def lightest(members):
    return min(each.weight for each in members)


class ItemsetCase:
    language = "itemset"
    plugins = (initials, lightest)
    key_of_text = staticmethod(sets.key_of_text)
    most_items = 7

    def __init__(self, rows, item_weights, weights):
        self.rows, self.item_weights, self.weights = rows, item_weights, weights

    @classmethod
    def draw(cls, rng):
        """Sometimes hundreds of transactions, most with one item, to leave bitsets with gaps."""
        items, share = "abcdefg"[: rng.randint(2, cls.most_items)], rng.choice([0.3, 0.6, 0.85])
        numbers = rng.choice(WEIGHTS)
        baskets = [
            [item for item in items if rng.random() < share] for _ in range(rng.randint(1, 9))
        ]
        if rng.random() < 0.12:
            items = items[:4]
            baskets = [[item for item in basket if item in items] for basket in baskets]
            for _ in range(rng.randint(1, 4)):
                place = rng.randint(0, len(baskets))
                baskets[place:place] = [["a"]] * rng.choice([70, 300])
        rows = [("t0", items[0], 1)]
        rows += [
            (f"t{n}", item, rng.choice([1, 2, 5]))
            for n, each in enumerate(baskets)
            for item in each
        ]
        owners = dict.fromkeys(owner for owner, _, _ in rows)
        return cls(
            rows,
            *({key: Fraction(rng.choice(numbers)) for key in keys} for keys in (items, owners)),
        )

    @property
    def define(self):
        loose, ordered = {"property": "loose-anti-monotone"}, {"property": "sorted-closure"}
        return {
            "cheap_on_average(limit)": {
                "is": "avg(i.weight for i in items) <= limit",
                "trust": len(self.rows) % 2 == 0,
                **loose,
            },
            "final": {"is": "last.weight", "order": "name"},
            "gentle(step)": {
                "is": "last.weight - prefix(sum(i.weight for i in items)) <= step",
                "order": "weight",
                **ordered,
            },
        }

    def patterns(self):
        return sets.Baskets(self.rows, self.item_weights, self.weights).itemsets()

    def vocabulary(self, rng, patterns):
        limit = rng.choice(["0", "0.1", "0.5", "2 / 3", "1"])
        return Vocabulary(
            numbers={
                "items": [*WEIGHT_TERMS, "x.support"],
                "cover": WEIGHT_TERMS,
                "reach": WEIGHT_TERMS,
                "entries": ["x.quantity * x.weight"],
            },
            tests={
                "items": MEMBER_TESTS,
                "cover": ROW_TESTS,
                "reach": ROW_TESTS,
                "entries": ["x.quantity > 1"],
            },
            names={
                "items": "x.weight",
                "cover": "x.weight",
                "reach": "x.weight",
                "entries": "x.item",
            },
            measures=[
                *("size", "support") * 3,
                "frequency",
                "area",
                "bond",
                "coverage",
                "overlap",
                "overlap_ratio",
                "all_confidence",
                "initials",
                "lightest",
                "final",
                "len(entries)",
            ],
            conditions=[
                'contains("a")',
                *(f"{name}({limit})" for name in ("non_overlapping", "gentle", "cheap_on_average")),
                f"var(i.weight for i in items) <= {limit}",
                f"avg(i.weight for i in items) {rng.choice(['<=', '>'])} {limit}",
            ],
            nests=len(self.rows) < 150,
        )

    def shuffled(self, rng):
        return type(self)(rng.sample(self.rows, len(self.rows)), self.item_weights, self.weights)

    def data(self, folder, in_memory=False):
        tables = write_weights(folder, items=self.item_weights, transactions=self.weights)
        frame = pd.DataFrame(self.rows, columns=["id", "item", "quantity"])
        if not in_memory:
            frame.to_csv(folder / "long.csv", index=False)
        return {
            "path": folder / "long.csv",
            "format": "long",
            "tables": tables,
        }, frame if in_memory else None


class RuleCase(ItemsetCase):
    language = "rule"
    most_items = 5
    define = None

    def patterns(self):
        return sets.Baskets(self.rows, self.item_weights, self.weights).rules()

    def vocabulary(self, rng, patterns):
        members, rows = ("items", "body", "head"), ("cover", "body_cover", "head_cover")
        return Vocabulary(
            numbers=dict.fromkeys(members + rows, WEIGHT_TERMS),
            tests=dict.fromkeys(members, MEMBER_TESTS) | dict.fromkeys(rows, ROW_TESTS),
            names=dict.fromkeys(members + rows, "x.weight"),
            measures=[
                "size",
                "support",
                "len(head)",
                "len(body)",
                "confidence",
                "lift",
                "leverage",
                "conviction",
                "initials",
            ],
            conditions=['contains("a")', "len(head) == 1", "len(body) <= 1", "confidence >= 0.6"],
            nests=len(self.rows) < 150,
        )


class VertexSetCase:
    language = "vertex_set"
    plugins = (initials, lightest)
    define = None
    key_of_text = staticmethod(sets.key_of_text)

    def __init__(self, vertices, edges):
        self.vertices, self.edges = vertices, edges

    @classmethod
    def draw(cls, rng):
        names, share = "abcdefg"[: rng.randint(3, 7)], rng.choice([0.25, 0.5, 0.8])
        numbers = rng.choice(WEIGHTS)
        pairs = [
            pair for pair in combinations(names, 2) if pair == ("a", "b") or rng.random() < share
        ]
        return cls(
            *({key: Fraction(rng.choice(numbers)) for key in keys} for keys in (names, pairs))
        )

    def graph(self):
        graph = nx.Graph()
        graph.add_nodes_from(
            (vertex, {"weight": weight}) for vertex, weight in self.vertices.items()
        )
        graph.add_weighted_edges_from((*pair, weight) for pair, weight in self.edges.items())
        return graph

    def patterns(self):
        return sets.vertex_sets(self.graph())

    def vocabulary(self, rng, patterns):
        limit = rng.choice(["0.3", "0.5", "2 / 3", "0.8", "1"])
        dense = [
            f"pseudo_clique({limit})",
            f"quasi_clique({limit})",
            "connected",
            f"diameter <= {rng.randint(1, 3)}",
        ]
        return Vocabulary(
            numbers={"vertices": [*WEIGHT_TERMS, "x.degree"], "edges": WEIGHT_TERMS},
            tests={"vertices": MEMBER_TESTS, "edges": ["x.weight > 0.2"]},
            names={"vertices": "x.weight", "edges": "x.weight"},
            measures=[
                "size",
                "size",
                "len(edges)",
                "density",
                "isolation",
                "min_degree",
                "diameter",
                "initials",
                "lightest",
            ],
            conditions=[
                'contains("a")',
                *dense,
                "pseudo_clique(1.5 - size / 4)",
                f"var(v.weight for v in vertices) <= {limit}",
            ],
            typical=[
                *dense,
                f"{dense[0]} and connected",
                f"size >= 4 and {dense[0]}",
                "connected and size <= 4",
                "density == 1",
                "size >= 2 and diameter <= 1",
            ],
            main_measure="size",
        )

    def shuffled(self, rng):
        edges = {tuple(rng.sample(pair, 2)): weight for pair, weight in self.edges.items()}
        return type(self)(
            *(dict(rng.sample(list(each.items()), len(each))) for each in (self.vertices, edges))
        )

    def data(self, folder, in_memory=False):
        write_weights(folder, nodes=self.vertices)
        rows = (
            f"{source},{target},{float(weight)!r}\n"
            for (source, target), weight in self.edges.items()
        )
        (folder / "edges.csv").write_text("source,target,weight\n" + "".join(rows))
        return folder, self.graph() if in_memory else None
