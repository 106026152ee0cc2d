"""The most embeddings that do not overlap: bounds first, then CP-SAT for what they leave open."""

import math
from typing import Any

import numpy as np

from cpmine.backends.native.motifs import embeddings
from cpmine.backends.native.motifs.domains import Matcher
from cpmine.backends.native.motifs.overlaps import claims_of
from cpmine.jit import Array, Record, with_arguments
from cpmine.languages.subgraph.steps import unpack

MOST_EMBEDDINGS = 1_000_000
MOST_CYCLES_FOR_HARM = 16
_STEPS_PER_SOLVER_SECOND = 2e7


class TooManyError(Exception):
    """A pattern is past what the solver can be given."""


class Packer:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._list = matcher, with_arguments(embeddings.list_embeddings, matcher)
        self._solver: Any = None

    def load_kernel(self) -> None:
        self._list(0, embeddings.ALL, np.zeros(0, np.int32))

    def stop(self) -> None:
        if solver := self._solver:
            solver.stop()

    def refine(self, name: str, known: Record, floor: int, is_exact: bool) -> bool:
        """Narrow the range of a measure of the matcher's pattern. False if the effort runs out."""

        def enough() -> int:
            return int(known["high"]) if is_exact else floor

        def is_done() -> bool:
            return bool(known["high"] < floor or known["low"] >= enough())

        known["high"] = min(known["high"], self._upper_bound(name))
        if not is_done():
            which = embeddings.EDGE_DISJOINT if name == "mis_edge" else embeddings.VERTEX_DISJOINT
            greedy = self._embeddings(which, enough())
            known["low"] = max(known["low"], 0 if greedy is None else len(greedy))
        if is_done() or (rows := self._embeddings(embeddings.ALL, MOST_EMBEDDINGS + 1)) is None:
            return is_done()
        ends = [unpack(step)[:2] for step in self._steps()]
        count = int(self._matcher.facts["vertex_count"][0])
        if len(rows) > MOST_EMBEDDINGS:
            raise TooManyError(f"over {MOST_EMBEDDINGS:,} embeddings")
        if name == "harmful_overlap" and len(ends) >= max(count, MOST_CYCLES_FOR_HARM + 1):
            raise TooManyError(f"a cycle and over {MOST_CYCLES_FOR_HARM} edges")
        claims = claims_of(name, rows[:, :count], rows[:, count:], ends)
        known["high"] = min(known["high"], len(np.unique(claims)) // claims.shape[1])
        if not is_done():
            self._solve(claims, known, is_done)
        return is_done()

    def _steps(self) -> list[int]:
        return list(self._matcher.shape.steps[: self._matcher.facts["size"][0]].tolist())

    def _domains(self) -> Array:
        slots = self._matcher.slots[: self._matcher.facts["vertex_count"][0]]
        return slots[slots["orbit"]]

    def _upper_bound(self, name: str) -> float:
        """Some vertices of the pattern share out the vertices that their domains have."""
        if name != "mis_vertex":
            return math.inf
        unions: dict[int, list[Array]] = {}
        for base, first, end in self._domains()[["base", "first_word", "end_word"]].tolist():
            unions.setdefault(first, []).append(self._matcher.words[base + first : base + end])
        united = (
            (np.bitwise_or.reduce(each).view(np.uint64), len(each)) for each in unions.values()
        )
        return min(int(np.bitwise_count(words).sum()) // count for words, count in united)

    def _embeddings(self, which: int, most: int) -> Array | None:
        domains = self._domains()
        width, root = (
            len(domains) + len(self._steps()),
            int(domains["orbit"][domains["size"].argmin()]),
        )
        rows = np.empty(most * width, np.int32)
        count = self._list(root, which, rows)
        return (
            None if count == embeddings.OUT_OF_EFFORT else rows[: count * width].reshape(-1, width)
        )

    def _solve(self, claims: Array, known: Record, is_done: Any) -> None:
        from cpmine.backends.cpsat.set_packing import SetPacking

        def note(low: int, high: int) -> bool:
            known["low"], known["high"] = max(known["low"], low), min(known["high"], high)
            return bool(is_done())

        self._solver = SetPacking(claims)
        if not self._matcher.control["status"][0]:
            effort = max(0, int(self._matcher.facts["effort"][0])) / _STEPS_PER_SOLVER_SECOND
            self._solver.solve(note, effort)
        self._solver = None
