"""Sorting a stretch of records inside a kernel."""

from cpmine.jit import Array, inlined


@inlined
def sort_by_key(records: Array, first: int, end: int) -> None:
    """Shell sort by the field `key`, with entry `end` as spare room."""
    gap = end - first
    while gap > 1:
        gap = 1 if gap < 12 else gap // 3
        for unsorted in range(first + gap, end):
            if records[unsorted - gap].key > records[unsorted].key:
                records[end] = records[unsorted]
                hole = unsorted
                while hole - gap >= first and records[hole - gap].key > records[end].key:
                    records[hole] = records[hole - gap]
                    hole -= gap
                records[hole] = records[end]
