"""The itemsets, or the rules, of some transactions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cpmine.data.table import Table
from cpmine.data.transactions import Transactions
from cpmine.errors import counted
from cpmine.jit import Array, kernel
from cpmine.languages.sets.space import HEAD, SetSpace
from cpmine.languages.space import MEMBER_BITS, Domain, picked
from cpmine.patterns.ragged import Ragged
from cpmine.query.vocabulary import Language


class TransactionSpace(SetSpace):
    def __init__(self, language: Language, data: Transactions, tables: Mapping[str, Table]) -> None:
        self.data = data
        count, item_count, is_rule = len(data.ids), len(data.item_ids), "head" in tables
        longest = np.append(item_count, np.sort(data.baskets.lengths)[::-1])

        def domain(name: str) -> Domain:
            table = tables[name]
            if language.sets[name].key == "name":
                least, others = (1 + is_rule, 0) if name == "items" else (1, 1)
                return Domain(
                    table,
                    least,
                    lambda support: int(longest[support]) - others,
                    lambda: data.supports,
                    caps=True,
                    bans=True,
                )
            least = {"dataset": count, "entries": 0, "cover": int(is_rule)}.get(name, 1)
            return Domain(table, least, lambda support: table.length)

        description = f"{counted(count, 'transaction')}, {counted(item_count, 'item')}"
        super().__init__(language, {name: domain(name) for name in language.sets}, description)
        self.learnt = {"codings": data.codings} if data.codings else {}

    def consistent(self, sizes: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
        narrowed, (least, most) = dict(sizes), sizes["cover"]
        for name in sizes.keys() & {"reach", "body_cover", "head_cover"}:
            narrowed[name] = max(sizes[name][0], least), sizes[name][1]
        if "entries" in sizes and most == 0:
            narrowed["entries"] = 0, 0
        return narrowed

    def size_of_a_frequent_set(self, support: int, allowed: Array) -> int:
        """Found greedily among the most frequent items, so there may be larger ones."""
        rows, size = np.arange(len(self.data.ids)), 0
        for item in np.argsort(-self.data.supports * allowed, kind="stable")[
            : min(128, allowed.sum())
        ]:
            common = np.intersect1d(rows, self.data.holders[item], assume_unique=True)
            if len(common) >= support:
                rows, size = common, size + 1
        return size

    def structure(self) -> Sequence[Array]:
        return self.data.entries.transactions, self.data.entries.items.codes

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        side = set_name.partition("_")[0]
        items = (
            code[(code >= HEAD) == (side == "head")] if side in ("body", "head") else code
        ) & MEMBER_BITS
        if self.language.sets[set_name].key == "name":
            return sorted(items.tolist())
        held = np.zeros(len(self.data.ids), int)
        for item in items.tolist():
            held[self.data.holders[item]] += 1
        chosen = held >= {"reach": 1, "dataset": 0}.get(set_name, len(items))
        if set_name == "entries":
            entries = self.data.entries
            chosen = chosen[entries.transactions] & np.isin(entries.items.codes, items)
        return list(np.flatnonzero(chosen).tolist())

    def members_of_each(self, codes: Ragged, set_name: str) -> Ragged:
        if not set_name.endswith("cover") or not len(codes):
            return super().members_of_each(codes, set_name)
        side, holders = _side(codes, set_name.partition("_")[0]), self.data.holders
        starts, items = side.starts, side.items
        room = np.minimum.reduceat(self.data.supports[items], starts[:-1]).sum()
        ends, rows = np.zeros(len(starts), np.int64), np.empty(room, np.int64)
        _intersect(starts, items, holders.starts, holders.items, ends, rows)
        return Ragged(ends, rows[: ends[-1]])

    def listing(self, code: Array, name: str) -> list[Any]:
        data, rows = self.data, self.members(code, name)
        if name == "entries":
            ids = picked(data.ids, data.entries.transactions[rows].tolist())
            items = picked(data.item_ids, data.entries.items.codes[rows].tolist())
            return list(zip(ids, items, strict=True))
        return picked(data.item_ids if self.language.sets[name].key == "name" else data.ids, rows)

    def listing_of_each(self, codes: Ragged, name: str) -> tuple[Ragged, Sequence[Any]] | None:
        is_one_run = name in self.language.parts or (name == "items" and not self.language.parts)
        return (_side(codes, name), self.data.item_ids) if is_one_run else None

    def record_ids(self) -> Sequence[Any]:
        return self.data.ids

    def occurrences(self, code: Array) -> Iterator[Any]:
        return iter(self.listing(code, "cover"))


def _side(codes: Ragged, name: str) -> Ragged:
    """The items of the body, or of the head, or else all."""
    if name in ("body", "head"):
        codes = codes.where((codes.items >= HEAD) == (name == "head"))
    return Ragged(codes.starts, codes.items & MEMBER_BITS)


@kernel
def _intersect(
    starts: Array, items: Array, firsts: Array, holders: Array, ends: Array, rows: Array
) -> None:
    """For each set of items, narrow the holders of its rarest to those that have them all."""
    for pattern in range(len(starts) - 1):
        rarest = items[starts[pattern]]
        for position in range(starts[pattern], starts[pattern + 1]):
            item = items[position]
            if firsts[item + 1] - firsts[item] < firsts[rarest + 1] - firsts[rarest]:
                rarest = item
        end = ends[pattern]
        for holder in range(firsts[rarest], firsts[rarest + 1]):
            rows[end] = holders[holder]
            end += 1
        for position in range(starts[pattern], starts[pattern + 1]):
            if items[position] == rarest:
                continue
            holder, last, kept = (
                firsts[items[position]],
                firsts[items[position] + 1] - 1,
                ends[pattern],
            )
            for entry in range(ends[pattern], end):
                while holder + 16 < last and holders[holder + 16] < rows[entry]:
                    holder += 16
                while holder < last and holders[holder] < rows[entry]:
                    holder += 1
                rows[kept] = rows[entry]
                kept += holders[holder] == rows[entry]
            end = kept
        ends[pattern + 1] = end
