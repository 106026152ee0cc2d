"""Desbordante's gSpan as a command with Gaston's arguments: SUPPORT INPUT OUTPUT."""

import sys
from pathlib import Path

import desbordante


def main() -> None:
    support, source, target = int(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])
    graphs = source.read_bytes().count(b"t #")
    settings = {"minsup": (support - 0.5) / graphs, "output_single_vertices": False, "threads": 1}
    miner = desbordante.gspan.algorithms.GSpan()
    miner.load_data(graph_database=str(source), **settings)
    miner.execute(**settings)
    target.write_text("".join(f"# {each.support}\n" for each in miner.get_frequent_subgraphs()))


if __name__ == "__main__":
    main()
