"""The most embeddings that do not overlap: bounds first, then CP-SAT for what they leave open."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.motifs import embeddings
from cpmine.backends.native.motifs.domains import Matcher
from cpmine.backends.native.motifs.overlaps import TooManyError, claims_of
from cpmine.backends.native.motifs.pairing import most_pairs
from cpmine.jit import Array, Record, with_arguments
from cpmine.languages.subgraph.steps import unpack
lazy from cpmine.backends.cpsat.set_packing import SetPacking

MOST_EMBEDDINGS = 1_000_000
_STEPS_PER_SOLVER_SECOND = 2e7

Findings = dict[tuple[Any, ...], tuple[int, float, int]]
"""By measure and code: the range that took work to find, and the last attempt that fell short."""


class Packer:
    def __init__(self, matcher: Matcher, findings: Findings) -> None:
        self._findings = findings
        self._matcher, self._list = matcher, with_arguments(embeddings.list_embeddings, matcher)
        self._share_arcs: Callable[[], int] = with_arguments(embeddings.share_out_arcs, matcher)
        self._solver: Any = None

    def load_kernel(self) -> None:
        self._list(0, embeddings.ALL, np.zeros(0, np.int32))
        self._share_arcs()
        most_pairs(np.array([[0, 1]]), self._matcher.control)

    def stop(self) -> None:
        if solver := self._solver:
            solver.stop()

    def refine(self, name: str, known: Record, floor: int, is_exact: bool, attempt: int) -> bool:
        """Narrow the range of a measure of the matcher's pattern. False if the effort runs out."""

        def enough() -> int:
            return int(known["high"]) if is_exact else floor

        def is_done() -> bool:
            return bool(known["high"] < floor or known["low"] >= enough())

        key = name, *self._steps()
        low, high, tried = self._findings.get(key, (0, self._upper_bound(name), -1))
        known["low"], known["high"] = max(known["low"], low), min(known["high"], high)
        if not is_done() and tried < attempt:
            selection = (
                embeddings.EDGE_DISJOINT if name == "mis_edge" else embeddings.VERTEX_DISJOINT
            )
            greedy = self._embeddings(selection, enough())
            known["low"] = max(known["low"], 0 if greedy is None else len(greedy))
            if not is_done():
                self._pack(name, known, is_done)
                if not self._is_stopped():
                    self._findings[key] = known["low"], known["high"], -1 if is_done() else attempt
        return is_done()

    def _pack(self, name: str, known: Record, is_done: Callable[[], bool]) -> None:
        if (rows := self._embeddings(embeddings.ALL, MOST_EMBEDDINGS + 1)) is None:
            return
        ends = [unpack(step)[:2] for step in self._steps()]
        count = int(self._matcher.facts["vertex_count"][0])
        if len(rows) > MOST_EMBEDDINGS:
            raise TooManyError(f"over {MOST_EMBEDDINGS:,} embeddings")
        claims = claims_of(name, rows[:, :count], rows[:, count:], ends, self._is_stopped)
        if self._is_stopped():
            return
        known["high"] = min(known["high"], len(np.unique(claims)) // claims.shape[1])
        # A column whose claims are all different and its own rules nothing out.
        is_shared = (np.bincount(claims.ravel())[claims] > 1).any(axis=0)
        if not is_done() and np.count_nonzero(is_shared) == 2:
            known["low"] = known["high"] = most_pairs(claims[:, is_shared], self._matcher.control)
        if not is_done():
            self._solve(claims, known, is_done)

    def _is_stopped(self) -> bool:
        return bool(self._matcher.control["status"][0] != RUNNING)

    def _steps(self) -> list[int]:
        return list(self._matcher.shape.steps[: self._matcher.facts["size"][0]].tolist())

    def _domains(self) -> Array:
        slots = self._matcher.slots[: self._matcher.facts["vertex_count"][0]]
        return slots[slots["orbit"]]

    def _upper_bound(self, name: str) -> float:
        """The pattern's vertices share out their domains, and its edges the arcs of those."""
        if name != "mis_vertex":
            return self._share_arcs() if name == "mis_edge" else math.inf
        unions: dict[int, list[Array]] = {}
        for base, first, end in self._domains()[["base", "first_word", "end_word"]].tolist():
            unions.setdefault(first, []).append(self._matcher.words[base + first : base + end])
        united = (
            (np.bitwise_or.reduce(each).view(np.uint64), len(each)) for each in unions.values()
        )
        return min(int(np.bitwise_count(words).sum()) // count for words, count in united)

    def _embeddings(self, selection: int, most: int) -> Array | None:
        domains = self._domains()
        width, root = (
            len(domains) + len(self._steps()),
            int(domains["orbit"][domains["size"].argmin()]),
        )
        rows = np.empty(most * width, np.int32)
        count = self._list(root, selection, rows)
        return (
            None if count == embeddings.OUT_OF_EFFORT else rows[: count * width].reshape(-1, width)
        )

    def _solve(self, claims: Array, known: Record, is_done: Callable[[], bool]) -> None:
        def note(low: int, high: int) -> bool:
            known["low"], known["high"] = max(known["low"], low), min(known["high"], high)
            return bool(is_done())

        self._solver = SetPacking(claims, self._is_stopped)
        if not self._is_stopped():
            effort = max(0, int(self._matcher.facts["effort"][0])) / _STEPS_PER_SOLVER_SECOND
            self._solver.solve(note, effort)
        self._solver = None
