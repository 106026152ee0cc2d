"""One search over sets of elements, by binary partition with propagation."""
