"""The API as a command: QUERY OUTPUT. It prints the phases of a call in a process that is warm."""

import sys
import time

import cpmine


def main() -> None:
    cpmine.mine(sys.argv[1], limit=1, timeout=0.01)
    result, started = cpmine.mine(sys.argv[1], jobs=2), time.perf_counter()
    result.write(sys.argv[2])
    for phase, seconds in {
        **result.summary.seconds,
        "write": time.perf_counter() - started,
    }.items():
        print(f"  {phase}: {seconds}")


if __name__ == "__main__":
    main()
