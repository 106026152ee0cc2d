"""prefixspan as a command: INPUT SUPPORT. It prints the count and its search time."""

import sys
import time
from pathlib import Path

from prefixspan import PrefixSpan


def read_sequences(path: str) -> list[list[int]]:
    """SPMF text with one item in each step. The items are numbered anew, from 1."""
    numbers: dict[str, int] = {}
    return [
        [numbers.setdefault(item, len(numbers) + 1) for item in line.split()[:-1:2]]
        for line in Path(path).read_text().splitlines()
    ]


def main() -> None:
    miner = PrefixSpan(read_sequences(sys.argv[1]))
    started = time.perf_counter()
    found = miner.frequent(int(sys.argv[2]))
    print(f"{len(found)}\n  search: {time.perf_counter() - started}")


if __name__ == "__main__":
    main()
