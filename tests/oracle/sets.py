"""Every itemset, rule and vertex set of small data, with each measure by its definition."""

import math
import re
from dataclasses import dataclass
from itertools import combinations
from types import SimpleNamespace

import networkx as nx

from tests.oracle.expressions import Exact


@dataclass
class SetPattern:
    key: tuple
    size: int
    evidence: object
    parts: set
    names: dict


def key_of_text(text):
    sides = re.findall(r"\{(.*?)\}", text)
    assert all(side.split(", ") == sorted(side.split(", ")) for side in sides), text
    return tuple(tuple(side.split(", ")) for side in sides)


def subsets(elements):
    return [each for n in range(1, len(elements) + 1) for each in combinations(sorted(elements), n)]


class Baskets:
    """`rows` are (transaction, item, quantity)."""

    def __init__(self, rows, item_weights, transaction_weights):
        self.rows, self.item_weights, self.weights = rows, item_weights, transaction_weights
        self.ids = {owner for owner, _, _ in rows}
        self.holders = {item: {t for t, each, _ in rows if each == item} for _, item, _ in rows}
        self._transactions = {
            t: SimpleNamespace(id=t, weight=Exact(self.weights[t])) for t in self.ids
        }

    def cover(self, items):
        return self.ids.intersection(*(self.holders[item] for item in items))

    def reach(self, items):
        return set().union(*(self.holders[item] for item in items))

    def transactions(self, ids):
        return [self._transactions[each] for each in ids]

    def items(self, names):
        return [
            SimpleNamespace(
                name=n, weight=Exact(self.item_weights[n]), support=Exact(len(self.holders[n]))
            )
            for n in names
        ]

    def overlap_ratio(self, items):
        *others, last = sorted(items, key=lambda item: (-len(self.holders[item]), item))
        return Exact(len(self.holders[last] & self.reach(others))) / len(self.holders[last])

    def common_names(self, items):
        support, rows = len(self.cover(items)), self.transactions(self.cover(items))
        return {
            "items": self.items(items),
            "cover": rows,
            "dataset": self.transactions(self.ids),
            "size": Exact(len(items)),
            "support": Exact(support),
            "frequency": Exact(support) / len(self.ids),
            "area": Exact(support * len(items)),
            "all_confidence": min(
                (Exact(support) / len(self.holders[i]) for i in items), key=lambda v: v.value
            ),
            "contains": items.__contains__,
            "initials": Exact(len({"abcdefgh".index(item) // 2 for item in items})),
            "lightest": Exact(min(self.item_weights[item] for item in items)),
        }

    def itemsets(self):
        return [
            SetPattern(
                (items,),
                len(items),
                self.cover(items),
                {(s,) for s in subsets(items)[:-1]},
                self._names(items),
            )
            for items in subsets(self.holders)
        ]

    def _names(self, items):
        cover, reach = self.cover(items), self.reach(items)
        by_support = sorted(items, key=lambda item: (-len(self.holders[item]), item))
        by_weight = sorted(items, key=lambda item: (self.item_weights[item], item))
        ratios = [self.overlap_ratio(by_support[:n]) for n in range(1, len(items) + 1)]
        entries = [
            SimpleNamespace(
                item=item, quantity=Exact(quantity), weight=Exact(self.item_weights[item])
            )
            for owner, item, quantity in self.rows
            if owner in cover and item in items
        ]
        weights = [self.item_weights[item] for item in by_weight]
        return self.common_names(items) | {
            "reach": self.transactions(reach),
            "entries": entries,
            "bond": Exact(len(cover)) / len(reach),
            "coverage": Exact(len(reach)) / len(self.ids),
            "overlap": Exact(sum(len(self.holders[item]) for item in items)) / len(reach) - 1,
            "overlap_ratio": ratios[-1],
            "non_overlapping": lambda limit: all(ratio <= limit for ratio in ratios),
            "final": Exact(self.item_weights[max(items)]),
            "gentle": lambda step: all(step >= w - sum(weights[:n]) for n, w in enumerate(weights)),
            "cheap_on_average": lambda limit: limit >= sum(weights) / len(weights),
        }

    def rules(self):
        found = []
        for items in subsets(self.holders):
            for body in subsets(items)[:-1] if self.cover(items) else []:
                head = tuple(item for item in items if item not in body)
                both, left, right, count = (
                    Exact(len(self.cover(s))) for s in (items, body, head, ())
                )
                names = self.common_names(items) | {
                    "body": self.items(body),
                    "head": self.items(head),
                    "body_cover": self.transactions(self.cover(body)),
                    "head_cover": self.transactions(self.cover(head)),
                    "confidence": both / left,
                    "lift": both * count / (left * right),
                    "leverage": both / count - left / count * right / count,
                    "conviction": left * (count - right) / (count * (left - both)),
                }
                parts = {(b, h) for b in subsets(body) for h in subsets(head)} - {(body, head)}
                evidence = self.cover(items), self.cover(body)
                found.append(SetPattern((body, head), len(items), evidence, parts, names))
        return found


def vertex_sets(graph):
    return [
        SetPattern(
            (chosen,),
            len(chosen),
            None,
            {(s,) for s in subsets(chosen)[:-1]},
            _names(graph, chosen),
        )
        for chosen in subsets(graph)
    ]


def _names(graph, chosen):
    inside, size = graph.subgraph(chosen).copy(), len(chosen)
    density = Exact(inside.size()) / math.comb(size, 2) if size > 1 else Exact(1)
    least = Exact(min(degree for _, degree in inside.degree))
    return {
        "vertices": [
            SimpleNamespace(
                name=v, weight=Exact(graph.nodes[v]["weight"]), degree=Exact(graph.degree[v])
            )
            for v in chosen
        ],
        "edges": [SimpleNamespace(weight=Exact(w)) for *_, w in inside.edges(data="weight")],
        "size": Exact(size),
        "density": density,
        "isolation": Exact(len(list(nx.edge_boundary(graph, chosen)))) / size,
        "min_degree": least,
        "connected": nx.is_connected(inside),
        "diameter": Exact(nx.diameter(inside) if nx.is_connected(inside) else math.inf),
        "pseudo_clique": lambda sigma: density >= sigma,
        "quasi_clique": lambda gamma: least >= gamma * (size - 1),
        "contains": chosen.__contains__,
        "initials": Exact(len({"abcdefgh".index(vertex) // 2 for vertex in chosen})),
        "lightest": Exact(min(graph.nodes[vertex]["weight"] for vertex in chosen)),
    }
