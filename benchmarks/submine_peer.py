"""submine's SoPaGraMi as a command: INPUT SUPPORT MOST_EDGES DIRECTED. It prints the count."""

import sys

from submine.algorithms import sopagrami_cpp

if __name__ == "__main__":
    path, support, most_edges, directed = sys.argv[1], *map(int, sys.argv[2:])
    options = {"directed": bool(directed), "num_threads": 1, "compute_full_support": False}
    found = sopagrami_cpp.run_on_lg_file(path, tau=support, max_edges=most_edges, **options)
    print(f"Patterns: {len(found)}")
