"""The fields through which Python steers any search kernel."""

from cpmine.jit import Array

# Any status but RUNNING halts a kernel at once, and the pattern that it was judging is lost.
# Those after STOPPED name an array that is full.
RUNNING, STOPPED = range(2)

SHARED_CONTROL: dict[str, Array] = {
    "status": "i8",
    "pause": "i8",  # set from outside, to get control back after the current pattern
    "depth": "i8",
    "floor": "i8",  # the least support worth growing
    "ceiling": "i8",  # patterns with this support or more were reported by an earlier pass
    "visited": "i8",
    "redundant": "i8",  # subtrees skipped as holding no closed pattern
}
