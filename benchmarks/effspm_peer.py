"""effspm as a command: INPUT SUPPORT. It prints the count and its fastest search time."""

import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import effspm

from benchmarks.prefixspan_peer import read_sequences


def main() -> None:
    rows, support = read_sequences(sys.argv[1]), int(sys.argv[2])
    # effspm lists no pattern of one item.
    singles = sum(n >= support for n in Counter(i for row in rows for i in set(row)).values())
    times, counts = [], set()
    with tempfile.TemporaryDirectory() as folder:
        # A negative item opens a step.
        path = Path(folder, "sequences.txt")
        path.write_text("".join(" ".join(f"-{item}" for item in row) + "\n" for row in rows))
        for name, preproc in product(effspm.__all__, (False, True)):
            # Its time includes reading, which is all that it does at a support that none reaches.
            run, reading = (
                getattr(effspm, name)(str(path), least, preproc=preproc)
                for least in (support, len(rows) + 1)
            )
            times.append(run["time"] - reading["time"])
            counts.add(singles + len(run["patterns"]))
    if len(counts) > 1:
        raise SystemExit(f"effspm's miners disagree: {counts}")
    print(f"{counts.pop()}\n  search: {min(times)}")


if __name__ == "__main__":
    main()
