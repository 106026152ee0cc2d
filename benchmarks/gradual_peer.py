"""gradual-mining's GRAANK as a command: FOLDER FREQUENCY COLUMN...

It prints the count and its search time. The graph must be connected, with vertices from 0.
"""

import sys
from pathlib import Path

import igraph
import pandas as pd
from gpmf.algorithms.graank import GRAANK


def _read_columns(folder: Path) -> pd.DataFrame:
    graph = igraph.Graph(pd.read_csv(folder / "edges.csv").to_numpy().tolist()).simplify()
    topology = {
        "degree": graph.degree(),
        "coreness": graph.coreness(),
        "clustering": graph.transitivity_local_undirected(mode="zero"),
        "pagerank": graph.pagerank(damping=0.85),
        "eigenvector": graph.eigenvector_centrality(),
        "closeness": graph.closeness(),
        "betweenness": graph.betweenness(),
    }
    rounded = pd.DataFrame(topology).map(lambda value: float(f"{value:.12g}"))
    return pd.read_csv(folder / "nodes.csv", index_col="id").join(rounded)


def main() -> None:
    miner = GRAANK(min_support=float(sys.argv[2]))
    listed = miner.mine(_read_columns(Path(sys.argv[1]))[sys.argv[3:]])
    # It lists each pattern and its mirror image, and none of one variation.
    print(f"{len(listed) // 2}\n  search: {miner.execution_time}")


if __name__ == "__main__":
    main()
