"""pyfim as a command: TARGET SUPPORT INPUT. It prints the count and its faster search time."""

import sys
import time
from pathlib import Path

import fim


def main() -> None:
    target, support = sys.argv[1].replace("a", "s"), int(sys.argv[2])
    # Without an empty row, pyfim drops the items that are in every row.
    rows = [
        *(list(map(int, line.split())) for line in Path(sys.argv[3]).read_text().splitlines()),
        [],
    ]
    times = []
    for miner in (fim.fpgrowth, fim.eclat):
        started = time.perf_counter()
        spectrum = miner(rows, target=target, supp=-support, zmin=1, report="#")
        times.append(time.perf_counter() - started)
    print(f"{int(sum(spectrum.values()))}\n  search: {min(times)}")


if __name__ == "__main__":
    main()
