"""The itemsets, or the rules, of some transactions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cpmine.data.table import Table
from cpmine.data.transactions import Transactions
from cpmine.errors import counted
from cpmine.jit import Array
from cpmine.languages.sets.space import HEAD, SetSpace
from cpmine.languages.space import MEMBER_BITS, Domain, picked
from cpmine.languages.vocabulary import Language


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

    def listing(self, code: Array, name: str) -> list[Any]:
        data, rows = self.data, self.members(code, name)
        if name == "entries":
            ids = picked(data.ids, data.entries.transactions[rows].tolist())
            items = picked(data.item_ids, data.entries.items.codes[rows].tolist())
            return list(zip(ids, items, strict=True))
        return picked(data.item_ids if self.language.sets[name].key == "name" else data.ids, rows)

    def record_ids(self) -> Sequence[Any]:
        return self.data.ids

    def occurrences(self, code: Array) -> Iterator[Any]:
        return iter(self.listing(code, "cover"))
