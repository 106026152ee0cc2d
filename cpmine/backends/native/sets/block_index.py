"""Building the index of a relation for one plan."""

from functools import partial

import numpy as np

from cpmine.backends.native.sets import block_data
from cpmine.backends.native.sets import blocks as _hooks_of_blocks  # noqa: F401
from cpmine.backends.native.sets.block_data import BlockData
from cpmine.backends.native.sets.state import NONE, Fitting
from cpmine.jit import Array
from cpmine.languages.blocks.space import BlockSpace
from cpmine.languages.blocks.trends import HITS, TrendSpace
from cpmine.patterns.ragged import Ragged
from cpmine.planning.compiler import registers_by_name
from cpmine.planning.intervals import INFINITY
from cpmine.planning.plan import Plan

_SHARED = ("tuple_starts", "tuples", "lines", "edge_starts", "neighbours")


def fit(plan: Plan, space: BlockSpace, elements: Array) -> Fitting:
    """The smallest column leads, with its rarest elements first."""
    data, sizes = _index(plan, space), np.diff(space.starts)
    places = np.argsort(np.argsort(sizes, kind="stable"))
    keys = places[data.elements["part"]] << 40 | np.diff(data.tuple_starts)
    leading = slice(*space.starts[sizes.argmin() :][:2])
    return Fitting(partial(_for_one_thread, data), keys, leading)


def _for_one_thread(data: BlockData) -> BlockData:
    return data._replace(**{k: v.copy() for k, v in data._asdict().items() if k not in _SHARED})


def _index(plan: Plan, space: BlockSpace) -> BlockData:
    driver, (count, arity), starts = plan.driver, space.tuples.shape, space.starts
    registers = registers_by_name(plan.primitives)
    facts, parts = np.zeros(1, block_data.FACTS), np.zeros(arity, block_data.PART)
    for name in ("diameter", "connected", "holes", "max_holes"):
        facts[name] = registers.get(name, NONE)
    facts["radius"] = NONE if driver.radius is None else min(driver.radius, starts[1])
    facts["tolerance"] = INFINITY if driver.tolerance is None else driver.tolerance
    facts["grows_freely"] = driver.grows_freely
    parts["first"], parts["end"], parts["least"] = starts[:-1], starts[1:], driver.least_sizes or 1
    parts["hits_register"] = (
        NONE if space.has_holes else [registers.get(name, NONE) for name in HITS]
    )
    elements = np.zeros(starts[-1], block_data.ELEMENT)
    elements["part"] = np.repeat(np.arange(arity), np.diff(starts))
    tuples, lines = (
        np.empty((arity, count, arity + 2), np.int32),
        np.empty((arity, count), np.int32),
    )
    for part in range(arity):
        order, line_starts = space.lines[part]
        lengths = np.diff(line_starts)
        spans = np.repeat(np.c_[line_starts[:-1], line_starts[1:]] + part * count, lengths, axis=0)
        lines[part] = space.tuples[order, part]
        by_element = Ragged.grouping(lines[part], starts[-1]).items
        tuples[part, :, :arity] = np.take(space.tuples, order[by_element], axis=0)
        tuples[part, :, arity:] = np.take(spans, by_element, axis=0)
        elements["line_cost"] += np.bincount(lines[part], np.repeat(lengths, lengths), starts[-1])
    supports = np.bincount(lines.ravel(), minlength=starts[-1])
    return BlockData(
        facts,
        parts,
        elements,
        np.zeros(starts[-1], np.int8),
        np.zeros(starts[-1], np.int32),
        np.append(0, np.cumsum(supports)) * (arity + 2),
        tuples.ravel(),
        lines.ravel(),
        np.empty((count + 1) * arity, np.int32),
        np.zeros(starts[-1], np.int32),
        *_index_edges(space),
    )


def _index_edges(space: BlockSpace) -> tuple[Array, Array, Array, Array]:
    (times, low, high), count, length = np.zeros((3, 0), np.int64), space.starts[1], 0
    if isinstance(space, TrendSpace):
        (times, low, high), length = space.timeline.simple_edges, len(space.timeline.times)
    near, far = np.r_[low, high] + np.tile(times, 2) * count, np.r_[high, low]
    arcs = Ragged.grouping(near, count * length, far.astype(np.int32))
    return (
        arcs.starts,
        arcs.items,
        np.empty(len(high) + 1, block_data.EDGE),
        np.empty(count * length, block_data.NODE),
    )
