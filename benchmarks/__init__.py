"""Times cpmine beside its peers. Run it as `python -m benchmarks`."""
