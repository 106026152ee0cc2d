"""The patterns to show where there is no room for all."""

from collections.abc import Iterable

import numpy as np

from cpmine.patterns.batch import Batch
from cpmine.results.layout import Layout


def leading(layout: Layout, batches: Iterable[Batch], count: int) -> tuple[Batch, int]:
    """Up to `count` in the order of the layout, and how many there were."""

    def select(held: list[Batch]) -> Batch:
        batch = Batch.concatenate(held)
        if layout.order == "first":
            return batch.take(np.arange(min(count, len(batch))))
        scores = batch.supports if layout.order == "most frequent" else batch.codes.lengths
        rows = np.flatnonzero(scores >= np.sort(scores)[-count:][:1]).tolist()
        rows.sort(key=lambda row: (-scores[row], batch.order_key(row)))
        return batch.take(np.array(rows[:count], int))

    held, total, waiting = [Batch.empty(layout.measure_count)], 0, 0
    for batch in batches:
        total, waiting = total + len(batch), waiting + len(batch)
        held.append(batch)
        if waiting > 4 * count:
            held, waiting = [select(held)], 0
    return select(held), total
