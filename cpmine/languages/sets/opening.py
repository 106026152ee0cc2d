"""Reading the data of a query over sets."""

from typing import Any

from cpmine.data.attributes import with_topology
from cpmine.data.checks import check_tables
from cpmine.data.networks import Network
from cpmine.data.table import Table
from cpmine.data.timeline_sources import load_network
from cpmine.data.transaction_sources import load_transactions
from cpmine.data.transactions import Transactions
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.languages.sets.transaction_space import TransactionSpace
from cpmine.languages.space import Space
from cpmine.query.model import Query


def open_transactions(query: Query, data: Any) -> Space:
    def tables_of(found: Transactions) -> dict[str, Table]:
        by_key = {"name": found.item_table, "id": found.table, "item": found.entry_table}
        return {name: by_key[info.key] for name, info in query.language.sets.items()}

    def check(found: Transactions) -> None:
        check_tables(query, tables_of(found), ("items", "body", "head"))

    found = load_transactions(query.data, data, check)
    return TransactionSpace(query.language, found, tables_of(found))


def open_network(query: Query, data: Any) -> Space:
    network = data if isinstance(data, Network) else load_network(query, data)
    edges = network.edge_table
    tables = {
        "vertices": with_topology(network, query.data.attributes),
        "edges": edges,
        "dataset": edges,
    }
    check_tables(query, tables, ("vertices",))
    return NetworkSpace(query.language, network, tables)
