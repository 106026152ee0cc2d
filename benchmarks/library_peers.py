"""pyfim's rules and igraph's cliques as commands that read, mine and write."""

import sys
from pathlib import Path


def rules(path: str, output: str, support: str, percent: str) -> None:
    import fim

    rows = [line.split() for line in Path(path).read_text().splitlines()]
    found = fim.arules(rows, supp=-int(support), conf=float(percent), zmin=2, mode="o", report="a")
    with Path(output).open("w") as file:
        file.writelines(f"{' '.join(body)} => {head},{count}\n" for head, body, count in found)


def cliques(path: str, output: str, least: str) -> None:
    import igraph

    edges = [line.split(",")[:2] for line in Path(path).read_text().split()[1:]]
    igraph.Graph.TupleList(edges).simplify().maximal_cliques(min=int(least), file=output)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
