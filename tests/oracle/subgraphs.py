"""Every connected subgraph of every graph, told apart by trying all vertex orders."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby, permutations, product
from types import SimpleNamespace

import networkx as nx

from tests.oracle.expressions import Exact


@dataclass
class Database:
    directed: bool
    graphs: dict
    """From id to (vertex labels by id, list of (tail, head, label))."""
    vertex_weights: dict = field(default_factory=dict)
    edge_weights: dict = field(default_factory=dict)
    graph_weights: dict = field(default_factory=dict)


@dataclass
class Subgraph:
    key: tuple
    size: int
    evidence: set = field(default_factory=set)
    parts: set = field(default_factory=set)
    occurrences: set = field(default_factory=set)
    names: dict = field(default_factory=dict)


def edge_set(edges, directed):
    return frozenset(e if directed else (*sorted(e[:2], key=repr), e[2]) for e in edges)


def canonical(labels, edges, directed):
    ends = Counter(end for edge in edges for end in edge[:2])
    return _canonical(frozenset((v, labels[v], ends[v]) for v in ends), frozenset(edges), directed)


@cache
def _canonical(vertices, edges, directed):
    ordered = sorted(vertices, key=lambda vertex: vertex[1:])
    alike = [[v for v, *_ in group] for _, group in groupby(ordered, lambda vertex: vertex[1:])]
    forms = []
    for choice in product(*map(permutations, alike)):
        number = {v: i for i, v in enumerate(v for group in choice for v in group)}
        renamed = ((number[tail], number[head], label) for tail, head, label in edges)
        forms.append(tuple(sorted(edge_set(renamed, directed))))
    return tuple(label for _, label, _ in ordered), min(forms)


_NAME = r'"(?:[^"\\]|\\.)*"|[^\s()\[\]"]*'
_EDGE = re.compile(rf"\((\d+) ?({_NAME})\)-\[({_NAME})\]-(>?)\((\d+) ?({_NAME})\)(?:, |$)")


def read_text(text):
    """The vertex labels, edges and directedness that a pattern's text states."""
    assert not _EDGE.sub("", text), text
    labels, edges = defaultdict(str), []
    for tail, tail_label, label, arrow, head, head_label in _EDGE.findall(text):
        labels[int(tail)] = _unquoted(tail_label) or labels[int(tail)]
        labels[int(head)] = _unquoted(head_label) or labels[int(head)]
        edges.append((int(tail), int(head), _unquoted(label)))
        directed = bool(arrow)
    assert len(edge_set(edges, directed)) == len(edges), text
    return dict(labels), edges, directed


def _unquoted(name):
    return json.loads(name) if name.startswith('"') else name


@cache
def key_of_text(text):
    return canonical(*read_text(text))


def text_of_key(key, directed):
    labels, edges = key
    arrow = ">" * directed
    return ", ".join(f"({t} {labels[t]})-[{e}]-{arrow}({h} {labels[h]})" for t, h, e in edges)


def _connected_edge_sets(edges):
    """From small to large, each with the connected sets that have one edge less."""
    layer = {frozenset([edge]): set() for edge in edges}
    while layer:
        yield from layer.items()
        larger = defaultdict(set)
        for chosen in layer:
            touched = {end for edge in chosen for end in edge[:2]}
            for edge in edges - chosen:
                if touched & set(edge[:2]):
                    larger[chosen | {edge}].add(chosen)
        layer = larger


def all_subgraphs(database):
    found = {}
    for graph, (labels, edges) in database.graphs.items():
        keys = {}
        for chosen, smaller in _connected_edge_sets(edge_set(edges, database.directed)):
            key = keys[chosen] = canonical(labels, chosen, database.directed)
            pattern = found.setdefault(key, Subgraph(key, len(chosen)))
            pattern.evidence.add(graph)
            pattern.occurrences.add((graph, chosen))
            for part in smaller:
                pattern.parts |= {keys[part], *found[keys[part]].parts}
    for pattern in found.values():
        pattern.names = _names(pattern, database)
    return list(found.values())


def _names(pattern, database):
    labels, edges = pattern.key
    shape = nx.MultiGraph([edge[:2] for edge in edges])
    bridges = set(map(frozenset, nx.bridges(shape)))
    degrees = Counter(end for edge in edges for end in set(edge[:2]))
    graphs = database.graphs.values()

    def vertex(label):
        support = sum(label in each.values() for each, _ in graphs)
        weight = Exact(database.vertex_weights.get(label))
        return SimpleNamespace(label=label, weight=weight, support=Exact(support))

    def edge(tail, head, label):
        weight = Exact(database.edge_weights.get(label))
        on_cycle = frozenset((tail, head)) not in bridges
        return SimpleNamespace(label=label, weight=weight, on_cycle=on_cycle)

    def rows(ids):
        return [SimpleNamespace(id=g, weight=Exact(database.graph_weights.get(g))) for g in ids]

    return {
        "vertices": list(map(vertex, labels)),
        "edges": [edge(*each) for each in edges],
        "cover": rows(pattern.evidence),
        "dataset": rows(database.graphs),
        "size": Exact(len(edges)),
        "support": Exact(len(pattern.evidence)),
        "frequency": Exact(len(pattern.evidence)) / len(graphs),
        "area": Exact(len(pattern.evidence) * len(edges)),
        "cycles": Exact(len(edges) - len(labels) + 1),
        "max_degree": Exact(max(degrees.values())),
        "is_tree": nx.is_tree(shape),
        "is_path": nx.is_tree(shape) and max(degrees.values()) <= 2,
        "contains": lambda text: key_of_text(text) in {pattern.key, *pattern.parts},
    }


def all_motifs(database, evidence):
    """The subgraphs of one graph, with the four measures from a list of all their embeddings."""
    ((labels, edges),) = database.graphs.values()
    present, patterns = edge_set(edges, database.directed), all_subgraphs(database)
    for pattern in patterns:
        own_labels, own_edges = pattern.key

        def image(chosen, embedding):
            mapped = ((embedding[tail], embedding[head], label) for tail, head, label in chosen)
            return edge_set(mapped, database.directed)

        embeddings = {
            order
            for _, place in pattern.occurrences
            for order in permutations({end for edge in place for end in edge[:2]})
            if tuple(map(labels.get, order)) == own_labels and image(own_edges, order) <= present
        }
        parts = [part for part, _ in _connected_edge_sets(frozenset(own_edges))]
        claims = {
            "mis_vertex": [frozenset(each) for each in embeddings],
            "mis_edge": [image(own_edges, each) for each in embeddings],
            "harmful_overlap": [
                frozenset([*enumerate(each), *((part, image(part, each)) for part in parts)])
                for each in embeddings
            ],
        }
        values = {name: _most_disjoint(frozenset(each)) for name, each in claims.items()}
        values["mni"] = min(len(set(images)) for images in zip(*embeddings, strict=True))
        pattern.names |= {name: Exact(value) for name, value in values.items()}
        pattern.evidence = values[evidence]
        for vertex in pattern.names["vertices"]:
            vertex.support = Exact(list(labels.values()).count(vertex.label))
    return patterns


def _most_disjoint(sets):
    """Some set holds a given element, or none does."""
    if not sets:
        return 0
    element = next(iter(next(iter(sets))))
    holders = {each for each in sets if element in each}
    taking = (frozenset(other for other in sets if not other & each) for each in holders)
    return max(_most_disjoint(sets - holders), *(1 + _most_disjoint(rest) for rest in taking))
