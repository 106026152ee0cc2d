"""The contacts of a window as weighted edges."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from cpmine.data.numbers import read_numbers
from cpmine.data.timelines import Timeline
from cpmine.data.times import time_table
from cpmine.errors import DataError
from cpmine.query.values import Value


def summed(contacts: Timeline) -> Timeline:
    """One row for each pair in each window, whose weight counts or sums its contacts."""
    edges, places, count = contacts.edges, contacts.places, len(contacts.ids)
    keys = (places[2] * count + places[:2].min(axis=0)) * count + places[:2].max(axis=0)
    _, firsts, groups, sizes = np.unique(keys, True, True, True)

    def weights() -> list[Value]:
        given = edges.find("weight") and read_numbers(edges["weight"], "weight", True)
        if not given:
            return list(map(Fraction, sizes.tolist()))
        exact, totals = list(map(given.exact, range(len(given.values)))), [Fraction(0)] * len(sizes)
        for row, (group, code) in enumerate(
            zip(groups.tolist(), given.codes.tolist(), strict=True)
        ):
            if exact[code] is None:
                raise DataError("this contact has no weight.", edges["weight"].locate(row))
            totals[group] += exact[code]
        return list(totals)

    columns = {
        name: column.take(firsts)
        if name.casefold() in ("source", "target")
        else column.shared_by(groups, len(firsts), name, "ends and window")
        for name, column in edges.columns.items()
        if name.casefold() not in ("time", "weight")
    }
    table = replace(edges, length=len(firsts), columns=columns).with_column("weight", weights)
    times = time_table(contacts.times)["time"].take(places[2, firsts])
    return replace(contacts, edges=table.with_defaults({"time": times}), places=places[:, firsts])
